"""A note as a tree of line ranges: sections hold blocks, and list items hold their children."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from vaultdream.model import Lines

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


class Block(NamedTuple):
    """Lines `start` to `end`, of which those before `body` are its own: a heading, or an item's first paragraph."""

    kind: str
    start: int
    body: int
    end: int
    children: tuple["Block", ...] = ()
    level: int = 0
    title: str = ""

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
    # Hermes parts its entries with a line that is only "§".
    text = tuple("***" if line.rstrip() == "§" else line for line in lines[start:])
    flat = _blocks(iter(tokens(("",) * start + text)), lines)
    return _close(Block("section", start, start, start), _nest(flat[::-1], 0))


def _blocks(stream: Iterator["Token"], lines: Lines) -> list[Block]:
    """The blocks up to the end of the enclosing list item."""
    found: list[Block] = []
    for token in stream:
        if token.type == "list_item_close":
            break
        if token.type not in KINDS or token.map is None:
            continue
        kind, (start, end) = KINDS[token.type], token.map
        end = min(end, len(lines))
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        block = Block(kind, start, end, end)
        if kind == "section":
            block = block._replace(level=int(token.tag[1]), title=" ".join(next(stream).content.split()))
        elif kind == "item":
            block = _item(block, _blocks(stream, lines))
        elif kind in ("quote", "table"):
            next(inner for inner in stream if inner.nesting < 0 and inner.level == token.level)
        found.append(block)
    return found


def _item(item: Block, inside: list[Block]) -> Block:
    own = inside.pop(0).end if inside and inside[0].start == item.start else item.start + 1
    children = (child._replace(kind="paragraph") if child.kind == "section" else child for child in inside)
    return item._replace(body=own, children=tuple(children))


def _nest(waiting: list[Block], level: int) -> list[Block]:
    children = []
    while waiting and not (waiting[-1].kind == "section" and waiting[-1].level <= level):
        block = waiting.pop()
        children.append(_close(block, _nest(waiting, block.level)) if block.kind == "section" else block)
    return children


def _close(section: Block, children: list[Block]) -> Block:
    return section._replace(end=children[-1].end if children else section.end, children=tuple(children))
