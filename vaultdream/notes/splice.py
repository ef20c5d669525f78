"""Apply edits to a note's lines. Only the blank lines at an edit's two ends may change with it."""

import re
from collections.abc import Iterable

from vaultdream.model import Edit, Lines
from vaultdream.notes import status_lines

ITEM = re.compile(r"\s*+(?:[-*+]|\d{1,9}[.)])\s")


def splice(lines: Lines, edits: Iterable[Edit]) -> Lines:
    """The edits must not overlap. Those at one place go in in the order given."""
    text = _Text()
    at, headed = 0, set()
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        text.add(lines[at : edit.start])
        if edit.exact:
            text.add(edit.lines)
        else:
            if edit.under and (edit.start, edit.under) not in headed:
                headed.add((edit.start, edit.under))
                text.insert((edit.under,))
            text.insert(edit.lines)
        at = max(at, edit.end)
    text.add(lines[at:])
    return tuple(text.lines)


class _Text:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.at_seam = self.had_gap = self.inserted = False

    def insert(self, new: Lines) -> None:
        while self.lines and not self.lines[-1].strip():
            self.lines.pop()
            self.had_gap = True
        self.at_seam = True
        if new:
            self.inserted = True
            self.add(new)
            self.at_seam = self.inserted = True

    def add(self, more: Lines) -> None:
        if self.at_seam:
            first = next((at for at, line in enumerate(more) if line.strip()), len(more))
            self.had_gap, more = self.had_gap or first > 0, more[first:]
            if not more:
                return
            if self.lines and self._needs_gap(self.lines[-1], more[0]):
                self.lines.append("")
            self.at_seam = self.had_gap = self.inserted = False
        self.lines += more

    def _needs_gap(self, above: str, below: str) -> bool:
        if not self.inserted:
            return self.had_gap
        if self.had_gap and not above.startswith(" ") and status_lines.is_ours(above) != status_lines.is_ours(below):
            return True
        return not (
            ITEM.match(below)
            and (ITEM.match(above) or (above.startswith(" ") and (not self.had_gap or status_lines.is_ours(below))))
        )
