"""Decide what `forget` erases: the lines of an entry or a note that nothing else still holds.

A reflection may repeat its source in any words, so it goes with it.
"""

from collections.abc import Iterable, Iterator, Set
from itertools import pairwise

from vaultdream.language import cues, vocabulary
from vaultdream.language.words import count, flat, plain, words
from vaultdream.markdown import diff
from vaultdream.model import Change, Entry, Event, Lines, Notice, Plan, Reflection
from vaultdream.notes import principle_lines, secrets, status_lines
from vaultdream.notes.record import Record
from vaultdream.notes.wordings import HiddenText, Wording
from vaultdream.planner.plan import Situation
from vaultdream.planner.rewriting import Rewriting
from vaultdream.planner.undo import begin, finish

GAP = "(forgotten)"
MARKS = (secrets.REDACTED, secrets.PRIVATE, secrets.FORGOTTEN)


def forget(situation: Situation, entries: list[Entry], note: str = "", reflection: str = "") -> Plan:
    """Forget these entries or that reflection, and with `note` also every earlier text of that note."""
    record, work = situation.record, begin(situation)
    ids = {entry.id for entry in entries}
    lines = {line for entry in entries for passage in entry.passages for line in passage.lines}
    lines |= {
        line
        for _, revision, _ in record.revisions()
        for line in revision.lines or ()
        if revision.note == note or _status_id(line) in ids
    }
    lines |= _earlier_wordings(record, {passage.note for entry in entries for passage in entry.passages}, lines)
    return _erase(work, entries, lines, note, reflection)


def forget_hidden(situation: Situation, note: str) -> Plan:
    """Forget the lines of a note's past that hold what is now private or known for a secret, and nothing else."""
    record, work = situation.record, begin(situation)
    lines = _exposed_lines(work, note)
    if not lines:
        return Plan(notices=(Notice("nothing", "", f"The vault has nothing that {record.notes[note].path} hides"),))
    lines |= _earlier_wordings(record, {note}, lines)
    # An entry's title cannot be masked, so an entry that is named after such a line goes whole.
    entries = [
        entry
        for entry in record.entries.values()
        if record.state(entry.id) != "forgotten"
        and any(passage.note == note and _is_named_after(entry, lines & {*passage.lines}) for passage in entry.passages)
    ]
    lines |= {line for entry in entries for passage in entry.passages for line in passage.lines}
    work.found.append(Change("forget", record.notes[note].path, "hidden text", "erased at the user's wish"))
    return _erase(work, entries, lines, hidden_of=note)


def _exposed_lines(work: Rewriting, note: str) -> set[str]:
    """Return the lines that the record has of a note, and that it would not be given today."""
    record, live = work.record, work.notes.get(work.paths.get(note, ""))
    events = (
        *(event for _, event in record.events("hidden")),
        *(found for found in work.found if isinstance(found, Event)),
    )
    keys = {key for event in events if event.kind == "hidden" and event.id == note for key in event.lines}
    texts = _texts_of(record, {note})
    hidden = HiddenText(live, live.hidden) if live else None
    found = {
        line for text in texts for line, shown in zip(text, secrets.redact(text), strict=True) if line != shown
    } | {line for line in set().union(*texts) if secrets.line_key(line) in keys or (hidden and hidden.is_in(line))}
    return {line for line in found - set(live.shown if live else ()) if not _is_empty(line)}


def _texts_of(record: Record, notes: Set[str]) -> set[Lines]:
    """Return every text that the record has of these notes, as revisions and in entries."""
    passages = [passage for entry in record.entries.values() for passage in entry.passages if passage.note in notes]
    return {
        *(revision.lines or () for _, revision, _ in record.revisions() if revision.note in notes),
        *(text for passage in passages for text in (passage.lines, passage.replaced_by)),
    }


def _is_named_after(entry: Entry, lines: Set[str]) -> bool:
    title = " ".join(words(entry.title)[:4])
    return bool(title) and any(title in " ".join(words(plain(line))) for line in lines)


def _earlier_wordings(record: Record, notes: Set[str], lines: Set[str]) -> set[str]:
    """Follow these lines back through their notes' revisions, and return the lines that they were rewritten from."""
    found = set(lines)
    for note in notes:
        texts = [revision.lines or () for _, revision, _ in record.revisions() if revision.note == note]
        for new, old in pairwise(reversed(texts)):
            for hunk in diff.hunks(old, new):
                became = [line for line in new[hunk.new_start : hunk.new_end] if line in found]
                wording = Wording(line for line in became if not status_lines.is_ours(line))
                found.update(filter(wording.may_come_from, old[hunk.start : hunk.end]))
    return found - lines


def _erase(
    work: Rewriting, entries: list[Entry], lines: Set[str], note: str = "", reflection: str = "", hidden_of: str = ""
) -> Plan:
    record, ids = work.record, {entry.id for entry in entries}
    elsewhere = _standing_elsewhere(work, entries, note, hidden_of)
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
    plan = finish(work)
    subjects = [*sorted(ids | reflections), *filter(None, (note, hidden_of and f"{hidden_of}/hidden"))]
    events = [
        Event("forgotten", subject, tuple(sorted(keys)) if at == 0 else ()) for at, subject in enumerate(subjects)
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
    record, wanted = work.record, {named} - {""}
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


def _standing_elsewhere(work: Rewriting, entries: list[Entry], note: str, hidden_of: str) -> dict[str, str]:
    """Lines that live on in memory or in other entries, and where. Text that is in memory whole is meant too."""
    record, places = work.record, dict[str, str]()
    notes = {passage.note for entry in entries for passage in entry.passages}
    for entry in record.entries.values():
        if entry not in entries and record.state(entry.id) != "forgotten":
            # A rewording in the same note is only an earlier form of the text, and so gives it up.
            others = (
                passage
                for passage in entry.passages
                if passage.note != hidden_of and not (entry.kind == "reworded" and passage.note in notes)
            )
            places |= {
                flat([line]): entry.id for passage in others for line in passage.lines if not status_lines.parse(line)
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
                if (key := flat([line])) not in whole and not status_lines.parse(line)
            }
    return places


def _is_empty(line: str) -> bool:
    """A fence or a label such as "Fix:" tells nothing, and other notes will need it again."""
    reading = cues.read(flat([line]), vocabulary.ENGLISH)
    label = (
        reading.is_just("story_label")
        or reading.is_just("live_label")
        or line.strip() in ("metadata:", "type: project")
    )
    return not words(line) or label or line.lstrip().startswith(("```", "~~~")) or line.strip() in MARKS


def _status_id(line: str) -> str:
    found = status_lines.parse(line)
    return found.id if found and found.title != GAP else ""


def _principle_id(line: str) -> str:
    found = principle_lines.parse(line)
    return found.id if found else ""


def _without(lines: Lines, ids: Set[str]) -> Lines:
    """A status line loses its title, and a principle its whole line."""
    kept = (line for line in lines if _principle_id(line) not in ids)
    return tuple(_without_title(line) if _status_id(line) in ids else line for line in kept)


def _without_title(line: str) -> str:
    found = status_lines.parse(line)
    return line[: len(line) - len(line.lstrip())] + str(found._replace(title=GAP)) if found else line
