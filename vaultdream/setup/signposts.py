"""The index's line about the archive goes as soon as the agent can no longer ask for that project."""

from vaultdream import settings
from vaultdream.cycle import command
from vaultdream.cycle.project import Project
from vaultdream.cycle.session import Session
from vaultdream.errors import VaultdreamError
from vaultdream.markdown import encoding
from vaultdream.model import INDEX, Plan
from vaultdream.notes.status_lines import SIGNPOST
from vaultdream.passes.index import signpost
from vaultdream.planner import fixpoint
from vaultdream.planner.check import check
from vaultdream.planner.plan import Situation, conclude, observations
from vaultdream.storage.state import State, Target


def withdraw(target: Target) -> list[str]:
    """In a cycle that changes nothing else. Returns what there is to tell."""
    if not _has_one(target):
        return []
    try:
        project = Project(target)
        if project.settings.prune and command.run(project, "sync", _plan_withdrawal).changed:
            return [f"The line about the archive is taken out of {target.project}'s {INDEX}."]
    except VaultdreamError:
        pass  # The project may well be removed because its vault is gone.
    return [f'{target.memory / INDEX} still has the line "{SIGNPOST[2:27]}…". Delete it by hand.']


def withdraw_all() -> list[str]:
    targets, folder = sorted(State(settings.state_folder()).projects().values()), settings.config_folder()
    return [told for each in targets if not settings.load(folder, each.project).signpost for told in withdraw(each)]


def _plan_withdrawal(session: Session, situation: Situation) -> Plan:
    """Plan to take back the one line, and to prune nothing."""
    situation = situation._replace(settings=session.settings._replace(signpost=False))
    start = situation.memory()
    changes = [fixpoint.explained(start, change) for change in signpost.add(start)]
    end = fixpoint.apply(start, changes)
    plan = conclude(start, end, [*observations(situation, start), *changes])
    check(start.notes, end.notes, plan, situation.record.entries)
    return plan


def _has_one(target: Target) -> bool:
    try:
        return SIGNPOST in map(str.strip, encoding.decode((target.memory / INDEX).read_bytes())[0])
    except (OSError, VaultdreamError):
        return False
