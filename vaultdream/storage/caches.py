"""Results that only save time. One that is damaged, or from other code than this, is as good as missing."""

import os
import pickle
import sys
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from vaultdream import assets
from vaultdream.storage import disk, stats
from vaultdream.storage.stats import Watched
from vaultdream.text.words import digest

PART = 2000  # Pieces of bulk.


def load(path: Path, key: str = "") -> Any:
    """`key` stands for all else that the result depends on. The file is in the private state, so it can be trusted."""
    bulk: list[object] = []

    class Unpickler(pickle.Unpickler):
        persistent_load = bulk.__getitem__

    try:
        with path.open("rb") as file:
            if file.readline() != _head(key):
                return None
            while part := _part(file):
                bulk += pickle.loads(part)
            return Unpickler(BytesIO(_part(file))).load()
    except (OSError, ValueError):
        return None


def save(path: Path, value: object, key: str = "", bulk: Sequence[object] = ()) -> None:
    """Pickle notes down every object that it meets. So the `bulk` of a large value goes first, a part at a time."""
    numbers, rest = {id(each): number for number, each in enumerate(bulk)}, BytesIO()

    class Pickler(pickle.Pickler):
        def persistent_id(self, each: object) -> int | None:
            return numbers.get(id(each))

    def parts() -> Iterator[bytes]:
        yield _head(key)
        for start in range(0, len(bulk), PART):
            yield _sealed(pickle.dumps(bulk[start : start + PART], pickle.HIGHEST_PROTOCOL))
        (Pickler if bulk else pickle.Pickler)(rest, pickle.HIGHEST_PROTOCOL).dump(value)
        yield _sealed(b"") + _sealed(rest.getvalue())

    disk.write_cache(path, parts())


def remove(folder: Path) -> None:
    for path in folder.glob("*.cache*"):
        path.unlink(missing_ok=True)


def _sealed(data: bytes) -> bytes:
    return b"%d %d\n%b" % (len(data), zlib.crc32(data), data)


def _part(file: BinaryIO) -> bytes:
    size, checksum = map(int, file.readline().split())
    if size > os.fstat(file.fileno()).st_size or zlib.crc32(data := file.read(size)) != checksum:
        raise ValueError("damaged")
    return data


def _head(key: str) -> bytes:
    return f"vaultdream {digest(_build(), key)}\n".encode()


@cache
def _build() -> str:
    code = (Watched(str(assets.PACKAGE), (".py", ".toml")), Watched(str(assets.bundled("templates")), (".j2",)))
    return sys.version + stats.digest(stats.of(code))
