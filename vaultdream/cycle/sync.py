"""One sync of one memory folder."""

from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import partial

from vaultdream import semantic
from vaultdream.agents import folder
from vaultdream.cycle import applying, publishing, remembering, report, resting, running
from vaultdream.cycle.project import Project
from vaultdream.cycle.report import Report
from vaultdream.errors import Deferred, VaultdreamError, disk_errors
from vaultdream.model import Change, Cycle, Event, Notice, Options, Plan, Question
from vaultdream.plan import Situation, plan
from vaultdream.record import Record
from vaultdream.text.words import count
from vaultdream.vault import page_edits
from vaultdream.vault.pages import review


def preview(project: Project, options: Options) -> Report:
    """The plan that `sync` would apply. Nothing is written, not even a lock."""
    remembering.Caches(project)
    with applying.looking(project):
        project.require_memory()
        if not options.adopt:
            project.require_owner()
        try:
            project.require_calm()
        except Deferred as reason:
            return Report(project.name, dry_run=True, deferred=str(reason))
        situation, planned = _plan(project, options, save=False)
        return report.of(project, situation.snapshot.files, planned, None, dry_run=True)


def proposals(project: Project) -> Mapping[str, Change]:
    """What waits for a decision, as the next sync would list it."""
    return preview(project, Options()).proposals


def sync(project: Project, options: Options, stillness: resting.Stillness | None = None) -> Report:
    stillness, remembered = stillness or resting.Stillness(project), remembering.Caches(project)
    try:
        with applying.turn(project):
            project.require_ready(options.adopt)
            adopting = options.adopt and _adopt(project)
            if not adopting:
                applying.recover(project)
            situation, planned = _plan(project, options)
            cycle = applying.commit(project, planned, "sync", always=adopting)
            passes = _passes(project, options)
            project.gathered.save(frozenset(passes))
            is_whole = running.is_whole(passes)
            publishing.publish(project, planned.proposals if is_whole else None)
            wants_commit = project.settings.commit if options.commit is None else options.commit
            if cycle and wants_commit and not project.git_failure:
                _commit_to_git(project, cycle)
            done = report.of(project, situation.snapshot.files, planned, cycle)
            remembered.keep()
            stillness.allow_for(project.notes_keeper.written | project.pages_keeper.written)
    except Deferred as reason:
        return Report(project.name, deferred=str(reason))
    done = done._replace(notices=tuple(dict.fromkeys((*done.notices, *project.notices))))
    with disk_errors():
        running.note_down(project, done, is_whole)
        if _is_all_in_sight(project):
            stillness.keep(options, done)
    return done


def _is_all_in_sight(project: Project) -> bool:
    """Whether the files that a rest goes by would show any reason for another cycle."""
    is_half_written = folder.HALF_WRITTEN in project.folder.skipped.values()
    has_moved = project.vault.folder != project.pages_folder or project.vault.home != project.pages_folder.parent
    return not (project.owed or project.replay.faults or is_half_written or has_moved or project.settings.branches)


def may_prune(project: Project) -> bool:
    """Ask this only once the project has been read, since that is when git may fail."""
    return project.settings.prune and _is_on_a_pruned_branch(project) and not project.git_failure


def _passes(project: Project, options: Options) -> list[str]:
    return [name for name in options.passes if may_prune(project) or name == "rescue"]


def _adopt(project: Project) -> bool:
    if not project.record.cycles:
        project.journal.set_aside(project.now.date())
    return bool(project.record.cycles) and project.record.cycles[-1].owner != project.owner


def _plan(project: Project, options: Options, save: bool = True) -> tuple[Situation, Plan]:
    situation = project.read(commits=options.from_git or not project.record.cycles)
    passes, allowed, git = _passes(project, options), project.settings.branches, project.git
    project.notices += project.git_notices()
    if not _is_on_a_pruned_branch(project):
        project.notices.append(
            Notice(
                "branch",
                git.branch or "HEAD",
                f"is not among the branches to prune on ({', '.join(allowed)}), so memory was only copied",
            )
        )
    if options.from_git and not git.head and not project.git_failure:
        project.notices.append(
            Notice("git", project.memory.name, "is not tracked by git, so it has no past to bring in")
        )
    released = (Event("released", ""),) if options.redo and (project.record.declined or project.record.returned) else ()
    if released:
        *earlier, last = project.record.cycles
        situation = situation._replace(record=Record((*earlier, last._replace(events=last.events + released))))
    ticked = review.verdicts(review.page(project.vault))
    verdicts = situation.verdicts._replace(
        accepted=ticked.accepted | options.verdicts.accepted, rejected=ticked.rejected | options.verdicts.rejected
    )
    edits = tuple(page_edits.find(project.vault, project.record)) if project.settings.edits_flow_back else ()
    situation = situation._replace(verdicts=verdicts, page_edits=edits)
    project.progress("Planning")
    planned = _answering(
        project, situation, partial(plan, passes=passes, explicit=options.explicit, past=options.from_git), save
    )
    return situation, planned._replace(events=released + planned.events)


def _answering(project: Project, situation: Situation, make_plan: Callable[[Situation], Plan], save: bool) -> Plan:
    """Plan, let the model answer the plan's questions, and plan again."""
    if not (project.settings.semantic and semantic.is_installed()):
        return make_plan(situation)
    from vaultdream.semantic.entailment import Judge

    judge, answers = Judge(project.settings, project.state.folder), dict[Question, float]()
    while (planned := make_plan(situation._replace(verdicts=situation.verdicts._replace(entails=answers)))).questions:
        project.progress("Comparing statements")
        try:
            answers = answers | judge.answer(planned.questions)
        except VaultdreamError as error:
            project.notices.append(Notice("model", "The entailment model", str(error)))
            return make_plan(situation)
    if save:
        judge.save()
    return planned


def _is_on_a_pruned_branch(project: Project) -> bool:
    allowed = project.settings.branches
    return not allowed or not project.git.head or any(fnmatchcase(project.git.branch, branch) for branch in allowed)


def _commit_to_git(project: Project, cycle: Cycle) -> None:
    """Private notes are not in the record, so they are never committed either."""
    if not project.repository:
        project.notices.append(
            Notice("git", project.memory.name, "is not in a git repository, so nothing was committed")
        )
        return
    before = project.record.before(cycle._replace(number=cycle.number - 1))
    revisions = [revision for revision in (*cycle.seen, *cycle.changed) if not revision.private]
    paths = {each.path for revision in revisions for each in (revision, before.get(revision.note, revision))}
    subject = (
        f"Consolidate memory: {count(len(cycle.summaries), 'change')}" if cycle.changed else "Record the agent's memory"
    )
    lines = [f"- {each.path}: {each.title} ({each.reason})" for each in cycle.summaries[:50]]
    lines += [f"- and {len(cycle.summaries) - 50} more"] * (len(cycle.summaries) > 50)
    try:
        project.repository.commit(
            sorted(paths), "\n\n".join(filter(None, (subject, "\n".join(lines), f"vaultdream cycle {cycle.id}")))
        )
    except VaultdreamError as error:
        project.notices.append(Notice("git", project.memory.name, f"was synced but not committed. {error}"))
