"""What the user has asked for in Obsidian: pins on topic pages, and ticks on entries and open work."""

from vaultdream.markdown import frontmatter
from vaultdream.model import Verdicts
from vaultdream.notes.record import Record
from vaultdream.planner.plan import Situation
from vaultdream.vault import entry_boxes, task_boxes
from vaultdream.vault.folder import Vault
from vaultdream.vault.page import Page
from vaultdream.vault.page_id import TOPIC


def with_pins(situation: Situation, vault: Vault) -> Situation:
    """Pin the notes whose topic page says so. A pin goes by the note's id, so it holds when the note is renamed."""
    pinned = {page.key for page in vault.of_kind(TOPIC) if page.fact(_is_pinned)}
    # A page that cannot be read today may have a pin.
    unread = {path.stem for path in vault.unavailable}
    pinned |= {note for note, revision in situation.record.notes.items() if revision.topic in unread}
    if not pinned:
        return situation
    paths = {path for path, revision in situation.memory().tracker.current.items() if revision.note in pinned}
    files = {path: file._replace(pinned=path in paths) for path, file in situation.snapshot.files.items()}
    return situation._replace(snapshot=situation.snapshot._replace(files=files))


def with_ticks(verdicts: Verdicts, vault: Vault, record: Record) -> Verdicts:
    return verdicts._replace(put_back=entry_boxes.ticked(vault, record), closed=vault.overview.fact(_ticked_work))


def has_ticks(vault: Vault, record: Record) -> bool:
    """Whether a tick still waits. One that is made while a sync runs may be on a page that the sync then writes."""
    return with_ticks(Verdicts(), vault, record) != Verdicts()


def _is_pinned(page: Page) -> bool:
    return frontmatter.is_true(frontmatter.properties(page.lines).get("pinned", ""))


def _ticked_work(page: Page) -> frozenset[str]:
    """An edited page is no longer updated, so a tick there would close the same work again after an undo."""
    return frozenset() if page.edited else task_boxes.ticked(page.generated)
