"""The index's line about the archive goes as soon as the agent can no longer ask for that project."""

from vaultdream import settings
from vaultdream.cycle import bringing_back
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError
from vaultdream.model import INDEX
from vaultdream.storage.state import State, Target
from vaultdream.text import forms
from vaultdream.text.ours.status import SIGNPOST


def withdraw(target: Target) -> list[str]:
    """In a cycle that changes nothing else. Returns what there is to tell."""
    if not _has_one(target):
        return []
    try:
        project = Project(target)
        project.settings = project.settings._replace(signpost=False)
        if project.settings.prune and bringing_back.withdraw_signpost(project).changed:
            return [f"The line about the archive is taken out of {target.project}'s {INDEX}."]
    except VaultdreamError:
        pass  # The project may well be removed because its vault is gone.
    return [f'{target.memory / INDEX} still has the line "{SIGNPOST[2:27]}…". Delete it by hand.']


def withdraw_all() -> list[str]:
    targets, folder = sorted(State(settings.state_folder()).projects().values()), settings.config_folder()
    return [told for each in targets if not settings.load(folder, each.project).signpost for told in withdraw(each)]


def _has_one(target: Target) -> bool:
    try:
        return SIGNPOST in map(str.strip, forms.decode((target.memory / INDEX).read_bytes())[0])
    except (OSError, VaultdreamError):
        return False
