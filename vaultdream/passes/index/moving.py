"""Move text out of the index word for word, behind a pointer that says when to open it."""

from collections.abc import Callable, Iterator
from datetime import date
from itertools import groupby

from vaultdream.model import Change, Edit, Lines
from vaultdream.passes import placing
from vaultdream.passes.index import homes, reading, rehousing
from vaultdream.passes.index.excess import KEY, Excess
from vaultdream.passes.index.reaching import HEADING
from vaultdream.passes.index.reading import LONG, Part, Weight
from vaultdream.passes.index.rehousing import Move
from vaultdream.passes.memory import Memory
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.meaning import cues, dates
from vaultdream.text.note import Note
from vaultdream.text.words import flat, shorten

SMALL = 500  # Sections under this many characters share a note,
PACKED = 3500  # which stays short enough to be recalled whole.
MANY = 30  # Of a longer list, only as much moves as has to.


def bulk(memory: Memory) -> Iterator[Change]:
    return _move(memory, lambda part: part.weight == Weight.BULK, "bulk", abstracts=True)


def pointers_past_the_last_line(memory: Memory) -> Iterator[Change]:
    """No shortening helps where there are too many lines."""
    return _move(memory, lambda part: part.weight <= Weight.POINTER, "a list of pointers", lines_only=True)


def pointers(memory: Memory) -> Iterator[Change]:
    return _move(memory, lambda part: part.weight <= Weight.POINTER, "a list of pointers")


def open_work(memory: Memory) -> Iterator[Change]:
    return _move(memory, lambda part: part.weight <= Weight.OPEN, "open work, because the rules come first")


def facts_with_a_must(memory: Memory) -> Iterator[Change]:
    return _move(memory, lambda part: part.weight <= Weight.MUST, "reference text, because the rules come first")


def _move(
    memory: Memory, may_go: Callable[[Part], bool], what: str, abstracts: bool = False, lines_only: bool = False
) -> Iterator[Change]:
    excess = Excess.of(memory, lines_only)
    if not excess:
        return
    index = excess.index
    parts = {part.block.start: part for part in reading.parts(memory, index)}
    candidates = [
        move
        for move in _packed(index, list(_candidates(memory, index, index.root, parts, may_go, abstracts)))
        if _saves(move)
    ]
    chosen = _enough(memory, candidates, excess)
    leaving = {block.start for move in chosen if move.is_whole for block in move.blocks}
    new_homes, parents = homes.Homes(memory), placing.parents(index)
    for move in sorted(chosen, key=lambda move: move.blocks[0].start):
        line, home, edits = rehousing.rehouse(memory, index, move, new_homes, "open work" in what)
        first, *rest = move.blocks
        if move.is_whole:
            parent = parents[first.start]
            heading = HEADING if parent == index.top else ""
            edits += placing.replace_section(index, parent, first, (line,), leaving, heading)
        else:
            edits.append(Edit(index.path, first.start, first.end))
            siblings = parents[move.section.start].sections if move.section.level else []
            namesakes = [move.section, *(each for each in siblings if each.title == move.section.title)]
            if not any(f"({home})" in text for each in namesakes for text in index.whole(each)):
                end = placing.end_of_own_text(move.section) if len(move.section.blocks) <= MANY else first.start
                edits.append(Edit(index.path, end, end, (line,)))
        edits += [Edit(index.path, block.start, block.end) for block in rest]
        title = shorten(rehousing.title_of(move), 90)
        yield Change("index", index.path, title, f"{what} moved to {home}", tuple(edits), keys=(KEY,))


def _enough(memory: Memory, candidates: list[Move], excess: Excess) -> list[Move]:
    """Those that are missed least and free most, until the index is under its target."""

    def order(move: Move) -> tuple[bool, bool, float]:
        is_a_few_blocks = not move.is_whole and len(move.blocks) <= MANY
        return _is_wanted(memory, excess.index, move), is_a_few_blocks, -excess.relief(move.lines)

    chosen = []
    for move in sorted(candidates, key=order):
        if excess and excess.relief(move.lines[1:] if move.abstract else move.lines) > 0:
            chosen.append(_only_what_must(excess.index, move, excess))
            excess.take(chosen[-1].lines, ("x" * homes.POINTER_LENGTH,))
    return chosen


