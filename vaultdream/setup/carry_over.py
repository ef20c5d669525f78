"""Carry a project over to its new place: the notes first, and then the history.

The old folder is only read. Every step can be repeated, so a run that was cut short is finished by running it again.
"""

import os
import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from vaultdream.agents import discovery, folder, origin
from vaultdream.agents.origin import Origin
from vaultdream.cycle import readiness, recovery, restore, sync
from vaultdream.cycle.project import Project
from vaultdream.cycle.session import KEEP_NOTES, Session
from vaultdream.errors import Unreadable, VaultdreamError, disk_errors
from vaultdream.markdown import encoding, frontmatter, links
from vaultdream.model import INDEX, File, Lines, Progress, silent
from vaultdream.notes import file_names
from vaultdream.notes.note import Note
from vaultdream.passes.registry import CAPTURE
from vaultdream.planner.options import Options
from vaultdream.setup.moves import Place
from vaultdream.storage import disk, swap
from vaultdream.storage.state import Target
from vaultdream.storage.swap import Swap

NOT_CARRIED = (swap.HIDDEN, folder.DREAM_LOCK, ".git")


class Carried(NamedTuple):
    """What became of the old folder's files, by their paths in the new one."""

    copied: tuple[str, ...] = ()
    merged: tuple[str, ...] = ()  # Both folders had a note of that name, and now it has the text of both.
    beside: tuple[str, ...] = ()  # The two could not be merged, so the old one has this new name.


@disk_errors()
def carry(target: Target, place: Place, progress: Progress = silent) -> Carried:
    """Fill the new folder from the old one or from the vault, and go on there with the same history."""
    old, new = Project(target, progress), Project(target._replace(memory=place.memory), progress)
    carried, is_linked = Carried(), old.memory == new.memory
    if not _has_arrived(new):
        if not is_linked:
            with Session.reading(old) as session:
                readiness.require_owner(session)
        if not is_linked and discovery.has_notes(old.memory):
            _capture(old)
            carried = _copy(old, new)
        elif _lacks_most_notes(new):
            carried = Carried(copied=tuple(restore.rebuild(new).changed))
    with new.state.lock(lambda: None):
        new.state.leave(target.memory)
        origin.save(new.state_folder, Origin.at(new.memory, place.root))
    _capture(new, adopt=True)
    with new.state.lock(lambda: None):
        new.state.remember(new.target)
    return carried


def _has_arrived(project: Project) -> bool:
    """Whether the new folder owns the record. A run that was cut short may have told only the journal so."""
    with Session.locked(project) as session:
        if not session.record.cycles:
            readiness.require_writable(session)
            recovery.finish_interrupted_cycle(session)  # This refuses a vault that has lost the project's folder.
            return False
        recovery.mend_record(session)
        try:
            readiness.require_owner(session)
        except VaultdreamError:
            return False
    return True


def _capture(project: Project, adopt: bool = False) -> None:
    """Record the folder as it is, and prune nothing."""
    if reason := sync.sync(project, Options(CAPTURE, adopt=adopt)).deferred:
        raise VaultdreamError(f"{reason} Nothing is lost. Run `vaultdream init` again once that is over.")


def _lacks_most_notes(project: Project) -> bool:
    with Session.reading(project) as session:
        known = session.record.present.keys() - {INDEX}
        return not discovery.has_notes(project.memory) or (
            2 * sum((project.memory / path).exists() for path in known) < len(known)
        )


