"""The record's fenced blocks. Each names its format, cycle and part and carries a hash, so it can stand anywhere."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from vaultdream.model import FORMAT, Lines
from vaultdream.text.patterns import lazily
from vaultdream.text.words import digest
from vaultdream.vault.record import fenced

FENCE = lazily(r"> ?(`{3,})\w*\s*$")
HEAD = lazily(
    r"> ?vaultdream (?P<format>\d{1,6}) "
    r"(?:(?P<cycle>\w+) (?P<kind>\w+) (?P<part>\d{1,6})/(?P<parts>\d{1,6}) (?P<hash>\w+)\s*$)?"
)
PART_BYTES = 60_000
OPEN_UP_TO = 40  # Lines. A longer diff starts folded.
TITLES = {
    "seen": ("note", "What the agent wrote"),
    "changed": ("example", "What vaultdream changed"),
    "events": ("info", "Events"),
    "end": ("success", "Finished"),
}


class Fenced(NamedTuple):
    cycle: str
    kind: str
    part: int
    parts: int
    lines: Lines
    format: int = FORMAT
    intact: bool = True
    span: range = range(0)  # The fence in the page that it was read from.

    def fence(self) -> Lines:
        lines = tuple(map(fenced.escape, self.lines))
        fence = fenced.fence_for(lines)
        head = f"vaultdream {FORMAT} {self.cycle} {self.kind} {self.part}/{self.parts} {digest(*lines, length=8)}"
        return tuple(
            f"> {line}"
            for line in (fence + ("diff" if self.kind in ("seen", "changed") else "text"), head, *lines, fence)
        )

    def callout(self) -> Lines:
        style, title = TITLES[self.kind]
        fold = "+" if self.kind == "changed" and len(self.lines) <= OPEN_UP_TO else "-"
        return (f"> [!{style}]{fold} {title}{f', part {self.part} of {self.parts}' * (self.parts > 1)}", *self.fence())


def split(cycle: str, kind: str, lines: Lines) -> list[Fenced]:
    parts: list[list[str]] = []
    size = PART_BYTES
    for line in lines:
        size += (length := len(line.encode()) + 3)
        if size > PART_BYTES:
            parts.append([])
            size = length
        parts[-1].append(line)
    return [Fenced(cycle, kind, number, len(parts), tuple(part)) for number, part in enumerate(parts, start=1)]


def find(lines: Lines) -> Iterator[Fenced]:
    at = 0
    for start in [number - 1 for number, line in enumerate(lines) if "vaultdream " in line]:
        fence = FENCE.match(lines[start]) if start >= at else None
        head = HEAD.match(lines[start + 1]) if fence else None
        if not fence or not head:
            continue
        end, text = _as_written(lines, start + 2, fence[1]) or _as_reformatted(lines, start + 2, fence[1])
        at = end + (end < len(lines) and lines[end].startswith(">"))
        yield Fenced(
            head["cycle"] or "",
            head["kind"] or "",
            int(head["part"] or 0),
            int(head["parts"] or 0),
            fenced.unescaped(text) if end > start + 2 else (),
            int(head["format"]),
            digest(text.replace("\n", "\0"), length=8) == head["hash"],
            range(start, at),
        )


def _as_written(lines: Lines, start: int, fence: str) -> tuple[int, str] | None:
    """The closing line, and the text before it. The whole record is read for each cycle, so this has to be quick."""
    with suppress(ValueError):
        end = lines.index(f"> {fence}", start)
        text = "\n".join(("", *lines[start:end]))
        if text.count("\n> ") == end - start and "\r" not in text and fence not in text:
            return end, text.replace("\n> ", "\n")[1:]
    return None


def _as_reformatted(lines: Lines, start: int, fence: str) -> tuple[int, str]:
    ends = (at for at in range(start, len(lines)) if lines[at][:1] != ">" or lines[at][1:].strip() == fence)
    end = next(ends, len(lines))
    return end, "\n".join(line[1:].removeprefix(" ").rstrip("\r") for line in lines[start:end])


def rewrite(lines: Lines, change: Callable[[Fenced], Fenced]) -> Lines:
    result = list(lines)
    for block in reversed(list(find(lines))):
        if (new := change(block)) != block:
            # A damaged block must not come out of this with a good hash.
            fence = new.fence() if new.intact else (new.fence()[0], lines[block.span.start + 1], *new.fence()[2:])
            result[block.span.start : block.span.stop] = fence
    return tuple(result)
