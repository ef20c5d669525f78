"""Decide what one cycle will do. A pure function of the notes, the record, the verdicts, the settings and the time."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from functools import partial
from typing import NamedTuple

from vaultdream.errors import UnsafePlan
from vaultdream.model import (
    Change,
    Departure,
    Event,
    File,
    Notice,
    PageEdit,
    Pages,
    Plan,
    Settings,
    Snapshot,
    Verdicts,
)
from vaultdream.notes import secrets
from vaultdream.notes.identity import Tracker
from vaultdream.notes.layouts.layout import Layout
from vaultdream.notes.layouts.registry import PLAIN
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.passes import edits, signals
from vaultdream.passes.dream import changes as model_changes
from vaultdream.passes.dream.precedence import to_the_model
from vaultdream.passes.memory import Memory, Step
from vaultdream.passes.registry import NAMES, PASSES
from vaultdream.passes.rescue import daily_notes, drafts, losses
from vaultdream.planner import fixpoint, ticks, unused_patterns
from vaultdream.planner.check import check


class Situation(NamedTuple):
    """All that a plan depends on."""

    snapshot: Snapshot
    record: Record
    pages: Pages
    settings: Settings
    now: datetime
    verdicts: Verdicts = Verdicts()
    page_edits: tuple[PageEdit, ...] = ()
    layout: Layout = PLAIN

    def knowing(self, departures: Mapping[str, Departure]) -> "Situation":
        """Return the situation with what the code's repository shows."""
        evidence = self.snapshot.evidence._replace(departures=departures)
        return self._replace(snapshot=self.snapshot._replace(evidence=evidence))

    def notes(self) -> dict[str, Note]:
        return {path: Note(file, self.settings, self.record.forgotten) for path, file in self.snapshot.files.items()}

    def memory(self) -> Memory:
        notes = self.notes()
        tracker = Tracker(self.record, self.snapshot, notes, self.pages, self.now)
        skipped = frozenset(self.snapshot.skipped)
        memory = Memory(
            notes,
            skipped,
            self.now.date(),
            self.settings,
            self.record,
            tracker,
            self.pages,
            self.verdicts,
            self.snapshot.evidence,
            self.layout,
        )
        return fixpoint.noting_crowding(memory)


def plan(situation: Situation, passes: Collection[str] = NAMES, *, explicit: bool = True, past: bool = False) -> Plan:
    """`explicit` is a sync that the user asked for. With `past`, what git saw deleted is archived too."""
    unsafe: list[Notice] = []
    while True:
        try:
            result = _plan(situation, passes, explicit, past)
            return result._replace(notices=(*unsafe, *result.notices))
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
            files = {**situation.snapshot.files, file.path: file._replace(read_only=True)}
            situation = situation._replace(snapshot=situation.snapshot._replace(files=files))


def _plan(situation: Situation, passes: Collection[str], explicit: bool, past: bool) -> Plan:
    start = situation.memory()
    unlogged = (Event("unlogged", revision.note) for revision in start.tracker.seen)
    found: list[Change | Notice | Event] = (
        [*observations(situation, start, explicit)] if "rescue" in passes else [*unlogged]
    )
    if "promote" in passes and "rescue" not in passes:
        found += daily_notes.log(start)  # A promoted line links to their entries.
    if "signals" in passes:
        found += signals.log(start)
    if past:
        found += losses.from_git(start, situation.snapshot.git)
    found += [Event("rejected", each) for each in sorted(situation.verdicts.rejected - situation.record.rejected)]
    carried, waiting = edits.carry(start, situation.page_edits) if "edits" in passes else ([], [])
    edited = [each for each in carried if isinstance(each, Change)]
    wanted = set(passes) - (set() if start.layout.has_index else {"index"})
    # The model's edits come first, while their passages are still as the model read them.
    steps: list[Step] = [partial(model_changes.of, passes=wanted)]
    for listed in (listed for listed in PASSES if listed.name in wanted):
        steps += map(to_the_model, listed.steps) if listed.yields_to_a_model else listed.steps
    memory = fixpoint.apply(start, edited)
    memory, ticked = ticks.carry_out(memory) if "edits" in passes else (memory, [])
    settled = fixpoint.settle(memory, steps)
    found += [*carried, *ticked, *settled.changes, *settled.notices]
    result = conclude(start, settled.memory, [*found, *_notices(situation, start)])
    check(start.notes, settled.memory.notes, result, situation.record.entries)
    proposals = {**edits.proposals(settled.memory, waiting), **settled.proposals}
    return result._replace(proposals=proposals, questions=settled.questions)


def observations(situation: Situation, memory: Memory, explicit: bool = True) -> Iterator[Change | Notice | Event]:
    """What others have removed. Every cycle that records a change of theirs has to look for it."""
    yield from losses.rescue(memory, situation.snapshot.git, flush=explicit)
    yield from drafts.rescue(memory)
    yield from daily_notes.log(memory)


def conclude(start: Memory, end: Memory, found: Iterable[Change | Notice | Event]) -> Plan:
    found = list(found)
    files: dict[str, File | None] = {path: None for path in start.notes if path not in end.notes}
    changed = [start.tracker.current[path]._replace(lines=None, written=()) for path in files]
    for path, note in end.notes.items():
        if path not in start.notes or note.file != start.notes[path].file:
            files[path] = note.file
            changed.append(start.tracker.revision(note))
    changes = tuple(each for each in found if isinstance(each, Change))
    events = [each for each in found if isinstance(each, Event)]
    events += [Event("pruned", entry.id) for change in changes if change.edits for entry in change.entries]
    events += [Event("returned", entry.id) for change in changes for entry in change.returns]
    events += [Event("decided", key) for change in changes for key in change.keys]
    notices = tuple(dict.fromkeys(each for each in found if isinstance(each, Notice)))
    return Plan(start.tracker.seen, changes, files, tuple(changed), tuple(dict.fromkeys(events)), notices)


def _notices(situation: Situation, memory: Memory) -> Iterator[Notice]:
    yield from (Notice("skipped", path, f"was left alone: {why}") for path, why in situation.snapshot.skipped.items())
    yield from unused_patterns.patterns(memory)
    for path, note in memory.notes.items():
        if note.private and note.holds_credentials:
            yield Notice(
                "credentials",
                secrets.TOKEN.sub(secrets.REDACTED, path),
                "seems to hold credentials, so it is not copied. `private: false` in its frontmatter allows it",
            )
