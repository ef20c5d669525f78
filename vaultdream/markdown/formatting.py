"""What counts as an edit: a block whose Markdown means something else than it did. All other change is formatting."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from vaultdream.language.words import nfc
from vaultdream.markdown import diff
from vaultdream.markdown.disarm import CELL_BAR, JOINER
from vaultdream.model import Lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "…": "..."})
LAYOUT = re.compile(r"(?m)\\?<br ?/?>[ \t]*+$|^[ \t]++")
BRACKETED_ADDRESS = re.compile(r"<([^\s<>:@]++(?:://|@)[^\s<>]++)>")
SPACE_IN_CODE = "\0space\0"
MARKUP = re.compile(r"\0[^\0]*+\0|(?<=\w)-\s|[\s*_~`|\\]")
EMPHASIS = re.compile(r"\0(?:(?:em|strong|s)_(?:open|close)|code)\0")
ALIKE = 0.5  # A block that shares this much of its words with an old one is that block, reworded.


class Piece(NamedTuple):
    """A paragraph, heading, table row, rule or code block, with the lines that it takes."""

    start: int
    end: int
    place: str  # The lists and quotes that it stands in.
    kind: str
    text: str  # The same however it is formatted. Emphasis and links are spelt out between NUL characters.
    number: str = ""  # Of the list item that it opens.

    @property
    def meaning(self) -> str:
        return f"{self.place} {self.kind} {self.text}"

    @property
    def is_code(self) -> bool:
        return self.kind == "code"

    @property
    def letters(self) -> str:
        """Its letters and digits. Zeros in code are left out, because formatters add and drop them."""
        if self.is_code:
            return re.sub(r"[\W_0]", "", self.text.partition("\n")[2].casefold())
        return re.sub(r"[\W_]", "", self.bare.casefold())

    @property
    def bare(self) -> str:
        """Its prose without spaces and the signs of markup, and for a heading without case and closing punctuation."""
        text = MARKUP.sub(lambda mark: mark[0] if "href" in mark[0] else "", self.text)
        return text.casefold().rstrip(".,;:!。，；：！") if self.kind.startswith("heading") else text


class Region(NamedTuple):
    """Old pieces that became new ones, with the lines of each side."""

    old: Sequence[Piece]
    new: Sequence[Piece]
    lines: diff.Hunk

    @property
    def is_one_for_one(self) -> bool:
        return len(self.old) == len(self.new) == 1 and _same_shape(self.old[0], self.new[0])

    @property
    def may_be_a_formatters(self) -> bool:
        """Some rules of formatters change the meaning, but only in the layout of code, markup and blocks."""
        had_code, has_code = (any(piece.is_code for piece in side) for side in (self.old, self.new))
        if not self.old or not self.new or had_code != has_code:
            return False
        if had_code or not self.is_one_for_one:
            return _letters(self.old) == _letters(self.new)
        old, new = self.old[0], self.new[0]
        # No formatter adds or removes emphasis.
        return old.bare == new.bare and EMPHASIS.sub("", old.text) != EMPHASIS.sub("", new.text)

    @property
    def has_respaced_words(self) -> bool:
        """Whether words were joined or parted somewhere in a block, which formatters do by rule and by mistake."""
        if not self.is_one_for_one:
            return False
        old, new = (side[0].text.replace(SPACE_IN_CODE, " ").split() for side in (self.old, self.new))
        return any(
            "".join(old[start:end]) == "".join(new[new_start:new_end])
            for start, end, new_start, new_end in diff.hunks(old, new)
        )

    def touches(self, other: "Region") -> bool:
        return self.lines.start <= other.lines.end and other.lines.start <= self.lines.end


@lru_cache(maxsize=8)
def pieces(lines: Lines) -> Sequence[Piece]:
    found: list[Piece] = []
    around: list[str] = []
    opened, number = 0, ""  # How many of the containers have a piece already, and the newest item's number.
    tokens = _parser().parse("".join(f"{line}\n" for line in lines).replace(JOINER, "").replace("\r", " "))
    for at, token in enumerate(tokens):
        if token.type in ("list_item_open", "blockquote_open"):
            around.append(">" if token.type == "blockquote_open" else "1" if token.info else "-")
            number = token.info or number
        elif token.type in ("list_item_close", "blockquote_close"):
            around.pop()
            opened = min(opened, len(around))
        elif token.map and (content := _content(tokens, at, lines)):
            start, end = token.map
            while end > start + 1 and not lines[end - 1].strip():
                end -= 1  # A fence that is left open takes in the blank lines at the end.
            place = "".join(
                mark if depth >= opened or mark == ">" else f"({mark})" for depth, mark in enumerate(around)
            )
            has_rule_below = token.type == "tr_open" and tokens[at - 1].type == "thead_open"
            found.append(Piece(start, end + 1 if has_rule_below else end, place, *content, number))
            opened, number = len(around), ""
    return found


def edits(old_lines: Lines, new_lines: Lines) -> list[Region]:
    """Return the regions that differ in more than formatting.

    List numbers count only after an item has come or gone.
    """
    old, new = pieces(old_lines), pieces(new_lines)
    found, is_renumbered = [], False
    for step in _steps(old, new):
        before, after = old[step.start : step.end], new[step.new_start : step.new_end]
        numbers = [[piece.number for piece in side if piece.number] for side in (before, after)]
        is_in_list = any("1" in piece.place for piece in (*before, *after))
        is_renumbered = len(numbers[0]) != len(numbers[1]) or (is_renumbered and is_in_list)
        if meanings(before) != meanings(after) or (is_renumbered and numbers[0] != numbers[1]):
            found.append(_region(old, new, step))
    return found


def is_reformatted(old_lines: Lines, new_lines: Lines) -> bool:
    """Tell whether some block is written differently and means the same, as after a formatter."""
    spellings = {(piece.meaning, old_lines[piece.start : piece.end]) for piece in pieces(old_lines)}
    known = {meaning for meaning, _ in spellings}
    return any(
        piece.meaning in known and (piece.meaning, new_lines[piece.start : piece.end]) not in spellings
        for piece in pieces(new_lines)
    )


def meanings(some: Sequence[Piece]) -> list[str]:
    return [piece.meaning for piece in some]


def _steps(old: Sequence[Piece], new: Sequence[Piece]) -> Iterator[diff.Hunk]:
    """Yield both sides from start to end, in the smallest runs of pieces that belong together."""
    at = new_at = 0
    for hunk in [*diff.hunks(meanings(old), meanings(new)), diff.Hunk(len(old), len(old), len(new), len(new))]:
        yield from _one_by_one(diff.Hunk(at, hunk.start, new_at, hunk.new_start))
        yield from _divided(old, new, hunk)
        at, new_at = hunk.end, hunk.new_end


def _one_by_one(run: diff.Hunk) -> Iterator[diff.Hunk]:
    for at, new_at in enumerate(range(run.new_start, run.new_end), start=run.start):
        yield diff.Hunk(at, at + 1, new_at, new_at + 1)


def _divided(old: Sequence[Piece], new: Sequence[Piece], hunk: diff.Hunk) -> Iterator[diff.Hunk]:
    """Take neighbours apart, so that what a formatter did to one does not travel with an edit of the next."""
    start, end, new_start, new_end = hunk
    if _letters(old[start:end]) != _letters(new[new_start:new_end]):
        for at in range(start, end):
            if heirs := _heirs(old[at], new, range(new_start, new_end)):
                yield from _rest(old, new, diff.Hunk(start, at, new_start, heirs.start))
                yield diff.Hunk(at, at + 1, heirs.start, heirs.stop)
                start, new_start = at + 1, heirs.stop
    yield from _rest(old, new, diff.Hunk(start, end, new_start, new_end))


def _rest(old: Sequence[Piece], new: Sequence[Piece], run: diff.Hunk) -> Iterator[diff.Hunk]:
    before, after = old[run.start : run.end], new[run.new_start : run.new_end]
    if len(before) == len(after) and all(map(_same_shape, before, after)):
        yield from _one_by_one(run)
    else:
        yield run


def _heirs(piece: Piece, new: Sequence[Piece], among: range) -> range:
    """Return the new pieces that have an old piece's letters, or else the first that is much like it."""
    letters, words = piece.letters, set(piece.text.split())
    for first in among:
        rest, end = letters, first
        while rest and end < among.stop and rest.startswith(new[end].letters):
            rest, end = rest.removeprefix(new[end].letters), end + 1
        if letters and not rest and all(heir.is_code == piece.is_code for heir in new[first:end]):
            return range(first, end)
    for at in among:
        other = set(new[at].text.split())
        if _same_shape(piece, new[at]) and 2 * len(words & other) >= ALIKE * (len(words) + len(other)):
            return range(at, at + 1)
    return range(0)


