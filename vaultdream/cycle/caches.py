"""What one sync leaves for the next, so that it need work out only what has changed. All of it may be lost."""

from collections.abc import Mapping

from vaultdream.model import File, Revision
from vaultdream.notes import fact_cache
from vaultdream.notes.record import Record
from vaultdream.passes.history import events
from vaultdream.storage.cache import Cache
from vaultdream.vault.folder import Vault
from vaultdream.vault.record.reader import Replay

RECENT_SHARE = 0.1  # Until so many of the facts are new, only those are written.
RECENT_CYCLES = 20  # So many cycles are read from the vault again, before the replay is written anew.


def load(cache: Cache) -> Replay:
    """Make the cached facts known, and return the cached replay of the record, which may be empty."""
    replay, keys = cache.load("replay") or (Replay(), ())
    fact_cache.start_from(cache.load("facts") or {}, cache.load("recent-facts") or {}, keys)
    return replay


def save_replay(cache: Cache, replay: Replay, cached: Replay) -> None:
    """Store the replay, unless the next sync can quickly read on from the one that is `cached`."""
    is_continued = cached.cycles and replay.cycles and cached.cycles[0] is replay.cycles[0]
    is_close = len(replay.cycles) < len(cached.cycles) + RECENT_CYCLES
    if is_continued and is_close and len(replay.pages.keys() - cached.pages.keys()) <= 1:
        return
    keys = [(revision.path, revision.lines or (), _key(revision)) for revision in replay.record.notes.values()]
    cache.save("replay", (replay, keys))


def save_facts(cache: Cache, vault: Vault, record: Record, files: Mapping[str, File]) -> None:
    """Store the facts about notes, entries and pages. Of text that the vault lacks, only facts without secrets stay."""
    shown = set(map(_key, record.notes.values()))
    differing = {
        fact_cache.key_of(path, files[path].lines)
        for path, revision in record.present.items()
        if path in files and files[path].lines != revision.lines
    }
    pages = (page.content_key for page in vault.pages.values())
    archived = (text.content_key for _, _, text in events.archived_texts(record))
    every, recent = fact_cache.about((*shown, *pages, *archived), differing - shown)
    if len(recent) > RECENT_SHARE * len(every):
        cache.save("facts", every)
        cache.remove("recent-facts")
    else:
        cache.save("recent-facts", recent)


def _key(revision: Revision) -> str:
    return fact_cache.key_of(revision.path, revision.lines or ())
