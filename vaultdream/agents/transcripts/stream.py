"""A transcript's lines from an offset on, in constant memory, while it is still being written."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any, BinaryIO

Json = dict[str, Any]

LONGEST_LINE = 6_000_000
SKIP = 1 << 20


class Lines:
    """Yields each whole line with its offset. `end` is where the next reading has to start."""

    def __init__(self, file: BinaryIO, start: int) -> None:
        self.file, self.end = file, start

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        self.file.seek(self.end)
        while line := self.file.readline(LONGEST_LINE):
            start = self.end
            if line.endswith(b"\n") or (len(line) < LONGEST_LINE and parsed(line)):
                self.end += len(line)
                yield start, line
            elif len(line) == LONGEST_LINE and self._skip_to_its_end():
                self.end = self.file.tell()
            else:
                return

    def at(self, offset: int) -> Json:
        """An earlier record."""
        here = self.file.tell()
        self.file.seek(offset)
        line = self.file.readline(LONGEST_LINE)
        self.file.seek(here)
        return parsed(line)

    def _skip_to_its_end(self) -> bool:
        while piece := self.file.readline(SKIP):
            if piece.endswith(b"\n"):
                return True
        return False


def parsed(line: bytes) -> Json:
    """Empty for whatever is no record."""
    try:
        record = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def blocks(content: Any) -> list[Json]:
    """The content of a message or a tool's result is either a list of blocks or one plain string."""
    return content if isinstance(content, list) else [{"type": "text", "text": content}]


def fingerprint(file: BinaryIO, offset: int) -> str:
    """Of the bytes before an offset. It changes when the file was cut or written anew."""
    file.seek(max(0, offset - 512))
    return hashlib.sha256(file.read(min(offset, 512))).hexdigest()[:12]
