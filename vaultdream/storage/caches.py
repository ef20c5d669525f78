"""Results that only save time. One that is damaged, or from other code than this, is as good as missing."""

import pickle
import sys
import zlib
from functools import cache
from pathlib import Path
from typing import Any

from vaultdream import assets
from vaultdream.storage import disk, stats
from vaultdream.storage.stats import Watched
from vaultdream.text.words import digest


def load(path: Path, key: str = "") -> Any:
    """`key` stands for all else that the result depends on. The file is in the private state, so it can be trusted."""
    try:
        with path.open("rb") as file:
            head, data = file.readline(), file.read()
    except OSError:
        return None
    return pickle.loads(data) if head == _head(key, data) else None


def save(path: Path, value: object, key: str = "") -> None:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    disk.write_cache(path, _head(key, data), data)


def remove(folder: Path) -> None:
    for path in folder.glob("*.cache*"):
        path.unlink(missing_ok=True)


def _head(key: str, data: bytes) -> bytes:
    return f"vaultdream {digest(_build(), key)} {zlib.crc32(data)}\n".encode()


@cache
def _build() -> str:
    code = (Watched(str(assets.PACKAGE), (".py", ".toml")), Watched(str(assets.bundled("templates")), (".j2",)))
    return sys.version + stats.digest(stats.of(code))
