"""What can leave the index at once: a whole section, or a block with what it introduces. The oldest comes first."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import groupby
from typing import NamedTuple

from vaultdream.language import cues, dates
from vaultdream.language.words import plain
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.model import Lines
from vaultdream.notes.note import Note
from vaultdream.passes.index import weights as reading
from vaultdream.passes.index.weights import LONG, Part, Weight
from vaultdream.passes.memory import Memory

DIARY = 6  # From so many dated entries side by side, they leave one by one and by age, whatever they say.
IN_HAND = 2  # So many of the newest entries of a diary are the work in hand.
OPENING = 160  # Characters. An entry's date stands this near its start.


class Chunk(NamedTuple):
    blocks: tuple[Block, ...]
    parent: Block
    weight: Weight
    day: date | None

    @property
    def start(self) -> int:
        return self.blocks[0].start

    @property
    def end(self) -> int:
        return self.blocks[-1].end

    @property
    def is_section(self) -> bool:
        return self.blocks[0].kind == "section"


def by_age(memory: Memory, index: Note, heaviest: Weight, in_part: bool) -> list[Chunk]:
    """Return the chunks that weigh at most `heaviest`, in the order in which they should leave.

    They are main sections and the entries of a diary. With `in_part`, a section that has to stay gives up what it can.
    """
    parts = {part.block.start: part for part in reading.parts(memory, index)}
    found = list(_in_section(memory, index, index.root, parts, heaviest, in_part))
    days = [chunk.day for chunk in found if chunk.day]
    is_newest_first = bool(days) and days[0] > days[-1]

    def order(chunk: Chunk) -> tuple[Weight, date, int, int]:
        place = -chunk.start if is_newest_first else chunk.start
        if chunk.day:
            return chunk.weight, chunk.day, 0, place
        if not chunk.is_section:
            return chunk.weight, date.max, 3, place
        # Numbered sections pile up, one for each feature or version. The others are there to stay.
        if re.search(r"\d", chunk.blocks[0].title):
            return chunk.weight, date.max, 1, place
        return chunk.weight, date.max, 2, chunk.start - chunk.end

    return sorted(found, key=order)


def remainder(memory: Memory, index: Note, chunk: Chunk, home: str) -> Iterator[str]:
    """Yield what stays of a chunk with a rule in it: the heading that states it, and links to the user's rules."""
    first = chunk.blocks[0]
    title = plain(first.title)
    texts = (inner.text for block in chunk.blocks for inner in block.walk())
    rules = {
        path: link.label
        for text in texts
        for link in reading.rule_links(memory, text)
        if (path := memory.resolver.resolve(link, index.path)) and not link.wiki
    }
    leads = reading.pointer(memory, index, first.blocks[0]) if first.blocks else None
    if title and leads and leads.target in rules:
        rules[leads.target] = title
    elif title and (
        _states_a_rule(index, title) or (leads and leads.link in reading.rule_links(memory, first.blocks[0].text))
    ):
        rules = {home: title} | rules
    return (f"- {links.to(path, label)}" for path, label in rules.items())


def lines_of(index: Note, chunks: list[Chunk]) -> Lines:
    """Return the text of chunks of one section, in their order."""
    return tuple(line for start, end in spans(index, chunks) for line in index.lines[start:end])


def spans(index: Note, chunks: list[Chunk]) -> list[tuple[int, int]]:
    """Return the first line and the end of each stretch of chunks that only blank lines part."""
    found: list[tuple[int, int]] = []
    for chunk in chunks:
        is_adjacent = found and not "".join(index.lines[found[-1][1] : chunk.start]).strip()
        found.append((found.pop()[0] if is_adjacent else chunk.start, chunk.end))
    return found


