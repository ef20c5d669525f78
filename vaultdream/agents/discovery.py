"""The agents' memory folders on this machine. This only lists folders, so it is quick enough for every sync."""

import os
from collections.abc import Iterable
from pathlib import Path

from vaultdream.agents import claude, openclaw_places
from vaultdream.storage.state import State
from vaultdream.text import file_names


def unaccepted(state: State) -> list[Path]:
    """Folders with notes that are neither accepted nor declined. Those inside a repository are left to `init`."""
    decided = {each.memory for each in state.projects().values()} | state.declined()
    shared = claude.memory_setting(claude.settings_file())
    places = [*of_projects(), *of_subagents(), *filter(None, [shared]), *openclaw_places.workspaces()]
    return [folder for folder in real(places) if folder not in decided and has_notes(folder)]


def of_projects() -> list[Path]:
    return [folder / "memory" for folder in subfolders(claude.config_folder() / "projects")]


def of_subagents() -> list[Path]:
    return subfolders(claude.config_folder() / "agent-memory")


def subfolders(folder: Path) -> list[Path]:
    try:
        return sorted(Path(each) for each in os.scandir(folder) if each.is_dir())
    except (OSError, ValueError):
        return []


def real(folders: Iterable[Path]) -> list[Path]:
    """Each once, however many links lead to it."""
    return list(dict.fromkeys(Path(os.path.realpath(folder)) for folder in folders))


def has_notes(folder: Path) -> bool:
    """The client makes a memory folder for every project that it opens, so many are empty."""
    for _, folders, files in os.walk(folder):
        if any(map(file_names.is_note, files)):
            return True
        folders[:] = [name for name in folders if not file_names.is_hidden(name)]
    return False