def _candidates(
    memory: Memory, index: Note, section: Block, parts: dict[int, Part], may_go: Callable[[Part], bool], abstracts: bool
) -> Iterator[Move]:
    inside = [parts[block.start] for each in section.walk() if each.kind == "section" for block in each.blocks]
    is_top = section == index.root or section == index.top
    headings = [each for each in section.walk() if each.level]
    movable = not is_top and inside and not memory.held(index, section.start, section.end)
    if movable and abstracts and _is_abstract(memory, index, section, inside):
        yield Move(section, (section,), index.whole(section), inside[0])
    elif (
        movable
        and all(map(may_go, inside))
        and not any(reading.is_order(each.title, index) for each in headings)
        and len(section.blocks) <= MANY
    ):
        yield Move(section, (section,), index.whole(section))
    else:
        if blocks := tuple(
            block
            for block in section.blocks
            if may_go(parts[block.start]) and not _leads_to_a_home(memory, parts[block.start], section)
        ):
            yield Move(section, blocks, _lines(index, blocks))
        for child in section.sections:
            yield from _candidates(memory, index, child, parts, may_go, abstracts)


def _leads_to_a_home(memory: Memory, part: Part, section: Block) -> bool:
    """A sub-index does not swallow the pointer to itself."""
    return bool(part.pointer and rehousing.is_home_of(memory, part.pointer.target or "", section))


def _is_abstract(memory: Memory, index: Note, section: Block, inside: list[Part]) -> bool:
    """A heading, a link and a summary of what is behind the link. The heading will do for all three."""
    if (
        _leads_to_a_home(memory, inside[0], section)
        or section.sections
        or not inside[0].pointer
        or any(part.pointer or part.weight == Weight.FIXED for part in inside[1:])
    ):
        return False
    short_rule = any(
        len(line) <= LONG and reading.marks_a_rule(memory, line) for line in index.lines[section.body : section.end]
    )
    own_rule = any(reading.is_order(part.block.text, index) and len(part.block.text) <= LONG for part in inside[1:])
    named = len(cues.read(section.title, index.spoken).words) > 2
    return (
        named
        and inside[0].weight != Weight.FIXED
        and not short_rule
        and not own_rule
        and len(flat(index.whole(section))) > LONG
    )


def _packed(index: Note, moves: list[Move]) -> Iterator[Move]:
    """A pack is not named after finished work, or its whole note would be taken for that."""

    def key(move: Move) -> int:
        return (
            move.section.level
            if move.is_whole and not move.abstract and len(flat(move.lines)) < SMALL
            else -move.blocks[0].start - 1
        )

    for level, group in groupby(moves, key):
        pack: Move | None = None
        for move in group:
            if pack and level > 0 and len(flat(pack.lines)) < PACKED and move.section.start - pack.blocks[-1].end <= 2:
                named = move if cues.marker(pack.section.title, index.spoken) else pack
                pack = Move(named.section, pack.blocks + move.blocks, (*pack.lines, "", *move.lines))
            else:
                if pack:
                    yield pack
                pack = move
        if pack:
            yield pack


def _saves(move: Move) -> bool:
    return bool(move.abstract) or sum(bool(line.strip()) for line in move.lines) > 2 or len(flat(move.lines)) > 2 * LONG


def _is_wanted(memory: Memory, index: Note, move: Move) -> bool:
    """The introduction, the current state and the summaries of rules go last."""
    introduction = move.section == index.top and bool(index.top.sections) and len(move.lines) < 10
    rule = bool(move.abstract and move.abstract.weight == Weight.RULE)
    return introduction or rule or cues.read(move.section.title, index.spoken).starts("live_label")


def _only_what_must(index: Note, move: Move, excess: Excess) -> Move:
    """The oldest go first. Where they have no dates, that is the top: agents add at the end."""
    if move.is_whole or len(move.blocks) <= MANY:
        return move
    days = {block.start: max(dates.full_dates(index.lines[block.start]), default=None) for block in move.blocks}
    dated = 2 * sum(map(bool, days.values())) > len(days)
    oldest_first = sorted(move.blocks, key=lambda block: days[block.start] or date.max) if dated else move.blocks
    lines = units = 0
    for number, block in enumerate(oldest_first, start=1):
        lines, units = lines + block.end - block.start, units + sum(len(line) + 1 for line in index.whole(block))
        if number > 2 and lines > excess.lines + 2 and units > excess.units + 2 * LONG:
            blocks = tuple(sorted(oldest_first[:number], key=lambda block: block.start))
            return Move(move.section, blocks, _lines(index, blocks))
    return move


def _lines(index: Note, blocks: tuple[Block, ...]) -> Lines:
    lines: list[str] = []
    for above, block in zip((None, *blocks), blocks, strict=False):
        if above and not above.kind == block.kind == "item":
            lines.append("")
        lines += index.whole(block)
    return tuple(lines)
