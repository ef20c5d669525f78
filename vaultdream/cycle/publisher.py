"""Refresh the derived pages. Nothing that the user typed is lost, and a page that is current is not touched."""

import sqlite3
from collections.abc import Iterator, Mapping
from itertools import chain

from vaultdream.agents import origin
from vaultdream.assets import bundled
from vaultdream.cycle.session import Session
from vaultdream.errors import VaultdreamError
from vaultdream.model import Change, Lines, Notice
from vaultdream.recall import documents
from vaultdream.storage import repository_check
from vaultdream.storage.swap import Swap
from vaultdream.vault import entry_boxes
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import Page
from vaultdream.vault.page_edits import Typing
from vaultdream.vault.page_id import OVERVIEW, TOPIC
from vaultdream.vault.pages.derived import Derived
from vaultdream.vault.pages.registry import Publication

MOVED = "is outside {}, so it is no longer updated. Move it back or delete it"
EDITED = (
    "was edited inside its generated part, so it is no longer updated. "
    "Move your text below the end mark, or delete the page"
)
PENDING = "has an edit that waits for the next sync with the edits pass, and is updated then"
KEPT = "had text that did not go straight into memory. It is now below the generated part"
CONFLICTED = (
    "had git's conflict markers, so none of its edits went into memory. They are now below the generated part: "
    "type the version that you want into the text again"
)


def publish(session: Session, proposals: Mapping[str, Change] | None = None, sparing: bool = False) -> list[Notice]:
    """Bring the derived pages and the search index up to the record. Without `proposals`, the Review page stays.

    With `sparing` only missing pages are written, so that machines which would word a page differently do not take
    turns at rewriting it.
    """
    if not session.record.cycles:
        return []
    session.project.progress("Checking pages")
    vault = session.vault
    if not sparing:
        session.write_pages(entry_boxes.outdated(vault, session.record))
    departures = repository_check.load(session.state_folder).departures
    publication = Publication(vault, session.record, session.templates, session.settings, proposals, departures)
    base = vault.home / "Status.base"
    if not base.exists():
        session.page_swapper.swap([Swap(base, None, (bundled("templates") / base.name).read_bytes())])
    notices: list[Notice] = []
    # What the overview says stays, so that two machines with different remotes do not take turns at changing it.
    repository = (
        origin.note(session.state_folder, session.memory).identity.as_properties()
        | origin.Identity.from_properties(vault.overview.properties).as_properties()
    )

    def current() -> Iterator[tuple[Page, Lines]]:
        for wanted in publication.outdated():  # One page at a time, since thousands would fill memory.
            if sparing and wanted.page.data is not None:
                continue
            if wanted.id == OVERVIEW:
                wanted = wanted._replace(properties={**wanted.properties, **repository})
            lines, notice = _lines(session, publication.linker, wanted)
            if notice:
                notices.append(notice)
            if lines:
                wanted.remember_inputs(lines)
                yield wanted.page, lines

    direct = [(page, lines) for page, lines in publication.direct_writes() if not sparing or page.data is None]
    if not session.write_pages(chain(direct, current())) and not sparing:
        publication.mark_published()
    update_search_index(session)
    session.journal.expire(session.now.date(), session.settings.journal_days)
    session.project.state.remember(session.project.target)
    return [*notices, *vault.notices()]


def update_search_index(session: Session, anew: bool = False) -> None:
    """Bring the search index up to the record."""
    try:
        if anew:
            session.search_index.remove()
        session.search_index.update(
            session.project.record_stamp(), lambda: documents.documents(session.vault, session.record)
        )
    except sqlite3.Error as error:
        raise VaultdreamError(
            f"{session.search_index.path}: {error}. It is only a cache, and nothing is lost. Check the disk."
        ) from error


def _lines(session: Session, linker: Linker, wanted: Derived) -> tuple[Lines | None, Notice | None]:
    """Return the lines that a page should have, or None if it has to stay as it is, and what to tell the user."""
    page, vault, settings = wanted.page, session.vault, session.settings
    if not page.own:
        return None, Notice("moved-page", vault.shown(page.path), MOVED.format(vault.shown(vault.folder)))
    if page.path in vault.unavailable:
        return None, None
    if not page.edited:
        return page.regenerated(wanted.id, wanted.properties, wanted.body), None
    shown = vault.shown(page.path)
    if page.kind != TOPIC:
        return None, Notice("edited-page", shown, EDITED)
    typing = Typing(page, linker)
    if typing.is_pending and settings.edits_flow_back and settings.prune:
        return None, Notice("edited-page", shown, PENDING)
    lines, has_moved_text = typing.rewritten(wanted)
    return lines, Notice("kept-edit", shown, CONFLICTED if typing.has_conflict else KEPT) if has_moved_text else None