def _region(old: Sequence[Piece], new: Sequence[Piece], step: diff.Hunk) -> Region:
    """Return the region of an edit. Where blocks come, go or change their kind, it has the blank lines around them."""
    region = Region(old[step.start : step.end], new[step.new_start : step.new_end], step)
    if region.is_one_for_one or region.may_be_a_formatters:
        lines = (region.old[0].start, region.old[-1].end, region.new[0].start, region.new[-1].end)
    else:
        lines = (*_with_gaps(old, step.start, step.end), *_with_gaps(new, step.new_start, step.new_end))
    return region._replace(lines=diff.Hunk(*lines))


def _with_gaps(side: Sequence[Piece], first: int, end: int) -> tuple[int, int]:
    if not side:
        return 0, 0
    return side[first - 1].end if first else side[0].start, side[end].start if end < len(side) else side[-1].end


def _same_shape(old: Piece, new: Piece) -> bool:
    return (old.place, old.kind) == (new.place, new.kind)


def _letters(some: Sequence[Piece]) -> str:
    return "".join(piece.letters for piece in some)


def _content(tokens: list["Token"], at: int, lines: Lines) -> tuple[str, str] | None:
    """Return the kind and text of the piece that this token opens, if it opens one."""
    token = tokens[at]
    if token.type in ("fence", "code_block"):
        return "code", "\n".join(map(str.rstrip, (token.info.strip(), *token.content.strip("\n").split("\n"))))
    if token.type == "hr":
        return "rule", "---"
    if token.type == "paragraph_open":
        return "paragraph", _inline(tokens[at + 1].content)
    if token.type == "heading_open":
        return f"heading {token.tag}", _inline(tokens[at + 1].content)
    if token.type == "tr_open" and token.map:
        # The cells are read from the line, because the parser drops those that the header has no column for.
        cells = CELL_BAR.split(lines[token.map[0]].replace(JOINER, "").lstrip("> \t").removeprefix("|"))
        return "row", " | ".join(_inline(cell.strip()) for cell in cells).rstrip(" |")
    return None


@lru_cache(maxsize=4096)
def _inline(source: str) -> str:
    parts = []
    for token in _parser(inline=True).parseInline(LAYOUT.sub("", nfc(source)))[0].children or ():
        if token.type == "code_inline":
            parts.append("\0code\0" + token.content.replace(" ", SPACE_IN_CODE) + "\0code\0")
        elif token.type == "text":
            parts.append(BRACKETED_ADDRESS.sub(r"\1", token.content).translate(TYPOGRAPHY))
        elif token.type in ("softbreak", "hardbreak"):
            parts.append(" ")
        elif token.markup != "autolink":
            parts.append(f"\0{token.type}{token.attrs or ''}\0{token.content}")
    return " ".join("".join(parts).split())


@cache
def _parser(inline: bool = False) -> "MarkdownIt":
    """Return a parser that reads HTML and link definitions as prose, which is how a page shows them."""
    from markdown_it import MarkdownIt

    class Verbatim(MarkdownIt):
        def normalizeLinkText(self, link: str) -> str:
            return link

    parser = Verbatim("commonmark", {"html": False, "maxNesting": 200})
    parser.enable(["table", "strikethrough"]).disable("reference")
    return parser if inline else parser.disable("inline")
