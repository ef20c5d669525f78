"""The small JSON files of the state. Each names its format, and one that is damaged is as good as missing."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from vaultdream.model import FORMAT
from vaultdream.storage import disk

T = TypeVar("T")
Stored = dict[str, Any]


def load(path: Path, parse: Callable[[Stored], T]) -> T | None:
    """Return a file's parsed value, or None. `parse` may take its shape for granted: if it raises, it is damaged."""
    try:
        stored = json.loads(disk.read(path) or b"")
        return parse(stored) if stored.get("format", FORMAT) == FORMAT else None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return None


def save(path: Path, values: Mapping[str, object], indent: int | None = None) -> None:
    disk.write_private(path, encode(values, indent))


def encode(values: Mapping[str, object], indent: int | None = None) -> bytes:
    """Return the bytes of a file with these values. Days and paths become text."""
    return json.dumps({"format": FORMAT, **values}, indent=indent, default=str).encode()
