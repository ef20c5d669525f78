"""Results that only save time. One that is damaged, or from other code than this, is as good as missing."""

import pickle
import struct
import sys
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from vaultdream import assets
from vaultdream.storage import disk, stats
from vaultdream.storage.stats import Watched
from vaultdream.text.words import digest

PART = struct.Struct("<II")  # Its size and checksum.
ROWS = 2000


def load(path: Path, key: str = "") -> Any:
    """`key` stands for all else that the result depends on. The file is in the private state, so it can be trusted."""
    try:
        with path.open("rb") as file:
            if file.readline() != _head(key):
                return None
            parts = [_unpacked(file, *PART.unpack(lead)) for lead in iter(lambda: file.read(PART.size), b"")]
    except (OSError, ValueError, struct.error):
        return None
    for more in parts[1:]:
        parts[0] |= more
    return parts[0] if parts else None


def save(path: Path, value: object, key: str = "") -> None:
    disk.write_cache(path, chain([_head(key)], chain.from_iterable(map(_packed, _parts(value)))))


def remove(folder: Path) -> None:
    for path in folder.glob("*.cache*"):
        path.unlink(missing_ok=True)


def _parts(value: object) -> Iterator[object]:
    """Pickle notes down every object that it has seen, so a large table goes a part at a time."""
    if isinstance(value, dict) and value:
        items = iter(value.items())
        yield from iter(lambda: dict(islice(items, ROWS)), {})
    else:
        yield value


def _packed(part: object) -> tuple[bytes, bytes]:
    data = pickle.dumps(part, pickle.HIGHEST_PROTOCOL)
    return PART.pack(len(data), zlib.crc32(data)), data


def _unpacked(file: BinaryIO, size: int, checksum: int) -> Any:
    if zlib.crc32(data := file.read(size)) != checksum:
        raise ValueError("damaged")
    return pickle.loads(data)


def _head(key: str) -> bytes:
    return f"vaultdream {digest(_build(), key)}\n".encode()


@cache
def _build() -> str:
    code = (Watched(str(assets.PACKAGE), (".py", ".toml")), Watched(str(assets.bundled("templates")), (".j2",)))
    return sys.version + stats.digest(stats.of(code))
