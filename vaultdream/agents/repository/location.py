"""Find the code that a memory folder is about."""

from collections.abc import Iterator
from pathlib import Path

from vaultdream.agents import claude, discovery
from vaultdream.agents.claude_roots import Roots
from vaultdream.agents.repository.git_folder import top_of
from vaultdream.storage import listing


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
