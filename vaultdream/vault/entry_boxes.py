"""The box above an entry's callout, which puts its text back into memory. Once it is back, a line says so instead.

The box is outside the callout, so a tick does not break the entry's seal.
"""

import re
from collections.abc import Iterator

from vaultdream import ids
from vaultdream.model import Lines
from vaultdream.notes.record import Record
from vaultdream.vault.folder import Vault
from vaultdream.vault.page import Page
from vaultdream.vault.page_id import LOG

BOX = "- [ ] Put this back into memory"
RETURNED = "Back in memory since {}."
EITHER = re.compile(r"\s*+(?:[-*+] \[(?P<mark>.)\] Put this back into memory\b.*|Back in memory since [\d-]{10}\.\s*)$")
NEVER_LEFT = ("signal", "daily")


def ticked(vault: Vault, record: Record) -> frozenset[str]:
    """Return the ids of the entries that the user has ticked, and that are not back yet."""
    return frozenset(
        entry
        for page in vault.of_kind(LOG)
        for entry, shown in page.fact(_shown).items()
        if page.own and any(map(_is_ticked, shown)) and _wanted(record, entry) == (BOX,)
    )


def outdated(vault: Vault, record: Record) -> Iterator[tuple[Page, Lines]]:
    """Yield each log page on which a box is missing or no longer true, with its new lines."""
    for page in vault.of_kind(LOG):
        wrong = {
            entry
            for entry, shown in page.fact(_shown).items()
            if entry in record.entries and _meaning(shown) != _meaning(_wanted(record, entry))
        }
        if wrong and page.own:
            lines = list(page.lines)
            for entry, boxes, callout in reversed(list(_places(page))):
                if entry in wrong:
                    wanted = _wanted(record, entry)
                    is_waiting = wanted == (BOX,) and any(_is_ticked(lines[at]) for at in boxes)
                    _replace(lines, boxes, callout, (BOX.replace("[ ]", "[x]"),) if is_waiting else wanted)
            yield page, tuple(lines)


def _wanted(record: Record, entry_id: str) -> Lines:
    entry, state = record.entries.get(entry_id), record.state(entry_id)
    if not entry or entry.kind in NEVER_LEFT or state == "forgotten":
        return ()
    return (RETURNED.format(record.states[entry_id][1].time.date()),) if state == "returned" else (BOX,)


def _replace(lines: list[str], boxes: list[int], callout: int, new: Lines) -> None:
    added = [line for box in new for line in (box, "")]
    needs_gap = added and callout and lines[callout - 1].strip() and callout - 1 not in boxes
    inserted_at = callout
    for at in reversed(boxes):
        end = at + 1 if lines[at + 1].strip() else at + 2
        if at < callout:
            inserted_at -= end - at
        del lines[at:end]
    lines[inserted_at:inserted_at] = ["", *added] if needs_gap else added


def _places(page: Page) -> Iterator[tuple[str, list[int], int]]:
    """Yield each entry that has a callout, with the lines of its boxes and the line on which the callout starts."""
    lines = page.lines
    for entry, id_line in page.card.entries:
        top = id_line
        while top and not lines[top - 1].startswith(("## ", ids.ENTRY_ANCHOR, "<!-- vaultdream")):
            top -= 1
        quoted = [at for at in range(top, id_line) if lines[at].startswith(">")]
        if starts := [at for at in quoted if at == top or not lines[at - 1].startswith(">")]:
            yield entry, [at for at in range(top, id_line) if EITHER.match(lines[at])], starts[-1]


def _shown(page: Page) -> dict[str, Lines]:
    return {entry: tuple(page.lines[at] for at in boxes) for entry, boxes, _ in _places(page)}


def _is_ticked(line: str) -> bool:
    found = EITHER.match(line)
    return bool(found and found["mark"] in ("x", "X"))


def _meaning(lines: Lines) -> list[str]:
    """Return which of the two each line is, whatever a tick or a formatter has made of it.

    The day does not count, since each machine hears of a return on a day of its own.
    """
    return [BOX if found["mark"] else RETURNED for line in lines if (found := EITHER.match(line))]
