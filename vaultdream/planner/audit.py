"""Replay the record and look for text that left memory with no entry to show for it."""

from collections.abc import Iterator

from vaultdream.language import dates
from vaultdream.language.words import flat
from vaultdream.model import Cycle, Lines, Notice, Revision
from vaultdream.notes import secrets, status_lines
from vaultdream.notes.record import Record
from vaultdream.passes import titles
from vaultdream.passes.rescue import losses


def unaccounted(record: Record) -> Iterator[Notice]:
    logged = [passage.lines for entry in record.entries.values() for passage in entry.passages]
    logged += [event.lines for _, event in record.events("reworded")]
    in_log = losses.Haystack(logged, ())
    ever = {_key(line) for text in logged for line in text}
    repairs = [cycle for cycle in record.cycles if cycle.kind == "repair"]
    read_back = {entry.id: entry for cycle in repairs for entry in cycle.entries}
    notes: dict[str, Revision] = {}
    for cycle in record.cycles:
        if repairs and cycle.number <= repairs[-1].number:  # What accounted for its changes may lie in the gap.
            notes |= {revision.note: revision for revision in (*cycle.seen, *cycle.changed)}
            continue
        excused = {event.id for event in cycle.events if event.kind == "unlogged"}
        rebuilt = any(event.kind == "rebuilt" for event in cycle.events)
        before, notes = notes, notes | {revision.note: revision for revision in cycle.seen}
        still = losses.Haystack(
            (each.lines or () for each in cycle.seen), (each.lines or () for each in notes.values()), in_log
        )
        for new in cycle.seen:
            old = before[new.note].lines if new.note in before else None
            if old and not new.private and new.note not in excused and not (rebuilt and new.lines is None):
                yield from (
                    _lost(cycle, new, loss.lines)
                    for loss in losses.losses(old, new.lines, still)
                    if secrets.FORGOTTEN not in loss.lines
                )
        before, notes = notes, notes | {revision.note: revision for revision in cycle.changed}
        if cycle.kind == "sync" and cycle.changed:
            kept = {_key(line) for revision in notes.values() for line in revision.lines or ()}
            # An entry that was read back from its page is not word for word the text that is pruned again.
            again = [read_back[event.id] for event in cycle.events if event.kind == "pruned" and event.id in read_back]
            inexact = {passage.note for entry in again for passage in entry.passages}
            for new in (revision for revision in cycle.changed if revision.note not in inexact):
                old = (before[new.note].lines if new.note in before else None) or ()
                lost = [
                    line
                    for line in old
                    if _key(line)
                    and not (
                        _key(line) in kept
                        or _key(line) in ever
                        or status_lines.is_ours(line)
                        or line == secrets.FORGOTTEN
                    )
                ]
                yield from [_lost(cycle, new, tuple(lost))] if lost else []


def _key(line: str) -> str:
    return flat([dates.without_added_days(status_lines.without_page(line))])


def _lost(cycle: Cycle, note: Revision, lines: Lines) -> Notice:
    return Notice(
        "unaccounted",
        note.path,
        f'lost "{titles.opening(lines)}" in cycle {cycle.id}, and no entry has it. '
        f"`vaultdream diff {cycle.id}` shows the text",
    )
