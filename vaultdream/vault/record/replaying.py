"""The record's blocks to cycles. This needs no order of pages, and skips events that it does not know."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import chain
from typing import Any

from vaultdream.errors import VaultdreamError
from vaultdream.model import (
    FORMAT,
    Cycle,
    Entry,
    Event,
    Lines,
    Notice,
    Passage,
    Reflection,
    Relation,
    Revision,
    Summary,
)
from vaultdream.record import Record
from vaultdream.vault.page import Page, key_of
from vaultdream.vault.record import patches
from vaultdream.vault.record.blocks import Fenced

Json = dict[str, Any]
Key = tuple[str, str, int]
"""A block's cycle, kind and part."""


EVENTS = {
    *("pruned", "returned", "forgotten", "reworded", "unlogged", "hidden", "undone", "rebuilt", "held", "gap"),
    *("decided", "declined", "released", "rejected", "flowed", "conflict", "workspace", "reflected", "unreflected"),
}


@dataclass
class Replay:
    """The record as read, with what was wrong with it."""

    cycles: list[Cycle] = field(default_factory=list)
    flaws: list[tuple[str, Notice]] = field(default_factory=list)  # Each with the id or number of its cycle.
    have: set[Key] = field(default_factory=set)  # The intact blocks.
    pending: Cycle | None = None  # The last cycle, with all that it meant to do, if it was cut short.
    known: dict[tuple[str, str], Revision] = field(default_factory=dict)
    last: dict[str, tuple[str, Revision]] = field(default_factory=dict)
    pages: dict[str, int] = field(default_factory=dict)  # The pages that it was read from: content key and size.

    @property
    def record(self) -> Record:
        return Record(tuple(self.cycles))

    @property
    def faults(self) -> list[Notice]:
        """The flaws that no repair has recorded as a gap."""
        lost = self.record.lost if self.flaws else frozenset()
        return list(dict.fromkeys(notice for cycle, notice in self.flaws if cycle not in lost))

    def add(self, revisions: Iterable[Revision], tag: str) -> None:
        for revision in revisions:
            self.known[revision.note, tag] = revision
            self.last[revision.note] = tag, revision


def read(pages: Mapping[str, Page]) -> Replay:
    """The pages by the names that the user knows them by."""
    replay, damaged = Replay(), dict[Key, str]()
    found = _intact(pages, damaged)
    replay.flaws += [
        (key[0], Notice("record", name, f"the text of cycle {key[0]} has been altered"))
        for key, name in damaged.items()
        if key not in found
    ]
    _add(replay, found, pages)
    return replay


def read_on(earlier: Replay, pages: Mapping[str, Page]) -> Replay:
    """The same as `read`. Where the record has only grown since `earlier`, it goes on from there."""
    new = {name: page for name, page in pages.items() if page.content_key not in earlier.pages}
    gone = earlier.pages.keys() - {page.content_key for page in pages.values()}
    grown = {
        name: key
        for key in gone
        for name, page in new.items()
        if key_of((page.data or b"")[: earlier.pages[key]]) == key
    }
    if not earlier.pages or earlier.faults or gone - set(grown.values()):
        return read(pages)
    known = {name: earlier.pages[key] for name, key in grown.items()}
    damaged: dict[Key, str] = {}
    found = {key: block for key, block in _intact(new, damaged, known).items() if key not in earlier.have}
    end = found.pop((earlier.pending.id, "end", 1), None) if earlier.pending else None
    begun, last = {key[0] for key in earlier.have}, max((cycle.number for cycle in earlier.cycles), default=0)
    if (
        damaged
        or any(key[0] in begun for key in found)
        or any(each[1][0]["number"] <= last for each in _cycles_in(found))
    ):
        return read(pages)
    replay = Replay(earlier.cycles[:], [], set(earlier.have), earlier.pending, dict(earlier.known), dict(earlier.last))
    if earlier.pending and end:
        replay.have.add(end[:3])
        replay.cycles.pop()
        _close(replay, earlier.pending, end.lines)
    _add(replay, found, pages)
    return replay


def _intact(pages: Mapping[str, Page], damaged: dict[Key, str], known: Mapping[str, int] = {}) -> dict[Key, Fenced]:
    """`known` says how many bytes of a page have been read before."""
    found = {}
    for name, page in pages.items():
        for block in page.blocks(known.get(name, 0)):
            if block.format > FORMAT:
                raise VaultdreamError(
                    f"{name} has format {block.format}, from a newer vaultdream; this one reads format {FORMAT}. "
                    "Nothing was changed. Upgrade vaultdream."
                )
            if block.intact:
                found[block[:3]] = block
            else:
                damaged[block[:3]] = name
    return found


def _add(replay: Replay, found: dict[Key, Fenced], pages: Mapping[str, Page]) -> None:
    replay.have |= found.keys()
    replay.pages = {page.content_key: page.card.size for page in pages.values()}
    for cycle, events, kinds in _cycles_in(found):
        _replay(replay, cycle, events, kinds)
    numbers = {cycle.number for cycle in replay.cycles}
    absent = [str(number) for number in range(1, max(numbers, default=0)) if number not in numbers]
    lost = replay.record.lost if absent else frozenset()
    if missing := [number for number in absent if number not in lost]:
        notice = Notice("record", "Changes", f"lacks {len(missing)} of its cycles, from number {missing[0]}")
        replay.flaws += [(number, notice) for number in missing]


