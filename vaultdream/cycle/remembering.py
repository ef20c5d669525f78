"""What one sync leaves for the next, so that it need look only at what has changed. All of it may be lost."""

from typing import TYPE_CHECKING

from vaultdream.model import Revision
from vaultdream.storage import caches
from vaultdream.storage.stats import Sightings
from vaultdream.text import memo

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project
    from vaultdream.record import Record

FACTS, RECENT_FACTS = "facts.cache", "recent-facts.cache"
SIGHTINGS, REPLAY = "sightings.cache", "replay.cache"
RECENT_SHARE = 0.1  # Until so many of the facts are new, only those are written.
RECENT_FILES = 0.01  # Such a share of the files is read again, before their stats are written anew.
RECENT_CYCLES = 20  # So many cycles are read from the vault again, before the replay is written anew.


class Caches:
    """Made before the project is loaded, which then starts from them."""

    def __init__(self, project: "Project") -> None:
        self._project, state = project, project.state_folder
        project.replay, keys = caches.load(state / REPLAY) or (project.replay, ())
        self._replay = project.replay
        memo.start_from(caches.load(state / FACTS) or {}, caches.load(state / RECENT_FACTS) or {}, keys)
        # A stat is trusted for a day, so that a change which it hides is not missed for good.
        project.sightings = Sightings(caches.load(state / SIGHTINGS, str(project.now.date())) or {})

    def keep(self) -> None:
        project, old = self._project, self._replay
        _keep_facts(project)
        if project.sightings.new > RECENT_FILES * len(project.sightings.current):
            caches.save(project.state_folder / SIGHTINGS, project.sightings.current, str(project.now.date()))
        cycles = project.replay.cycles
        is_recent = (
            old.cycles and cycles and old.cycles[0] is cycles[0] and len(cycles) < len(old.cycles) + RECENT_CYCLES
        )
        if not is_recent or len(project.replay.pages.keys() - old.pages.keys()) > 1:
            _keep_replay(project)


def _keep_replay(project: "Project") -> None:
    record = project.record
    keys = [(each.path, each.lines or (), memo.key_of(each.path, each.lines or ())) for each in _on_pages(record)]
    # The revisions of one note share most of their lines, so they stay together.
    revisions = sorted((revision for _, revision, _ in record.revisions()), key=lambda revision: revision.note)
    bulk = [revision.lines for revision in revisions if revision.lines]
    caches.save(project.state_folder / REPLAY, (project.replay, keys), bulk=bulk)


def _keep_facts(project: "Project") -> None:
    """Of text that the vault does not have, only what is discreet, so the cache holds no secret."""
    record, state = project.record, project.state_folder
    shown = {memo.key_of(each.path, each.lines or ()) for each in _on_pages(record)}
    files = project.folder.files
    differing = (path for path, each in record.present.items() if path in files and files[path].lines != each.lines)
    pages = (page.content_key for page in project.vault.pages.values())
    every, recent = memo.about((*shown, *pages), {memo.key_of(path, files[path].lines) for path in differing} - shown)
    if len(recent) > RECENT_SHARE * len(every):
        caches.save(state / FACTS, every, bulk=list(every.values()))
        (state / RECENT_FACTS).unlink(missing_ok=True)
    else:
        caches.save(state / RECENT_FACTS, recent)


def _on_pages(record: "Record") -> list[Revision]:
    """The revisions that pages are made from."""
    return [*(each for each in record.arrivals if each is not record.notes[each.note]), *record.notes.values()]
