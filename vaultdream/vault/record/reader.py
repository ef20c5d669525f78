"""Read the record's blocks back into cycles. The pages and their blocks may come in any order."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from vaultdream.errors import VaultdreamError
from vaultdream.markdown import encoding
from vaultdream.model import FORMAT, Cycle, Entry, Event, Lines, Notice, Revision
from vaultdream.notes.record import Record
from vaultdream.storage import disk
from vaultdream.vault.page import Page, key_of
from vaultdream.vault.record import blocks, format, patches
from vaultdream.vault.record.blocks import Fenced, Key
from vaultdream.vault.record.format import Base, Json


class StoredCycle(NamedTuple):
    """What the record holds of one cycle. A kind of block that lacks one of its parts is listed with none."""

    id: str
    events: list[Json]
    blocks: dict[str, list[Fenced]]

    def lines(self, kind: str) -> Iterator[str]:
        return _lines(self.blocks.get(kind, ()))


@dataclass
class Replay:
    """The cycles that have been read, what was wrong with them, and what it takes to read on from there."""

    cycles: list[Cycle] = field(default_factory=list)
    # Each flaw comes with the id or the number of the cycle that it concerns.
    flaws: list[tuple[str, Notice]] = field(default_factory=list)
    # These are the keys of the blocks that were found intact.
    have: set[Key] = field(default_factory=set)
    # If the last cycle was cut short, this is that cycle with all that it meant to do.
    pending: Cycle | None = None
    # Every revision is kept by its note's id and its tag, and each note's last one by the id alone.
    known: dict[tuple[str, str], Revision] = field(default_factory=dict)
    last: dict[str, Base] = field(default_factory=dict)
    # The size of each page that was read is kept by the hash of its content.
    pages: dict[str, int] = field(default_factory=dict)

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
            self.last[revision.note] = Base(tag, revision)


def read(pages: Mapping[str, Page]) -> Replay:
    """Read the whole record. The pages are given by the names under which a flaw is to be reported."""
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
    """Give the same result as `read`. If the record has only grown since `earlier`, just the new blocks are read."""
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
    end = found.pop((earlier.pending.id, blocks.END, 1), None) if earlier.pending else None
    begun, last = {key[0] for key in earlier.have}, max((cycle.number for cycle in earlier.cycles), default=0)
    if (
        damaged
        or any(key[0] in begun for key in found)
        or any(format.read_position(stored.events)[0] <= last for stored in _cycles_in(found))
    ):
        return read(pages)
    replay = Replay(earlier.cycles[:], [], set(earlier.have), earlier.pending, dict(earlier.known), dict(earlier.last))
    if earlier.pending and end:
        replay.have.add(end.key)
        replay.cycles.pop()
        _close(replay, earlier.pending, end.lines)
    _add(replay, found, pages)
    return replay


def blocks_on(page: Page, bytes_already_read: int = 0) -> list[Fenced]:
    """Return the record's blocks on a page.

    A caller that has read the start of the page can skip that part. Blocks near the boundary may be returned again.
    """
    data = disk.read(page.path) or b""
    start = max(0, data.rfind(b"\n\n", 0, bytes_already_read))
    return list(blocks.find(encoding.decode(data[start:])[0]))


def _intact(pages: Mapping[str, Page], damaged: dict[Key, str], known: Mapping[str, int] = {}) -> dict[Key, Fenced]:
    """Return the intact blocks, and add the others to `damaged`. `known` says how many bytes of a page to skip."""
    found = {}
    for name, page in pages.items():
        for block in blocks_on(page, known.get(name, 0)):
            if block.format > FORMAT:
                raise VaultdreamError(
                    f"{name} has format {block.format}, from a newer vaultdream; this one reads format {FORMAT}. "
                    "Nothing was changed. Upgrade vaultdream."
                )
            if block.intact:
                found[block.key] = block
            else:
                damaged[block.key] = name
    return found


def _add(replay: Replay, found: dict[Key, Fenced], pages: Mapping[str, Page]) -> None:
    replay.have |= found.keys()
    replay.pages = {page.content_key: page.card.size for page in pages.values()}
    for stored in _cycles_in(found):
        _replay(replay, stored)
    numbers = {cycle.number for cycle in replay.cycles}
    absent = [str(number) for number in range(1, max(numbers, default=0)) if number not in numbers]
    lost = replay.record.lost if absent else frozenset()
    if missing := [number for number in absent if number not in lost]:
        notice = Notice("record", "Changes", f"lacks {len(missing)} of its cycles, from number {missing[0]}")
        replay.flaws += [(number, notice) for number in missing]


def _cycles_in(found: dict[Key, Fenced]) -> list[StoredCycle]:
    """Sort blocks into cycles, oldest first. A cycle whose events are incomplete is left out."""
    parts: dict[str, dict[str, dict[int, Fenced]]] = defaultdict(lambda: defaultdict(dict))
    for (cycle_id, kind, part), block in found.items():
        parts[cycle_id][kind][part] = block
    cycles = []
    for cycle_id, by_kind in parts.items():
        whole = {kind: _complete(numbered) for kind, numbered in by_kind.items()}
        if whole.get(blocks.EVENTS):
            cycles.append(StoredCycle(cycle_id, json.loads(f"[{','.join(_lines(whole[blocks.EVENTS]))}]"), whole))
    return sorted(cycles, key=lambda stored: (format.read_position(stored.events), stored.id))


def _complete(parts: dict[int, Fenced]) -> list[Fenced]:
    return [block for _, block in sorted(parts.items())] if len(parts) == next(iter(parts.values())).parts else []


def _lines(found: Iterable[Fenced]) -> Iterator[str]:
    return chain.from_iterable(block.lines for block in found)


def _replay(replay: Replay, stored: StoredCycle) -> None:
    def report(text: str) -> None:
        replay.flaws.append((stored.id, Notice("record", "Changes", f"cycle {stored.id} {text}")))

    def revisions(kind: str) -> Iterator[Revision]:
        for result in patches.read(stored.lines(kind), replay.known):
            if isinstance(result, patches.MissingBase):
                report(f"builds on a text of {result.path} that is missing")
            else:
                yield result

    if not all(stored.blocks.get(kind) for kind in format.read_patch_kinds(stored.events)):
        report("lacks its patches")
    seen = tuple(revisions(blocks.SEEN))
    replay.add(seen, format.seen_tag(stored.id))
    changed = tuple(revisions(blocks.CHANGED))
    cycle = format.read_events(stored.id, stored.events, replay.known)._replace(seen=seen, changed=changed)
    _close(replay, cycle, tuple(stored.lines(blocks.END)))


def _close(replay: Replay, cycle: Cycle, end: Lines) -> None:
    """Add a cycle to the replay, given the lines of its end mark. Without one, it has changed nothing yet."""
    cycle = cycle._replace(finished=bool(end))
    replay.pending = None if end else cycle
    left = format.read_end(json.loads(end[0])) if end else [revision.path for revision in cycle.changed]
    entries = {entry.id: entry for known in (*replay.cycles, cycle) for entry in known.entries} if left else {}
    cycle = as_done(cycle, left, entries)
    replay.add(cycle.changed, format.changed_tag(cycle.id))
    replay.cycles.append(cycle)


def as_done(cycle: Cycle, left: Collection[str], entries: dict[str, Entry]) -> Cycle:
    """Return a cycle without what it did not get to do in the notes that it `left`."""
    if not left:
        return cycle
    notes = {revision.note for revision in cycle.changed if revision.path in left}

    def happened(event: Event) -> bool:
        if cycle.kind == "merge":  # Its other events tell what happened on other machines.
            return not (event.kind == "merged" and event.id in left)
        moved = event.kind in ("pruned", "returned") and event.id in entries
        return event.kind != "undone" and not (
            moved and any(passage.note in notes for passage in entries[event.id].passages)
        )

    changed = tuple(revision for revision in cycle.changed if revision.note not in notes)
    summaries = tuple(summary for summary in cycle.summaries if summary.path not in left or summary.rule == "rescue")
    return cycle._replace(changed=changed, summaries=summaries, events=tuple(filter(happened, cycle.events)))
