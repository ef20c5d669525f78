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
STRING = rb'("(?:[^"\\]|\\.)*+")'
CWD = re.compile(rb'"cwd": ?' + STRING)
LOADED_INDEX = re.compile(rb'"path": ?' + STRING + rb', ?"type": ?"AutoMem"')
HEADS = (8_192, 524_288)


def sessions(memory: Path) -> list[Path]:
    """One file for each session that works with this memory folder."""
    memory = memory.resolve()
    beside = memory.name == "memory" and memory.parent.parent.name == "projects" and SLUG.match(memory.parent.name)
    projects = memory.parent.parent if beside else (claude.config_folder() / "projects").resolve()
    places = _Places(projects, memory)
    return sorted(file for name in _names(projects) for file in places.sessions_in(projects / name))


def subagents(session: Path) -> list[Path]:
    folder = session.with_suffix("") / "subagents"
    return sorted(folder.rglob("*.jsonl")) if os.path.isdir(folder) else []  # noqa: PTH112


def memory_of(cwd: Path) -> Path:
    """The memory folder that a session in this working folder uses."""
    return _memory_of(cwd, (claude.config_folder() / "projects").resolve())


def _memory_of(cwd: Path, projects: Path) -> Path:
    root = claude.root_of(cwd)
    own = [each / ".claude" / name for name in ("settings.local.json", "settings.json") for each in (cwd, root)]
    return (
        claude.memory_setting(*own, projects.parent / "settings.json") or projects / claude.slug(str(root)) / "memory"
    )


class _Places:
    def __init__(self, projects: Path, memory: Path) -> None:
        self.projects, self.memory = projects, memory
        self._used_in: dict[str, bool] = {}

    def sessions_in(self, folder: Path) -> list[Path]:
        names = [name for name in _names(folder) if name.endswith(".jsonl") and not name.startswith("agent-")]
        if names and self._is_ours(folder / "memory"):
            return [folder / name for name in names if not self._is_a_guest(folder / name)]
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
