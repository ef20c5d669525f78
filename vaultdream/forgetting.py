"""Decide what `forget` erases: the lines of an entry or a note that nothing else still holds."""

from dataclasses import replace

from vaultdream.model import Change, Entry, Event, Notice, Plan
from vaultdream.plan import Situation
from vaultdream.reverse import Rewriting
from vaultdream.text import cues, languages, secrets, status
from vaultdream.text.words import count, flat, words

GAP = "(forgotten)"


def forget(situation: Situation, entries: list[Entry], note: str = "") -> Plan:
    """Forget these entries, and with `note` also every earlier text of that note."""
    record, work = situation.record, Rewriting(situation)
    ids = {entry.id for entry in entries}
    lines = {line for entry in entries for passage in entry.passages for line in passage.lines}
    lines |= {
        line
        for _, revision, _ in record.revisions()
        for line in revision.lines or ()
        if revision.note == note or _status_id(line) in ids
    }
    elsewhere = _standing_elsewhere(work, entries, note)
    keys = {secrets.line_key(line) for line in lines if not _is_empty(line) and flat([line]) not in elsewhere}
    for place in sorted(set(elsewhere.values())):
        staying = {flat([line]) for line in lines if len(words(line)) > 3 and elsewhere.get(flat([line])) == place}
        if staying:
            work.found.append(
                Notice("not-forgotten", place, f"also has {count(len(staying), 'line')} of that text, which will stay")
            )
    for revision in work.start.tracker.current.values():
        live = work.notes.get(revision.path)
        if live and not live.pinned and any(_status_id(line) in ids for line in live.shown):
            work.write(
                revision, tuple(_without_title(line) if _status_id(line) in ids else line for line in live.shown)
            )
    work.found += [
        Change("forget", record.notes[entry.passages[0].note].path, entry.id, "erased at the user's wish")
        for entry in entries
    ]
    plan = work.plan()
    events = [
        Event("forgotten", each, tuple(sorted(keys)) if at == 0 else ())
        for at, each in enumerate([*sorted(ids), *[note] * bool(note)])
    ]
    return replace(plan, events=(*plan.events, *events))


def _standing_elsewhere(work: Rewriting, entries: list[Entry], note: str) -> dict[str, str]:
    """Lines that live on in memory or in other entries, and where. Text that is in memory whole is meant too."""
    record, places = work.situation.record, dict[str, str]()
    for entry in record.entries.values():
        if entry not in entries and record.state(entry.id) != "forgotten":
            places |= {
                flat([line]): entry.id for passage in entry.passages for line in passage.lines if not status.parse(line)
            }
    for revision in work.start.tracker.current.values():
        text = flat(revision.lines or ())
        whole = {
            flat([line])
            for entry in entries
            for passage in entry.passages
            if passage.note == revision.note and entry.kind != "duplicate" and flat(passage.lines) in text
            for line in passage.lines
        }
        if revision.note != note:
            places |= {
                key: revision.path
                for line in revision.lines or ()
                if (key := flat([line])) not in whole and not status.parse(line)
            }
    return places


def _is_empty(line: str) -> bool:
    """A fence or a label such as "Fix:" tells nothing, and other notes will need it again."""
    reading = cues.read(flat([line]), languages.ENGLISH)
    label = (
        reading.is_just("story_label")
        or reading.is_just("live_label")
        or line.strip() in ("metadata:", "type: project")
    )
    return not words(line) or label or line.lstrip().startswith(("```", "~~~")) or line == secrets.FORGOTTEN


def _status_id(line: str) -> str:
    found = status.parse(line)
    return found.id if found and found.title != GAP else ""


def _without_title(line: str) -> str:
    found = status.parse(line)
    return line[: len(line) - len(line.lstrip())] + str(found._replace(title=GAP)) if found else line
