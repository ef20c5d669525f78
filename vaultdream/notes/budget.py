"""How much of the index reaches the model, counted the way Claude Code counts it."""

import re
from typing import NamedTuple

from vaultdream.model import Form, Lines

FENCE = re.compile(r" {0,3}(?:```|~~~)")


class Size(NamedTuple):
    lines: int
    units: int  # UTF-16 code units.

    def under(self, limit: "Size") -> bool:
        return self.lines < limit.lines and self.units < limit.units

    @property
    def loads(self) -> bool:
        return self.lines <= LIMIT.lines and self.units <= LIMIT.units


class Content(NamedTuple):
    """An OpenClaw MEMORY.md. It is sent whole, comments included, up to a number of characters."""

    characters: int
    budget: int

    @classmethod
    def of(cls, lines: Lines, form: Form, budget: int) -> "Content":
        return cls(units(form.newline.join(lines).rstrip()), budget)

    @property
    def loads(self) -> bool:
        return self.characters <= self.budget


LIMIT = Size(200, 25_000)  # The rest is cut off.
CROWDED = Size(160, 20_000)  # From here the agent is told to drop entries, with no archive,
TARGET = Size(140, 17_500)  # until it is under this.


def loaded(lines: Lines) -> Lines:
    """The index without its frontmatter and its block comments, which are not sent."""
    start = 0
    if lines and lines[0].rstrip() == "---":
        start = next((at + 1 for at in range(1, len(lines)) if lines[at].rstrip() == "---"), 0)
    kept: list[str] = []
    comment: list[str] = []
    in_fence = False
    for line in lines[start:]:
        if comment or (line.startswith("<!--") and not in_fence):
            comment.append(line)
            if "-->" in line:
                rest = line.partition("-->")[2]
                kept += [rest] if rest.strip() else []
                comment = []
        else:
            in_fence ^= bool(FENCE.match(line))
            kept.append(line)
    return (*kept, *comment)


def size(lines: Lines, form: Form) -> Size:
    text = ("\r\n" if form.newline == "\r\n" else "\n").join(loaded(lines)).strip()
    return Size(text.count("\n") + 1 if text else 0, units(text))


def cut_off(lines: Lines, form: Form) -> list[str]:
    """The lines that do not reach the model, or not whole."""
    sent, room = "\n".join(loaded(lines)).strip().split("\n"), LIMIT.units
    for at, line in enumerate(sent):
        if at == LIMIT.lines or units(line) > room:
            return [each for each in sent[at:] if each.strip()]
        room -= units(line) + len(form.newline)
    return []


def units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
