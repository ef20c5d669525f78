"""Mend what a sync service does to pages that several machines write: lost and doubled entries, and conflict copies."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from vaultdream.cycle import archive, losses
from vaultdream.cycle.machines import chains
from vaultdream.cycle.session import Session
from vaultdream.errors import Unreadable
from vaultdream.markdown.links import Link
from vaultdream.model import Lines
from vaultdream.notes import conflict_copies
from vaultdream.planner.machines.versions import Chains
from vaultdream.vault import written_once_pages
from vaultdream.vault.folder import Vault
from vaultdream.vault.page import Page, key_of
from vaultdream.vault.page_id import CHANGES, HOME, LOG
from vaultdream.vault.pages import log

Seals = set[tuple[str, str]]


def heal(session: Session, others: Chains) -> None:
    """Leave each entry of the record in the log once. Nothing that the user typed is removed."""
    missing = [
        entry
        for entry in session.record.entries.values()
        if entry.id not in session.vault.entries and losses.has_text(entry)
    ]
    archive.add_entries(session, missing, archive.rendered_anew(session, missing))
    session.write_pages(_without_forgotten(session))
    seals = chains.seals({**others, session.vault.chain: session.record.cycles})
    session.write_pages(_without_doubles(session, seals))
    session.write_pages([(page, None) for page in session.vault.copies if _adds_nothing(session, page, seals)])
    session.write_pages([(page, None) for page in _copies_of_home_page(session.vault) if page.is_only_ours])
    session.write_pages(_relinked(session))


def _copies_of_home_page(vault: Vault) -> Iterator[Page]:
    """The home page belongs to no project, so its copies are not among the project's pages."""
    for path in map(Path, filter(conflict_copies.is_certain, vault.files)):
        if path.parent == vault.home:
            with suppress(Unreadable, OSError):
                if (page := Page.read(path, own=True)).id == HOME:
                    yield page


def _relinked(session: Session) -> list[tuple[Page, Lines]]:
    """Two machines may have put an entry on different pages. Links to the one that went now lead to the other."""
    places = session.vault.entries

    def right_name(link: Link) -> str | None:
        holders = [page.name for page, _ in places.get(link.anchor[1:], ())]
        return holders[0] if holders and link.target.rpartition("/")[2] not in holders else None

    return [(page, written_once_pages.relinked(page, right_name)) for page in written_once_pages.pages(session.vault)]


def _without_forgotten(session: Session) -> list[tuple[Page, Lines]]:
    """A machine that had not heard of a forget may have sent a page that still has the entry."""
    pages = [*session.vault.of_kind(LOG), *(page for page in session.vault.copies if page.kind == LOG)]
    erased: dict[Page, Lines] = {}
    for page in pages:
        for entry_id, _ in page.card.entries:
            if session.record.state(entry_id) == "forgotten":
                day = session.record.states[entry_id][1].time.date()
                erased[page] = log.erased(erased.get(page, page.lines), {entry_id}, day, {}, {})
    return list(erased.items())


def _without_doubles(session: Session, seals: Seals) -> list[tuple[Page, Lines]]:
    """Of an entry's places, all machines keep the same one: the first on the page whose name sorts first."""
    doubles: dict[Page, list[int]] = defaultdict(list)
    for entry_id, places in session.vault.entries.items():
        for page, at in sorted(places, key=lambda place: (not place[0].own, place[0].name, place[1]))[1:]:
            if _is_unedited(entry_id, page, at, seals):
                doubles[page].append(at)
    return [(page, _without(page, places)) for page, places in doubles.items()]


def _is_unedited(entry_id: str, page: Page, at: int, seals: Seals) -> bool:
    return _is_as_listed(page) and (log.is_gap(page.lines, at) or (entry_id, log.seal(page.lines, at)) in seals)


def _is_as_listed(page: Page) -> bool:
    """Whether the page's entries still stand where they were found. A sync service can replace it at any moment."""
    return key_of(page.data or b"") == page.content_key


def _without(page: Page, id_lines: Iterable[int]) -> Lines:
    lines = page.lines
    for at in sorted(id_lines, reverse=True):
        lines = log.replaced(lines, at, ())
    return lines


def _adds_nothing(session: Session, copy: Page, seals: Seals) -> bool:
    """Whether a conflict copy holds only what vaultdream wrote, and the log has each of its entries."""
    vault = session.vault
    if copy.kind == CHANGES or copy.id not in vault.pages or copy.card.text_edit or not _is_as_listed(copy):
        return False
    for entry_id, at in copy.card.entries:
        if entry_id not in vault.entries or not _is_unedited(entry_id, copy, at, seals):
            return False
    rest = _without(copy, (at for _, at in copy.card.entries))
    return Page.holding(copy.file, copy.encode(rest)).is_only_ours
