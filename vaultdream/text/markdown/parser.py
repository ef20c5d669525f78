"""Ask markdown-it where the blocks are. It is slow, so it is asked once about each shape of passage."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from vaultdream.model import Lines
from vaultdream.text import memo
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
# A line whose words cannot open or close a block, so that only the marks before them count.
PROSE = lazily(
    r"( *+(?:(?:[-*+>]|\d{1,9}[.)]|#{1,6}) ++)*+)(?:[A-Za-z\[(\"]|(?:\*\*|`)\w|\d++[ -]|[^\0-\x7f\s§])[^|>]*+"
)
COMMON, SHORT = lazily(r"(?: *+(?:(?:[-*+>]|#{1,6}|\d\.) )*+x|---)?"), 12
HEADING = lazily(r"#{1,6} (.*[^#\s])")

Outline = list[tuple[str, int, int, int, str] | None]
"""What the parser found, in order: kind, start, end, level and title. None ends a list item."""


@cache
def _parser(html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Link definitions leave no token, so they are read as paragraphs.
    return MarkdownIt("commonmark", {"html": html, "maxNesting": 200}).enable("table").disable(["inline", "reference"])


def tokens(lines: Sequence[str], html: bool = True) -> list["Token"]:
    # A stray CR would count as a line of its own.
    return _parser(html).parse("\n".join(lines).replace("\r", " ") + "\n")


def shapes(lines: Sequence[str]) -> Lines:
    """The same blocks, with an "x" for all prose."""
    return tuple([match[1] + "x" if line and (match := PROSE.fullmatch(line)) else line for line in lines])


def outline(lines: Lines, start: int) -> Outline:
    """The same as `whole_outline`, and several times quicker."""
    found: Outline = []
    for first, passage in _passages(shapes(lines), start):
        for each in passage:
            if each is None:
                found.append(None)
            elif not each[3]:
                found.append((each[0], first + each[1], first + each[2], 0, ""))
            elif each[2] - each[1] == 1 and (heading := HEADING.fullmatch(lines[first + each[1]])):
                found.append((each[0], first + each[1], first + each[2], each[3], " ".join(heading[1].split())))
            else:
                return whole_outline(lines, start)
    return found


def whole_outline(lines: Lines, start: int) -> Outline:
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


def _passages(lines: Lines, start: int) -> Iterator[tuple[int, Outline]]:
    """Each with the line that it counts from."""
    cuts = [at for at in range(start + 1, len(lines)) if not lines[at - 1] and _starts_afresh(lines[at])]
    for first, end in pairwise((start, *cuts, len(lines))):
        if (found := _of_shape(lines[first:end])) is None:
            yield first, whole_outline(lines[first:], 0)
            return
        yield first, found


def _starts_afresh(line: str) -> bool:
    """After a blank line, such a line ends every block but a fence or raw HTML."""
    return bool(line[:1].strip()) and "|" not in line


def _of_shape(lines: Lines) -> Outline | None:
    """Short shapes with none of the user's words are kept between syncs, which then rarely load the parser."""
    return memo.Knowing().fact(_kept, lines) if _is_common(lines) else _closed(lines)


@lru_cache(maxsize=2048)
def _is_common(lines: Lines) -> bool:
    return len(lines) <= SHORT and all(map(COMMON.fullmatch, lines))


def _kept(_: memo.Knowing, lines: Lines) -> Outline | None:
    return _closed(lines)


@lru_cache(maxsize=2048)
def _closed(lines: Lines) -> Outline | None:
    """None if the passage leaves a block open, which then takes in the paragraph that is put after it."""
    *found, last = whole_outline((*lines, "", "x"), 0)
    return found if last and last[:2] == ("paragraph", len(lines) + 1) else None
