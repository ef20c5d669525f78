"""All that the watcher keeps of a folder: two numbers, from the sizes and times of its notes. No file is opened."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from vaultdream.storage import stats
from vaultdream.text import file_names


class Stamp(NamedTuple):
    digest: int
    newest: float  # When a note was last written by someone else.


def of(folder: Path, own: Mapping[str, int] = {}) -> Stamp:
    """`own` holds the modification times that vaultdream's writes left, by path."""
    digest = newest = 0
    for path, stat in stats.of([stats.Watched(str(folder), (".md",))]).items():
        if (written := stats.mtime_ns(stat)) is not None and file_names.is_note(path.rpartition(os.sep)[2]):
            digest ^= hash((path, stat))
            if own.get(path) != written:
                newest = max(newest, written)
    return Stamp(digest, newest / 1e9)
