"""The agents' memory folders on this machine. This only lists folders, so it is quick enough for every sync."""

import os
from collections.abc import Iterable
from pathlib import Path

from vaultdream.agents import claude, folder_layout, openclaw_places
from vaultdream.notes import file_names
from vaultdream.storage import listing
from vaultdream.storage.state import State


def unaccepted(state: State) -> list[Path]:
    """Folders with notes that are neither accepted nor declined. Those inside a repository are left to `init`."""
    decided = {each.memory for each in state.projects().values()} | state.declined()
    places = [
        *of_projects(),
        *of_subagents(),
        *of_all_projects(),
        *openclaw_places.workspaces(),
        *folder_layout.usual_places(),
    ]
    return [folder for folder in real(places) if folder not in decided and has_notes(folder)]


def of_projects() -> list[Path]:
    bases = (claude.config_folder(), *_from_environment("CLAUDE_CODE_REMOTE_MEMORY_DIR"))
    return [folder / "memory" for base in bases for folder in subfolders(base / "projects")]


def of_all_projects() -> list[Path]:
    """The folders to which the user's settings or environment send the memory of every project."""
    chosen = claude.memory_setting(claude.settings_file())
    return [*filter(None, [chosen]), *_from_environment("CLAUDE_COWORK_MEMORY_PATH_OVERRIDE")]


def _from_environment(variable: str) -> list[Path]:
    path = Path(os.environ.get(variable, ""))
    return [path] if path.is_absolute() else []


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
    """The client makes a memory folder for every project that it opens, so many are empty.

    One that cannot be read may have notes, and whatever reads it next says why it cannot.
    """
    errors: list[OSError] = []
    for _, folders, files in os.walk(folder, onerror=errors.append):
        if any(map(file_names.is_note, files)):
            return True
        folders[:] = [name for name in folders if not file_names.is_hidden(name)]
    return any(error.errno not in listing.ABSENT for error in errors)
