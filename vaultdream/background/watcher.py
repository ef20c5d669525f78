"""The watcher. It stays small: it only looks at sizes and times, and each cycle runs in a process of its own."""

import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from vaultdream import settings
from vaultdream.background.events import Events
from vaultdream.background.outcome import Outcome
from vaultdream.background.watched_project import WatchedProject
from vaultdream.cycle import bookkeeping
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError
from vaultdream.passes import registry
from vaultdream.planner.options import Options
from vaultdream.storage.background import Background
from vaultdream.storage.lock import attempt
from vaultdream.storage.processes import start_worker
from vaultdream.storage.state import Target

TICK, OVERSLEPT, LONGEST_CYCLE = 1.0, 10, 2 * 3600  # Seconds.
SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class Watcher:
    def __init__(self, targets: Callable[[], list[Target]], show: Callable[[str, str], None]) -> None:
        """`show` is given a project's name, or none, and a line."""
        self._targets, self._show = targets, show
        self._files = Background(settings.state_folder())
        self._choices = (settings.config_folder() / settings.FILE, settings.state_folder() / "projects.json")
        self._chosen: list[bytes | None] = []
        self._events = Events()
        self._projects: dict[Target, WatchedProject] = {}
        self._worker: subprocess.Popen[bytes] | None = None
        self._is_stopping = False

    def run(self) -> None:
        """Watch until a signal. The first lets a running cycle finish; a second cuts it short, which loses nothing."""
        with self._alone():
            for number in SIGNALS:
                if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                    signal.signal(number, self._stop)
            try:
                while not self._is_stopping:
                    self.step()
            finally:
                self._events.close()
            self._tell("", "Stopped.")

    def step(self) -> None:
        self._follow_choices()
        self._follow_folders()
        soonest = min((project.next_time() for project in self._projects.values()), default=float("inf"))
        before = time.time()
        stirred = self._events.wait(max(0, min(soonest - time.monotonic(), TICK)))
        if time.time() - before > OVERSLEPT:
            self._tell("", "Catching up after a pause.")
            for project in self._projects.values():
                project.start_afresh()
        for project in self._projects.values():
            for folder in stirred.keys() & project.folders:
                project.stir(folder, stirred[folder])
            if not self._is_stopping:
                project.attend()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with attempt(self._files.watcher, seconds=0.25) as is_ours:  # `status` holds the lock for an instant.
            if is_ours:
                yield
                return
        other = self._files.running_watcher()
        raise VaultdreamError(
            f"A watcher is already running{f' (process {other.pid})' if other and other.pid else ''}, "
            f"and one is enough. Stop it first, or follow its log: {self._files.log}"
        )

    def _stop(self, *_: object) -> None:
        if self._is_stopping and self._worker:
            self._worker.kill()
        self._is_stopping = True
        self._events.wake()

    def _follow_choices(self) -> None:
        """Take up changes to the settings and to the list of accepted projects."""
        before, self._chosen = self._chosen, [_content(path) for path in self._choices]
        if before == self._chosen:
            return
        if before and before[0] != self._chosen[0]:
            self._tell("", "The settings have changed.")
            for project in self._projects.values():
                project.start_afresh()
        try:
            targets = [Target(name, vault.resolve(), memory.resolve()) for name, vault, memory in self._targets()]
        except (VaultdreamError, OSError) as error:
            self._tell("", str(error))
            return
        for target in self._projects.keys() - set(targets):
            self._tell(self._projects.pop(target).target.project, "no longer watched.")
        self._files.announce(target.project for target in targets)
        for target in targets:
            if target not in self._projects:
                self._projects[target] = WatchedProject(target, self._cycle, partial(self._tell, target.project))
                self._projects[target].start_afresh()
                self._tell(target.project, f"watching {target.memory}")

    def _follow_folders(self) -> None:
        projects = self._projects.values()
        self._events.follow({folder for project in projects if not project.settings.poll for folder in project.folders})
        for project in projects:
            causes = [self._events.refused[folder] for folder in project.folders if folder in self._events.refused]
            if causes and not project.is_polled:
                self._tell(project.target.project, f"polling, as the system will not watch it ({causes[0]}).")
            project.poll_from_now(project.settings.poll or bool(causes))

    def _cycle(self, target: Target, due: str) -> Outcome:
        try:
            with start_worker(self._files, *map(str, target), due, output=subprocess.PIPE) as self._worker:
                try:
                    answer = self._worker.communicate(timeout=LONGEST_CYCLE)[0]
                finally:
                    self._worker.kill()
            return Outcome.from_json(answer.splitlines()[-1])
        except OSError as error:
            return _failure(target, due, f"No cycle could be started: {error}.")
        except (subprocess.TimeoutExpired, ValueError, LookupError, TypeError):
            return _failure(target, due, "A cycle was cut short. Nothing is lost, and the next one finishes it.")

    def _tell(self, project: str, line: str) -> None:
        self._files.note(f"{project}: {line}" if project else line)
        with suppress(OSError):  # Its terminal has gone.
            self._show(project, line)


def _failure(target: Target, due: str, reason: str) -> Outcome:
    """Leave word for `status` in place of a worker that could not."""
    options = Options(registry.NAMES if due else registry.CAPTURE, explicit=False)
    with suppress(VaultdreamError):  # `status` shows a mistake in the settings by itself.
        bookkeeping.note_failure(Project(target), options, VaultdreamError(reason))
    return Outcome(f"failed. {reason}", failed=True)


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None
