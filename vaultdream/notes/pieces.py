"""The smallest pieces of a passage that can leave or stay by themselves.

A piece is a subsection, a labelled field, or a paragraph with the list, table or code that it introduces. A list is one
piece, so that half of it never leaves.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from vaultdream.language import cues
from vaultdream.language.words import ends_in_a_colon, flat
from vaultdream.markdown.blocks import Block
from vaultdream.model import Lines
from vaultdream.notes import status_lines

FIELD = re.compile(r"\s*+(?:\*\*[^*\n]{2,80}+(?:[:：]\*\*|\*\*[:：])|\*\*[^*\n]{2,80}[:：]\*\*|[A-Z][\w ]{1,24}+: )")
BOLD_LINE = re.compile(r"\W{0,4}?(\*\*|__)[^*\n]{1,200}?\1[\s:：✅✔✓]*+(?:[—–-]?\s*+\(?[A-Z]{4,12}\b[^.*]{0,40})?")
NUMBER = re.compile(r"\s*+(\d{1,9})[.)]")
FIELD_LABELS = ("story_label", "ledger_label", "title_label", "live_label", "next_label", "open_label", *cues.LIVE)


class Piece(NamedTuple):
    blocks: tuple[Block, ...]  # They stand side by side.

    @property
    def start(self) -> int:
        return self.blocks[0].start

    @property
    def end(self) -> int:
        return self.blocks[-1].end

    @property
    def label(self) -> str:
        """Its heading, or the label that opens it. A list of several items has none."""
        first = self.blocks[0]
        if first.kind == "item" and sum(block.kind == "item" for block in self.blocks) > 1:
            return ""
        return label_of(first)

    def walk(self) -> Iterator[Block]:
        return (inner for block in self.blocks for inner in block.walk())


def label_of(block: Block) -> str:
    if block.kind == "section":
        return block.title
    return cues.lead_in(block.text)[0] if block.kind in ("paragraph", "item", "quote") else ""


def is_bold_heading(block: Block) -> bool:
    """Tell whether a paragraph is nothing but a title in bold, which heads the text under it."""
    return block.kind == "paragraph" and bool(BOLD_LINE.fullmatch(block.text)) and not block.text.endswith(".**")


def is_lesson(block: Block, spoken: cues.Spoken) -> bool:
    """Tell whether a block has a label such as "Lesson", "Gotcha" or "Decision", which needs no context."""
    reading = cues.read(label_of(block).partition("(")[0], spoken)
    return len(reading.words) <= 3 and reading.has("lesson_label")


def is_numbered(lines: Lines, block: Block) -> bool:
    return block.kind == "item" and bool(NUMBER.match(lines[block.start]))


def numbered_through(lines: Lines, found: Iterable[Piece]) -> list[Piece]:
    """Return the pieces, with those subsections made one through which a single numbered list runs."""
    joined: list[Piece] = []
    for piece in found:
        earlier = _numbers(lines, joined[-1].blocks[-1]) if joined else []
        if earlier and _numbers(lines, piece.blocks[0])[:1] == [earlier[-1] + 1]:
            joined[-1] = Piece(joined[-1].blocks + piece.blocks)
        else:
            joined.append(piece)
    return joined


def _numbers(lines: Lines, section: Block) -> list[int]:
    items = [block for block in section.blocks if block.kind == "item"] if section.kind == "section" else []
    return [int(number[1]) for item in items if (number := NUMBER.match(lines[item.start]))]


def of(lines: Lines, blocks: Sequence[Block], spoken: cues.Spoken) -> list[Piece]:
    """Return the pieces that these blocks make up, in order."""

    def has_label(block: Block, *kinds: str) -> bool:
        return cues.read(label_of(block), spoken).has(*kinds)

    def stands_alone(item: Block) -> bool:
        return status_lines.is_ours(lines[item.start]) or cues.is_live_label(label_of(item), spoken)

    pieces: list[Piece] = []
    fields = [field for block in blocks for field in _fields(lines, block)]
    for is_list, group in groupby(fields, lambda block: block.kind == "item"):
        run = tuple(group)
        parts: list[tuple[Block, ...]]
        if not is_list:
            parts = [(block,) for block in run]
        elif is_numbered(lines, run[0]) or (
            pieces and introduces(pieces[-1].blocks[-1]) and not status_lines.is_ours(lines[run[0].start])
        ):
            parts = [run]
        elif 2 * sum(has_label(item, *FIELD_LABELS) for item in run) >= len(run):
            parts = [(item,) for item in run]
        else:
            parts = list(_apart(run, stands_alone))
        for part in parts:
            is_own_list = not is_list or (len(parts) == 1 and not status_lines.is_ours(lines[part[0].start]))
            if pieces and is_own_list and _belongs_to(pieces[-1], part[0]):
                pieces[-1] = Piece(pieces[-1].blocks + part)
            else:
                pieces.append(Piece(part))
    return pieces


def _fields(lines: Lines, block: Block) -> Iterator[Block]:
    """Yield a block, or one for each field if it is a paragraph whose lines open with labels such as "Cause:"."""
    starts = [at for at in range(block.start + 1, block.end) if block.kind == "paragraph" and FIELD.match(lines[at])]
    if not starts:
        yield block
        return
    for start, end in pairwise([block.start, *starts, block.end]):
        yield Block("paragraph", start, end, end, text=flat(lines[start:end]))


def _apart(items: tuple[Block, ...], stands_alone: Callable[[Block], bool]) -> Iterator[tuple[Block, ...]]:
    for is_alone, group in groupby(items, stands_alone):
        run = tuple(group)
        yield from [(item,) for item in run] if is_alone else [run]


def introduces(block: Block) -> bool:
    return block.kind == "paragraph" and (ends_in_a_colon(block.text) or is_bold_heading(block))


def _belongs_to(piece: Piece, block: Block) -> bool:
    first, last = piece.blocks[0], piece.blocks[-1]
    if {first.kind, block.kind} & {"section", "rule", "html"}:
        return False
    if block.kind == "paragraph":
        return not label_of(block) and (is_bold_heading(first) or introduces(last))
    if block.kind == "item":
        return first.kind == "paragraph"
    return True
