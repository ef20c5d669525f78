"""The files of what runs unasked: its log, its claims, and what the hooks have asked for. None holds a note's text."""

import os
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import TextIO

from vaultdream.storage import disk

LOG_BYTES, OLD_LOGS = 1_000_000, 2


class Background:
    def __init__(self, state: Path) -> None:
        self.folder = state / "background"
        self.log = self.folder / "vaultdream.log"
        self.watcher = self.folder / "watcher.lock"
        self.worker = self.folder / "worker.lock"
        self._requests = self.folder / "requests"

    def open_log(self) -> TextIO:
        """For appending. A full log is rotated first."""
        disk.make_private_folder(self.folder)
        with suppress(OSError):  # There is none yet, or another process is rotating it.
            if self.log.stat().st_size > LOG_BYTES:
                self._rotate()
        return self.log.open("a", encoding="utf-8", errors="backslashreplace")

    def note(self, line: str) -> None:
        """A full disk costs the line, and stops nothing."""
        with suppress(OSError), self.open_log() as log:
            log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {line}\n")

    def ask(self, request: str) -> None:
        """A request is an empty file, so asking twice is asking once."""
        disk.make_private_folder(self._requests)
        (self._requests / request).touch()

    def asked(self) -> list[str]:
        try:
            return sorted(each.name for each in os.scandir(self._requests) if each.is_file())
        except FileNotFoundError:
            return []

    def take_requests(self) -> list[str]:
        requests = self.asked()
        for request in requests:
            (self._requests / request).unlink(missing_ok=True)
        return requests

    def _rotate(self) -> None:
        logs = [self.log, *(self.log.with_suffix(f".{number}.log") for number in range(1, OLD_LOGS + 1))]
        for newer, older in reversed(list(pairwise(logs))):
            if newer.exists():
                newer.replace(older)
