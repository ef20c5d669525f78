"""A model's yes accepts a proposed merge or retirement, and its no hides it. The user's own verdict comes first."""

from collections.abc import Iterator
from functools import wraps
from typing import NamedTuple

from vaultdream.language.words import digest, flat
from vaultdream.model import Change, Notice, Question
from vaultdream.notes.note import Note
from vaultdream.passes import statements, titles
from vaultdream.passes.memory import Memory, Step, proposal_id
from vaultdream.passes.statements import Statement

AGREED = "your model agreed"


class Pair(NamedTuple):
    kind: str
    leaving: Statement
    staying: Statement

    @property
    def key(self) -> str:
        sides = (self.leaving, self.staying)
        said = (part for side in sides for part in (side.note.path, side.section.title, flat(side.lines)))
        return digest(self.kind, *said, length=16)


def pair(memory: Memory, change: Change) -> Pair | None:
    """Both sides of a proposal, if a model may see them and rule. Only the user retires a rule of their own."""
    sides = _sides(memory, change)
    if not sides or any(len(side) != 1 for side in sides):
        return None
    found = Pair(change.entries[0].kind, sides[0][0], sides[1][0])
    may_be_sent = all(
        memory.may_edit(side.note)
        and not memory.held(side.note, side.block.start, side.block.end)
        and not memory.held(side.note, side.section.start, side.section.body)
        for side in (found.leaving, found.staying)
    )
    return found if may_be_sent and not found.leaving.note.is_rule else None


def ruled(step: Step) -> Step:
    """The step, with the model's rulings on what it proposes."""

    @wraps(step)
    def with_rulings(memory: Memory) -> Iterator[Change | Notice | Question]:
        found = list(step(memory))
        yield from _rule(memory, found) if memory.verdicts.rulings else found

    return with_rulings


def _rule(memory: Memory, found: list[Change | Notice | Question]) -> Iterator[Change | Notice | Question]:
    """No statement leaves in the round in which another leaves for its sake, or two could take each other along."""
    leaving, staying = set[Statement](), set[Statement]()

    def note_sides(change: Change) -> None:
        for side, known in zip(_sides(memory, change), (leaving, staying), strict=False):
            known.update(side)

    for each in found:
        if isinstance(each, Change) and _goes_ahead(memory, each):
            note_sides(each)
    for each in found:
        both = pair(memory, each) if isinstance(each, Change) and each.doubt and not _goes_ahead(memory, each) else None
        ruling = memory.verdicts.rulings.get(both.key) if both else None
        if isinstance(each, Change) and both and ruling == "yes":
            if both.staying not in leaving and both.leaving not in leaving | staying:
                each = _agreed(each)
            if _goes_ahead(memory, each):
                note_sides(each)
        if ruling != "no":
            yield each


def _goes_ahead(memory: Memory, change: Change) -> bool:
    return memory.goes_ahead(proposal_id(*(entry.id for entry in change.entries)), change.doubt)


def _agreed(change: Change) -> Change:
    entries = tuple(
        entry if entry.seal else entry._replace(reason=f"{entry.reason}, and {AGREED}") for entry in change.entries
    )
    return change._replace(reason=f"{change.reason} ({AGREED})", entries=entries, doubt=0.0)


def _sides(memory: Memory, change: Change) -> tuple[list[Statement], ...]:
    """The statements that fit what a change says of the one that leaves, and of the one that stays."""
    if change.rule not in ("duplicates", "supersede") or not change.entries or not change.entries[0].relations:
        return ()
    passage, relation = change.entries[0].passages[0], change.entries[0].relations[0]
    notes = memory.per_state(_by_id)
    own, other = (
        statements.of(memory, [notes[note]] if note in notes else []) for note in (passage.note, relation.target)
    )
    leaving = [each for each in own if each.lines[0] in passage.lines and passage == each.passage(memory)[0]]
    return leaving, [each for each in other if each not in leaving and titles.opening(each.lines) == relation.text]


def _by_id(memory: Memory) -> dict[str, Note]:
    return {memory.id(note): note for note in memory.notes.values() if not note.private}
