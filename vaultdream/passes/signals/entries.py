"""Each signal is an entry on the page of its day. Its passage is filed under the index, which stands for all memory."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property

from vaultdream import ids
from vaultdream.language.words import digest, flat, words
from vaultdream.model import Change, Entry, Passage, Signal
from vaultdream.notes import secrets
from vaultdream.notes.record import Record
from vaultdream.passes import titles
from vaultdream.passes.memory import Memory
from vaultdream.prompts import signals

REASONS = {
    "correction": "you corrected the agent",
    "decision": "you made a decision",
    "remember": "you asked the agent to remember it",
    "rule": "you said how things are to be done",
    signals.RECURRING: "you said it in three sessions",
}


def log(memory: Memory) -> Iterator[Change]:
    for entry in new_entries(memory):
        yield Change("signals", memory.index_path, entry.title, entry.reason, entries=(entry,))


def new_entries(memory: Memory) -> list[Entry]:
    """It depends on nothing that a plan changes, so every step gets the same answer."""
    if not memory.evidence.signals:
        return []
    record, project, known = memory.record, memory.pages.project, _Known(memory)
    recurring = {signals.key(quote(each)) for each in logged(record) if each.marker == signals.RECURRING.upper()}
    entries = {}
    for each in sorted(memory.evidence.signals, key=lambda each: each.day):
        is_repeat = each.kind == signals.RECURRING and signals.key(each.quote) in recurring
        if is_new(each, project, record) and not is_repeat and not known.has(each):
            entry = _entry(memory, each)
            entries[entry.id] = entry
    return list(entries.values())


def is_new(signal: Signal, project: str, record: Record) -> bool:
    keys = {secrets.line_key(line) for line in (signal.quote, f"“{signal.quote}”")}
    return _id(signal, record.first_name or project) not in record.entries and keys.isdisjoint(record.forgotten)


def logged(record: Record) -> list[Entry]:
    return [
        entry
        for entry in record.entries.values()
        if entry.kind == "signal" and record.state(entry.id) != "forgotten" and quote(entry)
    ]


def quote(entry: Entry) -> str:
    return next((line[1:-1] for each in entry.passages for line in each.lines if line.startswith("“")), "")


def _id(signal: Signal, project: str) -> str:
    return ids.ENTRY.from_hex(digest(project, "signal", *words(signal.quote), str(signal.day)))


def _entry(memory: Memory, signal: Signal) -> Entry:
    lines = (*((signal.context, "") if signal.context else ()), f"“{signal.quote}”")
    passage = Passage(memory.tracker.former(memory.index_path, ()).note, secrets.redact(lines, memory.record.forgotten))
    return Entry(
        _id(signal, memory.record.first_name or memory.pages.project),
        "signal",
        signal.kind.upper(),
        titles.tidy(signals.claim(signal.quote) or signal.quote),
        REASONS[signal.kind],
        signal.day,
        str(signal.day),
        memory.today,
        (passage,),
    )


class _Known:
    """What memory said before a prompt. To quote it is to say nothing new."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def has(self, signal: Signal) -> bool:
        said = f" {' '.join(words(signals.claim(signal.quote)))} "
        if said not in self._all:
            return False
        # The agent may have written it down word for word afterwards.
        return said in f" {' '.join(text for text, since in self._lines if not since or since < signal.day)} "

    @cached_property
    def _lines(self) -> list[tuple[str, date | None]]:
        """Each line's words, and its day where that is sure."""
        memory = self._memory
        revisions = (*memory.tracker.current.values(), *(each for _, each, _ in memory.record.revisions()))
        days: dict[str, date | None] = {}
        for revision in revisions:
            for line, written in zip(revision.lines or (), revision.written, strict=True):
                days.setdefault(line, written.day if written.sure else None)
        return [(text, day) for line, day in days.items() if (text := " ".join(words(flat([line]))))]

    @cached_property
    def _all(self) -> str:
        return f" {' '.join(text for text, _ in self._lines)} "
