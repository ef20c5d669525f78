"""A note as a tree of line ranges: sections hold blocks, and list items hold their children."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from vaultdream.model import Lines
from vaultdream.text.words import flat

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

KINDS = {
    "heading_open": "section",
    "paragraph_open": "paragraph",
    "list_item_open": "item",
    "table_open": "table",
    "blockquote_open": "quote",
    "fence": "code",
    "code_block": "code",
    "html_block": "html",
    "hr": "rule",
}

Outline = list[tuple[str, int, int, int, str] | None]
"""What the parser found, in order: kind, start, end, level and title. None ends a list item."""


class Block(NamedTuple):
    """Lines `start` to `end`, of which those before `body` are its own: a heading, or an item's first paragraph."""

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
        """What stands before the first subsection."""
        return [child for child in self.children if child.kind != "section"]

    def walk(self) -> Iterator["Block"]:
        waiting = [self]
        while waiting:
            yield (block := waiting.pop())
            waiting += reversed(block.children)


@cache
def _parser(html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Link definitions leave no token, so they are read as paragraphs.
    return MarkdownIt("commonmark", {"html": html, "maxNesting": 200}).enable("table").disable(["inline", "reference"])


def tokens(lines: Sequence[str], html: bool = True) -> list["Token"]:
    # A stray CR would count as a line of its own.
    return _parser(html).parse("\n".join(lines).replace("\r", " ") + "\n")


def parse(lines: Lines, start: int = 0) -> Block:
    """The whole note from line `start`, as a section of level 0."""
    return tree(lines, start, outline(lines, start))


def outline(lines: Lines, start: int) -> Outline:
    # Hermes parts its entries with a line that is only "§".
    stream = iter(tokens([""] * start + ["***" if line.rstrip() == "§" else line for line in lines[start:]]))
    found: Outline = []
    for token in stream:
        if token.type == "list_item_close":
            found.append(None)
        elif (kind := KINDS.get(token.type)) and token.map:
            first, end = token.map[0], min(token.map[1], len(lines))
            while end > first + 1 and not lines[end - 1].strip():
                end -= 1
            level, title = (int(token.tag[1]), " ".join(next(stream).content.split())) if kind == "section" else (0, "")
            found.append((kind, first, end, level, title))
            if kind in ("quote", "table"):
                next(inner for inner in stream if inner.nesting < 0 and inner.level == token.level)
    return found


def tree(lines: Lines, start: int, found: Outline) -> Block:
    return _close(Block("section", start, start, start), _nest(_blocks(iter(found), lines)[::-1], 0))


def _blocks(stream: Iterator[tuple[str, int, int, int, str] | None], lines: Lines) -> list[Block]:
    """The blocks up to the end of the enclosing list item."""
    found = []
    for kind, start, end, level, title in iter(lambda: next(stream, None), None):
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
