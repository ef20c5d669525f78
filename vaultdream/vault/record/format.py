"""The record's JSON, as docs/format.md describes it. Each thing is written and read by two functions side by side.

Every stored key is spelt out here, so renaming a field in the code changes nothing in anyone's vault.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import cache
from itertools import chain, groupby
from typing import Any, NamedTuple

from vaultdream.model import Cycle, Entry, Event, Form, Lines, Passage, Reflection, Relation, Revision, Summary, Written

Json = dict[str, Any]

CYCLE, CHANGE, ENTRY, PASSAGE, REFLECTION = "cycle", "change", "archived", "passage", "reflection"
STRUCTURED = frozenset({CYCLE, CHANGE, ENTRY, PASSAGE, REFLECTION})
"""The events that have keys of their own. Any other event is a plain one, and is read back as an `Event`."""

NOTE_DEFAULTS: Json = {
    "bom": False,
    "newline": "\n",
    "final_newline": True,
    "base": "",
    "gone": False,
    "private": False,
    "days": [],
}
"""The values that the header of a patch leaves out."""


class Base(NamedTuple):
    """A revision that a patch or a passage can refer to, with the tag by which the record names it."""

    tag: str
    revision: Revision


Known = Mapping[tuple[str, str], Revision]
"""The revisions that have been read so far, by note id and tag."""


def seen_tag(cycle_id: str) -> str:
    """The tag of the revisions that a cycle found in memory."""
    return f"{cycle_id}s"


def changed_tag(cycle_id: str) -> str:
    """The tag of the revisions that a cycle wrote."""
    return f"{cycle_id}c"


def as_line(event: Json) -> str:
    """Write an event as one line of JSON, without the keys whose text or list is empty."""
    return json.dumps({key: value for key, value in event.items() if value not in ("", (), [])}, ensure_ascii=False)


def write_events(cycle: Cycle, patch_kinds: Sequence[str], bases: Sequence[Mapping[str, Base]]) -> list[Json]:
    """List all of a cycle but its patches. A passage may point into one of the `bases`, which are by note id."""
    events = [_write_cycle(cycle, patch_kinds), *map(_write_summary, cycle.summaries)]
    notes = {passage.note for entry in cycle.entries for passage in entry.passages}
    texts = {note: [_Text.of(by_note[note]) for by_note in bases if note in by_note] for note in notes}
    for entry in cycle.entries:
        events.append(_write_entry(entry))
        events += [_write_passage(entry.id, passage, texts[passage.note]) for passage in entry.passages]
    return [*events, *map(_write_reflection, cycle.reflections), *map(_write_plain, cycle.events)]


def read_events(cycle_id: str, events: Sequence[Json], known: Known) -> Cycle:
    """Rebuild all of a cycle but its revisions, which come from its patches."""

    def of_kind(kind: str) -> Iterable[Json]:
        return (event for event in events if event["event"] == kind)

    passages: dict[str, list[Passage]] = {}
    for event in of_kind(PASSAGE):
        passages.setdefault(event["id"], []).append(_read_passage(event, known))
    return _read_cycle(cycle_id, events[0])._replace(
        summaries=tuple(map(_read_summary, of_kind(CHANGE))),
        entries=tuple(_read_entry(event, passages.get(event["id"], ())) for event in of_kind(ENTRY)),
        reflections=tuple(map(_read_reflection, of_kind(REFLECTION))),
        events=tuple(_read_plain(event) for event in events if event["event"] not in STRUCTURED),
    )


def _write_cycle(cycle: Cycle, patch_kinds: Sequence[str]) -> Json:
    return {
        "event": CYCLE,
        "number": cycle.number,
        "kind": cycle.kind,
        "time": cycle.time.isoformat(),
        "owner": cycle.owner,
        "head": cycle.head,
        "branch": cycle.branch,
        "blocks": list(patch_kinds),
    }


def _read_cycle(cycle_id: str, stored: Json) -> Cycle:
    return Cycle(
        id=cycle_id,
        number=stored["number"],
        kind=stored["kind"],
        time=datetime.fromisoformat(stored["time"]),
        owner=stored["owner"],
        head=stored.get("head", ""),
        branch=stored.get("branch", ""),
    )


def read_position(events: Sequence[Json]) -> tuple[int, str]:
    """The number and the time of the cycle that has these events, by which cycles are put in order."""
    return events[0]["number"], events[0]["time"]


def read_patch_kinds(events: Sequence[Json]) -> list[str]:
    """The kinds of block in which the cycle that has these events wrote its patches."""
    return list(events[0].get("blocks", ()))


def _write_summary(summary: Summary) -> Json:
    return {
        "event": CHANGE,
        "rule": summary.rule,
        "path": summary.path,
        "title": summary.title,
        "reason": summary.reason,
        "entry": summary.entry,
    }


def _read_summary(stored: Json) -> Summary:
    return Summary(
        rule=stored.get("rule", ""),
        path=stored.get("path", ""),
        title=stored.get("title", ""),
        reason=stored.get("reason", ""),
        entry=stored.get("entry", ""),
    )


def _write_entry(entry: Entry) -> Json:
    return {
        "event": ENTRY,
        "id": entry.id,
        "kind": entry.kind,
        "marker": entry.marker,
        "title": entry.title,
        "reason": entry.reason,
        "page": entry.page,
        "exact": entry.exact,
        "relations": [[relation.label, relation.target, relation.text] for relation in entry.relations],
        "seal": entry.seal,
        "day": entry.day.isoformat(),
        "archived": entry.archived.isoformat(),
    }


def _read_entry(stored: Json, passages: Iterable[Passage]) -> Entry:
    return Entry(
        id=stored["id"],
        kind=stored["kind"],
        marker=stored.get("marker", ""),
        title=stored.get("title", ""),
        reason=stored.get("reason", ""),
        page=stored["page"],
        exact=stored["exact"],
        relations=tuple(
            Relation(label=label, target=target, text=text) for label, target, text in stored.get("relations", ())
        ),
        seal=stored.get("seal", ""),
        day=date.fromisoformat(stored["day"]),
        archived=date.fromisoformat(stored["archived"]),
        passages=tuple(passages),
    )


class _Text(NamedTuple):
    """A text that the record has, with the places of each of its lines."""

    tag: str
    lines: Lines
    places: Mapping[str, Sequence[int]]

    @classmethod
    def of(cls, base: Base) -> "_Text":
        tag, revision = base
        places = defaultdict(list)
        for at, line in enumerate(revision.lines or ()):
            places[line].append(at)
        return cls(tag, revision.lines or (), places)


def _write_passage(entry_id: str, passage: Passage, texts: Sequence[_Text]) -> Json:
    """Where the record has a passage's text already, the passage only says where."""
    head = {"event": PASSAGE, "id": entry_id, "note": passage.note, "replaced_by": passage.replaced_by}
    size = len(passage.lines)
    for tag, lines, places in texts:
        for start in places.get(passage.lines[0], ()) if size else ():
            if lines[start : start + size] == passage.lines:
                return head | {"in": tag, "from": start + 1, "to": start + size}
    return head | {"lines": passage.lines}


