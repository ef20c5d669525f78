"""Fit lines to the terminal. They break only between words, and a command or a link stays whole if it can."""

import os
import re
import shutil
import unicodedata
from collections.abc import Sequence
from typing import TextIO

NARROW = 60
UNIT = r"(?:`[^`\n]{1,200}`|\[\[[^\]\n]{1,200}\]\]|\S)+"
Styled = tuple[str, str]


def columns(stream: TextIO) -> int | None:
    """None for a pipe or a file, whose reader wants whole lines, unless COLUMNS asks otherwise."""
    return shutil.get_terminal_size().columns if stream.isatty() or os.environ.get("COLUMNS") else None


def wrapped(parts: Sequence[Styled], width: int, hang: int) -> list[Styled]:
    """Further lines are indented by `hang`, or by little where there is little room."""
    text = "".join(part for part, _ in parts)
    indent = " " * (min(hang, 4) if width < NARROW else hang)
    letters = list(text)
    for start, end in _gaps_to_break(text, width, len(indent)):
        letters[start:end] = [f"\n{indent}", *[""] * (end - start - 1)]
    result, at = [], 0
    for part, style in parts:
        result.append(("".join(letters[at : at + len(part)]), style))
        at += len(part)
    return result


def _gaps_to_break(text: str, width: int, indent: int) -> list[tuple[int, int]]:
    room = width - indent
    gaps, used, end = [], 0, 0
    for found in re.finditer(UNIT, text):
        fits = _width(found[0]) <= room
        for word in [found] if fits else re.compile(r"\S+").finditer(text, *found.span()):
            gap, size = text[end : word.start()], _width(word[0])
            if "\n" in gap or not end:
                used = len(gap.rpartition("\n")[2])
            elif used + len(gap) + size > width:
                gaps.append((end, word.start()))
                used = indent
            else:
                used += len(gap)
            used, end = used + size, word.end()
    return gaps


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text if letter > "\u1100")
