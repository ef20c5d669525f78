"""A note as a tree of line ranges: sections hold blocks, and list items hold their children."""

from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from vaultdream.language.words import flat
from vaultdream.markdown.parser import Outline
from vaultdream.model import Lines


class Block(NamedTuple):
    """A block spans the lines `start` to `end`.

    Those before `body` are its own, such as a section's heading or an item's first paragraph.
    """

    kind: str
    start: int
    body: int
    end: int
    children: tuple["Block", ...] = ()
    level: int = 0
    title: str = ""
    text: str = ""  # Its own words, without its children, on one line.

    @property
    def sections(self) -> list["Block"]:
        return [child for child in self.children if child.kind == "section"]

    @property
    def blocks(self) -> list["Block"]:
        """The children that stand before the first subsection."""
        return list(takewhile(lambda child: child.kind != "section", self.children))

    def walk(self) -> Iterator["Block"]:
        """Yield this block and all the blocks inside it, in the order of their lines."""
        waiting = [self]
        while waiting:
            yield (block := waiting.pop())
            if block.children:
                waiting += block.children[::-1]


def tree(lines: Lines, start: int, found: Outline) -> Block:
    """Return the whole note from line `start` as a section of level 0."""
    return _close(Block("section", start, start, start), _nest(_blocks(iter(found), lines)[::-1], 0))


def _blocks(stream: Iterator[tuple[str, int, int, int, str] | None], lines: Lines) -> list[Block]:
    """Read blocks from an outline, up to the end of the enclosing list item."""
    found = []
    for kind, start, end, level, title in iter(partial(next, stream, None), None):
        if kind == "item":
            found.append(_item(start, end, _blocks(stream, lines), lines))
        else:
            text = flat(lines[start:end])
            found.append(Block(kind, start, end, end, (), level, title, lines[start] if text == lines[start] else text))
    return found


def _item(start: int, end: int, inside: list[Block], lines: Lines) -> Block:
    own = inside.pop(0) if inside and inside[0].start == start else None
    body = own.end if own else start + 1
    text = own.text if own and not own.children else flat(lines[start:body])
    children = [child._replace(kind="paragraph") if child.kind == "section" else child for child in inside]
    return Block("item", start, body, end, tuple(children), 0, "", text)


def _nest(waiting: list[Block], level: int) -> list[Block]:
    children = []
    while waiting and not (waiting[-1].kind == "section" and waiting[-1].level <= level):
        block = waiting.pop()
        children.append(_close(block, _nest(waiting, block.level)) if block.kind == "section" else block)
    return children


def _close(section: Block, children: list[Block]) -> Block:
    end = children[-1].end if children else section.end
    return Block(
        "section", section.start, section.body, end, tuple(children), section.level, section.title, section.text
    )
