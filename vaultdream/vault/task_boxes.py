"""The boxes of open work in a generated part. A tick there is a request, and not an edit to the page."""

import re

from vaultdream.model import Lines

BOX = re.compile(r"\s*+[-*+] \[(.)\] ")
# The Tasks and Dataview plugins can write the day of a tick before the block id.
KEY = re.compile(r"(?: {1,2}(?:✅ [\d-]{10}|\[completion:: [\d-]{10}\]))?( ?\^open-([0-9a-f]{10}))\s*$")


def ticked(lines: Lines) -> frozenset[str]:
    return frozenset(key for key, (box, _) in _places(lines).items() if _mark(lines[box]) in "xX")


def with_ticks(lines: Lines, keys: frozenset[str] = frozenset()) -> Lines:
    """Return the lines with the boxes of exactly these keys ticked."""
    changed = list(lines)
    for key, (box, end) in _places(lines).items():
        changed[box] = changed[box].replace(f"[{_mark(lines[box])}]", "[x]" if key in keys else "[ ]", 1)
        changed[end] = KEY.sub(r"\1", changed[end])
    return tuple(changed)


def _places(lines: Lines) -> dict[str, tuple[int, int]]:
    """For each key, return the line of its box and its own line. They differ if a formatter has wrapped the item."""
    found, box = {}, None
    for at, line in enumerate(lines):
        if BOX.match(line):
            box = at
        elif not line.startswith(" "):
            box = None
        if box is not None and (key := KEY.search(line)):
            found[key[2]] = box, at
    return found


def _mark(line: str) -> str:
    return line[line.index("[") + 1]
