"""Carry out what the user decided in `init`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vaultdream import settings
from vaultdream.cycle import sync
from vaultdream.errors import VaultdreamError, disk_errors
from vaultdream.model import Progress, silent
from vaultdream.planner.options import Options
from vaultdream.setup import signposts, unused_tables
from vaultdream.setup.survey import Candidate
from vaultdream.storage import settings_file
from vaultdream.storage.state import State


def start(state: State, vault: Path | None) -> None:
    """Write the commented settings if there are none, and make `vault` the one for new projects."""
    with _turn(state):
        settings_file.create(settings.config_folder())
        if vault:
            state.set_default_vault(vault)


def accept(state: State, candidate: Candidate, progress: Progress = silent) -> Candidate:
    """Run its first sync. A project whose sync fails is not accepted, and one whose sync has to wait is."""
    target, folder = candidate.target, settings.config_folder()
    try:
        unused_tables.require_none(target)
        with _turn(state):
            # Before anything can know of the project, so that no watcher prunes it meanwhile.
            if candidate.mirror and settings.load(folder, target.project).prune:
                settings_file.change(folder, target.project, {"prune": False})
        report = sync.run(target, Options(), progress=progress)
        with _turn(state):
            state.remember(target)
    except VaultdreamError as error:
        return candidate._replace(report=None, error=str(error), outcome="failed")
    return candidate._replace(report=report, outcome="accepted")


def decline(state: State, memory: Path) -> None:
    with _turn(state):
        state.decline(memory)


def remove(state: State, project: str) -> list[str]:
    """Returns what else there is to tell."""
    told = signposts.withdraw(state.projects()[project])
    with _turn(state):
        state.remove(project)
    return told


@contextmanager
def _turn(state: State) -> Iterator[None]:
    """A cycle that is running writes the list of projects too."""
    with disk_errors(), state.lock(lambda: None):
        yield
