"""The Changes pages hold the record. Each cycle is told for the reader first, and then exactly, in blocks."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.markdown import disarm, page_properties
from vaultdream.model import FORMAT, Cycle, Lines
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import Page
from vaultdream.vault.page_id import CHANGES, WRITTEN_ONCE_FOLDERS, PageId
from vaultdream.vault.pages.page_type import PageType
from vaultdream.vault.record.blocks import Fenced, Key, find, machine_mark
from vaultdream.vault.templates import Templates

PAGE_BYTES = 200_000  # A page is kept this small, because each cycle writes the last one anew twice.
PIECE_LINES = 200


class ChangesPages(PageType):
    """Nothing on these pages is derived. Each cycle adds its `section` to the last page of the month."""

    kind = CHANGES
    template = "cycle.md.j2"
    folder = WRITTEN_ONCE_FOLDERS[CHANGES]
    is_on_overview = False
    is_written_once = True

    def ids(self) -> Iterable[PageId]:
        return ()


class Piece(NamedTuple):
    """Lines that stay together on a page. They are packed, since those of a first sync hold all of memory."""

    data: bytes
    blocks: list[Key]

    @classmethod
    def of(cls, lines: Lines) -> "Piece":
        return cls("\n".join(lines).encode(), [block.key for block in find(lines)])

    @property
    def lines(self) -> Lines:
        return tuple(self.data.decode().split("\n"))


def heading(cycle: Cycle) -> str:
    return f"{cycle.time:%Y-%m-%d %H.%M} {cycle.kind} {cycle.id}"


def section(cycle: Cycle, blocks: Iterable[Fenced], linker: Linker, templates: Templates) -> list[Piece]:
    """Return all that a cycle adds to the Changes pages: its readable account, and then its blocks."""
    changes = [
        {
            "rule": summary.rule,
            "title": linker.entry(linker.record.entries[summary.entry])
            if summary.entry
            else disarm.inline(summary.title),
            "topic": linker.path(summary.path) if summary.path else "",
            "path": disarm.inline(summary.path),
            "reason": disarm.inline(summary.reason),
        }
        for summary in cycle.summaries
    ]
    seen = [linker.topic(revision.note) for revision in cycle.seen]
    told = templates.render(
        ChangesPages.template,
        heading=heading(cycle),
        id=cycle.id,
        kind=cycle.kind,
        project=linker.pages.project,
        first=cycle.number == 1,
        changes=changes,
        seen=seen,
        seen_paths=[disarm.inline(revision.path) for revision in cycle.seen],
        changed=len(cycle.changed),
        reflections=len(cycle.reflections),
        tier=max((reflection.tier for reflection in cycle.reflections), default=None),
        reflected=sum(event.kind == "reflected" for event in cycle.events),
    )
    return [
        *(Piece.of(told[at : at + PIECE_LINES]) for at in range(0, len(told), PIECE_LINES)),
        *(Piece("\n".join(block.callout()).encode(), [block.key]) for block in blocks),
    ]


def left_alone(paths: Iterable[str]) -> Lines:
    """Return the lines that tell which notes a cycle could not write, if there are any."""
    names = ", ".join(disarm.inline(path) for path in sorted(paths))
    return (f"Left for the next cycle, because someone else was writing: {names}.", "") if names else ()


def additions(vault: Vault, day: date, pieces: Iterable[Piece]) -> Iterator[tuple[Page, Lines]]:
    """Add the pieces to the month's last page, and to new pages as each fills up. Yield each with its new lines."""
    month = f"{day:%Y-%m} {vault.chain}".strip()
    existing = [page for page in vault.of_kind(CHANGES) if page.key == month]
    last = max(existing, key=lambda page: PageId.parse(page.id).number, default=None)
    number = PageId.parse(last.id).number if last else 0
    page = last if last and last.own else None
    head, size = (page.lines, len(page.data or b"")) if page else ((), PAGE_BYTES)
    added: list[str] = []
    for piece in pieces:
        size += len(piece.data) + 1
        if size > PAGE_BYTES:
            if page and added:
                yield page, (*head, *added)
            number, size, added = number + 1, len(piece.data) + 1, []
            page, head = _new_page(vault, month, number)
        added += ("", *piece.lines)
    if page and added:
        yield page, (*head, *added)


def _new_page(vault: Vault, month: str, number: int) -> tuple[Page, Lines]:
    page_id = str(PageId.numbered(CHANGES, month, number))
    title = f"Changes {month} part {number}" if number > 1 else f"Changes {month}"
    head = page_properties.replace(
        (), {"vd_id": page_id, "vd_type": CHANGES, "vd_project": vault.project, "vd_format": FORMAT}
    )
    if vault.chain:
        head = (*head, "", *machine_mark(vault.chain))
    return Page(vault.folder / ChangesPages.folder / f"{vault.names.free(title)}.md"), head
