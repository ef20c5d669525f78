"""Know that a sync would find nothing to do, from the stats of the files that the last one depended on.

A plan is final for its day, so the answer holds until one of those files changes or the day ends.
"""

import os
from collections.abc import Mapping
from typing import NamedTuple
from zlib import crc32

from vaultdream import semantic
from vaultdream.agents import folder_layout
from vaultdream.agents.transcripts import locations
from vaultdream.cycle import repository
from vaultdream.cycle.project import Project
from vaultdream.cycle.report import Report
from vaultdream.model import Verdicts
from vaultdream.planner.options import Options
from vaultdream.storage import disk, model_edits, rulings, stats, swap
from vaultdream.storage.stats import Stats, Watched

# Notices of something that the next sync has to look at again, and of something that is told only once.
UNFINISHED = {"busy", "changed-meanwhile", "model", "unavailable", "record", "moved-page", "git-failed"}
TOLD_ONCE = {"vanished-rule", "private", "resumed", "mended", "git", "conflict", "kept-edit"}


class CachedReport(NamedTuple):
    options: Options
    stats: tuple[str, str]  # The digests of the inputs' stats and of the displaced files'.
    report: Report


def _conditions(project: Project) -> str:
    """Return all that a plan depends on and that is in no file."""
    model = project.settings.semantic and semantic.is_installed(), os.environ.get("VAULTDREAM_MODEL")
    return repr((project.target, project.settings, project.now.date(), project.now.utcoffset(), model))


class FreshnessCheck:
    """The stats of all that a sync would read, taken before it reads anything."""

    def __init__(self, project: Project) -> None:
        self._project, self._before = project, stats.of(_inputs(project))
        self._is_reliable = stats.timestamps_are_reliable(self._before)
        self._after: tuple[Stats, Stats] | None = None

    def cached_report(self, options: Options) -> Report | None:
        """Return what a sync would report, if it is known to change nothing."""
        project = self._project
        cached: CachedReport | None = project.cache.load("report", _conditions(project))
        if (
            not cached
            or not _covers(cached.options, options)
            or project.state.projects().get(project.name) != project.target
            or ("stale" in options.passes and repository.has_moved_on(project))
        ):
            return None
        if cached.stats[0] != stats.digest(self._before) or cached.stats[1] != stats.digest(
            stats.of(_own_files(project))
        ):
            return None
        is_the_same = set(options.passes) == set(cached.options.passes)
        return cached.report if is_the_same else cached.report._replace(proposals={}, notices=())

    def note_own_writes(self, written: Mapping[str, int | None]) -> None:
        """Take new stats of the files that the sync wrote, unless someone else has written to one since.

        `written` has the checksum of each, or None if the sync deleted it.
        """
        own = stats.of(map(Watched, written))
        if self._is_reliable and all(checksum == _checksum(path) for path, checksum in written.items()):
            others = {path: stat for path, stat in self._before.items() if path not in written}
            self._after = others | own, stats.of(_own_files(self._project))

    def save(self, options: Options, done: Report) -> None:
        """Store what a second sync would report, unless the one that is `done` left work for it."""
        if (
            self._after
            and all(map(stats.timestamps_are_reliable, self._after))
            and UNFINISHED.isdisjoint(notice.kind for notice in done.notices)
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
            cached = CachedReport(
                Options(options.passes, explicit=options.explicit),
                (stats.digest(self._after[0]), stats.digest(self._after[1])),
                again,
            )
            self._project.cache.save("report", cached, _conditions(self._project))


def _covers(done: Options, asked: Options) -> bool:
    asks_for_more = asked.adopt or asked.redo or asked.from_git or asked.verdicts != Verdicts()
    return set(asked.passes) <= set(done.passes) and (done.explicit or not asked.explicit) and not asks_for_more


def _inputs(project: Project) -> list[Watched]:
    memory, home, obsidian = project.memory, project.pages_folder.parent, project.target.vault / ".obsidian"
    notes_folder = folder_layout.of(memory).notes_folder  # Any other folders are the user's, and may be huge.
    return [
        Watched(str(memory), deep=not notes_folder),
        *([Watched(str(memory / notes_folder))] if notes_folder else []),
        *(Watched(str(path)) for path in (locations.sessions(memory) if project.settings.transcripts else ())),
        Watched(str(project.pages_folder)),
        Watched(str(home), (f"{home.name}.md".lower(), ".base"), deep=False),
        Watched(str(obsidian), ("daily-notes.json", "core-plugins.json", "community-plugins.json"), deep=False),
        Watched(str(obsidian / "plugins/periodic-notes/data.json")),
        Watched(str(project.config / "templates"), (".j2",)),
        Watched(str(project.state_folder / rulings.FILE)),
        Watched(str(project.state_folder / model_edits.FILE)),
    ]


def _own_files(project: Project) -> list[Watched]:
    """Return the folders of displaced files, where a writer that still has one open writes to it."""
    kept = (project.state_folder / "kept-notes", project.state_folder / "kept-pages")
    hidden = (folder / swap.HIDDEN for folder in (project.memory, project.pages_folder))
    return [Watched(str(folder), swap.KEPT_ENDINGS) for folder in (*kept, *hidden)]


def _checksum(path: str) -> int | None:
    data = disk.read(path)
    return None if data is None else crc32(data)
