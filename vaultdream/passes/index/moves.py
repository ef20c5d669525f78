"""Move text out of the index word for word, oldest first, into a few notes behind pointers that say what is there."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby

from vaultdream.markdown import links
from vaultdream.model import Change, Edit, Lines
from vaultdream.notes import budget
from vaultdream.notes.note import Note
from vaultdream.passes.index import chunks, contents, homes
from vaultdream.passes.index.chunks import Chunk
from vaultdream.passes.index.excess import KEY, Excess
from vaultdream.passes.index.weights import Weight
from vaultdream.passes.memory import Memory

FEWEST_LINES, FEWEST_UNITS = 6, 700  # A run that is shorter in both ways is not worth a pointer.
POINTER = budget.Size(4, 350)  # What a pointer may cost, with a heading and blank lines.
MOST_KINDS = 3  # A run that changes between entries and other sections more often goes into one note.

Run = list[Chunk]
"""Chunks that stand side by side, or pointers of one list that other items stand between."""


def bulk(memory: Memory) -> Iterator[Change]:
    return _move(memory, Weight.BULK, "reference text", in_part=False)


def bulk_beside_rules(memory: Memory) -> Iterator[Change]:
    return _move(memory, Weight.BULK, "reference text")


def pointers_past_the_last_line(memory: Memory) -> Iterator[Change]:
    """Move pointers out of an index that has too many lines, since no shortening helps there."""
    return _move(memory, Weight.POINTER, "a list of pointers", lines_only=True)


def pointers(memory: Memory) -> Iterator[Change]:
    return _move(memory, Weight.POINTER, "a list of pointers")


def long_rules(memory: Memory) -> Iterator[Change]:
    return _move(memory, Weight.LONG_RULE, "long text with a rule in it")


def open_work(memory: Memory) -> Iterator[Change]:
    return _move(memory, Weight.OPEN, "current text, because the rules come first,")


def _move(
    memory: Memory, heaviest: Weight, what: str, lines_only: bool = False, in_part: bool = True
) -> Iterator[Change]:
    excess = Excess.of(memory, lines_only)
    if not excess:
        return
    index, new_homes = excess.index, homes.Homes(memory)
    for run in _enough(memory, chunks.by_age(memory, index, heaviest, in_part), excess):
        yield from (_change(memory, index, share, new_homes, what) for share in _shares(index, run))


def _enough(memory: Memory, oldest_first: Sequence[Chunk], excess: Excess) -> list[Run]:
    """Return the fewest old chunks that bring the index under its target, as runs that are worth a pointer."""
    index = excess.index
    places = {
        child.start: at
        for block in index.root.walk()
        if block.kind == "section"
        for at, child in enumerate(block.children)
    }
    staying = {chunk.start: tuple(chunks.remainder(memory, index, chunk, "x" * 40)) for chunk in oldest_first}

    def saved(run: Run) -> budget.Size:
        lines, stays = chunks.lines_of(index, run), [line for chunk in run for line in staying[chunk.start]]
        return budget.Size(len(lines) - len(stays), budget.units("\n".join(lines)) - budget.units("\n".join(stays)))

    def helps(size: budget.Size) -> bool:
        return (excess.lines > 0 and size.lines >= FEWEST_LINES) or (excess.units > 0 and size.units >= FEWEST_UNITS)

    def continues(last: Chunk, chunk: Chunk) -> bool:
        """Tell whether a chunk belongs to the same run as the last one.

        A pointer makes sense without its neighbours, so a list of pointers and rules can give up its pointers.
        """
        if last.parent is not chunk.parent or last.is_section != chunk.is_section:
            return False
        between = chunk.parent.children[places[last.blocks[-1].start] + 1 : places[chunk.start]]
        is_one_list = all(block.kind == "item" for block in (*last.blocks, *between, *chunk.blocks))
        return not between or (is_one_list and last.weight == chunk.weight == Weight.POINTER)

    def runs_of(number: int) -> list[Run]:
        runs: list[Run] = []
        for chunk in sorted(oldest_first[:number], key=lambda chunk: chunk.start):
            if runs and continues(runs[-1][-1], chunk):
                runs[-1].append(chunk)
            else:
                runs.append([chunk])
        return [run for run in runs if helps(saved(run))]

    def is_enough(number: int) -> bool:
        sizes = [saved(run) for run in runs_of(number)]
        lines = sum(size.lines - POINTER.lines for size in sizes)
        return lines >= excess.lines and sum(size.units - POINTER.units for size in sizes) >= excess.units

    return runs_of(bisect_left(range(len(oldest_first)), True, key=is_enough))


def _shares(index: Note, run: Run) -> Iterator[Run]:
    """Split a run into the shares of its notes. Entries of one kind share a note while it is short enough to read."""

    def is_an_entry(chunk: Chunk) -> bool:
        return bool(chunk.day) or chunk.parent != index.top or any(map(str.isdigit, chunk.blocks[0].title))

    groups = [list(group) for _, group in groupby(run, is_an_entry)] if run[0].is_section else [run]
    is_each_worth_a_note = all(len(chunks.lines_of(index, alike)) >= FEWEST_LINES for alike in groups)
    for alike in groups if len(groups) <= MOST_KINDS and is_each_worth_a_note else [run]:
        notes = math.ceil(budget.units("\n".join(chunks.lines_of(index, alike))) / homes.LARGEST)
        size = math.ceil(len(alike) / max(notes, 1))
        yield from (alike[at : at + size] for at in range(0, len(alike), size))


def _change(memory: Memory, index: Note, share: Run, new_homes: homes.Homes, what: str) -> Change:
    parent, blocks = share[0].parent, [block for chunk in share for block in chunk.blocks]
    days = [chunk.day for chunk in share if chunk.day]
    name = contents.name(
        blocks, "" if parent == index.top else parent.title, days if 2 * len(days) > len(share) else ()
    )
    lines = chunks.lines_of(index, share)
    if parent.level and parent != index.top:
        lines = (*index.shown[parent.start : parent.body], "", *lines)
    hook = contents.hook(index, blocks)
    home, edits = new_homes.of(name.of_note, f"{name.of_note}: {hook}", lines)
    if 2 * sum(chunk.weight >= Weight.LONG_RULE for chunk in share) > len(share):
        hook = f"read before you start: {hook}"
    stays = [line for chunk in share for line in chunks.remainder(memory, index, chunk, home)]
    edits += _replacement(index, share, (f"- {links.to(home, name.of_part)} — {hook}", *stays), name.of_part)
    reason = f"{what} moved to {home}"
    return Change("index", index.path, name.of_part, reason, tuple(edits), keys=(KEY,), destinations=(home,))


def _replacement(index: Note, share: Run, lines: Lines, title: str) -> list[Edit]:
    """Return the edits that remove moved text, and put its pointer where it began.

    In place of sections the pointer has a heading, or it would join the one above.
    """
    first = share[0].blocks[0]
    edit, *rest = (Edit(index.path, start, end) for start, end in chunks.spans(index, share))
    if share[0].is_section:
        edit = (
            edit._replace(start=first.body) if len(share) == 1 else edit._replace(under=f"{'#' * first.level} {title}")
        )
    return [edit._replace(lines=lines), *rest]
