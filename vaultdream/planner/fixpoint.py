"""Run the passes' steps until none has anything left to do. That is what makes one plan final."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from vaultdream import ids
from vaultdream.errors import UnsafePlan
from vaultdream.language.words import flat
from vaultdream.markdown import encoding
from vaultdream.model import Change, Edit, File, Notice, Question
from vaultdream.notes import budget
from vaultdream.notes.note import Note
from vaultdream.notes.splice import splice
from vaultdream.passes.index.excess import KEY as SLIMMING
from vaultdream.passes.memory import Memory, Step, proposal_id

MAX_ROUNDS = 12


class Settled(NamedTuple):
    memory: Memory
    changes: list[Change]
    notices: list[Notice]
    proposals: dict[str, Change]
    questions: tuple[Question, ...]


def settle(memory: Memory, steps: Sequence[Step]) -> Settled:
    """Apply the steps' changes until there are no more.

    Notices, proposals and questions are those of the last round, so they are about memory as the plan leaves it.
    """
    changes: list[Change] = []
    at_rest: dict[Step, tuple[Memory, list[Change | Notice | Question]]] = {}
    runs: Counter[Step] = Counter()
    while step := next((step for step in steps if step not in at_rest), None):
        accepted, rest = _triage(memory, step(memory))
        if not accepted:
            at_rest[step] = memory, rest
        elif (rounds := runs[step] + 1) > MAX_ROUNDS:
            raise UnsafePlan(accepted[0].path, f"the {accepted[0].rule} pass does not come to rest")
        else:
            runs[step] = rounds
            changes += accepted
            memory = apply(memory, accepted)
        if len(at_rest) == len(steps):
            at_rest = {step: result for step, result in at_rest.items() if result[0] is memory}
    left = list(dict.fromkeys(found for step in steps for found in at_rest[step][1]))
    waiting = _worth_asking([change for change in left if isinstance(change, Change)])
    proposals: dict[str, Change] = {}
    for change in sorted(waiting, key=lambda change: (change.doubt, change.path, change.edits[0].start)):
        proposals.setdefault(_id(change), _as_proposed(change))
    notices = [notice for notice in left if isinstance(notice, Notice)]
    questions = tuple(question for question in left if isinstance(question, Question))
    return Settled(memory, changes, notices, proposals, questions)


def apply(memory: Memory, changes: Sequence[Change]) -> Memory:
    if not changes:
        return memory
    by_path: dict[str, list[Edit]] = defaultdict(list)
    for change in changes:
        for edit in change.edits:
            by_path[edit.path].append(edit)
    notes = dict(memory.notes)
    for path, edits in by_path.items():
        file = notes[path].file if path in notes else File(path, (), mtime=memory.today)
        notes[path] = Note(file._replace(lines=splice(file.lines, edits)), memory.settings, memory.record.forgotten)
        if any(edit.delete for edit in edits):
            del notes[path]
    archived = (*memory.archived, *(entry for change in changes for entry in change.entries))
    back = (*memory.brought_back, *(entry for change in changes for entry in change.returns))
    return noting_crowding(replace(memory, notes=notes, archived=archived, brought_back=back))


def noting_crowding(memory: Memory) -> Memory:
    index = memory.index
    crowded = index and not budget.size(index.lines, index.file.form).under(budget.CROWDED)
    return replace(memory, crowded=True) if crowded else memory


def explained(memory: Memory, change: Change) -> Change:
    """Return the change with the text that each edit replaces."""
    notes = memory.notes
    edits = (
        edit._replace(old=notes[edit.path].shown[edit.start : edit.end]) if edit.path in notes else edit
        for edit in change.edits
    )
    return change._replace(edits=tuple(edits))


def _triage(
    memory: Memory, found: Iterable[Change | Notice | Question]
) -> tuple[list[Change], list[Change | Notice | Question]]:
    """Return what to apply now, and what is left to tell or ask. Of two changes that overlap, the second waits."""
    accepted: list[Change] = []
    rest: list[Change | Notice | Question] = []
    replaced: dict[tuple[str, int], Edit] = {}
    for result in found:
        if not isinstance(result, Change):
            rest.append(result)
        elif not result.edits or memory.record.declined.intersection(result.keys) or _was_returned(memory, result):
            continue
        elif unfit := _cannot_hold(memory, result):
            rest.append(unfit)
        else:
            change = explained(memory, result)
            proposal = _id(change)
            if not memory.goes_ahead(proposal, change.doubt):
                if proposal not in memory.verdicts.rejected and proposal not in memory.record.rejected:
                    rest.append(change)
            elif not any(_overlaps(edit, replaced) for edit in change.edits):
                accepted.append(change)
                replaced |= {(edit.path, at): edit for edit in change.edits for at in range(edit.start, edit.end)}
    return accepted, rest


def _worth_asking(proposed: Sequence[Change]) -> list[Change]:
    """Return the proposals without those that give way to another, which would remove the same lines anyway."""
    leaving = {place for change in proposed if not change.gives_way for place in _removed_lines(change)}
    return [change for change in proposed if not (change.gives_way and leaving.issuperset(_removed_lines(change)))]


def _removed_lines(change: Change) -> Iterator[tuple[str, int]]:
    """Yield the path and number of each line of text that a change takes out and does not put back."""
    kept = {line.strip() for edit in change.edits for line in edit.lines}
    for edit in change.edits:
        for at, line in enumerate(edit.old, edit.start):
            if line.strip() and line.strip() not in kept:
                yield edit.path, at


def _was_returned(memory: Memory, change: Change) -> bool:
    """Tell whether most of what would leave is text that the user brought back."""
    gone: list[tuple[str, bool]] = []
    for edit in change.edits if memory.returned and change.entries else ():
        if note := memory.notes.get(edit.path):
            stays, returned = {flat([line]) for line in edit.lines}, memory.returned.get(memory.id(note), set())
            gone += [
                (text, text in returned)
                for line in note.lines[edit.start : edit.end]
                if (text := flat([line])) not in stays
            ]
    return 2 * sum(len(text) for text, is_back in gone if is_back) > sum(len(text) for text, _ in gone)


def _id(change: Change) -> str:
    """Return a change's id as a proposal. It depends on the text, so a proposal lapses when that changes.

    Slimming the index is decided as a whole.
    """
    if SLIMMING in change.keys:
        return proposal_id(SLIMMING)
    if own := next((key for key in change.keys if ids.PROPOSAL.matches(key)), ""):
        return own  # Its edits depend on what else has been accepted, so it names itself.
    if change.about:
        return proposal_id(change.about)
    texts = [line for edit in change.edits for line in (edit.path, *edit.old, *edit.lines)]
    return proposal_id(*(entry.id for entry in change.entries)) if change.entries else proposal_id(*texts)


def _as_proposed(change: Change) -> Change:
    if SLIMMING not in change.keys:
        return change
    return Change(
        "index",
        change.path,
        "slim the index until it loads whole",
        "it is at its limit; bulk would move word for word into notes",
    )


def _cannot_hold(memory: Memory, change: Change) -> Notice | None:
    for edit in change.edits:
        note = memory.notes.get(edit.path)
        if note and not encoding.can_hold(note.file.form, edit.lines):
            return Notice(
                "encoding",
                note.path,
                f"is saved as {note.file.form.encoding}, which cannot hold the new text. Save it as UTF-8",
            )
    return None


def _overlaps(edit: Edit, replaced: Mapping[tuple[str, int], Edit]) -> bool:
    """Tell whether an edit touches text that another replaces. `replaced` has the other edits by path and line."""
    if edit.start == edit.end:  # Text may be inserted before or after what is replaced, but not inside it.
        other = replaced.get((edit.path, edit.start))
        return other is not None and other.start < edit.start
    return any((edit.path, at) in replaced for at in range(edit.start, edit.end))
