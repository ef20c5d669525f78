"""Of two pointers to what comes next in one piece of work, the older has been overtaken."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.language import cues, dates
from vaultdream.language.words import sentences, words
from vaultdream.model import Change
from vaultdream.passes import statements
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.statements import MAX_WORDS, Statement
from vaultdream.passes.supersede import conflicts

PROSE_DOUBT = 0.2


class Pointer(NamedTuple):
    statement: Statement
    day: date | None
    number: int | None  # The first one that it names, such as the start of a batch.

    def is_before(self, other: "Pointer") -> bool:
        if self.day and other.day and self.day != other.day:
            return self.day < other.day
        if self.statement.is_before(other.statement) or other.statement.is_before(self.statement):
            return self.statement.is_before(other.statement)
        return self.number is not None and other.number is not None and self.number < other.number


def labelled(memory: Memory) -> Iterator[Change]:
    """Retire a dated `Next` that has a newer one in the same note, with the same label and subject."""
    for group in _groups(memory):
        dated = [(pointer.day, pointer.statement) for pointer in group if pointer.day and pointer.statement.next_label]
        newest, successor = max(dated, key=lambda pair: pair[0], default=(None, None))
        for day, older in dated:
            if newest and successor and day < newest <= memory.today and _may_go(memory, older):
                yield conflicts.retire(memory, older, successor, When(day), f"overtaken by the Next of {newest}")


def in_prose(memory: Memory) -> Iterator[Change]:
    """Propose to retire an overtaken pointer that has no date, or that ends a paragraph about other things too."""
    for group in _groups(memory):
        newest = group[0]
        for pointer in group:
            newest = pointer if newest.is_before(pointer) else newest
        for pointer in group:
            is_plain = pointer.day and newest.day and pointer.statement.next_label and newest.statement.next_label
            if pointer.is_before(newest) and not is_plain and _may_go(memory, pointer.statement):
                older, said = pointer.statement, sentences(newest.statement.text)[-1].strip()
                when = When(pointer.day) if pointer.day and pointer.day <= memory.today else older.when(memory)
                change = conflicts.retire(
                    memory, older, newest.statement, when, "its next step is overtaken", f"“{said}”"
                )
                yield change._replace(doubt=PROSE_DOUBT, gives_way=True)


def _groups(memory: Memory) -> Iterator[list[Pointer]]:
    """Yield the groups of pointers that seem to be for one piece of work."""
    groups: dict[tuple[object, ...], list[Pointer]] = defaultdict(list)
    notes = (note for note in memory.in_order if not note.is_timeless and note.blocks_with("next_label"))
    for statement in statements.of(memory, notes):
        label, said = _pointing(statement)
        if label:
            work = tuple(
                word for word in words(dates.without(label, statement.written)) if word not in ("up", "steps", "step")
            )
            parent = statement.parent.text if statement.parent.kind == "item" else ""
            named = dates.find(statement.next_label or statement.text, statement.written, statement.note.days)
            number = re.search(r"\d+", dates.without(said, statement.written).removeprefix(label))
            day = max(found.day for found in named) if named else statement.day
            pointer = Pointer(statement, day, int(number[0]) if number else None)
            groups[statement.note.path, work, statement.subject, parent].append(pointer)
    return (group for group in groups.values() if len(group) > 1)


def _pointing(statement: Statement) -> tuple[str, str]:
    """Return the words by which a statement points ahead, and the sentence that does."""
    if statement.next_label:
        return statement.next_label, statement.undated
    last = "".join(sentences(statement.text)[-1:]) if statement.size <= MAX_WORDS else ""
    found = cues.POINTS_AHEAD.match(last)
    return (found[1], last) if found and not cues.read(found[1], statement.note.spoken).has("rule") else ("", "")


def _may_go(memory: Memory, pointer: Statement) -> bool:
    """Tell whether a pointer may leave. One that also carries a rule, a dead end or an open box stays."""
    says_more = cues.read(pointer.text, pointer.note.spoken).has("rule", "dead_end")
    is_flagged = cues.OPEN_BOX.match(pointer.text) or cues.SHOUTED_RULE.search(pointer.text)
    return not says_more and not is_flagged and pointer.may_leave(memory)
