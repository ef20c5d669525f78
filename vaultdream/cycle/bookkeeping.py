"""Note down how each sync went, for the schedule and for `status`."""

from collections.abc import Collection
from contextlib import suppress

from vaultdream.cycle.project import Project
from vaultdream.cycle.report import Report
from vaultdream.errors import VaultdreamError, disk_errors
from vaultdream.passes.registry import CONSOLIDATION
from vaultdream.planner.options import Options
from vaultdream.storage import last_sync
from vaultdream.storage.last_sync import Setback


def consolidates(passes: Collection[str]) -> bool:
    """Whether these passes make a whole consolidation, and not only a capture or a part."""
    return set(passes) >= set(CONSOLIDATION)


def note_sync(project: Project, done: Report, consolidated: bool) -> None:
    now = project.now.isoformat()
    last = last_sync.load(project.state_folder)._replace(time=now)
    if consolidated:
        left = list(done.after.index) if done.after and done.after.index else None
        last = last._replace(consolidated=now, proposals=len(done.proposals), index_left=left)
    if done.cycle:
        counts = {"seen": done.seen, "changed": len(done.changed), "entries": len(done.entries)}
        last = last._replace(cycle={"id": done.cycle, "time": now, **counts})
    last_sync.save(project.state_folder, last)


def note_failure(project: Project, options: Options, error: Exception) -> None:
    if isinstance(error, VaultdreamError | OSError):
        _note_setback(project, options, "failed", str(error))
    else:  # Its message may quote a note.
        _note_setback(project, options, "failed", f"{type(error).__name__}, a fault in vaultdream: please report it.")


def note_ending(project: Project, options: Options, done: Report) -> None:
    """Note a setback if the sync was put off or waits for git. Otherwise clear the one that it has overcome."""
    waits = (f"{notice.path} {notice.text}." for notice in done.notices if notice.kind == "git-failed")
    if reason := done.deferred or next(waits, ""):
        _note_setback(project, options, "deferred", reason)
        return
    with disk_errors():
        last = last_sync.load(project.state_folder)
        if last.setback and (consolidates(options.passes) or not last.setback.consolidating):
            last_sync.save(project.state_folder, last._replace(setback=None))


def _note_setback(project: Project, options: Options, outcome: str, reason: str) -> None:
    """Keep the reason why a sync that ran unasked did not succeed, since nobody was there to read it."""
    if not options.explicit:
        setback = Setback(project.now.isoformat(), outcome, reason, consolidates(options.passes))
        with suppress(OSError):  # The cause may be that the disk is full.
            last_sync.save(project.state_folder, last_sync.load(project.state_folder)._replace(setback=setback))
