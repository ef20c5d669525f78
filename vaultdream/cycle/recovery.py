"""Bring the record back to a whole state: finish a cycle that was cut short, and mend the rest from the journal."""

from vaultdream.cycle import archive, readiness, transaction
from vaultdream.cycle.losses import has_text
from vaultdream.cycle.session import Session
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import count
from vaultdream.model import Cycle, Notice
from vaultdream.planner import undo
from vaultdream.vault.pages.changes import Piece
from vaultdream.vault.record import blocks


def finish_interrupted_cycle(session: Session) -> list[Notice]:
    """Mend the record, and finish its last cycle if that was cut short. All that this takes is in the record."""
    _require_folder(session)
    readiness.require_owner(session)
    mended, notices = mend_record(session), []
    readiness.require_owner(session)  # The journal may have held a cycle in which another folder took the project over.
    if cycle := session.replay.pending:
        notices = _resume(session, cycle)
    elif mended:
        text = f"had lost all or part of {count(mended, 'cycle')}, now put back from the journal"
        notices = [Notice("mended", "Changes", text)]
    faults = session.replay.faults[:1]
    return notices + [fault._replace(text=f"{fault.text}. Run `vaultdream verify --repair`") for fault in faults]


def adopt(session: Session) -> bool:
    """Prepare to take a project over, and return whether another machine or folder has owned it so far."""
    if not session.record.cycles:
        session.journal.set_aside(session.now.date())
        return False
    return session.record.cycles[-1].owner != session.owner


def _resume(session: Session, cycle: Cycle) -> list[Notice]:
    wanted = [
        session.record.entries[event.id]
        for event in cycle.events
        if event.kind == "pruned" and event.id in session.record.entries
    ]
    entries = list({entry.id: entry for entry in (*cycle.entries, *wanted) if has_text(entry)}.values())
    archive.add_entries(session, entries, archive.rendered_anew(session, entries))
    is_sync = cycle.kind == "sync"
    reading = session.read(may_be_empty=not is_sync)
    files, left = undo.remainder(reading.situation.memory(), session.record, cycle)
    # If a note that was to take in text has changed instead, no other may give that text up.
    # Nor may any if damage to the record has left an entry with no text to archive.
    is_held = is_sync and (left or not all(map(has_text, (*cycle.entries, *wanted))))
    left |= set(files) if is_held else transaction.prune(session, reading.folder, files, stop_early=is_sync)
    journalled = session.journal.read(cycle.id) if cycle.id in session.journal.files() else ""
    pieces = [Piece.of(tuple(journalled.split("\n")))] if journalled else []
    return [
        *reading.notices,
        *transaction.finish(session, cycle, pieces, left),
        Notice("resumed", "Changes", f"cycle {cycle.id} had been cut short, and is finished now"),
    ]


def mend_record(session: Session) -> int:
    """Put back what the journal has and the vault's record lacks. Return the number of cycles."""
    have, known = session.replay.have, {cycle.id for cycle in session.record.cycles if cycle.finished}
    is_faulty = bool(session.replay.faults)
    pieces: list[Piece] = []
    mended = 0
    for cycle in session.journal.files():
        if cycle in known and not is_faulty:
            continue
        lines = tuple(session.journal.read(cycle).split("\n"))
        found = list(blocks.find(lines))
        lacking = [block for block in found if block.intact and block[:3] not in have]
        if lacking:
            told = (
                lines[: found[0].span.start - 2]
                if len(lacking) == len(found)
                else (f"Put back from the journal: part of cycle {cycle}.",)
            )
            pieces += map(Piece.of, (told, *(block.callout() for block in lacking)))
            mended += 1
    if pieces:
        archive.add_pieces(session, pieces)
    return mended


def _require_folder(session: Session) -> None:
    """Raise if the project's folder in the vault has gone. Only first use and a repair may make it."""
    if (
        not session.record.cycles
        and not session.vault.folder.exists()
        and any(was_finished(session, cycle) for cycle in session.journal.files())
    ):
        raise VaultdreamError(
            f"{session.vault.folder} is missing, though it has been synced before. Nothing was changed. "
            "`vaultdream verify --repair` rebuilds it from the journal, and `vaultdream sync --adopt` starts anew."
        )


def was_finished(session: Session, cycle: str) -> bool:
    return any(block.kind == "end" for block in blocks.find(tuple(session.journal.read(cycle).split("\n"))))
