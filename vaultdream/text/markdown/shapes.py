"""A note without its words, cut into passages. Few shapes of passage exist, so each need be parsed only once."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from vaultdream.text.patterns import lazily

MARKS = r" *+(?:(?:[-*+>]|\d{1,9}[.)]|#{1,6}) ++)*+(?:`{3,}+(?!.*`))?"
# What cannot open or close a block. Code that starts with `=` or `$=` is a query, so those are not among it.
WORDS = (
    r"[^\s\0\d>#*+_=$~`<|:§-]|[*_]{1,2}+[^\s*_]|`{1,2}+(?!`)|~{1,2}+(?!~)|\d++(?![.)]\s)"
    r"|-{1,2}+[^\s|:-]|(?:\#++|[+§])\S|\$(?!=)|\|[-:| ]*+[^-:|\s]"
)
NO_DELIMITER_ROW = r"(?![ \t>]*+[-:|][-:| \t]*+[^\S\n]*+\n)"
# A line before a delimiter row may be a table's head, and raw HTML can end anywhere in a line.
LINE, LINE_BESIDE_HTML = (
    lazily(rf"({MARKS})(?={WORDS}){guard}(?:[^|\n]*+\n|.*+\n{NO_DELIMITER_ROW})|(.*+\n)") for guard in ("", "(?!.*?>)")
)
OPENS_RAW_HTML = lazily(r"<(?:[!?]|(?i:script|pre|style|textarea)\b)")
TABLE_HEAD = lazily(rf"\n{NO_DELIMITER_ROW}\|([^\n\\>]+)\|\n\|((?: *+:?-++:? *+\|)++)(?=\n{NO_DELIMITER_ROW})")
# Up to where a block is likely to start. The parser has the last word on that.
PASSAGE = lazily(
    r"((?:(?: *+```[^`\n]*+\n(?:(?! *+```).*+\n)*+)?.*+\n)+?)"
    r"(?:(?<!\n\n)(\n++)(?=[^\s|][^|\n]*+\n|\Z)|(?=((?:[-*+]|#{1,6}|\d{1,9}[.)]) x\n))|\Z)"
)
PARAGRAPH = "\nx\n"
WORDLESS = lazily(r"(?:(?:---|\|[x-]\|| *+(?:(?:[-*+>]|#{1,6}|(?:1|22?)[.)]) )*+(?:(?:```)?x|```|>)?)\n)*+")


def of(lines: Sequence[str]) -> str:
    """The same blocks on the same lines, with an "x" for all prose."""
    # A stray CR would count as a line of its own.
    text = "\n".join((*lines, "")).replace("\r", " ")
    line = LINE_BESIDE_HTML if "<" in text and OPENS_RAW_HTML.search(text) else LINE
    shape = "".join([whole or _marks(marks) for marks, whole in line.findall(text)])
    return TABLE_HEAD.sub(_one_column, shape) if "|" in shape else shape


@lru_cache(maxsize=256)
def _marks(marks: str) -> str:
    """Only a list that starts at 1 can interrupt a paragraph. Other numbers are all alike."""
    return re.sub("[0-9]+", lambda number: number[0] if int(number[0]) == 1 else "2" * len(number[0]), marks) + "x\n"


def _one_column(head: re.Match[str]) -> str:
    return "\n|x|\n|-|" if head[1].count("|") + 1 == head[2].count("|") else head[0]


def passages(shape: str) -> Iterator[tuple[int, str, str]]:
    """Each with its first line's number, and with lines that start a block after it unless it has left one open."""
    first = 0
    for passage, gap, starter in PASSAGE.findall(shape):
        # Only raw HTML takes in a bullet or a heading. A number may also go on with a paragraph.
        yield first, passage, starter if starter and ("<" in passage or starter[0].isdigit()) else PARAGRAPH
        first += passage.count("\n") + len(gap)
