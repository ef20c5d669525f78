"""The record's fenced blocks. Each names its format, cycle and part and carries a hash, so it can stand anywhere."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from vaultdream.language.words import digest
from vaultdream.model import FORMAT, Lines
from vaultdream.vault.record import escapes

FENCE = re.compile(r"> ?(`{3,})\w*\s*$")
HEAD = re.compile(
    r"> ?vaultdream (?P<format>\d{1,6}) "
    r"(?:(?P<cycle>\w+) (?P<kind>\w+) (?P<part>\d{1,6})/(?P<parts>\d{1,6}) (?P<hash>\w+)\s*$)?"
)
PART_BYTES = 60_000
OPEN_UP_TO = 40  # A diff with more lines than this starts folded.
SEEN, CHANGED, EVENTS, END = "seen", "changed", "events", "end"
SEVERAL_MACHINES = 2  # The format of a project that a further machine has joined.
MACHINE = "machine"
TITLES = {
    SEEN: ("note", "What the agent wrote"),
    CHANGED: ("example", "What vaultdream changed"),
    EVENTS: ("info", "Events"),
    END: ("success", "Finished"),
}


Key = tuple[str, str, int]
"""A block is known by its cycle, its kind and its part."""


class Fenced(NamedTuple):
    """One block of the record."""

    cycle: str
    kind: str
    part: int
    parts: int
    text: str  # The lines are kept escaped and joined, since those of a first sync hold all of memory.
    format: int = FORMAT
    intact: bool = True
    span: range = range(0)  # These lines hold the block on the page that it was read from.

    @property
    def key(self) -> Key:
        return self.cycle, self.kind, self.part

    @property
    def lines(self) -> Lines:
        return escapes.unescaped(self.text) if self.text else ()

    def fence(self) -> Lines:
        fence = escapes.fence_for(self.text)
        head = f"vaultdream {FORMAT} {self.cycle} {self.kind} {self.part}/{self.parts} {_hash(self.text)}"
        language = "diff" if self.kind in (SEEN, CHANGED) else "text"
        return tuple(f"> {fence}{language}\n{head}\n{self.text}\n{fence}".replace("\n", "\n> ").split("\n"))

    def callout(self) -> Lines:
        style, title = TITLES[self.kind]
        fold = "+" if self.kind == CHANGED and self.text.count("\n") < OPEN_UP_TO else "-"
        part = f", part {self.part} of {self.parts}" if self.parts > 1 else ""
        return (f"> [!{style}]{fold} {title}{part}", *self.fence())


def machine_mark(chain: str) -> Lines:
    """Return the block that opens each page of a further machine. A version that knows only format 1 refuses it."""
    return ("> ```text", f"> vaultdream {SEVERAL_MACHINES} {chain} {MACHINE} 1/1 {_hash('')}", "> ```")


def split(cycle: str, kind: str, lines: Iterable[str]) -> Iterator[Fenced]:
    """Spread lines over as many blocks as their size needs."""
    parts = deque(map(escapes.escaped, _parts(lines)))
    for number in range(1, (total := len(parts)) + 1):
        yield Fenced(cycle, kind, number, total, parts.popleft())


def _parts(lines: Iterable[str]) -> Iterator[Lines]:
    part, size = list[str](), 0
    for line in lines:
        size += (length := len(line.encode()) + 3)
        if size > PART_BYTES and part:
            yield tuple(part)
            part, size = [], length
        part.append(line)
    if part:
        yield tuple(part)


def find(lines: Lines) -> Iterator[Fenced]:
    """Yield the blocks among a page's lines, damaged ones included."""
    at = 0
    for start in [number - 1 for number, line in enumerate(lines) if "vaultdream " in line]:
        fence = FENCE.match(lines[start]) if start >= at else None
        head = HEAD.match(lines[start + 1]) if fence else None
        if not fence or not head or (int(head["format"]), head["kind"]) == (SEVERAL_MACHINES, MACHINE):
            continue
        end, text = _as_written(lines, start + 2, fence[1]) or _as_reformatted(lines, start + 2, fence[1])
        at = end + 1 if end < len(lines) and lines[end].startswith(">") else end
        yield Fenced(
            head["cycle"] or "",
            head["kind"] or "",
            int(head["part"] or 0),
            int(head["parts"] or 0),
            text,
            int(head["format"]),
            _hash(text) == head["hash"],
            range(start, at),
        )


def _hash(text: str) -> str:
    return digest(text.replace("\n", "\0"), length=8)


def _as_written(lines: Lines, start: int, fence: str) -> tuple[int, str] | None:
    """Return the number of a block's closing line and its text, or None if a formatter has touched the block."""
    with suppress(ValueError):
        end = lines.index(f"> {fence}", start)
        text = "\n".join(("", *lines[start:end]))
        if text.count("\n> ") == end - start and "\r" not in text and fence not in text:
            return end, text.replace("\n> ", "\n")[1:]
    return None


def _as_reformatted(lines: Lines, start: int, fence: str) -> tuple[int, str]:
    """Return the number of a block's closing line and its text, however its lines are quoted and ended."""
    ends = (at for at in range(start, len(lines)) if lines[at][:1] != ">" or lines[at][1:].strip() == fence)
    end = next(ends, len(lines))
    return end, "\n".join(line[1:].removeprefix(" ").rstrip("\r") for line in lines[start:end])


def rewrite(lines: Lines, change: Callable[[Fenced], Lines]) -> Lines:
    """Return a page's lines, with the lines of each block replaced by what `change` makes of it."""
    result = list(lines)
    for block in reversed(list(find(lines))):
        if (changed := change(block)) != block.lines:
            new = block._replace(text=escapes.escaped(changed))
            # A damaged block must not come out of this with a good hash.
            fence = new.fence() if new.intact else (new.fence()[0], lines[block.span.start + 1], *new.fence()[2:])
            result[block.span.start : block.span.stop] = fence
    return tuple(result)
