"""A cycle as the record's blocks. `replaying` reads them back."""

from collections.abc import Collection, Iterator
from itertools import chain

from vaultdream.model import (
    Cycle,
    Entry,
    Passage,
    Reflection,
    Revision,
)
from vaultdream.vault.record import blocks, patches
from vaultdream.vault.record.blocks import Fenced
from vaultdream.vault.record.replaying import Json, Replay


def write(cycle: Cycle, replay: Replay) -> Iterator[Fenced]:
    """The events come last: once they are there, so is the rest."""
    seen = {revision.note: (f"{cycle.id}s", revision) for revision in cycle.seen}
    kinds = (("changed", cycle.changed, replay.last | seen), ("seen", cycle.seen, replay.last))
    hidden = {key for event in cycle.events if event.kind == "hidden" for key in event.lines}
    for kind, revisions, bases in kinds:
        lines = chain.from_iterable(patches.write(each, bases.get(each.note), hidden) for each in revisions)
        yield from blocks.split(cycle.id, kind, lines)
    head = {
        "event": "cycle",
        "number": cycle.number,
        "kind": cycle.kind,
        "time": cycle.time.isoformat(),
        "owner": cycle.owner,
    }
    events: list[Json] = [
        head
        | {"head": cycle.head, "branch": cycle.branch, "blocks": [kind for kind, revisions, _ in kinds if revisions]}
    ]
    events += [{"event": "change", **summary._asdict()} for summary in cycle.summaries]
    for entry in cycle.entries:
        events.append(_entry_json(entry))
        events += [
            _passage_json(entry, each, [base for base in (seen.get(each.note), replay.last.get(each.note)) if base])
            for each in entry.passages
        ]
    events += map(_reflection_json, cycle.reflections)
    events += [
        {"event": event.kind, "id": event.id, "lines": event.lines, "replaced_by": event.replaced_by}
        for event in cycle.events
    ]
    yield from blocks.split(cycle.id, "events", map(dumps, events))


def end(cycle: str, left: Collection[str]) -> Fenced:
    """The mark that a cycle has finished, with the notes that it had to leave as they were."""
    return next(blocks.split(cycle, "end", [dumps({"event": "finished", "left": sorted(left)})]))


def dumps(event: Json) -> str:
    return patches.as_json({key: value for key, value in event.items() if value not in ("", (), [])})


def _entry_json(entry: Entry) -> Json:
    plain = {
        key: getattr(entry, key)
        for key in ("id", "kind", "marker", "title", "reason", "page", "exact", "relations", "seal")
    }
    return {"event": "archived", **plain, "day": str(entry.day), "archived": str(entry.archived)}


def _passage_json(entry: Entry, passage: Passage, bases: list[tuple[str, Revision]]) -> Json:
    """Where the record has the text already, the passage only says where."""
    head = {"event": "passage", "id": entry.id, "note": passage.note, "replaced_by": passage.replaced_by}
    for tag, revision in bases:
        lines, size = revision.lines or (), len(passage.lines)
        for start, line in enumerate(lines):
            if line == passage.lines[0] and lines[start : start + size] == passage.lines:
                return head | {"in": tag, "from": start + 1, "to": start + size}
    return head | {"lines": passage.lines}


def _reflection_json(reflection: Reflection) -> Json:
    return {
        "event": "reflection",
        **reflection._asdict(),
        "since": str(reflection.since),
        "until": str(reflection.until),
    }
