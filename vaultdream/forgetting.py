"""Decide what `forget` erases: the lines of an entry or a note that nothing else still holds.

A reflection may repeat its source in any words, so it goes with it.
"""

from collections.abc import Iterable, Iterator, Set

from vaultdream.model import Change, Entry, Event, Lines, Notice, Plan, Reflection
from vaultdream.plan import Situation
from vaultdream.record import Record
from vaultdream.reverse import Rewriting
from vaultdream.text import languages, secrets
from vaultdream.text.meaning import cues
from vaultdream.text.ours import principle, status
from vaultdream.text.words import count, flat, words

GAP = "(forgotten)"


def forget(situation: Situation, entries: list[Entry], note: str = "", reflection: str = "") -> Plan:
    """Forget these entries or that reflection, and with `note` also every earlier text of that note."""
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
    # A signal that was accepted is a live rule, so it stays in memory. The vault gives it up.
    marks = tuple(f"#^{entry.id}|source]]" for entry in entries if entry.kind == "signal")
    for revision in (*(each for _, each, _ in record.revisions()), *work.start.tracker.current.values()):
        keys |= {secrets.line_key(line) for line in revision.lines or () if line.endswith(marks)}
    work.found += [
        Notice(
            "not-forgotten", path, "still has the line that you accepted. Delete it there if the agent is to forget it"
        )
        for path, revision in work.start.tracker.current.items()
        if any(line.endswith(marks) for line in revision.lines or ())
    ]
    for place in sorted(set(elsewhere.values())):
        staying = {flat([line]) for line in lines if len(words(line)) > 3 and elsewhere.get(flat([line])) == place}
        if staying:
            work.found.append(
                Notice("not-forgotten", place, f"also has {count(len(staying), 'line')} of that text, which will stay")
            )
    reflections = _erase_reflections(work, ids, keys, reflection)
    keys |= {
        secrets.line_key(line)
        for revision in (*(each for _, each, _ in record.revisions()), *work.start.tracker.seen)
        for line in revision.lines or ()
        if _principle_id(line) in reflections
    }
    _take_out_of_memory(work, ids | reflections)
    work.found += [
        Change("forget", record.notes[entry.passages[0].note].path, entry.id, "erased at the user's wish")
        for entry in entries
    ]
    plan = work.plan()
    events = [
        Event("forgotten", each, tuple(sorted(keys)) if at == 0 else ())
        for at, each in enumerate([*sorted(ids | reflections), *[note] * bool(note)])
    ]
    return plan._replace(events=(*plan.events, *events))


def _take_out_of_memory(work: Rewriting, ids: Set[str]) -> None:
    for revision in work.start.tracker.current.values():
        live = work.notes.get(revision.path)
        if live and (rest := _without(live.shown, ids)) != live.shown:
            if not live.pinned:
                work.write(revision, rest)
            elif len(rest) < len(live.shown):
                work.found.append(Notice("not-forgotten", live.path, "is pinned, so it keeps an erased principle"))


def _erase_reflections(work: Rewriting, entries: Set[str], keys: Set[str], named: str) -> set[str]:
    """Returns the ids of the one that was named, and of all that were made from what is forgotten."""
    record, wanted = work.situation.record, {named} - {""}
    derived = _made_from(record, {*entries, *_quoting(record, keys), *wanted})
    work.found += [Change("forget", "", each, "erased at the user's wish") for each in wanted]
    work.found += [Change("forget", "", each, "a reflection on what was erased") for each in derived]
    work.found += _to_reflect_on_again(record, derived.values(), {*entries, *derived, *wanted})
    if derived:
        work.found.append(
            Notice("reflections", "Reflections", f"lost {count(len(derived), 'line')} made from that text")
        )
    return {*derived, *wanted}


def _quoting(record: Record, keys: Set[str]) -> set[str]:
    """Entries that quote forgotten lines, as what replaced their own."""
    return {
        entry.id
        for entry in record.entries.values()
        for passage in entry.passages
        if any(secrets.line_key(line) in keys for line in passage.replaced_by)
    }


def _made_from(record: Record, sources: Set[str]) -> dict[str, Reflection]:
    """The reflections that cite one of these, at any remove.

    The model saw its whole batch, so a line that does not cite a source goes too if it has a word from nowhere else.
    """
    found: dict[str, Reflection] = {}
    for cycle in record.cycles:
        batch = {event.id for event in cycle.events if event.kind == "reflected"}
        if gone := batch & {*sources, *found}:
            telling = {word for word in _words(record, gone) - _words(record, batch - gone) if len(word) > 4}
            found |= {
                each.id: each
                for each in cycle.reflections
                if record.state(each.id) != "forgotten"
                and not (gone.isdisjoint(each.sources) and telling.isdisjoint(words(each.text)))
            }
    return found


def _words(record: Record, sources: Set[str]) -> set[str]:
    texts = [record.reflections[each].text for each in sources & record.reflections.keys()]
    for each in sources & record.entries.keys():
        texts += (line for passage in record.entries[each].passages for line in passage.lines + passage.replaced_by)
    return set(words("\n".join(texts)))


def _to_reflect_on_again(record: Record, erased: Iterable[Reflection], gone: Set[str]) -> Iterator[Event]:
    """The other sources of an erased reflection, unless one that stays covers them."""
    staying = [each for each in record.reflections.values() if each.id not in gone]
    covered = {source for each in staying if record.state(each.id) != "forgotten" for source in each.sources}
    for source in sorted({source for each in erased for source in each.sources} - covered - set(gone)):
        yield Event("unreflected", source)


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


def _principle_id(line: str) -> str:
    found = principle.parse(line)
    return found.id if found else ""


def _without(lines: Lines, ids: Set[str]) -> Lines:
    """A status line loses its title, and a principle its whole line."""
    kept = (line for line in lines if _principle_id(line) not in ids)
    return tuple(_without_title(line) if _status_id(line) in ids else line for line in kept)


def _without_title(line: str) -> str:
    found = status.parse(line)
    return line[: len(line) - len(line.lstrip())] + str(found._replace(title=GAP)) if found else line
