"""Carry out a plan: archive, then prune. If it is stopped at any point, `recovery` finishes it."""

from collections.abc import Mapping
from typing import NamedTuple

from vaultdream.agents.folder import Folder
from vaultdream.cycle import archive, erasure, readiness
from vaultdream.cycle.session import IN_USE, Session
from vaultdream.errors import Deferred, VaultdreamError
from vaultdream.language.words import digest
from vaultdream.markdown import encoding
from vaultdream.model import Cycle, CycleKind, Entry, File, Notice, Plan
from vaultdream.notes import fact_cache
from vaultdream.notes.record import Record
from vaultdream.storage import disk
from vaultdream.storage.swap import Swap
from vaultdream.vault.linker import Linker
from vaultdream.vault.pages import changes, log
from vaultdream.vault.pages.changes import Piece
from vaultdream.vault.record import writer

GAINING, LOSING, THE_INDEX, DELETED = range(4)  # The order in which notes are written.
CHANGED_MEANWHILE = "was not pruned, because a note changed while the cycle ran. The next sync will do it"


class Applied(NamedTuple):
    cycle: Cycle | None  # The cycle as it went, or None if there was nothing to record.
    notices: tuple[Notice, ...] = ()


def apply(session: Session, plan: Plan, kind: CycleKind, folder: Folder | None = None, always: bool = False) -> Applied:
    """Record a plan as a cycle, archive its entries, and only then change the notes.

    A plan that changes notes needs the `folder` that it was made from. With `always`, an empty plan is recorded too.
    """
    if plan.files and not folder:
        raise ValueError("A plan that changes notes needs the folder that it was made from.")
    if not (always or plan.seen or plan.files or plan.entries or plan.events or plan.reflections):
        return Applied(None)
    new = tuple(entry for entry in plan.entries if entry.id not in session.record.entries)
    cycle = _next_cycle(session, plan, kind, new)
    session.project.progress("Archiving")
    linker = Linker(Record((*session.record.cycles, cycle)), session.vault.names)
    rendered = {entry.id: log.render(entry, linker, session.templates) for entry in plan.entries}
    cycle = cycle._replace(
        entries=tuple(entry._replace(seal=log.seal(rendered[entry.id], len(rendered[entry.id]) - 1)) for entry in new),
    )
    pieces = _begin(session, cycle, linker)
    archive.add_entries(session, plan.entries, rendered)
    left = prune(session, folder, plan.files, stop_early=kind == "sync") if folder else set()
    notices = finish(session, cycle, pieces, left)
    return Applied(session.record.cycles[-1], tuple(notices))


def record_repair(session: Session, plan: Plan) -> None:
    """Record a repair's cycle. Its entries are on their log pages already, and it changes no note."""
    cycle = _next_cycle(session, plan, "repair", plan.entries)
    linker = Linker(Record((*session.record.cycles, cycle)), session.vault.names)
    finish(session, cycle, _begin(session, cycle, linker), set())


def _next_cycle(session: Session, plan: Plan, kind: CycleKind, entries: tuple[Entry, ...]) -> Cycle:
    record = session.record
    number = max((cycle.number for cycle in record.cycles), default=0) + 1
    cycle_id = "c" + digest(
        session.name,
        session.owner,
        str(number),
        session.now.isoformat(),
        *(cycle.id for cycle in record.cycles[-1:]),
        *(fact_cache.key_of(revision.path, revision.lines or ()) for revision in plan.seen),
        length=7,
    )
    # Neither a reflection nor a repair looks at what has become of memory, so a checkout is left for a sync to see.
    git = record.cycles[-1] if kind in ("reflect", "repair") and record.cycles else session.git
    return Cycle(
        cycle_id,
        number,
        kind,
        session.now,
        session.owner,
        plan.seen,
        plan.changed,
        plan.summaries,
        entries,
        plan.events,
        git.head,
        git.branch,
        reflections=plan.reflections,
    )


def _begin(session: Session, cycle: Cycle, linker: Linker) -> list[Piece]:
    """Write all of a cycle but its end mark, to the journal and then to the record."""
    pieces = changes.section(cycle, writer.write(cycle, session.replay), linker, session.templates)
    session.journal.add(session.now.date(), cycle.number, cycle.id, (piece.data for piece in pieces))
    archive.add_to_cycle(session, cycle, pieces)
    return pieces


def prune(session: Session, folder: Folder, files: Mapping[str, File | None], stop_early: bool) -> set[str]:
    """Write the planned notes, and return the paths of those that had changed meanwhile and were left.

    Notes that gain text go first, then those that lose it, the index, and deletions. With `stop_early`, no note gives
    up text once one that was to gain some has been left, and none is deleted once any has been left.
    """
    if not files:
        return set()
    readiness.require_vault_in_place(session)
    session.project.progress("Pruning memory")
    disk.sync_drive(session.vault.folder)  # Or a power cut could keep a pruned note, and lose its entry.
    stages: list[list[Swap]] = [[], [], [], []]
    for path, file in sorted(files.items()):
        stages[_stage(path, folder.files.get(path), file)].append(
            Swap(
                session.memory / path,
                folder.data(path),
                encoding.encode(file.lines, file.form) if file else None,
                _mtime(session, folder, path, file),
            )
        )
    left: set[str] = set()
    blocked = False
    for number, swaps in enumerate(stages):
        missed = (
            [swap.path for swap in swaps]
            if stop_early and (blocked or (number == DELETED and left))
            else session.note_swapper.swap(swaps)
        )
        left |= {path.relative_to(session.memory).as_posix() for path in missed}
        blocked = blocked or (number == GAINING and bool(missed))
    return left


def _stage(path: str, old: File | None, new: File | None) -> int:
    if not new:
        return DELETED
    if path.lower() == "memory.md":
        return THE_INDEX
    if old and {line.strip() for line in old.lines} >= {line.strip() for line in new.lines if "[[" not in line}:
        return LOSING
    return GAINING


def _mtime(session: Session, folder: Folder, path: str, file: File | None) -> int | None:
    """Return the mtime to give a note. The agent judges age by it, so pruning must not make old facts look fresh."""
    if path in folder.mtimes or not file or file.mtime >= session.now.date():
        return folder.mtimes.get(path)
    return int(session.now.replace(file.mtime.year, file.mtime.month, file.mtime.day, 12).timestamp()) * 10**9


def finish(session: Session, cycle: Cycle, pieces: list[Piece], left: set[str]) -> list[Notice]:
    """Write a cycle's end mark, which names the notes that were `left`. A forget cycle erases its text first."""
    notices = []
    if cycle.kind == "forget":
        notices = erasure.erase(session, cycle)
        pieces = erasure.erased_pieces(cycle, pieces)
    end = Piece.of((*changes.left_alone(left), *writer.end(cycle.id, left).callout()))
    if pieces:
        session.journal.add(cycle.time.date(), cycle.number, cycle.id, (piece.data for piece in (*pieces, end)))
    try:
        archive.add_to_cycle(session, cycle, [end])
    except Deferred as reason:  # Notes may have changed by now, so this is more than a sync that was put off.
        raise VaultdreamError(f"{reason} Close it and run `vaultdream sync`, which finishes the cycle.") from reason
    return notices + [_why_left(session, path) for path in sorted(left)]


def _why_left(session: Session, path: str) -> Notice:
    if session.memory / path in session.note_swapper.in_use:
        return Notice("busy", path, IN_USE)
    return Notice("changed-meanwhile", path, CHANGED_MEANWHILE)
