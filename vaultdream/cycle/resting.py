"""Know that a sync would find nothing to do, from the stats of the files that the last one depended on.

A plan is final for its day, so the answer holds until one of those files changes or the day ends.
"""

import os
from collections.abc import Mapping
from typing import NamedTuple
from zlib import crc32

from vaultdream import semantic
from vaultdream.agents import openclaw
from vaultdream.agents.transcripts import locating
from vaultdream.cycle.place import Place
from vaultdream.cycle.report import Report
from vaultdream.model import Options, Verdicts
from vaultdream.storage import caches, disk, model_edits, rulings, stats, swap
from vaultdream.storage.stats import Stats, Watched

FILE = "rest.cache"
# Notices of something that the next sync has to look at again, and of something that is told only once.
UNFINISHED = {"busy", "changed-meanwhile", "model", "unavailable", "record", "moved-page", "git-failed"}
TOLD_ONCE = {"vanished-rule", "private", "resumed", "mended", "git", "conflict", "kept-edit"}


class Rest(NamedTuple):
    options: Options
    stats: tuple[str, str]  # Of the inputs, and of our own files.
    report: Report


def conditions(place: Place) -> str:
    """All that a plan depends on and that is in no file."""
    model = place.settings.semantic and semantic.is_installed(), os.environ.get("VAULTDREAM_MODEL")
    return repr((place.target, place.settings, place.now.date(), place.now.utcoffset(), model))


class Stillness:
    """The stats of all that a sync would read, taken before it reads anything."""

    def __init__(self, place: Place) -> None:
        self._place, self._before = place, stats.of(_inputs(place))
        self._is_telling = stats.are_telling(self._before)
        self._after: tuple[Stats, Stats] | None = None

    def report(self, options: Options) -> Report | None:
        """What a sync would report, if it is known to change nothing."""
        place = self._place
        rest: Rest | None = caches.load(place.state_folder / FILE, conditions(place))
        if not rest or not _covers(rest.options, options) or place.state.projects().get(place.name) != place.target:
            return None
        if rest.stats[0] != stats.digest(self._before) or rest.stats[1] != stats.digest(stats.of(_own_files(place))):
            return None
        is_the_same = set(options.passes) == set(rest.options.passes)
        return rest.report if is_the_same else rest.report._replace(proposals={}, notices=())

    def allow_for(self, written: Mapping[str, int | None]) -> None:
        """`written` has the checksum of each file that the sync wrote, or None if it deleted it."""
        own = stats.of(map(Watched, written))
        if self._is_telling and all(checksum == _checksum(path) for path, checksum in written.items()):
            others = {path: stat for path, stat in self._before.items() if path not in written}
            self._after = others | own, stats.of(_own_files(self._place))

    def keep(self, options: Options, done: Report) -> None:
        if (
            self._after
            and all(map(stats.are_telling, self._after))
            and UNFINISHED.isdisjoint(each.kind for each in done.notices)
        ):
            lasting = tuple(notice for notice in done.notices if notice.kind not in TOLD_ONCE)
            again = Report(
                done.project,
                before=done.after,
                after=done.after,
                notices=lasting,
                proposals=done.proposals,
                overview=done.overview,
            )
            rest = Rest(
                Options(options.passes, explicit=options.explicit),
                (stats.digest(self._after[0]), stats.digest(self._after[1])),
                again,
            )
            caches.save(self._place.state_folder / FILE, rest, conditions(self._place))


def _covers(done: Options, asked: Options) -> bool:
    asks_for_more = asked.adopt or asked.redo or asked.from_git or asked.verdicts != Verdicts()
    return set(asked.passes) <= set(done.passes) and (done.explicit or not asked.explicit) and not asks_for_more


def _inputs(place: Place) -> list[Watched]:
    memory, home, obsidian = place.memory, place.pages_folder.parent, place.target.vault / ".obsidian"
    is_workspace = openclaw.is_workspace(memory)  # Its other folders are the user's, and may be huge.
    return [
        Watched(str(memory), deep=not is_workspace),
        *[Watched(str(memory / "memory"))] * is_workspace,
        *(Watched(str(path)) for path in (locating.sessions(memory) if place.settings.transcripts else ())),
        Watched(str(place.pages_folder)),
        Watched(str(home), (f"{home.name}.md".lower(), ".base"), deep=False),
        Watched(str(obsidian), ("daily-notes.json", "core-plugins.json", "community-plugins.json"), deep=False),
        Watched(str(obsidian / "plugins/periodic-notes/data.json")),
        Watched(str(place.config / "templates"), (".j2",)),
        Watched(str(place.state_folder / rulings.FILE)),
        Watched(str(place.state_folder / model_edits.FILE)),
    ]


def _own_files(place: Place) -> list[Watched]:
    """A writer that still has a displaced file open writes to it there."""
    kept = (place.state_folder / "kept-notes", place.state_folder / "kept-pages")
    hidden = (folder / swap.HIDDEN for folder in (place.memory, place.pages_folder))
    return [Watched(str(folder), swap.KEPT_ENDINGS) for folder in (*kept, *hidden)]


def _checksum(path: str) -> int | None:
    data = disk.read(path)
    return None if data is None else crc32(data)
