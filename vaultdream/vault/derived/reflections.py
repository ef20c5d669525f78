"""The Reflections pages, which follow from the record. Each line stands in the month in which its period ends."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from vaultdream.forgetting import GAP
from vaultdream.model import Reflection
from vaultdream.record import Record
from vaultdream.text.markdown import disarm
from vaultdream.text.words import plain, shorten
from vaultdream.vault.derived import Derived
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import Page, Value
from vaultdream.vault.templates import Templates

LABEL = 60


def pages(vault: Vault, record: Record, templates: Templates) -> Iterator[Derived]:
    months = defaultdict(list)
    for reflection in sorted(record.reflections.values(), key=lambda each: (each.until, each.since)):
        months[reflection.month].append(reflection)
    linker, overview = Linker(record, vault.names), vault.overview
    links = ["", *(f"[[{page_of(vault, inside[0]).name}|{month}]]" for month, inside in months.items()), ""]
    for at, (month, inside) in enumerate(months.items()):
        principles = sorted((each for each in inside if each.tier == 3), key=lambda each: -each.importance)
        lines = templates.render(
            "reflections.md.j2",
            month=f"{date.fromisoformat(f'{month}-01'):%B %Y}",
            before=links[at],
            after=links[at + 2],
            overview=f"[[{overview.name}]]",
            principles=[_line(each, linker) for each in principles],
            events=[_line(each, linker) for each in inside if each.tier == 2],
        )
        properties: dict[str, Value] = {"vd_type": "reflections", "vd_project": vault.project, "vd_lines": len(inside)}
        yield Derived(page_of(vault, inside[0]), f"reflections/{month}", properties, lines)


def page_of(vault: Vault, reflection: Reflection) -> Page:
    path = vault.folder / "Reflections" / f"{vault.names.reflection(reflection)}.md"
    return vault.page(f"reflections/{reflection.month}", path)


def ids_on(page: Page) -> set[str]:
    return {line.rstrip().rpartition(" ^")[2] for line in page.lines if " ^vd-" in line}


def _line(reflection: Reflection, linker: Linker) -> dict[str, object]:
    record = linker.record
    is_exact = all(record.entries[each].exact for each in reflection.sources if each in record.entries)
    one_day = f"{'' if is_exact else 'by '}{reflection.until}"
    return {
        "id": reflection.id,
        "period": one_day if reflection.since == reflection.until else f"{reflection.since} to {reflection.until}",
        "text": "" if record.state(reflection.id) == "forgotten" else disarm.inline(reflection.text),
        "importance": reflection.importance,
        "sources": [_link(source, linker) for source in reflection.sources],
    }


def _link(source: str, linker: Linker) -> str:
    record = linker.record
    if source not in record.reflections and source not in record.entries:
        return "a source that the record has lost"
    title = record.entries[source].title if source in record.entries else record.reflections[source].text
    label = GAP if record.state(source) == "forgotten" else disarm.label(shorten(plain(title), LABEL))
    return f"[[{linker.target(source)}|{label}]]"
