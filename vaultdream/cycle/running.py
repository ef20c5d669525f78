"""The way into a sync. It imports little, so that a sync with nothing to do is soon over."""

from collections.abc import Collection
from contextlib import suppress

from vaultdream.cycle.place import Place
from vaultdream.cycle.report import Report
from vaultdream.cycle.resting import Stillness
from vaultdream.errors import VaultdreamError, disk_errors
from vaultdream.model import CAPTURE, PASSES, Options, Progress, silent
from vaultdream.storage import last_sync
from vaultdream.storage.last_sync import Setback
from vaultdream.storage.state import Target


def run(target: Target, options: Options, dry_run: bool = False, progress: Progress = silent) -> Report:
    """A sync that ran unasked leaves word for `status` if it failed or was put off."""
    place = Place(target)
    if dry_run:
        return _run(place, options, dry_run, progress)
    try:
        report = _run(place, options, dry_run, progress)
    except (VaultdreamError, OSError) as error:
        _note_setback(place, options, "failed", str(error))
        raise
    except Exception as error:  # Its message may quote a note.
        _note_setback(place, options, "failed", f"{type(error).__name__}, a fault in vaultdream: please report it.")
        raise
    waits = (f"{notice.path} {notice.text}." for notice in report.notices if notice.kind == "git-failed")
    if reason := report.deferred or next(waits, ""):
        _note_setback(place, options, "deferred", reason)
    else:
        _clear_setback(place, options)
    return report


def _run(place: Place, options: Options, dry_run: bool, progress: Progress) -> Report:
    with disk_errors():
        stillness = Stillness(place)
        if report := stillness.report(options):
            if not dry_run:
                note_down(place, report, place.settings.prune and is_whole(options.passes))
            return report._replace(dry_run=dry_run)
    from vaultdream.cycle import sync
    from vaultdream.cycle.project import Project

    project = Project(place.target, progress, now=place.now)
    return sync.preview(project, options) if dry_run else sync.sync(project, options, stillness)


def _note_setback(place: Place, options: Options, outcome: str, reason: str) -> None:
    if not options.explicit:
        setback = Setback(place.now.isoformat(), outcome, reason, is_whole(options.passes))
        with suppress(OSError):  # The cause may be that the disk is full.
            last_sync.save(place.state_folder, last_sync.load(place.state_folder)._replace(setback=setback))


def _clear_setback(place: Place, options: Options) -> None:
    with disk_errors():
        last = last_sync.load(place.state_folder)
        if last.setback and (is_whole(options.passes) or not last.setback.consolidating):
            last_sync.save(place.state_folder, last._replace(setback=None))


def is_at_rest(target: Target, options: Options) -> bool:
    """Whether a sync is known to have nothing to do. It writes nothing."""
    return Stillness(Place(target)).report(options) is not None


def is_whole(passes: Collection[str]) -> bool:
    return set(passes) >= set(PASSES) - set(CAPTURE)


def note_down(place: Place, done: Report, was_whole: bool) -> None:
    """For the schedule and for `status`."""
    now = place.now.isoformat()
    last = last_sync.load(place.state_folder)._replace(time=now)
    if was_whole:
        left = list(done.after.index) if done.after and done.after.index else None
        last = last._replace(consolidated=now, proposals=len(done.proposals), index_left=left)
    if done.cycle:
        counts = {"seen": done.seen, "changed": len(done.changed), "entries": len(done.entries)}
        last = last._replace(cycle={"id": done.cycle, "time": now, **counts})
    last_sync.save(place.state_folder, last)
