"""One sync of one memory folder: read, plan, check, archive, prune and publish.

Most syncs have nothing to do. So the heavy modules are imported only once the freshness check has failed.
"""

from collections.abc import Mapping

from vaultdream.cycle import bookkeeping, report, repository
from vaultdream.cycle.freshness import FreshnessCheck
from vaultdream.cycle.project import Project
from vaultdream.cycle.report import Report
from vaultdream.errors import Deferred, disk_errors
from vaultdream.model import Change, Progress, silent
from vaultdream.planner.options import Options
from vaultdream.storage.state import Target


def run(target: Target, options: Options, dry_run: bool = False, progress: Progress = silent) -> Report:
    """Sync a project or preview that. A sync that ran unasked leaves word for `status` if it failed or was put off."""
    project = Project(target, progress)
    if dry_run:
        return preview(project, options)
    try:
        done = sync(project, options)
    except Exception as error:
        bookkeeping.note_failure(project, options, error)
        raise
    bookkeeping.note_ending(project, options, done)
    return done


@disk_errors()
def sync(project: Project, options: Options) -> Report:
    freshness = FreshnessCheck(project)
    if done := freshness.cached_report(options):
        bookkeeping.note_sync(project, done, project.settings.prune and bookkeeping.consolidates(options.passes))
        return done
    from vaultdream.cycle import git_commit, publisher, readiness, recovery, sync_plan, transaction
    from vaultdream.cycle.machines import intake
    from vaultdream.cycle.session import Session

    try:
        with Session.locked(project, cached=True) as session:
            readiness.require_ready(session, options.adopt)
            adopting = options.adopt and recovery.adopt(session)
            notices = [] if adopting else recovery.finish_interrupted_cycle(session)
            merges = [] if adopting else intake.take_in(session, options.explicit)

            reading = sync_plan.read(session, options)
            planned = sync_plan.make(session, reading, options)  # It includes the safety check.
            cycle, unfinished = transaction.apply(session, planned.plan, "sync", reading.folder, always=adopting)
            notices += [*reading.notices, *planned.notices, *unfinished]
            reading.transcripts.save(session.record, planned.passes)
            if planned.repository:
                repository.remember(project, planned.repository)
            consolidated = bookkeeping.consolidates(planned.passes)
            sparing = session.vault.is_shared and not (cycle or any(merge.cycle for merge in merges))
            notices += publisher.publish(session, planned.plan.proposals if consolidated else None, sparing)
            notices += git_commit.commit_if_wanted(session, cycle, options)

            session.save_caches(reading)
            freshness.note_own_writes(session.note_swapper.written | session.page_swapper.written)
    except Deferred as reason:
        return Report(project.name, deferred=str(reason))
    done = intake.told_with(merges, report.of(session, reading, planned.plan, cycle, notices))
    bookkeeping.note_sync(project, done, consolidated)
    if session.stats_show_all_work(reading) and not merges:
        freshness.save(options, done)
    return done


@disk_errors()
def preview(project: Project, options: Options) -> Report:
    """Report the plan that `sync` would apply. Nothing is written, not even a lock."""
    if cached := FreshnessCheck(project).cached_report(options):
        return cached._replace(dry_run=True)
    from vaultdream.cycle import readiness, sync_plan
    from vaultdream.cycle.machines import intake
    from vaultdream.cycle.session import Session

    with Session.reading(project, cached=True) as session:
        readiness.require_fit_name(session)
        readiness.require_memory(session)
        if not options.adopt:
            readiness.require_owner(session)
        try:
            readiness.require_calm(session)
        except Deferred as reason:
            return Report(project.name, dry_run=True, deferred=str(reason))
        reading = sync_plan.read(session, options)
        planned = sync_plan.make(session, reading, options, dry_run=True)
        notices = (*reading.notices, *planned.notices)
        own = report.of(session, reading, planned.plan, None, notices)
        return intake.told_with(intake.preview(session, reading), own)._replace(dry_run=True)


def proposals(project: Project) -> Mapping[str, Change]:
    """Return the proposals that wait for a decision, as the next sync would list them."""
    return preview(project, Options()).proposals


def is_needless(target: Target, options: Options) -> bool:
    """Whether a sync is known to have nothing to do. Finding out writes nothing."""
    return FreshnessCheck(Project(target)).cached_report(options) is not None
