"""Ask markdown-it where a note's blocks begin and end."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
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

Outline = list[tuple[str, int, int, int, str] | None]
"""The blocks of a note in order, each as its kind, start, end, level and title. None ends a list item."""


class Leaf(NamedTuple):
    """A leaf is a run of lines that hold text and no other block."""

    kind: str  # "prose", "row" or "code".
    start: int
    end: int
    fence: str = ""
    opening: str = ""  # The first characters of code.
    is_left_open: bool = False


def outline(lines: Lines, start: int) -> Outline:
    """Return the blocks from line `start` on. A quote or a table is one block, whatever it holds."""
    # Hermes parts its entries with a line that is only "§".
    body = ["***" if line.rstrip() == "§" else line for line in lines[start:]]
    found: Outline = []
    tokens = iter(_parse([""] * start + body, html=True))
    for token in tokens:
        if token.type == "list_item_close":
            found.append(None)
        elif (kind := KINDS.get(token.type)) and token.map:
            first, end = token.map[0], min(token.map[1], len(lines))
            while end > first + 1 and not lines[end - 1].strip():
                end -= 1
            level, title = (int(token.tag[1]), " ".join(next(tokens).content.split())) if kind == "section" else (0, "")
            found.append((kind, first, end, level, title) if level else _untitled(kind, first, end))
            if kind in ("quote", "table"):
                next(inner for inner in tokens if inner.nesting < 0 and inner.level == token.level)
    return found


@lru_cache(maxsize=4096)
def _untitled(kind: str, start: int, end: int) -> tuple[str, int, int, int, str]:
    """Return a block that is no section. Most recur from note to note, and one copy of each saves much memory."""
    return kind, start, end, 0, ""


def leaves(lines: Sequence[str]) -> Iterator[Leaf]:
    """Yield the prose, the table rows and the code in these lines. HTML is read as prose."""
    in_table = False
    for token in _parse(lines, html=False):
        start, end = token.map or (0, 0)
        in_table = token.type == "table_open" or (in_table and token.type != "table_close")
        if token.type == "tr_open":
            yield Leaf("row", start, end)
        elif token.type == "inline" and not in_table:
            yield Leaf("prose", start, end)
        elif token.type in ("fence", "code_block"):
            is_open = bool(token.markup) and token.level == 0 and end - start < token.content.count("\n") + 2
            yield Leaf("code", start, end, token.markup, token.content.lstrip()[:2], is_open)


def _parse(lines: Sequence[str], html: bool) -> list["Token"]:
    # A stray CR would count as a line of its own.
    return _parser(html).parse("\n".join((*lines, "")).replace("\r", " "))


@cache
def _parser(html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Link definitions leave no token, so they are read as paragraphs.
    return MarkdownIt("commonmark", {"html": html, "maxNesting": 200}).enable("table").disable(["inline", "reference"])
