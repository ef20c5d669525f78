"""How far the index is over its target."""

from dataclasses import dataclass

from vaultdream.model import Lines
from vaultdream.notes import budget
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory

KEY = "index"  # Once the user has taken back a slimmed index, it is left as it is.


@dataclass
class Excess:
    index: Note
    lines: int
    units: int

    @classmethod
    def of(cls, memory: Memory, lines_only: bool = False) -> "Excess | None":
        index = memory.index
        if not index or not memory.crowded or not memory.may_edit(index) or KEY in memory.record.declined:
            return None
        size = budget.size(index.lines, index.file.form)
        units = -budget.LIMIT.units if lines_only else size.units - budget.TARGET.units + 1
        return cls(index, size.lines - budget.TARGET.lines + 1, units)

    def __bool__(self) -> bool:
        return self.lines > 0 or self.units > 0

    def relief(self, lines: Lines) -> float:
        """Return the share of the target that these lines take, counting only what is short."""
        by_lines = (len(lines) - 1) / budget.TARGET.lines if self.lines > 0 else 0.0
        by_units = sum(map(len, lines)) / budget.TARGET.units if self.units > 0 else 0.0
        return by_lines + by_units

    def take(self, old: Lines, new: Lines) -> None:
        self.lines -= len(old) - len(new)
        self.units -= budget.units("\n".join(old)) - budget.units("\n".join(new))
