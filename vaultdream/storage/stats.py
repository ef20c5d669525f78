"""Tell whether files have changed without reading them."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from vaultdream.storage import listing

COARSE_TICK = 2 * 10**9

Stats = dict[str, tuple[int, ...]]


class Watched(NamedTuple):
    """A file, or a folder with the files in it that have one of these endings."""

    path: str
    endings: tuple[str, ...] = (".md", ".icloud")
    deep: bool = True


def of(watched: Iterable[Watched]) -> Stats:
    found: Stats = {}
    for each in watched:
        with suppress(OSError):
            found[each.path] = _stat(os.stat(each.path))  # noqa: PTH116
            if len(found[each.path]) == 1:
                _add_inside(found, each)
    return found


def digest(stats: Stats) -> str:
    """In any order. A folder that holds none of the files makes no difference, unless it is shut."""
    files = [
        (crc32(path.encode(errors="surrogatepass")), stat)
        for path, stat in stats.items()
        if len(stat) > 1 or stat[0] & 0o700 != 0o700
    ]
    return f"{hash(frozenset(files)):x}"  # The hash of a number, unlike that of text, is the same in every process.


def are_telling(stats: Stats) -> bool:
    """Some file systems count in seconds, so that a file can change once more and keep its times."""
    now = time.time_ns()
    return all(stat[-1] % 10**9 for stat in stats.values() if now - COARSE_TICK < stat[-1] < now + COARSE_TICK)


def mtime_ns(stat: tuple[int, ...]) -> int | None:
    """None for a folder, and for what could not be looked at."""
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
    """A folder's own times say nothing that its list does not."""
    if info.st_mode & 0o040000:
        return (info.st_mode,)
    return info.st_mode, info.st_size, info.st_ino, info.st_mtime_ns, info.st_ctime_ns