def _copy(old: Project, new: Project) -> Carried:
    if new.memory.is_relative_to(old.memory) or old.memory.is_relative_to(new.memory):
        raise VaultdreamError(f"One of {old.memory} and {new.memory} lies inside the other. Nothing was changed.")
    with Session.locked(old) as session:
        disk.make_folder(new.memory)
        with Session.reading(new) as arrival:
            readiness.require_memory(arrival)
            readiness.require_calm(arrival)
        earlier = {(revision.path, revision.lines) for _, revision, _ in session.record.revisions()}
        swaps, outcomes = [], {name: list[str]() for name in Carried._fields}
        for source in _files(old.memory):
            path = source.relative_to(old.memory).as_posix()
            if source.is_symlink() and not os.path.lexists(new.memory / path):
                disk.make_folder((new.memory / path).parent)
                (new.memory / path).symlink_to(source.resolve(), source.is_dir())
                outcomes["copied"].append(path)
            elif source.is_file() and (step := _step(source, path, new, earlier)):
                outcome, write = step
                outcomes[outcome].append(write.path.relative_to(new.memory).as_posix())
                swaps.append((source, write))
        swapper = swap.swapper_for(new.memory, new.state_folder / "kept-notes", KEEP_NOTES, new.memory)
        missed = swapper.swap(write for _, write in swaps)
        for source, write in swaps:
            if write.before is None and write.path not in missed:
                shutil.copymode(source, write.path)
        if busy := [*missed, *swapper.await_late_writes()]:
            raise VaultdreamError(f"{busy[0]} changed meanwhile. Nothing is lost. Run `vaultdream init` again.")
    return Carried(**{name: tuple(paths) for name, paths in outcomes.items()})


def _files(memory: Path) -> Iterator[Path]:
    """List the files and links below a folder. A folder that cannot be read is an error, and not an empty one."""
    for path in sorted(memory.iterdir()):
        if path.name not in NOT_CARRIED:
            yield from _files(path) if path.is_dir() and not path.is_symlink() else [path]


def _step(source: Path, path: str, new: Project, earlier: set[tuple[str, Lines | None]]) -> tuple[str, Swap] | None:
    """Decide how one file gets into the new folder. Return the field of `Carried` and the write, if it needs one."""
    data, written, place = source.read_bytes(), source.stat().st_mtime_ns, new.memory / path
    if not os.path.lexists(place):
        return "copied", Swap(place, None, data, written)
    there = place.read_bytes() if place.is_file() else None
    if there == data:
        return None
    if there is not None and file_names.is_note(place.name):
        try:
            ours, theirs = (Note(File(path, *encoding.decode(text)), new.settings) for text in (data, there))
            if (path, theirs.lines) in earlier:
                return "copied", Swap(place, there, data, written)
            if _is_later_copy(theirs, ours, is_newer=place.stat().st_mtime_ns > written):
                return None
            if (ours.private, ours.pinned) == (theirs.private, theirs.pinned):
                return "merged", Swap(place, there, encoding.encode(_merged(ours, theirs), ours.file.form))
        except (Unreadable, UnicodeEncodeError):
            pass
    names = (place.with_stem(f"{place.stem}-moved{number if number > 1 else ''}") for number in count(1))
    beside = next(name for name in names if disk.read(name) in (None, data))
    return None if beside.exists() else ("beside", Swap(beside, None, data, written))


def _is_later_copy(theirs: Note, ours: Note, is_newer: bool) -> bool:
    """Whether the new folder's note grew out of the old one. What it has dropped is then archived by the next sync."""
    own = {line for line in ours.lines if line.strip()}
    lacking = own - set(theirs.lines)
    if not lacking:
        return True
    is_in_the_vault = not ours.private and not ours.hidden
    return is_newer and is_in_the_vault and 4 * sum(map(len, lacking)) < sum(map(len, own))


def _merged(ours: Note, theirs: Note) -> Lines:
    """Put the new note's text below the old one's. Properties that differ are kept as a code block."""
    span, known = frontmatter.find(theirs.lines), set(ours.lines)
    properties = [line for line in theirs.lines[span.start + 1 : span.stop - 1] if line not in known] if span else []
    body = theirs.lines[span.stop :]
    if ours.is_index and not (theirs.hidden or theirs.kept):
        body = tuple(line for line in body if not (line in known and (line.startswith("# ") or any(links.find(line)))))
    text = "\n".join((*body, "", "```yaml", *properties, "```") if properties else body).strip("\n")
    continues_a_list = ours.is_index and text.startswith("- ") and "".join(ours.lines[-1:]).startswith("- ")
    gap = () if continues_a_list else ("",)
    return (*ours.lines, *gap, *text.split("\n")) if text else ours.lines
