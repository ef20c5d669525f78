"""Make the plan of a sync: choose the passes, add the user's verdicts and page edits, and consult the local model."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from vaultdream import semantic
from vaultdream.cycle import repository, requests
from vaultdream.cycle.session import Reading, Session
from vaultdream.errors import VaultdreamError
from vaultdream.model import Event, Notice, Plan, Question
from vaultdream.notes.record import Record
from vaultdream.planner.options import Options
from vaultdream.planner.plan import Situation, plan
from vaultdream.storage.repository_check import RepositoryCheck
from vaultdream.vault import page_edits
from vaultdream.vault.pages import review


class Planned(NamedTuple):
    plan: Plan
    passes: frozenset[str]  # Those that ran, which may be fewer than were asked for.
    notices: tuple[Notice, ...]
    repository: RepositoryCheck | None  # This is None unless the stale pass ran.


def read(session: Session, options: Options) -> Reading:
    """Read the memory folder. A first sync, and one that is asked to, also reads its past from git."""
    return session.read(commits=options.from_git or not session.record.cycles)


def make(session: Session, reading: Reading, options: Options, dry_run: bool = False) -> Planned:
    situation, record = reading.situation, session.record
    passes = [name for name in options.passes if may_prune(session) or name == "rescue"]
    released = (Event("released", ""),) if options.redo and (record.declined or record.returned) else ()
    if released:
        *earlier, last = record.cycles
        situation = situation._replace(record=Record((*earlier, last._replace(events=last.events + released))))
    ticked = review.verdicts(review.page(session.vault))
    verdicts = situation.verdicts._replace(
        accepted=ticked.accepted | options.verdicts.accepted, rejected=ticked.rejected | options.verdicts.rejected
    )
    edits = tuple(page_edits.find(session.vault, record)) if session.settings.edits_flow_back else ()
    situation = situation._replace(verdicts=requests.with_ticks(verdicts, session.vault, record), page_edits=edits)
    check, repository_notices = None, list[Notice]()
    if "stale" in passes:
        check, repository_notices = repository.ask(session.project, situation, dry_run)
        situation = situation.knowing(check.departures)
    session.project.progress("Planning")
    make_plan = partial(plan, passes=passes, explicit=options.explicit, past=options.from_git)
    made, model_notices = _plan_with_model(session, situation, make_plan, dry_run)
    notices = (*_git_notices(session, options), *repository_notices, *model_notices)
    return Planned(made._replace(events=released + made.events), frozenset(passes), notices, check)


def may_prune(session: Session) -> bool:
    """Whether the settings and git allow pruning. Ask after reading the memory folder, which is when git may fail."""
    return session.settings.prune and _is_on_a_pruned_branch(session) and not session.git_failure


def _is_on_a_pruned_branch(session: Session) -> bool:
    allowed = session.settings.branches
    return not allowed or not session.git.head or any(fnmatchcase(session.git.branch, branch) for branch in allowed)


def _git_notices(session: Session, options: Options) -> Iterator[Notice]:
    yield from session.git_notices()
    if not _is_on_a_pruned_branch(session):
        allowed = ", ".join(session.settings.branches)
        text = f"is not among the branches to prune on ({allowed}), so memory was only copied"
        yield Notice("branch", session.git.branch or "HEAD", text)
    if options.from_git and not session.git.head and not session.git_failure:
        yield Notice("git", session.memory.name, "is not tracked by git, so it has no past to bring in")


def _plan_with_model(
    session: Session, situation: Situation, make_plan: Callable[[Situation], Plan], dry_run: bool
) -> tuple[Plan, list[Notice]]:
    """Plan, let the local model answer the plan's questions, and plan again. Without a model, one plan is made."""
    if not (session.settings.semantic and semantic.is_installed()):
        return make_plan(situation), []
    from vaultdream.semantic.entailment import Judge  # It imports the optional extra.

    judge, answers = Judge(session.settings, session.project.state.folder), dict[Question, float]()
    while (planned := make_plan(situation._replace(verdicts=situation.verdicts._replace(entails=answers)))).questions:
        session.project.progress("Comparing statements")
        try:
            answers = answers | judge.answer(planned.questions)
        except VaultdreamError as error:
            return make_plan(situation), [Notice("model", "The entailment model", str(error))]
    if not dry_run:
        judge.save()
    return planned, []
