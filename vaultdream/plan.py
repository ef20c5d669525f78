"""Decide what one cycle will do. A pure function of the notes, the record, the settings and the time."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from vaultdream.check import check
from vaultdream.errors import UnsafePlan
from vaultdream.model import PASSES, Change, Edit, Event, File, Notice, Pages, Plan, Settings, Snapshot
from vaultdream.passes import duplicates, rescue, stories, supersede
from vaultdream.passes.index import moving, reaching, trimming
from vaultdream.passes.memory import Memory, Step
from vaultdream.passes.stories import rolling
from vaultdream.record import Record
from vaultdream.text import budget, forms
from vaultdream.text.note import Note
from vaultdream.text.splice import splice
from vaultdream.tracking import Tracker

STEPS: Mapping[str, tuple[Step, ...]] = {
    "duplicates": (duplicates.exact_repeats,),
    "supersede": (supersede.next_pointers,),
    "stories": (rolling.relink, stories.archive, rolling.roll_up),
    # From what costs the agent least to what costs it most. Each acts only while the index is over its target.
    "index": (
        reaching.link_orphans,
        moving.bulk,
        moving.advice,
        moving.pointers_past_the_last_line,
        trimming.long_pointers,
        trimming.blank_lines,
        moving.pointers,
        trimming.long_rules,
        moving.open_work,
        trimming.rules_first,
        reaching.missing_targets,
        trimming.report,
    ),
}
MAX_ROUNDS = 12


@dataclass(frozen=True)
class Situation:
    """All that a plan depends on."""

    snapshot: Snapshot
    record: Record
    pages: Pages
    settings: Settings
    now: datetime

    def memory(self) -> Memory:
        notes = {path: Note(file, self.settings, self.record.forgotten) for path, file in self.snapshot.files.items()}
        tracker = Tracker(self.record, self.snapshot, notes, self.pages, self.now)
        skipped = frozenset(self.snapshot.skipped)
        return _noting_crowding(
            Memory(notes, skipped, self.now.date(), self.settings, self.record, tracker, self.pages)
        )


def plan(situation: Situation, passes: Collection[str] = PASSES, *, explicit: bool = True, past: bool = False) -> Plan:
    """`explicit` is a sync that the user asked for. With `past`, what git saw deleted is archived too."""
    unsafe: list[Notice] = []
    while True:
        try:
            result = _plan(situation, passes, explicit, past)
            return replace(result, notices=(*unsafe, *result.notices))
        except UnsafePlan as error:
            # One note that a pass gets wrong must not stop the rest.
            file = situation.snapshot.files.get(error.path)
            if not file or file.read_only:
                raise
            unsafe.append(
                Notice(
                    "unsafe",
                    file.path,
                    f"was left alone, because {error.cause}. This is a fault in vaultdream: please report it",
                )
            )
            files = {**situation.snapshot.files, file.path: replace(file, read_only=True)}
            situation = replace(situation, snapshot=replace(situation.snapshot, files=files))


def _plan(situation: Situation, passes: Collection[str], explicit: bool, past: bool) -> Plan:
    start = situation.memory()
    unlogged = (Event("unlogged", revision.note) for revision in start.tracker.seen)
    found: list[Change | Notice | Event] = (
        [*observations(situation, start, explicit)] if "rescue" in passes else [*unlogged]
    )
    if past:
        found += rescue.from_git(start, situation.snapshot.git)
    end, decided = _settle(start, [step for name, steps in STEPS.items() if name in passes for step in steps])
    result = conclude(start, end, [*found, *decided, *_notices(situation, start)])
    check(start.notes, end.notes, result)
    return result


def observations(situation: Situation, memory: Memory, explicit: bool = True) -> Iterator[Change | Notice | Event]:
    """What others have removed. Every cycle that records a change of theirs has to look for it."""
    return rescue.rescue(memory, situation.snapshot.git, flush=explicit)


def conclude(start: Memory, end: Memory, found: Iterable[Change | Notice | Event]) -> Plan:
    found = list(found)
    files: dict[str, File | None] = {path: None for path in start.notes if path not in end.notes}
    changed = [replace(start.tracker.current[path], lines=None, written=()) for path in files]
    for path, note in end.notes.items():
        if path not in start.notes or note.file != start.notes[path].file:
            files[path] = note.file
            changed.append(start.tracker.revision(note))
    changes = tuple(each for each in found if isinstance(each, Change))
    events = [each for each in found if isinstance(each, Event)]
    events += [Event("pruned", entry.id) for change in changes if change.edits for entry in change.entries]
    events += [Event("decided", key) for change in changes for key in change.keys]
    notices = [each for each in found if isinstance(each, Notice)]
    return Plan(
        start.tracker.seen, changes, files, tuple(changed), tuple(dict.fromkeys(events)), tuple(dict.fromkeys(notices))
    )


def _settle(memory: Memory, steps: list[Step]) -> tuple[Memory, list[Change | Notice]]:
    """Run the steps until none has anything left to do, which is what makes a plan final."""
    changes: list[Change] = []
    quiet: dict[Step, tuple[Memory, list[Notice]]] = {}
    runs: dict[Step, int] = defaultdict(int)
    while any(step not in quiet or quiet[step][0] is not memory for step in steps):
        for step in steps:
            while step not in quiet or quiet[step][0] is not memory:
                found = list(step(memory))
                accepted, refusals = _accept(memory, [each for each in found if isinstance(each, Change)])
                if not accepted:
                    quiet[step] = memory, [*refusals, *(each for each in found if isinstance(each, Notice))]
                    continue
                runs[step] += 1
                if runs[step] > MAX_ROUNDS:
                    raise UnsafePlan(accepted[0].path, f"the {accepted[0].rule} pass does not come to rest")
                changes += accepted
                memory = apply(memory, accepted)
    return memory, [*changes, *(notice for step in steps for notice in quiet[step][1])]


def _accept(memory: Memory, changes: list[Change]) -> tuple[list[Change], list[Notice]]:
    """Leave out what the user took back or a file cannot hold. Of two that overlap, the second waits a round."""
    accepted, refusals = [], []
    claimed: dict[str, set[float]] = defaultdict(set)
    for change in changes:
        existing = [(edit, memory.notes[edit.path]) for edit in change.edits if edit.path in memory.notes]
        if not change.edits or memory.record.declined.intersection(change.keys):
            continue
        if unfit := next((note for edit, note in existing if not forms.can_hold(note.file.form, edit.lines)), None):
            refusals.append(
                Notice(
                    "encoding",
                    unfit.path,
                    f"is saved as {unfit.file.form.encoding}, which cannot hold the new text. Save it as UTF-8",
                )
            )
        elif all(claimed[edit.path].isdisjoint(_claims(edit, inserting=True)) for edit in change.edits):
            old = {edit: note.shown[edit.start : edit.end] for edit, note in existing}
            accepted.append(replace(change, edits=tuple(replace(edit, old=old.get(edit, ())) for edit in change.edits)))
            for edit in change.edits:
                claimed[edit.path].update(_claims(edit, inserting=False))
    return accepted, refusals


def _claims(edit: Edit, inserting: bool) -> list[float]:
    """Its lines and the gaps between them. Many edits may insert at one gap, unless another removes that gap."""
    if edit.start == edit.end:
        return [edit.start - 0.5] * inserting
    return [half / 2 for half in range(2 * edit.start, 2 * edit.end - 1)]


def apply(memory: Memory, changes: Iterable[Change]) -> Memory:
    by_path: dict[str, list[Edit]] = defaultdict(list)
    for change in changes:
        for edit in change.edits:
            by_path[edit.path].append(edit)
    notes = dict(memory.notes)
    for path, edits in by_path.items():
        file = notes[path].file if path in notes else File(path, (), mtime=memory.today)
        notes[path] = Note(replace(file, lines=splice(file.lines, edits)), memory.settings, memory.record.forgotten)
        if any(edit.delete for edit in edits):
            del notes[path]
    return _noting_crowding(replace(memory, notes=notes))


def _noting_crowding(memory: Memory) -> Memory:
    index = memory.index
    return (
        replace(memory, crowded=True)
        if index and not budget.size(index.lines, index.file.form).under(budget.CROWDED)
        else memory
    )


def _notices(situation: Situation, memory: Memory) -> Iterator[Notice]:
    yield from (Notice("skipped", path, f"was left alone: {why}") for path, why in situation.snapshot.skipped.items())
    for path, note in memory.notes.items():
        if note.holds_credentials:
            yield Notice(
                "credentials",
                path,
                "seems to hold credentials, so it is not copied. `private: false` in its frontmatter allows it",
            )