def _in_section(
    memory: Memory, index: Note, section: Block, parts: Mapping[int, Part], heaviest: Weight, in_part: bool
) -> Iterator[Chunk]:
    groups = [tuple(run) for _, run in groupby(section.blocks, lambda block: parts[block.start].group)]
    groups += [(child,) for child in section.sections]
    days = [_day(memory, index, blocks[0]) for blocks in groups]
    in_hand = _in_hand(days)
    is_top = section in (index.root, index.top)
    for at, (blocks, day) in enumerate(zip(groups, days, strict=True)):
        first = blocks[0]
        inside = [parts[block.start] for block in _own_blocks(blocks)]
        weight = _weight(memory, index, first, inside)
        is_ours = any(reading.leads_to_a_home(memory, part.pointer) for part in inside)
        is_an_entry = bool(in_hand and day) and not is_ours
        weight = max(weight, Weight.OPEN) if is_ours else weight
        if is_an_entry and weight < Weight.FIXED and not _has_a_short_rule(memory, index, inside):
            is_a_pointer = not first.level and inside[0].pointer and not inside[0].pointer.link.start
            weight = Weight.OPEN if at in in_hand else Weight.POINTER if is_a_pointer else Weight.BULK
        is_whole = is_an_entry or (is_top and (first.level or not section.sections))
        is_a_parent = first == index.top or _is_a_diary(memory, index, first)
        if inside and weight <= heaviest and not is_a_parent and (is_whole or in_part):
            yield Chunk(blocks, section, weight, day)
        elif first.kind == "section":
            yield from _in_section(memory, index, first, parts, heaviest, in_part)


def _in_hand(days: list[date | None]) -> list[int]:
    """Return the places of the newest entries, if these are the days of a diary."""
    dated = [(day, at) for at, day in enumerate(days) if day]
    if len(dated) < DIARY:
        return []
    later = -1 if dated[0][0] > dated[-1][0] else 1
    return [at for _, at in sorted(dated, key=lambda entry: (entry[0], later * entry[1]))[-IN_HAND:]]


def _own_blocks(blocks: tuple[Block, ...]) -> list[Block]:
    if blocks[0].kind != "section":
        return list(blocks)
    return [block for inner in blocks[0].walk() if inner.kind == "section" for block in inner.blocks]


def _weight(memory: Memory, index: Note, first: Block, inside: list[Part]) -> Weight:
    """Return the weight of a chunk's heaviest block. A pointer or an open item among other text does not count."""
    if memory.held(index, first.start, first.end):
        return Weight.FIXED
    others = [part.weight for part in inside if part.weight != Weight.POINTER]
    is_a_list = 2 * len(others) < len(inside) and (not first.level or len(inside) > 1)
    weight = max((*others, Weight.POINTER if is_a_list else Weight.BULK))
    if weight == Weight.RULE and not _has_a_short_rule(memory, index, inside):
        return Weight.LONG_RULE
    if first.level and weight == Weight.OPEN and 2 * sum(part.weight == Weight.OPEN for part in inside) < len(inside):
        weight = Weight.BULK
    return max(weight, Weight.LONG_RULE) if _states_a_rule(index, first.title) else weight


def _states_a_rule(index: Note, heading: str) -> bool:
    """Tell whether a heading states a rule, as "Never deploy on a Friday" does. "Lessons" only announces some."""
    reading = cues.read(heading, index.spoken)
    return bool(cues.SHOUTED_RULE.search(heading)) or (reading.has("command", "rule_label") and len(reading.words) > 3)


def _has_a_short_rule(memory: Memory, index: Note, inside: list[Part]) -> bool:
    """Tell whether a rule is written out in a line of its own, or a line is a pointer to one.

    Such lines stay as they are.
    """
    for part in inside:
        lines = index.whole(part.block)
        is_short = sum(map(len, lines)) <= 2 * LONG
        has_a_rule_line = any(len(line) <= LONG and reading.marks_a_rule(memory, line) for line in lines)
        is_a_pointer = part.pointer and not part.pointer.link.start
        if part.weight == Weight.RULE and (is_short or has_a_rule_line or is_a_pointer):
            return True
    return False


def _is_a_diary(memory: Memory, index: Note, section: Block) -> bool:
    return section.kind == "section" and sum(bool(_day(memory, index, child)) for child in section.children) >= DIARY


def _day(memory: Memory, index: Note, block: Block) -> date | None:
    opening = block.title or cues.lead_in(block.text)[0] or block.text[:OPENING]
    found = dates.find(opening, memory.today, index.days) or dates.find(block.text[:OPENING], memory.today, index.days)
    return max((day.day for day in found if day.exact), default=None)
