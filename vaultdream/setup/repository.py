"""Find the code that a memory folder is about."""

from pathlib import Path

from vaultdream.setup import memory_folders


def repository_of(memory: Path) -> Path | None:
    """Return the folder in which the agent works with this memory, if that lies in a git repository.

    A folder that several projects share has none. The home folder is never taken for one, though many keep it in git.
    """
    roots = next((found.roots for found in memory_folders.everything() if found.memory == memory), ())
    if len(roots) > 1:
        return None
    start = roots[0] if roots else _owner(memory)
    top = next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)
    if not top or top == Path.home().resolve() or not start.is_dir():
        return None
    return top if start == memory else start


def _owner(memory: Path) -> Path:
    """Memory inside `.claude` belongs to the folder around that, which may be one project of a monorepo."""
    return next((folder.parent for folder in memory.parents if folder.name == ".claude"), memory)
