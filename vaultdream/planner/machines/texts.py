"""Merge two texts of a note, and keep the lines that do not travel in their places."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from vaultdream.language.words import words
from vaultdream.markdown import diff
from vaultdream.model import Lines
from vaultdream.notes import status_lines

OWN_WORDS = 4


class Merged(NamedTuple):
    lines: Lines | None  # It is None if the note is deleted.
    clashes: tuple[tuple[Lines, Lines], ...] = ()  # Both versions of each passage that both sides rewrote.


def merge(base: Lines | None, one: Lines | None, other: Lines | None) -> Merged:
    """Keep what either side added, and drop what either removed. A note that one side changed outlives its deletion."""
    if one == base or (one is None and other != base):
        return Merged(other)
    if other == base or other is None or one is None:
        return Merged(one)
    old = base or ()
    sides = [{hunk: text[hunk.new_start : hunk.new_end] for hunk in diff.hunks(old, text)} for text in (one, other)]
    removed = {at for side in sides for hunk in side for at in range(hunk.start, hunk.end)}
    first, second = ({hunk.start: added for hunk, added in side.items()} for side in sides)
    lines: list[str] = []
    for at in range(len(old) + 1):
        lines += _union(first.get(at, ()), second.get(at, ()))
        if at < len(old) and at not in removed:
            lines.append(old[at])
    clashes = tuple(
        (ours, theirs)
        for (hunk, ours), (rival, theirs) in product(sides[0].items(), sides[1].items())
        if max(hunk.start, rival.start) < min(hunk.end, rival.end) and _differ(ours, theirs)
    )
    lines = list(_following_moves(lines, old, one, other))
    return Merged(tuple(_without_doubled_status(lines, one, other)), clashes)


def _union(one: Lines, other: Lines) -> Iterator[str]:
    """Yield the lines of both in their order, and those that they share only once."""
    at = 0
    for hunk in diff.hunks(one, other):
        yield from one[at : hunk.end]
        yield from other[hunk.new_start : hunk.new_end]
        at = hunk.end
    yield from one[at:]


def _differ(one: Lines, other: Lines) -> bool:
    """Whether each says something that the other does not."""
    first, second = (
        {line for line in text if line.strip() and not status_lines.is_ours(line)} for text in (one, other)
    )
    return bool(first - second and second - first)


def _following_moves(lines: list[str], base: Lines, one: Lines, other: Lines) -> Iterator[str]:
    """A line that was moved is still that line: it stands once, and not at all if the other side deleted it.

    Only a line that says something of its own can be followed. A label or a fence may well be a new one.
    """
    in_base, in_one, in_other = Counter(base), Counter(one), Counter(other)
    placed = set[str]()
    for line in lines:
        if in_base[line] == 1 >= max(in_one[line], in_other[line]) and len(words(line)) >= OWN_WORDS:
            if line in placed or not (in_one[line] and in_other[line]):
                continue
            placed.add(line)
        yield line


def _without_doubled_status(lines: list[str], one: Lines, other: Lines) -> Iterator[str]:
    """Leave one status line for a story that both sides pruned."""
    kept: list[str] = []
    sides = [[key for line in text if (key := _story(line))] for text in (one, other)]
    for line in lines:
        if key := _story(line):
            if kept.count(key) >= max(side.count(key) for side in sides):
                continue
            kept.append(key)
        yield line


def _story(line: str) -> str:
    """Tell what a status line stands for, whichever day and page a machine gave it. It is empty for any other line."""
    found = status_lines.parse(line)
    return f"{found.id} {found.marker} {found.title}" if found else ""


def woven(real: Lines, shown: Lines, wanted: Lines, stays_here: Callable[[str], bool]) -> Lines:
    """Give a note the `wanted` text, and keep among it the `real` form of each `shown` line that stays here."""
    public: list[str] = []
    local: dict[int, list[str]] = {}
    for line, as_shown in zip(real, shown, strict=True):
        if stays_here(as_shown):
            local.setdefault(len(public), []).append(line)
        else:
            public.append(line)
    hunks = diff.hunks(public, wanted)
    removed = {at for hunk in hunks for at in range(hunk.start, hunk.end)}
    added = {hunk.start: wanted[hunk.new_start : hunk.new_end] for hunk in hunks}
    lines: list[str] = []
    for at in range(len(public) + 1):
        lines += (*local.get(at, ()), *added.get(at, ()))
        if at < len(public) and at not in removed:
            lines.append(public[at])
    return tuple(lines)
