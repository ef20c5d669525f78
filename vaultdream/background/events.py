"""Which folders have stirred. An event is only a hint: what has changed is found out by looking."""

import os
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch

from vaultdream.notes.file_names import is_hidden, is_note
from vaultdream.storage import wsl

# Not opening and closing, or every cycle would set off the next by reading.
KINDS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class Events:
    def __init__(self) -> None:
        self.refused: dict[Path, str] = {}  # Folders that the system will not watch, and why. They have to be polled.
        self._queue: SimpleQueue[tuple[Path, float] | None] = SimpleQueue()
        self._observer: BaseObserver | None = None
        self._watches: dict[Path, tuple[ObservedWatch, _Handler]] = {}

    def follow(self, folders: Collection[Path]) -> None:
        """Watch just these folders. One that has gone, come or been replaced counts as stirred."""
        for folder, (watch, handler) in list(self._watches.items()):
            if folder not in folders or handler.inode != _inode(folder) or not self._is_alive(watch):
                assert self._observer
                with suppress(KeyError, OSError):
                    self._observer.unschedule(watch)
                del self._watches[folder]
                self.stir(folder)
        for folder in folders:
            if folder not in self._watches and folder not in self.refused and _inode(folder):
                self._watch(folder)
                self.stir(folder)

    def stir(self, folder: Path) -> None:
        self._queue.put((folder, time.monotonic()))

    def wake(self) -> None:
        """End a `wait`. This is safe in a signal handler."""
        self._queue.put(None)

    def wait(self, seconds: float) -> dict[Path, float]:
        """Wait until a folder stirs or the time is up, and return when each last stirred."""
        found = []
        with suppress(Empty):
            found.append(self._queue.get(timeout=seconds))
            found += [self._queue.get_nowait() for _ in range(self._queue.qsize())]
        return dict(filter(None, found))

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join(5)

    def _watch(self, folder: Path) -> None:
        if wsl.is_on_windows_drive(folder):
            self.refused[folder] = "a Windows or shared drive sends no events"
            return
        handler = _Handler(self, folder)
        try:
            if not self._observer:
                observer = Observer()
                observer.start()
                self._observer = observer
            watch = self._observer.schedule(handler, str(folder), recursive=True, event_filter=KINDS)
            self._watches[folder] = watch, handler
        except FileNotFoundError:
            pass  # It went again.
        except OSError as error:
            self.refused[folder] = error.strerror or str(error)

    def _is_alive(self, watch: ObservedWatch) -> bool:
        emitters = self._observer.emitters if self._observer else ()
        return any(emitter.watch == watch and emitter.is_alive() for emitter in emitters)


class _Handler(events.FileSystemEventHandler):
    def __init__(self, owner: Events, folder: Path) -> None:
        self.owner, self.folder, self.inode = owner, folder, _inode(folder)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        for path in filter(None, map(os.fsdecode, (event.src_path, event.dest_path))):
            *above, name = Path(os.path.relpath(path, self.folder)).parts or (".",)
            if name == ".":
                if isinstance(event, events.DirDeletedEvent | events.DirMovedEvent):
                    self.inode = None  # A new folder may well get the same number.
            elif any(map(is_hidden, above)) or not (is_note(name) or (event.is_directory and not is_hidden(name))):
                continue
            self.owner.stir(self.folder)


def _inode(folder: Path) -> tuple[int, int] | None:
    try:
        info = folder.stat()
    except OSError:
        return None
    return info.st_dev, info.st_ino
