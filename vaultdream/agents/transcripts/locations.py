"""Which transcripts belong to a memory folder. It reads only the start of a file, so it is quick enough for a hook.

Memory is kept by repository and transcripts by working folder, under names that are lossy: `shop/2` and `shop-2` get
the same one. So a name decides nothing but the plain case, and the rest is asked of the transcript.
"""

import json
import os
import re
from pathlib import Path

from vaultdream.agents import claude

SLUG = re.compile(r"-|[A-Za-z]--")
PROJECT_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
STRING = rb'("(?:[^"\\]|\\.)*+")'
CWD = re.compile(rb'"cwd": ?' + STRING)
LOADED_INDEX = re.compile(rb'"path": ?' + STRING + rb', ?"type": ?"AutoMem"')
HEADS = (8_192, 524_288)


def sessions(memory: Path) -> list[Path]:
    """One file for each session that works with this memory folder."""
    memory = memory.resolve()
    beside = memory.name == "memory" and memory.parent.parent.name == "projects" and SLUG.match(memory.parent.name)
    is_beside_its_transcripts = beside and memory.parent.parent != _remote_projects()
    projects = memory.parent.parent if is_beside_its_transcripts else _own_projects()
    places = _Places(projects, memory)
    return sorted(file for name in _names(projects) for file in places.sessions_in(projects / name))


def subagents(session: Path) -> list[Path]:
    folder = session.with_suffix("") / "subagents"
    return sorted(folder.rglob("*.jsonl")) if os.path.isdir(folder) else []  # noqa: PTH112


def memory_of(cwd: Path) -> Path:
    """Return the memory folder that a session would use, if it began in this folder with our environment."""
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    is_named = os.environ.get("CLAUDE_CONFIG_DIR") and PROJECT_NAME.fullmatch(name)
    return _override() or _memory_of(cwd, _own_projects(), name if is_named else "")


def _memory_of(cwd: Path, projects: Path, name: str = "") -> Path:
    root = claude.root_of(cwd)
    own = [folder / ".claude" / file for file in ("settings.local.json", "settings.json") for folder in (cwd, root)]
    if chosen := claude.memory_setting(*own, projects.parent / "settings.json"):
        return chosen
    if remote := _remote_projects():
        return remote / claude.slug(str(root)) / "memory"
    return projects / (name or claude.slug(str(root))) / "memory"


def _own_projects() -> Path:
    return (claude.config_folder() / "projects").resolve()


def _remote_projects() -> Path | None:
    """Return the folder to which the environment moves every project's memory. Transcripts do not move with it."""
    folder = os.environ.get("CLAUDE_CODE_REMOTE_MEMORY_DIR")
    return Path(folder, "projects").resolve() if folder else None


def _override() -> Path | None:
    """Return the memory folder that the environment names. The client prefers it to any setting."""
    folder = os.environ.get("CLAUDE_COWORK_MEMORY_PATH_OVERRIDE")
    return Path(folder) if folder else None


class _Places:
    def __init__(self, projects: Path, memory: Path) -> None:
        self.projects, self.memory = projects, memory
        self._used_in: dict[str, bool] = {}

    def sessions_in(self, folder: Path) -> list[Path]:
        names = [name for name in _names(folder) if name.endswith(".jsonl") and not name.startswith("agent-")]
        if names and self._is_ours(folder / "memory"):
            return [folder / name for name in names if not self._is_a_guest(folder / name)]
        if (override := _override()) and self._is_ours(override):
            # Other sessions ran without the variable, so only the index that each one loaded can tell.
            indexes = {folder / name: _first(LOADED_INDEX, folder / name) for name in names}
            return [file for file, index in indexes.items() if index and self._is_ours(Path(index).parent)]
        # In a folder that is named like none of ours, one session speaks for all.
        alike = folder.name.startswith(self.memory.parent.name + "-")
        if alike or next((self._uses_ours(folder / name) for name in names if _cwd(folder / name)), False):
            return [folder / name for name in names if self._uses_ours(folder / name)]
        return []

    def _is_a_guest(self, file: Path) -> bool:
        """A session in a part of another repository, whose name happens to be the same."""
        cwd = _cwd(file)
        if cwd and cwd not in self._used_in and claude.slug(cwd) == file.parent.name:
            self._used_in[cwd] = claude.root_of(Path(cwd)) == Path(cwd) or self._is_ours(
                _memory_of(Path(cwd), self.projects)
            )
        return not self._used_in.get(cwd, True)

    def _uses_ours(self, file: Path) -> bool:
        cwd = _cwd(file)
        if cwd and cwd not in self._used_in:
            # A worktree that has been removed no longer says whose it was, but the transcript may.
            index = "" if os.path.isdir(cwd) else _first(LOADED_INDEX, file)  # noqa: PTH112
            self._used_in[cwd] = self._is_ours(Path(index).parent if index else _memory_of(Path(cwd), self.projects))
        return self._used_in.get(cwd, False)

    def _is_ours(self, folder: Path) -> bool:
        try:
            return folder == self.memory or folder.samefile(self.memory)
        except (OSError, ValueError):
            return False


def _cwd(file: Path) -> str:
    return _first(CWD, file)


def _first(pattern: re.Pattern[bytes], file: Path) -> str:
    try:
        with file.open("rb", buffering=0) as stream:
            head = b""
            for size in HEADS:
                if found := pattern.search(head := head + stream.read(size)):
                    return str(json.loads(found[1]))
    except (OSError, ValueError):
        pass
    return ""


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208
    except OSError:
        return []
