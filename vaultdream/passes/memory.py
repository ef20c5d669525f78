"""What a pass sees: the notes as the plan has left them so far, and all that is known about them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from vaultdream import ids
from vaultdream.language.words import digest, flat
from vaultdream.markdown import links
from vaultdream.model import (
    Change,
    Entry,
    EntryKind,
    Evidence,
    Notice,
    Pages,
    Passage,
    Question,
    Relation,
    Settings,
    Verdicts,
    Written,
    index_path,
)
from vaultdream.notes import budget, status_lines
from vaultdream.notes.identity import Tracker
from vaultdream.notes.layouts.layout import Layout
from vaultdream.notes.layouts.registry import PLAIN
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record

T = TypeVar("T")


class When(NamedTuple):
    """When something happened: on `day` if `exact`, otherwise by then."""

    day: date
    exact: bool = True
    vague: bool = False


@dataclass(frozen=True)
class Memory:
    notes: Mapping[str, Note]
    skipped: frozenset[str]
    today: date
    settings: Settings
    record: Record
    tracker: Tracker
    pages: Pages
    verdicts: Verdicts = Verdicts()
    evidence: Evidence = Evidence()
    layout: Layout = PLAIN
    brought_back: tuple[Entry, ...] = ()  # By this plan, so far.
    archived: tuple[Entry, ...] = ()  # By this plan, so far.
    crowded: bool = False  # The index has been at its limit during this plan, so it has to reach its target.
    _results: dict[Hashable, Any] = field(default_factory=dict)

    @cached_property
    def index_path(self) -> str:
        return index_path([*self.notes, *self.skipped])

    @property
    def index(self) -> Note | None:
        return self.notes.get(self.index_path)

    @cached_property
    def in_order(self) -> list[Note]:
        return [self.notes[path] for path in sorted(self.notes)]

    @cached_property
    def editable(self) -> list[Note]:
        return [note for note in self.in_order if self.may_edit(note)]

    @cached_property
    def resolver(self) -> links.Resolver:
        names = {path: note.properties.get("name", "") for path, note in self.notes.items()}
        return links.Resolver(dict.fromkeys(self.skipped, "") | names)

    def per_note(self, work: Callable[..., T], note: Note, *given: Hashable) -> T:
        """Work that depends on one note alone is done once, however many rounds the plan takes."""
        key = (work, note, *given)
        if key not in self._results:
            self._results[key] = work(self, note, *given)
        result: T = self._results[key]
        return result

    def per_plan(self, work: Callable[["Memory"], T]) -> T:
        """Work that depends on nothing that a plan changes is done once."""
        if work not in self._results:
            self._results[work] = work(self)
        result: T = self._results[work]
        return result

    def per_state(self, work: Callable[["Memory"], T]) -> T:
        """Work on all notes that several steps share."""
        if work not in self._shared:
            self._shared[work] = work(self)
        result: T = self._shared[work]
        return result

    @cached_property
    def _shared(self) -> dict[Hashable, Any]:
        return {}

    def mentions(self, path: str) -> list[str]:
        """Return the notes that one links to.

        The index also leads to those that it names, in the part that the agent gets.
        """
        note = self.notes.get(path)
        if not note:
            return []
        lines = budget.loaded(note.lines) if note.is_index else note.lines
        found = links.references(lines, path, by_name=note.is_index)
        return [target for _, target in self.resolver.mentioned(found)]

    @cached_property
    def mentioned_in(self) -> dict[str, list[tuple[Note, int]]]:
        """For each note, the lines of other notes that mention it."""
        found = defaultdict(list)
        for path, note in self.notes.items():
            for at, target in dict.fromkeys(self.resolver.mentioned(note.references)):
                if target != path:
                    found[target].append((note, at))
        return dict(found)

    def mentions_of(self, path: str) -> int:
        return len(self.mentioned_in.get(path, ()))

    def is_daily(self, path: str) -> bool:
        return bool(self.layout.day_of(path))

    @cached_property
    def returned(self) -> dict[str, set[str]]:
        """The lines that the user brought back, by note id."""
        found = dict(self.record.returned)
        for passage in (passage for entry in self.brought_back for passage in entry.passages):
            found[passage.note] = found.get(passage.note, set()) | {flat([line]) for line in passage.lines}
        return found

    def may_edit(self, note: Note) -> bool:
        return not note.pinned and not note.private

    def id(self, note: Note) -> str:
        return self.tracker.revision(note).note

    def topic(self, note: Note) -> str:
        return self.pages.topic(self.tracker.revision(note))

    def held(self, note: Note, start: int, end: int) -> str:
        """Return why these lines may not leave, if they may not: "secret", "pinned" or "returned"."""
        lines = range(start, end)
        if any(kept and not kept.isdisjoint(lines) for kept in (note.kept, note.promoted)):
            return "pinned"
        if note.hidden and not note.hidden.isdisjoint(lines):
            return "secret"
        if returned := self.returned.get(self.id(note)):
            texts = [flat([line]) for line in note.lines[start:end]]
            if 2 * sum(len(text) for text in texts if text in returned) > sum(map(len, texts)):
                return "returned"
        return ""

    def written(self, note: Note, start: int, end: int) -> When:
        """Return the day by which the last of these lines was there."""
        days = self.tracker.revision(note).written
        own = [
            days[at] for at in range(start, end) if note.lines[at].strip() and not status_lines.is_ours(note.lines[at])
        ]
        day, vague, _ = max(own, default=Written(self.today))
        return When(day, exact=False, vague=vague)

    def goes_ahead(self, proposal: str, doubt: float) -> bool:
        """Tell whether a change with that id is made now, and not proposed or dropped."""
        if proposal in self.verdicts.rejected or proposal in self.record.rejected:
            return False
        return proposal in self.verdicts.accepted or not (doubt or self.settings.review_all)

    def is_recent(self, day: date) -> bool:
        return day > self.today - timedelta(days=self.settings.keep_days)

    def entry(
        self,
        kind: EntryKind,
        passages: tuple[Passage, ...],
        *,
        marker: str,
        title: str,
        reason: str,
        when: When,
        relations: tuple[Relation, ...] = (),
    ) -> Entry:
        """Return the entry for this text. Text that was archived before, in the same period, keeps the entry it has."""
        period = str(when.day) if kind in ("superseded", "reworded") or (when.exact and kind == "story") else ""
        texts = [part for passage in passages for part in (passage.note, flat(passage.lines))]
        entry_id = ids.ENTRY.from_hex(digest(self.record.first_name or self.pages.project, *texts, period))
        first_sync = self.record.cycles[0].time.date() if self.record.cycles else self.today
        page = f"Before {first_sync}" if when.vague else str(when.day)
        new = Entry(entry_id, kind, marker, title, reason, when.day, page, self.today, passages, when.exact, relations)
        known = self.record.entries.get(entry_id)
        return known._replace(passages=passages) if known else new

    def passage(self, note: Note, start: int, end: int) -> tuple[Passage]:
        return (Passage(self.id(note), note.shown[start:end]),)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Those in the record and those of this plan so far, by id."""
        return self.record.entries | {entry.id: entry for entry in self.archived}

    def entry_of(self, line: str) -> Entry | None:
        """Return the entry that a status line stands for."""
        return self.entries.get(found.id) if (found := status_lines.parse(line)) else None

    def wrote(self, line: str) -> bool:
        """Tell whether a line is vaultdream's own, as it was written."""
        return status_lines.is_unedited(line, self.entries)

    def status_line(self, entry: Entry) -> str:
        return str(
            status_lines.Status(entry.marker, entry.day, entry.exact, entry.title, self.pages.entry(entry), entry.id)
        )


def proposal_id(*parts: str) -> str:
    return ids.PROPOSAL.from_hex(digest(*parts))


Step = Callable[[Memory], Iterable[Change | Notice | Question]]
