"""One project under the watcher: when to look at it, when to capture, and when to consolidate."""

import math
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultdream.background.outcome import Outcome
from vaultdream.background.status import ProjectStatus
from vaultdream.cycle import sync
from vaultdream.errors import VaultdreamError
from vaultdream.model import Settings
from vaultdream.notes import file_names
from vaultdream.passes.registry import CAPTURE
from vaultdream.planner.options import Options
from vaultdream.storage import stats
from vaultdream.storage.state import Target

# In seconds.
RESCAN, SHORTEST_POLL, DECIDE = 300, 1, 60
FIRST_RETRY, SECOND_TRY_WHEN_DUE, LONGEST_RETRY = 6, 60, 3600
# In quiet spells. A page waits longer than a note, as a person is typing there. No change waits longer than the last.
PAGE_QUIET, LONGEST_QUIET = 5, 30
POLL_SHARE = 0.01  # Of a core.


class Stamp(NamedTuple):
    """All that the watcher keeps of a folder: two numbers, from the sizes and times of its notes."""

    digest: int
    newest: float  # When a note was last written by someone else.


class WatchedProject:
    """Decides when one project is looked at and synced. All times are those of the monotonic clock."""

    def __init__(self, target: Target, cycle: Callable[[Target, str], Outcome], tell: Callable[[str], None]) -> None:
        self.target, self._cycle, self._tell = target, cycle, tell
        self.settings = Settings()
        self.pages = target.vault / self.settings.folder / target.project
        self.is_polled = False
        self._stirred: dict[Path, tuple[float, float]] = {}  # When a folder first and last stirred.
        self._seen: dict[Path, Stamp] = {}
        self._covered: list[int] = []  # The stamps from just before the last cycle.
        self._own: dict[str, int] = {}
        self._told: set[str] = set()
        self._scan_at = self._decide_at = self._retry_at = self._consolidate_at = 0.0
        self._failures = self._tries = 0

    @property
    def folders(self) -> tuple[Path, Path]:
        return self.target.memory, self.pages

    def start_afresh(self) -> None:
        """Drop all waits and read the settings again, as is needed at the start, after sleep and when they change."""
        self._decide_at = self._retry_at = self._consolidate_at = self._failures = self._tries = 0
        with suppress(VaultdreamError):  # The cycle meets the same mistake, and tells of it.
            status = ProjectStatus(self.target)
            self.settings, self.pages = status.settings, status.pages

    def stir(self, folder: Path, when: float) -> None:
        self._stirred[folder] = self._stirred.get(folder, (when, when))[0], when

    def next_time(self) -> float:
        times = [self._retry_at, self._scan_at, *map(self._calm_at, self._stirred)]
        return min(times if self._stirred else [*times, self._decide_at])

    def attend(self) -> None:
        """Scan, capture or consolidate, whichever it is time for."""
        now = time.monotonic()
        if now >= self._scan_at:
            self._poll(now)
        calm = [folder for folder in self._stirred if now >= self._calm_at(folder)]
        if calm or now >= self._retry_at:
            for folder in calm:
                del self._stirred[folder]
            self._capture(is_retry=now >= self._retry_at)
        elif now >= self._decide_at and not self._stirred:
            self._consolidate(now)

    def _calm_at(self, folder: Path) -> float:
        first, last = self._stirred[folder]
        quiet = self.settings.quiet_seconds * (PAGE_QUIET if folder == self.pages else 1)
        return min(last + quiet, first + LONGEST_QUIET * quiet)

    def _poll(self, now: float) -> None:
        """Scan the folders for changes. This happens now and then even with events, since some drives send none."""
        before, started = self._seen, time.process_time()
        self._scan()
        for folder, stamp in self._seen.items():
            if before.get(folder, stamp).digest != stamp.digest:
                self.stir(folder, now)
        often = max(SHORTEST_POLL, (time.process_time() - started) / POLL_SHARE)
        self._scan_at = now + (often if self.is_polled else RESCAN)

    def poll_from_now(self, is_polled: bool) -> None:
        if is_polled != self.is_polled:
            self.is_polled, self._scan_at = is_polled, 0

    def _scan(self) -> list[int]:
        self._seen = {folder: _stamp(folder, self._own) for folder in self.folders}
        return [stamp.digest for stamp in self._seen.values()]

    def _capture(self, is_retry: bool) -> None:
        found = self._scan()
        has_changed, self._covered, self._decide_at = found != self._covered, found, 0
        if not is_retry and (not has_changed or (not self._failures and self._is_sync_needless())):
            return
        outcome = self._run("")
        if outcome.failed:
            self._retry_at = time.monotonic() + _backoff(FIRST_RETRY, self._failures)
            self._failures += 1
            return
        if self._failures:
            self._told.clear()
            self._tell("works again.")
        self._retry_at = time.monotonic() + FIRST_RETRY if outcome.incomplete and has_changed else math.inf
        self._failures = 0

    def _is_sync_needless(self) -> bool:
        """Whether the last cycle's own writes are all that has changed."""
        with suppress(VaultdreamError, OSError):
            return sync.is_needless(self.target, Options(CAPTURE, explicit=False))
        return False

    def _consolidate(self, now: float) -> None:
        self._decide_at = now + DECIDE
        try:
            status = ProjectStatus(self.target, self.pages)
            decision = status.decision
        except (VaultdreamError, OSError):
            return
        if not decision.due:
            self._consolidate_at = self._tries = 0
            if decision.earliest:  # Listing the sessions costs something, and until then they make no difference.
                self._decide_at = now + min((decision.earliest - status.now).total_seconds(), RESCAN)
        elif now >= self._consolidate_at and not self._failures:
            wait = status.until_idle([self._seen[self.target.memory].newest, *status.sessions.values()])
            if wait or status.is_in_use():
                self._decide_at = now + min(wait or DECIDE, DECIDE)
                self._tell_once("a consolidation is due, and waits until the agent is idle.")
                return
            self._told.clear()
            self._run(decision.why)
            # Whatever keeps it due, such as a branch that is not pruned, must not cause one cycle after another.
            self._consolidate_at = time.monotonic() + _backoff(SECOND_TRY_WHEN_DUE, self._tries)
            self._tries, self._decide_at = self._tries + 1, now

    def _run(self, due: str) -> Outcome:
        outcome = self._cycle(self.target, due)
        if outcome.line:
            (self._tell_once if outcome.failed else self._tell)(outcome.line)
        for warning in outcome.warnings:
            self._tell_once(warning)
        self.pages = Path(outcome.pages or self.pages)
        for path in outcome.changed:
            with suppress(OSError):
                self._own[str(self.target.memory / path)] = (self.target.memory / path).stat().st_mtime_ns
        return outcome

    def _tell_once(self, line: str) -> None:
        if line not in self._told:
            self._told.add(line)
            self._tell(line)


def _backoff(first: float, times: int) -> float:
    return min(first * (1 << min(times, 12)), LONGEST_RETRY)


def _stamp(folder: Path, own: Mapping[str, int] = {}) -> Stamp:
    """Sum up a folder without opening a file. `own` has the mtimes that vaultdream's own writes left, by path."""
    digest = newest = 0
    for path, stat in stats.of([stats.Watched(str(folder), (".md",))]).items():
        if (written := stats.mtime_ns(stat)) is not None and file_names.is_note(path.rpartition(os.sep)[2]):
            digest ^= hash((path, stat))
            if own.get(path) != written:
                newest = max(newest, written)
    return Stamp(digest, newest / 1e9)