def _cycles_in(found: dict[Key, Fenced]) -> list[tuple[str, list[Json], dict[str, list[Fenced]]]]:
    """In their order, each with its events, and its blocks of each kind if none is missing."""
    parts: dict[str, dict[str, dict[int, Fenced]]] = defaultdict(lambda: defaultdict(dict))
    for (cycle, kind, part), block in found.items():
        parts[cycle][kind][part] = block
    whole = {cycle: {kind: _complete(each) for kind, each in kinds.items()} for cycle, kinds in parts.items()}
    cycles = [
        (cycle, json.loads(f"[{','.join(_lines(kinds['events']))}]"), kinds)
        for cycle, kinds in whole.items()
        if kinds.get("events")
    ]
    return sorted(cycles, key=lambda each: (each[1][0]["number"], each[1][0]["time"], each[0]))


def _complete(parts: dict[int, Fenced]) -> list[Fenced]:
    return [block for _, block in sorted(parts.items())] if len(parts) == next(iter(parts.values())).parts else []


def _lines(found: Iterable[Fenced]) -> Iterator[str]:
    return chain.from_iterable(block.lines for block in found)


def _replay(replay: Replay, cycle_id: str, events: list[Json], kinds: dict[str, list[Fenced]]) -> None:
    head = events[0]
    lacking = [kind for kind in head.get("blocks", ()) if not kinds.get(kind)]
    if lacking:
        replay.flaws.append((cycle_id, Notice("record", "Changes", f"cycle {cycle_id} lacks its patches")))

    def revisions(kind: str) -> Iterator[Revision]:
        for each in patches.read(_lines(kinds.get(kind, ())), replay.known):
            if isinstance(each, str):
                text = f"cycle {cycle_id} builds on a text of {each} that is missing"
                replay.flaws.append((cycle_id, Notice("record", "Changes", text)))
            else:
                yield each

    seen = tuple(revisions("seen"))
    replay.add(seen, f"{cycle_id}s")
    cycle = Cycle(
        cycle_id,
        head["number"],
        head["kind"],
        datetime.fromisoformat(head["time"]),
        head["owner"],
        seen,
        tuple(revisions("changed")),
        summaries=tuple(
            Summary(*(each.get(key, "") for key in Summary._fields)) for each in events if each["event"] == "change"
        ),
        entries=tuple(_entries(events, replay)),
        events=tuple(
            Event(each["event"], each.get("id", ""), tuple(each.get("lines", ())), tuple(each.get("replaced_by", ())))
            for each in events
            if each["event"] in EVENTS
        ),
        head=head.get("head", ""),
        branch=head.get("branch", ""),
        reflections=tuple(_reflection(each) for each in events if each["event"] == "reflection"),
    )
    _close(replay, cycle, tuple(_lines(kinds.get("end", ()))))


def _close(replay: Replay, cycle: Cycle, end: Lines) -> None:
    """A cycle with no end is taken to have changed nothing yet."""
    cycle = cycle._replace(finished=bool(end))
    replay.pending = None if end else cycle
    left = json.loads(end[0]).get("left", ()) if end else [revision.path for revision in cycle.changed]
    entries = {entry.id: entry for each in (*replay.cycles, cycle) for entry in each.entries} if left else {}
    cycle = as_done(cycle, left, entries)
    replay.add(cycle.changed, f"{cycle.id}c")
    replay.cycles.append(cycle)


def as_done(cycle: Cycle, left: Collection[str], entries: dict[str, Entry]) -> Cycle:
    """A cycle less what it did not get to do in the notes that it `left`."""
    if not left:
        return cycle
    notes = {revision.note for revision in cycle.changed if revision.path in left}

    def happened(event: Event) -> bool:
        moved = event.kind in ("pruned", "returned") and event.id in entries
        return event.kind != "undone" and not (
            moved and any(passage.note in notes for passage in entries[event.id].passages)
        )

    changed = tuple(revision for revision in cycle.changed if revision.note not in notes)
    summaries = tuple(each for each in cycle.summaries if each.path not in left or each.rule == "rescue")
    return cycle._replace(changed=changed, summaries=summaries, events=tuple(filter(happened, cycle.events)))


def _entries(events: list[Json], replay: Replay) -> Iterator[Entry]:
    passages = defaultdict(list)
    for each in events:
        if each["event"] == "passage":
            source = replay.known.get((each["note"], each.get("in", "")))
            lines = (source.lines or ())[each["from"] - 1 : each["to"]] if source else tuple(each.get("lines", ()))
            passages[each["id"]].append(Passage(each["note"], lines, tuple(each.get("replaced_by", ()))))
    for each in events:
        if each["event"] == "archived":
            yield Entry(
                each["id"],
                each["kind"],
                each.get("marker", ""),
                each.get("title", ""),
                each.get("reason", ""),
                date.fromisoformat(each["day"]),
                each["page"],
                date.fromisoformat(each["archived"]),
                tuple(passages[each["id"]]),
                each["exact"],
                tuple(Relation(*one) for one in each.get("relations", ())),
                each.get("seal", ""),
            )


def _reflection(found: Json) -> Reflection:
    return Reflection(
        found["id"],
        found["tier"],
        found["text"],
        found["importance"],
        tuple(found["sources"]),
        date.fromisoformat(found["since"]),
        date.fromisoformat(found["until"]),
        found["batch"],
    )
