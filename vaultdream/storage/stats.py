"""Tell whether files have changed without reading them."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from vaultdream.storage import disk, listing

COARSE_TICK = 2 * 10**9

Stats = dict[str, tuple[int, ...]]


class Watched(NamedTuple):
    """A file, or a folder with the files in it that have one of these endings."""

    path: str
    endings: tuple[str, ...] = (".md", ".icloud")
    deep: bool = True


def of(watched: Iterable[Watched]) -> Stats:
    found: Stats = {}
    for source in watched:
        with suppress(OSError):
            found[source.path] = _stat(os.stat(source.path))  # noqa: PTH116
            if len(found[source.path]) == 1:
                _add_inside(found, source)
    return found


def digest(stats: Stats) -> str:
    """Sum up stats, whatever their order. A folder counts only through its files, unless it cannot be opened."""
    files = [
        (crc32(path.encode(errors="surrogatepass")), stat)
        for path, stat in stats.items()
        if len(stat) > 1 or stat[0] & 0o700 != 0o700
    ]
    return f"{hash(frozenset(files)):x}"  # The hash of a number, unlike that of text, is the same in every process.


def timestamps_are_reliable(stats: Stats) -> bool:
    """Whether another change would show in these stats. If a file system counts in seconds, it might not yet."""
    now = time.time_ns()
    return all(stat[-1] % 10**9 for stat in stats.values() if now - COARSE_TICK < stat[-1] < now + COARSE_TICK)


def mtime_ns(stat: tuple[int, ...]) -> int | None:
    """Return a file's mtime, or None for a folder and for what could not be looked at."""
    return stat[3] if len(stat) > 1 else None


def _add_inside(found: Stats, watched: Watched) -> None:
    def note_as_shut(path: str, error: OSError) -> None:
        found[path] = (0,)

    for entry, is_folder in listing.below(watched.path, lambda folder: watched.deep, note_as_shut):
        if is_folder or entry.name.lower().endswith(watched.endings):
            try:
                found[entry.path] = _stat(entry.stat())
            except OSError as error:
                note_as_shut(entry.path, error)


def _stat(info: os.stat_result) -> tuple[int, ...]:
    """Return the parts of a stat that show a change. A folder's times add nothing to its list, and are left out."""
    if info.st_mode & 0o040000:
        return (info.st_mode,)
    number = 0 if disk.WINDOWS else info.st_ino  # There, a listing has none, and has to agree with a file's own stat.
    return info.st_mode, info.st_size, number, info.st_mtime_ns, info.st_ctime_ns
