"""The rows that sum up what a cycle did. A change that fits no row is listed by itself, so none is left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING

from vaultdream.language.words import count
from vaultdream.model import Change, Plan
from vaultdream.passes import registry

if TYPE_CHECKING:
    from vaultdream.cycle.report import Report

# The kinds of entry that each row counts, with their nouns in the singular and the plural.
ARCHIVED = {
    "story": ("finished story", "finished stories"),
    "duplicate": ("repeat", "repeats"),
    "superseded": ("overtaken statement", "overtaken statements"),
    "pointer": ("long pointer", "long pointers"),
}
ENTRY_ROWS = {
    "Archived": ARCHIVED,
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


class Group(Enum):
    """The row of the summary that a change belongs to."""

    ENTRIES = auto()
    MOVED = auto()
    LINKED = auto()
    RETURNED = auto()
    PROMOTED = auto()
    DATED = auto()
    EDITED = auto()
    OTHER = auto()


def answers(report: "Report") -> str:
    """Say how many proposals the cycle accepted and rejected, or return nothing if it decided none."""
    given = (("accepted", report.accepted), ("rejected", report.rejected))
    return ", ".join(f"{count(number, 'proposal')} {answer}" for answer, number in given if number)


def rows(report: "Report") -> Iterator[tuple[str, str]]:
    """Yield the label and text of each row. `undo`, `restore` and `forget` describe their own changes."""
    groups: dict[Group, list[Change]] = {}
    for change in report.changes:
        if change.rule in registry.NAMES:
            groups.setdefault(_group(change), []).append(change)
    yield from _entries(report, groups.get(Group.ENTRIES, []))
    if moves := groups.get(Group.MOVED):
        homes = sorted({path for change in moves for path in change.destinations})
        where = ", ".join(homes) if len(homes) <= 3 else count(len(homes), "note")
        yield "Moved", f"{count(len(moves), 'part')} of the index, word for word, to {where}"
    if linked := sum(len(change.keys) for change in groups.get(Group.LINKED, ())):
        yield "Linked", f"{count(linked, 'note')} that the index did not lead to"
    yield from (("Returned", change.title) for change in groups.get(Group.RETURNED, ()))
    yield from (("Promoted", f"{change.title}, to {change.path}") for change in groups.get(Group.PROMOTED, ()))
    if dated := groups.get(Group.DATED):
        yield "Dated", count(len(dated), "relative date")
    if edited := groups.get(Group.EDITED):
        yield "Edited", f"{', '.join(change.path for change in edited)}, as you did in Obsidian"
    others = groups.get(Group.OTHER, [])
    yield from (("Changed", f"{change.path}: {change.title} — {change.reason}") for change in others[:FEW])
    if len(others) > FEW:
        yield "", f"and {len(others) - FEW} more"


def _group(change: Change) -> Group:
    def has_key(*starts: str) -> bool:
        return any(key.startswith(starts) for key in change.keys)

    if change.returns:
        return Group.RETURNED
    if change.destinations:
        return Group.MOVED
    if change.rule in ("edits", "dates"):
        return Group.EDITED if change.rule == "edits" else Group.DATED
    if change.entries:
        # The earlier wording of a line that this cycle rewrote was never in need of rescue.
        is_rewritten = change.edits and change.entries[0].kind == "reworded"
        return Group.OTHER if is_rewritten else Group.ENTRIES
    if change.rule == "promote" and (change.about or has_key("principle:")):
        return Group.PROMOTED
    return Group.LINKED if has_key("pointer:") else Group.OTHER


def _entries(report: "Report", changes: Sequence[Change]) -> Iterator[tuple[str, str]]:
    entries = Plan(changes=tuple(changes)).entries
    kinds: Counter[str] = Counter()
    for entry in entries:
        kinds[entry.kind] += len(entry.passages) if entry.kind == "reworded" else 1
    for label, names in ENTRY_ROWS.items():
        if found := [count(kinds[kind], *nouns) for kind, nouns in names.items() if kinds[kind]]:
            pages = {report.pages[entry.id] for entry in entries if entry.kind in names}
            where = f"Log/…/{next(iter(pages))}" if len(pages) == 1 else count(len(pages), "log page")
            yield label, f"{', '.join(found)}, to {where}"
