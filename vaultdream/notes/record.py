"""What the cycles so far add up to: each note's last known text, the entries, and the user's past decisions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from vaultdream.language.words import flat
from vaultdream.markdown import diff
from vaultdream.model import Cycle, Entry, Event, Reflection, Revision
from vaultdream.notes.layouts import registry
from vaultdream.notes.layouts.layout import Layout

ENTRY_STATES = ("pruned", "returned", "forgotten")


@dataclass(frozen=True)
class Record:
    """All cycles of one project, oldest first. Everything else here is worked out from them."""

    cycles: tuple[Cycle, ...] = ()

    def revisions(self) -> Iterator[tuple[Cycle, Revision, bool]]:
        """Yield every revision in order, with its cycle and with whether vaultdream wrote it."""
        for cycle in self.cycles:
            yield from ((cycle, revision, False) for revision in cycle.seen)
            yield from ((cycle, revision, True) for revision in cycle.changed)

    def events(self, *kinds: str) -> Iterator[tuple[Cycle, Event]]:
        return ((cycle, event) for cycle in self.cycles for event in cycle.events if event.kind in kinds)

    @cached_property
    def notes(self) -> dict[str, Revision]:
        """The last revision of every note there has been, by id."""
        return {revision.note: revision for cycle in self.cycles for revision in (*cycle.seen, *cycle.changed)}

    @cached_property
    def arrivals(self) -> list[Revision]:
        """The first revision of each of the agent's notes, where it is known when the note was written."""
        found, known = [], set[str]()
        for cycle in self.cycles:
            written_by_agents = (*cycle.seen, *cycle.changed) if cycle.kind == "merge" else cycle.seen
            new = (revision for revision in written_by_agents if revision.note not in known)
            found += [revision for revision in new if revision.written and not min(revision.written).vague]
            known.update(revision.note for revision in (*cycle.seen, *cycle.changed))
        return found

    @cached_property
    def stamps(self) -> dict[str, str]:
        """For each note, the cycle that recorded its last revision."""
        return {revision.note: cycle.id for cycle in self.cycles for revision in (*cycle.seen, *cycle.changed)}

    @cached_property
    def present(self) -> dict[str, Revision]:
        """The notes that were in memory after the last cycle, by path."""
        return {revision.path: revision for revision in self.notes.values() if revision.lines is not None}

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {entry.id: entry for cycle in self.cycles for entry in cycle.entries}

    @cached_property
    def last_look(self) -> Cycle:
        """The last cycle that read the memory folder. Every kind of cycle but a reflection does that."""
        return next((cycle for cycle in reversed(self.cycles) if cycle.kind != "reflect"), self.cycles[-1])

    @cached_property
    def reflections(self) -> dict[str, Reflection]:
        return {reflection.id: reflection for cycle in self.cycles for reflection in cycle.reflections}

    @cached_property
    def states(self) -> dict[str, tuple[str, Cycle]]:
        """What last became of each entry's text, and in which cycle."""
        return {event.id: (event.kind, cycle) for cycle, event in self.events(*ENTRY_STATES)}

    def state(self, entry: str) -> str:
        """Return one of `ENTRY_STATES`, or "archived" for an entry whose text was only copied."""
        return self.states[entry][0] if entry in self.states else "archived"

    @cached_property
    def first_name(self) -> str:
        """The name that ids are made from once the project has been renamed. Until then it is empty."""
        return next((event.id for _, event in self.events("renamed")), "")

    @cached_property
    def forgotten(self) -> frozenset[str]:
        """Fingerprints of the lines that must never be imported again."""
        return frozenset(key for _, event in self.events("forgotten") for key in event.lines)

    @cached_property
    def lost(self) -> frozenset[str]:
        """The cycles, entries and pages that a repair found to be lost for good."""
        return frozenset(name for _, event in self.events("gap") for name in event.lines)

    @cached_property
    def undone(self) -> frozenset[str]:
        """The cycles that stand undone. Undoing an undo puts its cycle back in force."""
        undone: set[str] = set()
        for cycle, event in reversed(list(self.events("undone"))):
            if cycle.id not in undone:
                undone.add(event.id)
        return frozenset(undone)

    @cached_property
    def binding(self) -> tuple[Cycle, ...]:
        """The cycles whose returns still bind: those since the user last asked for everything to be done again."""
        released = max((cycle.number for cycle, _ in self.events("released")), default=0)
        return tuple(cycle for cycle in self.cycles if cycle.number > released and cycle.id not in self.undone)

    @cached_property
    def declined(self) -> frozenset[str]:
        """The keys of the changes that the user took back, which are not made again."""
        return frozenset(event.id for cycle in self.binding for event in cycle.events if event.kind == "declined")

    @cached_property
    def layout(self) -> Layout | None:
        """The layout of the memory folder, unless it is the plain one.

        Once recorded, it holds whatever files come and go.
        """
        return next((registry.stored_as(event.id) for _, event in self.events("workspace")), None)

    def is_daily(self, path: str) -> bool:
        """Whether the path is that of one of OpenClaw's daily notes."""
        return bool(self.layout and self.layout.day_of(path))

    @cached_property
    def rejected(self) -> frozenset[str]:
        """The ids of the proposals that the user rejected."""
        return frozenset(event.id for _, event in self.events("rejected"))

    @cached_property
    def returned(self) -> dict[str, set[str]]:
        """The lines that the user brought back, by note id."""
        binding = {cycle.id for cycle in self.binding if cycle.kind in ("undo", "restore")}
        returned: dict[str, set[str]] = defaultdict(set)
        last: dict[str, Revision] = {}
        for cycle, revision, own in self.revisions():
            if own and cycle.id in binding and not any(event.kind == "rebuilt" for event in cycle.events):
                old, new = (last[revision.note].lines if revision.note in last else None) or (), revision.lines or ()
                for hunk in diff.hunks(old, new):
                    returned[revision.note].update(flat([line]) for line in new[hunk.new_start : hunk.new_end])
            last[revision.note] = revision
        for event in (event for cycle in self.binding if cycle.kind in ("sync", "merge") for event in cycle.events):
            if event.kind == "returned" and event.id in self.entries:
                for passage in self.entries[event.id].passages:
                    returned[passage.note].update(flat([line]) for line in passage.lines)
        return dict(returned)

    def before(self, cycle: Cycle) -> dict[str, Revision]:
        """Return each note as that cycle found it, by id."""
        found: dict[str, Revision] = {}
        for other, revision, own in self.revisions():
            if other.number > cycle.number or (other is cycle and own):
                break
            found[revision.note] = revision
        return found