def _read_passage(stored: Json, known: Known) -> Passage:
    source = known.get((stored["note"], stored.get("in", "")))
    lines = (source.lines or ())[stored["from"] - 1 : stored["to"]] if source else _lines(stored, "lines")
    return Passage(note=stored["note"], lines=lines, replaced_by=_lines(stored, "replaced_by"))


def _write_reflection(reflection: Reflection) -> Json:
    return {
        "event": REFLECTION,
        "id": reflection.id,
        "tier": reflection.tier,
        "text": reflection.text,
        "importance": reflection.importance,
        "sources": reflection.sources,
        "since": reflection.since.isoformat(),
        "until": reflection.until.isoformat(),
        "batch": reflection.batch,
    }


def _read_reflection(stored: Json) -> Reflection:
    return Reflection(
        id=stored["id"],
        tier=stored["tier"],
        text=stored["text"],
        importance=stored["importance"],
        sources=tuple(stored["sources"]),
        since=date.fromisoformat(stored["since"]),
        until=date.fromisoformat(stored["until"]),
        batch=stored["batch"],
    )


def _write_plain(event: Event) -> Json:
    if not event.kind or event.kind in STRUCTURED:
        raise ValueError(f"A plain event cannot have the kind {event.kind!r}, since it would not be read back.")
    return {"event": event.kind, "id": event.id, "lines": event.lines, "replaced_by": event.replaced_by}


def _read_plain(stored: Json) -> Event:
    return Event(
        kind=stored["event"],
        id=str(stored.get("id", "")),
        lines=_lines(stored, "lines"),
        replaced_by=_lines(stored, "replaced_by"),
    )


def _lines(stored: Json, key: str) -> Lines:
    """The lines under a key. An event from a later version may hold something else there, which is left out."""
    value = stored.get(key)
    return tuple(line for line in value if isinstance(line, str)) if isinstance(value, list) else ()


def write_end(paths_left: Collection[str]) -> Json:
    """The event that closes a cycle, with the notes that it had to leave as they were."""
    return {"event": "finished", "left": sorted(paths_left)}


def read_end(stored: Json) -> Lines:
    """The paths of the notes that a finished cycle had to leave as they were."""
    return _lines(stored, "left")


def write_note(revision: Revision, base_tag: str) -> Json:
    """The header of a patch, which holds all of a revision but its lines."""
    header = {
        "path": revision.path,
        "id": revision.note,
        "topic": revision.topic,
        "encoding": revision.form.encoding,
        "bom": revision.form.bom,
        "newline": revision.form.newline,
        "final_newline": revision.form.final_newline,
        "base": base_tag,
        "gone": revision.lines is None,
        "private": revision.private,
        "days": [[len(list(run)), _write_day(written)] for written, run in groupby(revision.written)],
    }
    return {key: value for key, value in header.items() if key not in NOTE_DEFAULTS or value != NOTE_DEFAULTS[key]}


def read_note(stored: Json) -> tuple[Revision, str]:
    """Read the header of a patch, and return its revision and the tag of its base. The revision has no lines yet."""
    header = NOTE_DEFAULTS | stored
    revision = Revision(
        path=header["path"],
        note=header["id"],
        topic=header["topic"],
        form=Form(
            encoding=header.get("encoding", "utf-8"),
            bom=header["bom"],
            newline=header["newline"],
            final_newline=header["final_newline"],
        ),
        lines=None if header["gone"] else (),
        private=header["private"],
        written=tuple(chain.from_iterable([_read_day(stamp)] * length for length, stamp in header["days"])),
    )
    return revision, header["base"]


def _write_day(written: Written) -> str:
    return written.day.isoformat() + ("?" if written.vague else "") + ("!" if written.sure else "")


@cache
def _read_day(stamp: str) -> Written:
    return Written(day=date.fromisoformat(stamp[:10]), vague="?" in stamp, sure="!" in stamp)
