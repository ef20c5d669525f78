"""Tell from sizes and times alone whether notes have changed. No file is opened."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Stamp(NamedTuple):
    digest: int
    newest: float  # When a note was last written by someone else.


def of(folder: Path, own: Mapping[str, int] = {}) -> Stamp:
    """`own` holds the modification times that vaultdream's writes left, by path."""
    digest = newest = 0
    for path, info in _notes(str(folder)):
        digest ^= hash((path, info.st_mtime_ns, info.st_ctime_ns, info.st_size, info.st_ino))
        if own.get(path) != info.st_mtime_ns:
            newest = max(newest, info.st_mtime_ns)
    return Stamp(digest, newest / 1e9)


def is_note(name: str) -> bool:
    return name.lower().endswith(".md") and not name.startswith(".")


def is_hidden(folder_name: str) -> bool:
    return folder_name.startswith(".") or folder_name == "node_modules"


def _notes(folder: str) -> Iterator[tuple[str, os.stat_result]]:
    below = []
    with suppress(OSError), os.scandir(folder) as found:
        for each in found:
            try:
                if each.is_dir(follow_symlinks=False):
                    below += [] if is_hidden(each.name) else [each.path]
                elif is_note(each.name):
                    yield each.path, each.stat()
            except OSError:
                continue  # It went meanwhile, or is a broken link.
    for path in below:
        yield from _notes(path)
