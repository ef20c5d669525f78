"""The files of what runs unasked: its log, its locks, and what the hooks have asked for. None holds a note's text."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TextIO

from vaultdream.storage import disk, json_files
from vaultdream.storage.json_files import Stored
from vaultdream.storage.lock import is_held

LOG_BYTES, OLD_LOGS = 1_000_000, 2


class Running(NamedTuple):
    pid: int | None
    projects: list[str]


class Background:
    def __init__(self, state: Path) -> None:
        self.folder = state / "background"
        self.log = self.folder / "vaultdream.log"
        self.watcher = self.folder / "watcher.lock"
        self.worker = self.folder / "worker.lock"
        self._requests = self.folder / "requests"
        self._announcement = self.folder / "watcher.json"

    def open_log(self) -> TextIO:
        """Open the log for appending. A full one is rotated first."""
        disk.make_private_folder(self.folder)
        with suppress(OSError):  # There is none yet, or another process is rotating it.
            if self.log.stat().st_size > LOG_BYTES:
                self._rotate()
        return self.log.open("a", encoding="utf-8", errors="backslashreplace")

    def note(self, line: str) -> None:
        """Add a line to the log. A full disk costs the line, and stops nothing."""
        with suppress(OSError), self.open_log() as log:
            log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {line}\n")

    def ask(self, request: str) -> None:
        """Leave a request for the worker. It is an empty file, so asking twice is asking once."""
        disk.make_private_folder(self._requests)
        (self._requests / request).touch()

    def asked(self) -> list[str]:
        try:
            return sorted(entry.name for entry in os.scandir(self._requests) if entry.is_file())
        except FileNotFoundError:
            return []

    def take_requests(self) -> list[str]:
        requests = self.asked()
        for request in requests:
            (self._requests / request).unlink(missing_ok=True)
        return requests

    def last_asked(self) -> float | None:
        return self._requests.stat().st_mtime if self._requests.is_dir() else None

    def announce(self, projects: Iterable[str]) -> None:
        """Publish which projects the watcher covers. That counts only while the watcher's lock is held."""
        with suppress(OSError):
            json_files.save(self._announcement, {"pid": os.getpid(), "projects": sorted(projects)})

    def running_watcher(self) -> Running | None:
        if not is_held(self.watcher):
            return None
        with suppress(OSError):
            if running := json_files.load(self._announcement, _running):
                return running
        return Running(None, [])

    def _rotate(self) -> None:
        logs = [self.log, *(self.log.with_suffix(f".{number}.log") for number in range(1, OLD_LOGS + 1))]
        for newer, older in reversed(list(pairwise(logs))):
            if newer.exists():
                newer.replace(older)


def _running(stored: Stored) -> Running:
    return Running(int(stored["pid"]), list(stored["projects"]))
