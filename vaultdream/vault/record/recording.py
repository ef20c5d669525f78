"""A cycle's section of the record: told for the reader first, then exact. No page grows past its limit."""

from collections.abc import Iterable
from datetime import date

from vaultdream.model import FORMAT, Cycle, Lines
from vaultdream.text.markdown import disarm
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import Page, with_properties
from vaultdream.vault.record.blocks import Fenced
from vaultdream.vault.templates import Templates

PAGE_BYTES = 500_000
PIECE_LINES = 200


def heading(cycle: Cycle) -> str:
    return f"{cycle.time:%Y-%m-%d %H.%M} {cycle.kind} {cycle.id}"


def section(cycle: Cycle, blocks: Iterable[Fenced], linker: Linker, templates: Templates) -> list[Lines]:
    """In pieces, between which a new page may start."""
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
        *(told[at : at + PIECE_LINES] for at in range(0, len(told), PIECE_LINES)),
        *(block.callout() for block in blocks),
    ]


def left_alone(paths: Iterable[str]) -> Lines:
    names = ", ".join(disarm.inline(path) for path in sorted(paths))
    return (f"Left for the next cycle, because someone else was writing: {names}.", "") if names else ()


def additions(vault: Vault, day: date, pieces: Iterable[Lines]) -> list[tuple[Page, Lines]]:
    month = f"{day:%Y-%m}"
    existing = sorted(
        (page for page in vault.of_kind("changes") if page.key == month), key=lambda page: (len(page.id), page.id)
    )
    number = int(existing[-1].id.split("/")[2]) if existing and existing[-1].id.count("/") == 2 else len(existing[:1])
    pages = [(page, list(page.lines)) for page in existing[-1:] if page.own]
    size = len(pages[0][0].data or b"") if pages else PAGE_BYTES
    for piece in pieces:
        length = sum(len(line.encode()) + 1 for line in piece)
        if size + length > PAGE_BYTES:
            number, size = number + 1, 0
            page_id, title = (
                (f"changes/{month}", f"Changes {month}")
                if number == 1
                else (f"changes/{month}/{number}", f"Changes {month} part {number}")
            )
            head = with_properties(
                (), {"vd_id": page_id, "vd_type": "changes", "vd_project": vault.project, "vd_format": FORMAT}
            )
            pages.append((Page(vault.folder / "Changes" / f"{vault.names.free(title)}.md"), list(head)))
        pages[-1][1].extend(("", *piece))
        size += length
    return [(page, tuple(lines)) for page, lines in pages if tuple(lines) != page.lines]
