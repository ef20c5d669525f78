"""The two things that `init` offers, and never does on a plain yes."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultdream import settings
from vaultdream.agents import claude, folder
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError
from vaultdream.reflect import batches, model_run
from vaultdream.setup.document import Document
from vaultdream.setup.memory_folders import Found
from vaultdream.setup.steps import Step, file_errors
from vaultdream.storage import settings_file
from vaultdream.storage.state import Target

DREAM = "autoDreamEnabled"


class Backlog(NamedTuple):
    batches: int
    tokens: int


def dream_is_on(found: Iterable[Found]) -> bool:
    """With no setting it depends on the account, and only the lock that a dream leaves behind tells."""
    chosen = claude.read(claude.settings_file()).get(DREAM)
    return any((each.memory / folder.DREAM_LOCK).exists() for each in found) if chosen is None else bool(chosen)


def dreaming_projects(found: Iterable[Found]) -> list[Path]:
    """The settings files of projects that turn the dream on, whatever the user's settings say."""
    files = []
    for root in dict.fromkeys(root for each in found for root in each.roots):
        for file in claude.project_settings(root):
            if (is_on := claude.read(file).get(DREAM)) is not None:
                if is_on:
                    files.append(file)
                break
    return [file for file in files if file != claude.settings_file()]


def stop_dream() -> Step:
    with file_errors():
        document = Document(claude.settings_file())
    document.root[DREAM] = False
    return Step("dream", "turn Claude Code's own dream off", [document.close()[0]])


def has_claude() -> bool:
    return shutil.which("claude") is not None


def runner() -> str:
    return settings.load(settings.config_folder(), "").runner


def backlog(targets: Iterable[Target]) -> Backlog:
    """What `dream` would send now."""
    waiting: list[model_run.Waiting] = []
    for target in targets:
        with suppress(VaultdreamError):  # A project that cannot be opened sends nothing.
            waiting += model_run.waiting(Project(target), batches.EDITING)
    return Backlog(len(waiting), sum(each.tokens for each in waiting))


def let_the_model_edit(applies: bool) -> None:
    with file_errors():
        settings_file.change(settings.config_folder(), None, {"dream_edits": "apply" if applies else "propose"})


def use_claude() -> None:
    with file_errors():
        settings_file.change(settings.config_folder(), None, {"runner": "claude"})
