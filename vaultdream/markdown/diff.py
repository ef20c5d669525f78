"""Line diffs and a three-way merge that never drops what either side wrote."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from vaultdream.model import Lines

# difflib is quadratic, so it only gets the small gaps between lines that are unique on both sides.
SMALL_GAP = 40_000
MAX_DEPTH = 20


class Hunk(NamedTuple):
    """Old lines `start` to `end` became new lines `new_start` to `new_end`."""

    start: int
    end: int
    new_start: int
    new_end: int


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    return list(_hunks(old, new, Hunk(0, len(old), 0, len(new)), 0))


def merge(base: Lines, other: Lines, live: Lines, *, once: bool = False) -> Lines:
    """Carry the change from `base` to `other` into `live`: what either side added stays, what either removed goes.

    With `once`, a line that `live` has gained anywhere is not added again, so that merging can be repeated.
    """
    ours = {hunk.start: hunk for hunk in hunks(base, live)}
    theirs = hunks(base, other)
    removed = {at for hunk in theirs for at in range(hunk.start, hunk.end)}
    added = {hunk.start: other[hunk.new_start : hunk.new_end] for hunk in theirs}
    gained = Counter(line for hunk in ours.values() for line in live[hunk.new_start : hunk.new_end])
    result: list[str] = []
    live_at = replaced_until = 0
    for at in range(len(base) + 1):
        new = added.get(at, ())
        hunk = ours.get(at, Hunk(at, at, live_at, live_at))
        if once:
            new = _missing(new, gained)
        elif new == live[hunk.new_start : hunk.new_start + len(new)] and len(new) <= hunk.new_end - hunk.new_start:
            new = ()
        own = live[hunk.new_start : hunk.new_end]
        # What was only put in here stands above the line that the other side replaced.
        result += (*own, *new) if hunk.end == at and at in removed else (*new, *own)
        live_at, replaced_until = hunk.new_end, max(replaced_until, hunk.end)
        if replaced_until <= at < len(base):
            result += () if at in removed else (live[live_at],)
            live_at += 1
    return tuple(result)


def _missing(lines: Lines, gained: Counter[str]) -> Lines:
    missing = []
    for line in lines:
        gained[line] -= 1
        if gained[line] < 0 or not line.strip():
            missing.append(line)
    return tuple(missing) if any(line.strip() for line in missing) else ()


def _hunks(old: Sequence[str], new: Sequence[str], gap: Hunk, depth: int) -> Iterator[Hunk]:
    start, end, new_start, new_end = gap
    while start < end and new_start < new_end and old[start] == new[new_start]:
        start, new_start = start + 1, new_start + 1
    while start < end and new_start < new_end and old[end - 1] == new[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    if start == end and new_start == new_end:
        return
    left, right = old[start:end], new[new_start:new_end]
    if anchors := _anchors(left, right) if depth < MAX_DEPTH else []:
        at, new_at = start, new_start
        for anchor, new_anchor in [*anchors, (len(left), len(right))]:
            if at < start + anchor or new_at < new_start + new_anchor:
                yield from _hunks(old, new, Hunk(at, start + anchor, new_at, new_start + new_anchor), depth + 1)
            at, new_at = start + anchor + 1, new_start + new_anchor + 1
    elif 0 < len(left) * len(right) <= SMALL_GAP:
        matcher = SequenceMatcher(lambda line: not line.strip(), left, right, autojunk=False)
        for tag, a, b, c, d in matcher.get_opcodes():
            if tag != "equal":
                yield Hunk(start + a, start + b, new_start + c, new_start + d)
    else:
        yield Hunk(start, end, new_start, new_end)


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Return the longest run, in order, of lines that stand exactly once on each side."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if in_new[line] == 1 == in_old[line] and line.strip()}
    pairs = [(at, places[line]) for at, line in enumerate(old) if line in places]
    tops: list[int] = []
    last: list[int] = []
    before = []
    for number, (_, place) in enumerate(pairs):
        pile = bisect_left(tops, place)
        before.append(last[pile - 1] if pile else -1)
        tops[pile : pile + 1], last[pile : pile + 1] = [place], [number]
    run, number = [], last[-1] if last else -1
    while number >= 0:
        run.append(pairs[number])
        number = before[number]
    return run[::-1]
