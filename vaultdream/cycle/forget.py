"""Forget an entry, a reflection or a note, and say where its words still stand.

The erasing itself is in `erasure`, below the transaction, so that recovery can finish it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set

from vaultdream.cycle import command
from vaultdream.cycle.lookup import find_id, find_note
from vaultdream.cycle.project import Project
from vaultdream.cycle.report import Report
from vaultdream.cycle.session import Session
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import plain, words
from vaultdream.model import Entry, Lines, Notice, NoticeKind, Plan, Reflection
from vaultdream.notes.record import Record
from vaultdream.notes.secrets import line_key
from vaultdream.notes.wordings import Wording
from vaultdream.planner import forget as forget_plans
from vaultdream.planner.plan import Situation
from vaultdream.vault import written_once_pages
from vaultdream.vault.folder import Vault
from vaultdream.vault.page import Page

KIND: NoticeKind = "not-forgotten"


def forget(project: Project, name: str, only_hidden: bool = False) -> Report:
    """Erase what a name stands for. With `only_hidden` it names a note, and only its private text and secrets go."""
    leftovers = Leftovers((), ())

    def make_plan(session: Session, situation: Situation) -> Plan:
        nonlocal leftovers
        entries, note = to_forget(session.record, name)
        reflection = reflection_to_forget(session.record, name)
        if not (entries or note or reflection):
            return command.nothing(f"{name} is forgotten already")
        if only_hidden:
            plan = forget_plans.forget_hidden(situation, note)
        else:
            plan = forget_plans.forget(situation, entries, note, reflection.id if reflection else "")
        leftovers = Leftovers.of(plan, session.record)
        leftovers.require_in_reach(session.vault)
        return plan

    def look_for_leftovers(session: Session) -> Iterator[Notice]:
        session.reload()
        return leftovers.notices(session.vault, session.record)

    return command.run(project, "forget", make_plan, afterwards=look_for_leftovers)


def to_forget(record: Record, name: str) -> tuple[list[Entry], str]:
    """Return the entries that a name stands for, and the note's id if it names a note."""
    if note := find_note(record, name):
        entries = [
            entry for entry in record.entries.values() if any(passage.note == note.note for passage in entry.passages)
        ]
    else:
        entries = [entry] if (entry := record.entries.get(find_id(record, name))) else []
    return [entry for entry in entries if record.state(entry.id) != "forgotten"], note.note if note else ""


def reflection_to_forget(record: Record, name: str) -> Reflection | None:
    found = None if find_note(record, name) else record.reflections.get(find_id(record, name))
    return found if found and record.state(found.id) != "forgotten" else None


class Leftovers:
    """Finds erased words that still stand somewhere. Only text that is safe to remove is ever named for removal."""

    def __init__(self, lines: Iterable[str], reflections: Iterable[str]) -> None:
        self._lines, self._reflected = set(lines), _phrases(reflections)
        self._erased = _phrases(self._lines) | self._reflected

    @classmethod
    def of(cls, plan: Plan, record: Record) -> "Leftovers":
        """Note the words that a plan will erase, while the record still has them."""
        events = [event for event in plan.events if event.kind == "forgotten"]
        keys = {key for event in events for key in event.lines}
        return cls(
            (line for _, revision, _ in record.revisions() for line in revision.lines or () if line_key(line) in keys),
            (record.reflections[event.id].text for event in events if event.id in record.reflections),
        )

    def require_in_reach(self, vault: Vault) -> None:
        """Raise if a moved page of the log or the record has the words, since those cannot be mended by hand."""
        for page in written_once_pages.pages(vault):
            if not page.own and _first_line(page.lines, self._erased):
                raise VaultdreamError(
                    f"{vault.shown(page.path)} has that text, and is outside {vault.shown(vault.folder)}, where alone "
                    "vaultdream writes. Nothing was changed. Move the page back, and run the command again."
                )

    def notices(self, vault: Vault, record: Record) -> Iterator[Notice]:
        yield from self._in_sources(record)
        yield from self._in_other_words(record)
        fixed = set(written_once_pages.pages(vault))
        for page in (*vault.pages.values(), *vault.strays, *vault.copies):
            if advice := self._advice(page, is_fixed=page in fixed, is_ignored=page in vault.copies):
                yield Notice(KIND, vault.shown(page.path), advice)

    def _in_sources(self, record: Record) -> Iterator[Notice]:
        """Name the notes and entries that an erased reflection repeated word for word. They were not asked to go."""
        for path, note in record.present.items() if self._reflected else ():
            if line := _first_line(note.lines or (), self._reflected):
                yield Notice(KIND, path, f"says the same at line {line}. It is live memory, so it stays")
        for entry in record.entries.values() if self._reflected else ():
            if any(_first_line(passage.lines, self._reflected) for passage in entry.passages):
                yield Notice(KIND, entry.id, f"says the same, and stays. `vaultdream forget {entry.id}` erases it")

    def _in_other_words(self, record: Record) -> Iterator[Notice]:
        """Name the entries and past texts that have a line much like an erased one. It may be about something else."""
        wording = Wording(self._lines)
        told = {notice.path for notice in self._in_sources(record)}
        accounted_for = {line for note in record.present.values() for line in note.lines or ()}
        for entry in record.entries.values():
            lines = {line for passage in entry.passages for line in passage.lines}
            if entry.id not in told and any(map(wording.is_repeated_by, lines - accounted_for)):
                yield Notice(KIND, entry.id, f"says much the same, and stays. `vaultdream forget {entry.id}` erases it")
            accounted_for |= lines
        past: dict[str, set[str]] = defaultdict(set)
        for _, revision, _ in record.revisions():
            past[revision.note].update(revision.lines or ())
        for note, lines in past.items():
            if any(map(wording.is_repeated_by, lines - accounted_for)):
                advice = (
                    "once said much the same, and the Changes pages keep that. `vaultdream forget NOTE` erases its past"
                )
                yield Notice(KIND, record.notes[note].path, advice)

    def _advice(self, page: Page, is_fixed: bool, is_ignored: bool) -> str:
        ours: Set[int] = set() if is_ignored else written_once_pages.our_lines(page) if is_fixed else _generated(page)
        if line := _first_line(tuple("" if at in ours else text for at, text in enumerate(page.lines)), self._erased):
            return f"still has some of that text at line {line}, where vaultdream does not write. Remove it by hand"
        is_stale = not is_fixed and (page.edited or not page.own)
        if is_stale and (line := _first_line(page.lines, self._erased)):
            return (
                f"is no longer updated, and still has some of that text at line {line}. "
                "Save what you typed there and delete the page, which the next sync writes anew"
            )
        return ""


def _generated(page: Page) -> set[int]:
    lines = set(page.generated)
    return {at for at, line in enumerate(page.lines) if line in lines}


def _phrases(lines: Iterable[str]) -> set[str]:
    return {f" {' '.join(found)} " for line in set(lines) if len(found := words(plain(line))) > 3}


def _first_line(lines: Lines, phrases: Set[str]) -> int | None:
    """Return the number, from 1, of the first line where a phrase begins. It may be wrapped over several lines."""
    text = " " + "".join(f"{word} " for word in words(plain(" ".join(lines).replace("\\", ""))))
    found = [at for phrase in phrases if (at := text.find(phrase)) >= 0]
    if not found:
        return None
    before = text.count(" ", 0, min(found))
    for number, line in enumerate(lines, start=1):
        before -= len(words(plain(line.replace("\\", ""))))
        if before < 0:
            return number
    return len(lines)
