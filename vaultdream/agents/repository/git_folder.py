"""What the `.git` folder tells without running git. It is quick enough for every sync."""

import os
from pathlib import Path

from vaultdream.storage import stats
from vaultdream.storage.stats import Watched

REFERENCES = ("HEAD", "packed-refs", "shallow", "refs/heads", "refs/remotes/origin", "reftable/tables.list")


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
