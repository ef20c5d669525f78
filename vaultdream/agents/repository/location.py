"""Find the code that a memory folder is about, and tell without running git whether it has a new commit."""

import os
from collections.abc import Iterator
from pathlib import Path

from vaultdream.agents import claude, discovery
from vaultdream.agents.claude_roots import Roots
from vaultdream.storage import listing, stats
from vaultdream.storage.stats import Watched

REFERENCES = ("HEAD", "packed-refs", "shallow", "refs/heads", "refs/remotes/origin", "reftable/tables.list")


def repository_of(memory: Path) -> Path | None:
    """Return the folder in which the agent works with this memory, if that lies in a git repository.

    A folder that several projects share has none. The home folder is never taken for one, though many keep it in git.
    """
    roots = set(_working_folders(memory))
    if len(roots) > 1:
        return None
    start = roots.pop() if roots else _owner(memory)
    top = top_of(start)
    if not top or top == Path.home().resolve():
        return None
    return top if start == memory else start


def top_of(folder: Path) -> Path | None:
    """Return the root of the repository that a folder is in, or None if it is in none or has gone."""
    above = (folder, *folder.parents) if os.path.isdir(folder) else ()  # noqa: PTH112 (this one never raises)
    return next((place for place in above if os.path.lexists(place / ".git")), None)


def stamp(folder: Path) -> str:
    """Return a text that changes with every commit, checkout and fetch in the repository around a folder."""
    if not (top := top_of(folder)):
        return ""
    own = _followed(top / ".git", top, top / ".git")  # In a worktree or a submodule, `.git` is a file.
    shared = _followed(own / "commondir", own, own)
    return stats.digest(stats.of(Watched(str(place / name), ("",)) for place in {own, shared} for name in REFERENCES))


def _followed(pointer: Path, base: Path, otherwise: Path) -> Path:
    try:
        return base / os.fsdecode(pointer.read_bytes()).removeprefix("gitdir:").strip()
    except OSError:
        return otherwise


def _working_folders(memory: Path) -> Iterator[Path]:
    """A repository may name any folder as its memory, so it is believed only if the user trusts it."""
    roots = Roots()
    for usual in discovery.of_projects():
        if listing.real(usual) == memory:
            yield from roots.of(usual.parent)
    for root in (*roots.all, *roots.opened):
        chosen = claude.memory_setting(*claude.project_settings(root))
        if chosen and listing.real(chosen) == memory and claude.is_trusted(root):
            yield root


def _owner(memory: Path) -> Path:
    """Memory inside `.claude` belongs to the folder around that, which may be one project of a monorepo."""
    return next((folder.parent for folder in memory.parents if folder.name == ".claude"), memory)
