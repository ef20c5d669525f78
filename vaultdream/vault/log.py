"""Entries on log pages: written once, found again by block id, and changed only by `forget`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date

from vaultdream.errors import VaultdreamError
from vaultdream.model import Entry, Lines
from vaultdream.text.markdown import disarm
from vaultdream.text.patterns import lazily
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import Page, Value, fingerprint
from vaultdream.vault.templates import Templates

LINEAGE = lazily(r"\d{4}-\d\d-\d\d: .*\[\[")
GAP = "> [!missing] Forgotten"


def render(entry: Entry, linker: Linker, templates: Templates) -> Lines:
    passages = [
        {
            "topic": linker.topic(each.note),
            "lines": linker.quoted(each.lines, each.note),
            "replaced_by": linker.quoted(each.replaced_by, each.note) if each.replaced_by else (),
        }
        for each in entry.passages
    ]
    relations = [
        {
            "label": each.label,
            "link": linker.topic(each.target)
            if each.target not in linker.record.entries
            else linker.entry(linker.record.entries[each.target], "its entry"),
            "text": disarm.inline(each.text),
        }
        for each in entry.relations
    ]
    values = {key: disarm.inline(getattr(entry, key)) for key in ("marker", "title", "reason")}
    lines = templates.render(
        "entry.md.j2",
        **values,
        kind=entry.kind,
        day=entry.day,
        archived=entry.archived,
        passages=passages,
        relations=relations,
    )
    lines = (*(line.rstrip() for line in lines), "", f"^{entry.id}")
    quoted = {line.lstrip("> ") for line in callout(lines, len(lines) - 1)} | {""}
    if not all(line.lstrip("> ") in quoted for each in passages for line in each["lines"]):
        raise VaultdreamError(
            f"{templates.overrides / 'entry.md.j2'} must end in one quote or callout that holds all of the text. "
            "Nothing was changed."
        )
    return lines


def gap(entry_id: str, day: date) -> Lines:
    return ("## Forgotten", "", f"{GAP} on {day}", "> This entry was erased on request.", "", f"^{entry_id}")


def callout(lines: Lines, id_line: int) -> Lines:
    return lines[slice(*_callout(lines, id_line))]


def with_callout(lines: Lines, id_line: int, new: Lines) -> Lines:
    start, end = _callout(lines, id_line)
    return (*lines[:start], *new, *lines[end:])


def seal(lines: Lines, id_line: int) -> str:
    return fingerprint(callout(lines, id_line))


def is_gap(lines: Lines, id_line: int) -> bool:
    return lines[_callout(lines, id_line)[0]].startswith(GAP)


def replaced(lines: Lines, id_line: int, new: Lines) -> Lines:
    """The entry's own lines give way to `new`. Whatever the user typed among them stays."""
    start, end = _callout(lines, id_line)
    top = next((at for at in range(start - 1, -1, -1) if lines[at].startswith(("## ", "^vd-", "<!-- vaultdream"))), -1)
    top += top < 0 or not lines[top].startswith("## ")
    theirs = [
        line
        for line in (*lines[top:start], *lines[end:id_line])
        if line.strip() and not line.startswith("## ") and not LINEAGE.match(line)
    ]
    return (*lines[:top], *new, *(line for each in theirs for line in ("", each)), *lines[id_line + 1 :])


def additions(vault: Vault, entries: Iterable[Entry], rendered: Mapping[str, Lines]) -> list[tuple[Page, Lines]]:
    """Each page with the entries that it lacks at its end."""
    by_page: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        if entry.id not in vault.entries:
            by_page[entry.page] += ("", *rendered[entry.id])
    results = []
    for key, new in sorted(by_page.items()):
        page_id, page = page_for(vault, key)
        results.append((page, (*(page.lines or page.regenerated(page_id, properties(vault.project, key), ())), *new)))
    return results


def page_for(vault: Vault, key: str) -> tuple[str, Page]:
    """A day's page that was moved out of our folder is not written to. The day gets a second page."""
    same_day = vault.logs.get(key, [])
    if own := next((page for page in same_day if page.own), None):
        return own.id, own
    folder = vault.folder / "Log" / (key[:4] if key[0].isdigit() else "")
    return f"log/{key}" + f"/{len(same_day) + 1}" * bool(same_day), Page(folder / f"{vault.names.log(key)}.md")


def properties(project: str, key: str) -> dict[str, Value]:
    return {"vd_type": "log", "vd_project": project} | (
        {"vd_date": date.fromisoformat(key)} if key[0].isdigit() else {}
    )


def _callout(lines: Lines, id_line: int) -> tuple[int, int]:
    """The quote above a block id. The user may have typed a remark between the two."""
    end = id_line
    while end > 0 and not lines[end - 1].startswith((">", "## ", "^vd-")):
        end -= 1
    start = end
    while start > 0 and lines[start - 1].startswith(">"):
        start -= 1
    return start, end
