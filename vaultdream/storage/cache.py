"""Results that only save time. One that is damaged, or from other code than this, is as good as missing."""

import functools
import pickle
import sys
import zlib
from pathlib import Path
from typing import Any, Literal

from vaultdream import assets
from vaultdream.language.words import digest
from vaultdream.storage import disk, stats
from vaultdream.storage.stats import Watched

Name = Literal["report", "facts", "recent-facts", "replay"]


class Cache:
    """A project's cached values. Each is a pickle after a line with its checksum, and private, so it can be trusted."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, name: Name, conditions: str = "") -> Any:
        """Return the value that was saved under the same `conditions`, or else None."""
        try:
            with self._path(name).open("rb") as file:
                head, data = file.readline(), file.read()
        except OSError:
            return None
        return pickle.loads(data) if head == _head(data, conditions) else None

    def save(self, name: Name, value: object, conditions: str = "") -> None:
        """Store a value. `conditions` stands for all that it depends on, apart from the code."""
        data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        disk.write_cache(self._path(name), (_head(data, conditions), data))

    def remove(self, name: Name) -> None:
        self._path(name).unlink(missing_ok=True)

    def clear(self) -> None:
        """Remove all cached values, also those that are half written or that another version left."""
        for path in self._folder.glob("*.cache*"):
            path.unlink(missing_ok=True)

    def _path(self, name: Name) -> Path:
        return self._folder / f"{name}.cache"


def _head(data: bytes, conditions: str) -> bytes:
    return f"vaultdream {digest(_build(), conditions)} {len(data)} {zlib.crc32(data)}\n".encode()


@functools.cache
def _build() -> str:
    """Return a text that changes with Python's version, and with any file of vaultdream's code and templates."""
    code = (Watched(str(assets.PACKAGE), (".py", ".toml")), Watched(str(assets.bundled("templates")), (".j2",)))
    return sys.version + stats.digest(stats.of(code))
