"""A cycle's section of the record: told for the reader first, then exact. No page grows past its limit."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.model import FORMAT, Cycle, Lines
from vaultdream.text.markdown import disarm
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import Page, with_properties
from vaultdream.vault.record.blocks import Fenced, Key, find
from vaultdream.vault.templates import Templates

PAGE_BYTES = 200_000  # Each cycle writes the last page anew, twice.
PIECE_LINES = 200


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
    changes = [
        {
            "rule": each.rule,
            "title": linker.entry(linker.record.entries[each.entry]) if each.entry else disarm.inline(each.title),
            "topic": linker.path(each.path) if each.path else "",
            "reason": disarm.inline(each.reason),
        }
        for each in cycle.summaries
    ]
    seen = [linker.topic(revision.note) for revision in cycle.seen]
    told = templates.render(
        "cycle.md.j2",
        heading=heading(cycle),
        id=cycle.id,
        kind=cycle.kind,
        project=linker.pages.project,
        first=cycle.number == 1,
        changes=changes,
        seen=seen,
        changed=len(cycle.changed),
        reflections=len(cycle.reflections),
        tier=max((each.tier for each in cycle.reflections), default=None),
        reflected=sum(event.kind == "reflected" for event in cycle.events),
    )
    return [
        *(Piece.of(told[at : at + PIECE_LINES]) for at in range(0, len(told), PIECE_LINES)),
        *(Piece("\n".join(block.callout()).encode(), [block.key]) for block in blocks),
    ]


def left_alone(paths: Iterable[str]) -> Lines:
    names = ", ".join(disarm.inline(path) for path in sorted(paths))
    return (f"Left for the next cycle, because someone else was writing: {names}.", "") if names else ()


def additions(vault: Vault, day: date, pieces: Iterable[Piece]) -> Iterator[tuple[Page, Lines]]:
    month = f"{day:%Y-%m}"
    existing = sorted(
        (page for page in vault.of_kind("changes") if page.key == month), key=lambda page: (len(page.id), page.id)
    )
    number = int(existing[-1].id.split("/")[2]) if existing and existing[-1].id.count("/") == 2 else len(existing[:1])
    page = next((page for page in existing[-1:] if page.own), None)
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
    page_id = f"changes/{month}" + f"/{number}" * (number > 1)
    title = f"Changes {month}" + f" part {number}" * (number > 1)
    head = with_properties(
        (), {"vd_id": page_id, "vd_type": "changes", "vd_project": vault.project, "vd_format": FORMAT}
    )
    return Page(vault.folder / "Changes" / f"{vault.names.free(title)}.md"), head
