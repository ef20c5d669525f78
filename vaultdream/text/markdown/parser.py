"""Ask markdown-it where the blocks are. It is slow, so it is asked once about each shape of passage."""

import marshal
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from vaultdream.model import Lines
from vaultdream.text import memo
from vaultdream.text.markdown import shapes
from vaultdream.text.patterns import lazily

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
KEPT_SHAPES = 2000
HEADING = lazily(r"#{1,6} (.*[^#\s])")

Outline = list[tuple[str, int, int, int, str] | None]
"""What the parser found, in order: kind, start, end, level and title. None ends a list item."""


class Leaf(NamedTuple):
    """Lines that hold text and no other block."""

    kind: str  # "prose", "row" or "code".
    start: int
    end: int
    fence: str = ""
    opening: str = ""  # The first characters of code.
    is_left_open: bool = False


class Parsed(NamedTuple):
    outline: Outline
    leaves: list[Leaf]


def outline(lines: Lines, start: int) -> Outline:
    """The same as `whole_outline`, and many times quicker."""
    found: Outline = []
    for first, passage in _passages(_with_rules(lines[start:]), html=True):
        first += start
        for each in passage.outline:
            if each is None:
                found.append(None)
            elif not each[3]:
                found.append((each[0], first + each[1], first + each[2], 0, ""))
            elif each[2] - each[1] == 1 and (heading := HEADING.fullmatch(lines[first + each[1]])):
                found.append((each[0], first + each[1], first + each[2], each[3], " ".join(heading[1].split())))
            else:
                return whole_outline(lines, start)
    return found


def leaves(lines: Sequence[str]) -> Iterator[tuple[int, Leaf]]:
    """Each with the line that it counts from. HTML is read as prose."""
    return ((first, leaf) for first, passage in _passages(lines, html=False) for leaf in passage.leaves)


def whole_outline(lines: Lines, start: int) -> Outline:
    text = "\n".join([*[""] * start, *_with_rules(lines[start:]), ""]).replace("\r", " ")
    return _outline(_parser(html=True).parse(text), text.split("\n")[:-1])


def _with_rules(lines: Lines) -> Sequence[str]:
    """Hermes parts its entries with a line that is only "§"."""
    return ["***" if line.rstrip() == "§" else line for line in lines] if "§" in "".join(lines) else lines


def _passages(lines: Sequence[str], html: bool) -> Iterator[tuple[int, Parsed]]:
    """Each with the line that it counts from."""
    shape = shapes.of(lines)
    for first, passage, following in shapes.passages(shape):
        found = _of_shape(passage, following, html or "<" not in passage)
        yield first, found or _parsed(shape.split("\n", first)[-1], html)
        if not found:
            return


@lru_cache(maxsize=2048)
def _of_shape(passage: str, following: str, html: bool) -> Parsed | None:
    """Shapes with none of the user's words are kept between syncs, which then rarely load the parser."""
    known = memo.Knowing()
    may_keep = len(known.facts) < KEPT_SHAPES or known.knows(_packed, passage, following)
    if not (may_keep and shapes.WORDLESS.fullmatch(passage)):
        return _closed(passage, following, html)
    packed = marshal.loads(known.fact(_packed, passage, following))
    return packed and Parsed(packed[0], [Leaf(*each) for each in packed[1]])


def _packed(_: memo.Knowing, passage: str, following: str) -> bytes:
    found = _closed(passage, following, html=True)
    return marshal.dumps(found and (found.outline, [*map(tuple, found.leaves)]))


def _closed(passage: str, following: str, html: bool) -> Parsed | None:
    """None if the passage leaves a block open, which then takes in what follows it."""
    tokens, lines = _parser(html).parse(passage + following), (passage + following).split("\n")[:-2]
    for at, token in enumerate(tokens):
        if token.map and token.map[0] == len(lines) and token.level == (token.type == "list_item_open"):
            return Parsed(_outline(tokens[:at], lines), _leaves(tokens[:at]))
    return None


def _parsed(text: str, html: bool) -> Parsed:
    tokens = _parser(html).parse(text)
    return Parsed(_outline(tokens, text.split("\n")[:-1]), _leaves(tokens))


@cache
def _parser(html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Link definitions leave no token, so they are read as paragraphs.
    return MarkdownIt("commonmark", {"html": html, "maxNesting": 200}).enable("table").disable(["inline", "reference"])


def _outline(tokens: list["Token"], lines: Sequence[str]) -> Outline:
    found: Outline = []
    for token in (stream := iter(tokens)):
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


def _leaves(tokens: list["Token"]) -> list[Leaf]:
    found, in_table = [], False
    for token in tokens:
        start, end = token.map or (0, 0)
        in_table = token.type == "table_open" or (in_table and token.type != "table_close")
        if token.type == "tr_open":
            found.append(Leaf("row", start, end))
        elif token.type == "inline" and not in_table:
            found.append(Leaf("prose", start, end))
        elif token.type in ("fence", "code_block"):
            is_open = bool(token.markup) and token.level == 0 and end - start < token.content.count("\n") + 2
            found.append(Leaf("code", start, end, token.markup, token.content.lstrip()[:2], is_open))
    return found
