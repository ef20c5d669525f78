"""What a cycle did, row by row. A change that no row counts is told by itself, so none goes unsaid."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from vaultdream.model import PASSES, Change, Plan
from vaultdream.text.words import count

if TYPE_CHECKING:
    from vaultdream.cycle.report import Report

ENTRIES = {
    "Archived": {
        "story": ("finished story", "finished stories"),
        "duplicate": ("repeat", "repeats"),
        "superseded": ("overtaken statement", "overtaken statements"),
        "pointer": ("long pointer", "long pointers"),
    },
    "Rescued": {
        "removed": ("removed passage", "removed passages"),
        "reworded": ("passage as it was before a rewording", "passages as they were before a rewording"),
    },
    "Logged": {
        "signal": ("thing that you said", "things that you said"),
        "daily": ("passage of a daily note", "passages of daily notes"),
    },
}
FEW = 5


def answers(report: "Report") -> str:
    given = (("accepted", report.accepted), ("rejected", report.rejected))
    return ", ".join(f"{count(number, 'proposal')} {answer}" for answer, number in given if number)


def rows(report: "Report") -> Iterator[tuple[str, str]]:
    """The changes of `undo`, `restore` and `forget` are told by those commands."""
    groups: dict[str, list[Change]] = {}
    for change in report.changes:
        if change.rule in PASSES:
            groups.setdefault(_group(change), []).append(change)
    yield from _entries(report, groups.get("entries", []))
    if moves := groups.get("Moved"):
        homes = sorted({path for change in moves for path in change.destinations})
        where = ", ".join(homes) if len(homes) <= 3 else count(len(homes), "note")
        yield "Moved", f"{count(len(moves), 'part')} of the index, word for word, to {where}"
    if linked := sum(len(change.keys) for change in groups.get("Linked", ())):
        yield "Linked", f"{count(linked, 'note')} that the index did not lead to"
    yield from (("Returned", change.title) for change in groups.get("Returned", ()))
    yield from (("Promoted", f"{change.title}, to {change.path}") for change in groups.get("Promoted", ()))
    if dated := groups.get("Dated"):
        yield "Dated", count(len(dated), "relative date")
    if edited := groups.get("Edited"):
        yield "Edited", f"{', '.join(change.path for change in edited)}, as you did in Obsidian"
    others = groups.get("Changed", [])
    yield from (("Changed", f"{change.path}: {change.title} — {change.reason}") for change in others[:FEW])
    if len(others) > FEW:
        yield "", f"and {len(others) - FEW} more"


def _group(change: Change) -> str:
    def has_key(*starts: str) -> bool:
        return any(key.startswith(starts) for key in change.keys)

    if change.returns:
        return "Returned"
    if change.destinations:
        return "Moved"
    if change.rule in ("edits", "dates"):
        return "Edited" if change.rule == "edits" else "Dated"
    if change.entries:
        # The earlier wording of a line that this cycle rewrote was never in need of rescue.
        is_rewritten = change.edits and change.entries[0].kind == "reworded"
        return "Changed" if is_rewritten else "entries"
    if change.rule == "promote" and (change.about or has_key("principle:")):
        return "Promoted"
    return "Linked" if has_key("pointer:") else "Changed"


def _entries(report: "Report", changes: Sequence[Change]) -> Iterator[tuple[str, str]]:
    entries = Plan(changes=tuple(changes)).entries
    kinds: Counter[str] = Counter()
    for entry in entries:
        kinds[entry.kind] += len(entry.passages) if entry.kind == "reworded" else 1
    for label, names in ENTRIES.items():
        if found := [count(kinds[kind], *nouns) for kind, nouns in names.items() if kinds[kind]]:
            pages = {report.pages[entry.id] for entry in entries if entry.kind in names}
            where = f"Log/…/{next(iter(pages))}" if len(pages) == 1 else count(len(pages), "log page")
            yield label, f"{', '.join(found)}, to {where}"
