"""Carry what the user changed on a topic page into the memory note. An edit arrives exactly, or waits as a proposal."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from vaultdream.markdown import diff, encoding
from vaultdream.model import Change, Edit, Event, Lines, Notice, PageEdit, Passage
from vaultdream.notes import secrets
from vaultdream.notes.note import Note
from vaultdream.passes import titles
from vaultdream.passes.edits import drafts
from vaultdream.passes.edits import unanswered as waiting
from vaultdream.passes.edits.unanswered import Waiting
from vaultdream.passes.memory import Memory, When

REASON = "edited on its topic page"
DOUBTS = {
    "code": "inside a code block, which a formatter may have done",
    "formatter": "with a change of spacing, markup or headings that a formatter may have made",
    "inexact": "but the note would not read exactly as you typed it",
    "unwritable": "while the note could not take it",
}
DOUBT = 0.01  # The user's own words come before the proposals of any rule.


class Carried(NamedTuple):
    found: list[Change | Notice | Event]
    waiting: list[Waiting]


def carry(memory: Memory, edits: Iterable[PageEdit]) -> Carried:
    """Each note gets one change, with its new edits and the waiting ones that the user has accepted."""
    texts: dict[str, Lines] = {}
    found: list[Change | Notice | Event] = []
    held = waiting.in_record(memory.record)
    for edit in held.copy().values():
        note = _note(memory, edit.base.note)
        if note and memory.goes_ahead(edit.id, DOUBT):
            text = texts.get(note.path, note.shown)
            if _still_applies(edit, text) and (merged := _merged(note, edit.base.lines or (), edit.lines, text)):
                texts[note.path] = merged
                found.append(Event("flowed", held.pop(edit.id).id))
    for page_edit in edits:
        found += _from_page(memory, page_edit, texts, held)
    found += (
        _change(memory, memory.notes[path], text) for path, text in texts.items() if text != memory.notes[path].shown
    )
    return Carried(found, list(held.values()))


def proposals(memory: Memory, held: Iterable[Waiting]) -> Mapping[str, Change]:
    """An edit is proposed for as long as the lines that it changes are as they were."""
    found = {}
    for edit in held:
        note = _note(memory, edit.base.note)
        if not note or edit.id in memory.verdicts.rejected | memory.record.rejected:
            continue
        merged = _merged(note, edit.base.lines or (), edit.lines, note.shown)
        if merged and _still_applies(edit, note.shown):
            change = _change(memory, note, merged)
            found[edit.id] = change._replace(reason=f"{REASON}, {DOUBTS.get(edit.doubt, 'earlier')}", doubt=DOUBT)
    return found


def _from_page(
    memory: Memory, edit: PageEdit, texts: dict[str, Lines], held: dict[str, Waiting]
) -> Iterator[Event | Notice]:
    """Adds what arrives to `texts`, and what waits to `held`. The last event lists the lines that did not arrive."""
    note, base = _note(memory, edit.base.note), edit.base.lines or ()
    if memory.record.notes[edit.base.note].path in memory.skipped:
        return
    left: list[int] = []
    for draft in drafts.of(edit):
        text = texts.get(note.path, note.shown) if note else ()
        if note and not draft.doubt and (merged := _merged(note, base, draft.lines, text)):
            texts[note.path] = merged
            yield from _conflicts(edit, draft.lines, note)
            continue
        left += drafts.typed_lines(edit, draft.regions)
        if not note:
            continue
        if drafts.masked(secrets.redact(draft.lines, note.forgotten)) != drafts.masked(base):
            yield Notice(
                "edited-secret",
                note.path,
                "did not get an edit on its topic page that touches a secret or a ⟨mark⟩. Edit the note itself",
            )
            continue
        proposal = waiting.of(edit.base, draft._replace(doubt=draft.doubt or "unwritable"))
        if proposal.id not in memory.record.rejected and held.get(proposal.id) != proposal:
            held[proposal.id] = proposal
            yield from waiting.events(proposal)
        if note.file.read_only or not encoding.can_hold(note.file.form, draft.lines):
            cause = "is read-only" if note.file.read_only else f"is saved as {note.file.form.encoding}"
            effect = "so it cannot take an edit on its topic page. The edit is proposed once that has changed"
            yield Notice("edit-waits", note.path, f"{cause}, {effect}")
    yield Event("flowed", edit.id, tuple(map(str, sorted(left))))


def _note(memory: Memory, note_id: str) -> Note | None:
    path = next((path for path, revision in memory.tracker.current.items() if revision.note == note_id), "")
    note = memory.notes.get(path)
    return note if note and not note.private else None


def _merged(note: Note, base: Lines, theirs: Lines, text: Lines) -> Lines | None:
    """The note's `text` with the change from `base` to `theirs`, if the note can take that."""
    merged = diff.merge(base, theirs, text)
    is_writable = not note.file.read_only and encoding.can_hold(note.file.form, merged)
    return merged if is_writable and drafts.masked(merged) == drafts.masked(text) else None


def _still_applies(edit: Waiting, text: Lines) -> bool:
    base = edit.base.lines or ()
    return not any(_clashes(base, edit.lines, text)) and diff.merge(base, edit.lines, text) != text


def _clashes(base: Lines, theirs: Lines, text: Lines) -> Iterator[tuple[Lines, Lines]]:
    """What the user typed and what the note has now, wherever both have changed the same lines."""
    others = diff.hunks(base, text)
    for hunk in diff.hunks(base, theirs):
        for other in others:
            if hunk.start < other.end and other.start < hunk.end:
                yield theirs[hunk.new_start : hunk.new_end], text[other.new_start : other.new_end]


def _conflicts(edit: PageEdit, theirs: Lines, note: Note) -> Iterator[Event | Notice]:
    for typed, written in _clashes(edit.base.lines or (), theirs, note.shown):
        if typed and written and typed != written:
            yield Event("conflict", edit.base.note, secrets.redact(typed), written)
            yield Notice(
                "conflict",
                note.path,
                "was changed in the same place in Obsidian and in memory. Both versions are in the note now",
            )


def _change(memory: Memory, note: Note, merged: Lines) -> Change:
    new = note.reveal(merged)
    hunks, shown = diff.hunks(note.lines, new), secrets.redact(new)
    edits = tuple(
        Edit(note.path, start, end, new[new_start:new_end], exact=True, old=note.shown[start:end])
        for start, end, new_start, new_end in hunks
    )
    passages = tuple(
        Passage(memory.id(note), note.shown[start:end], shown[new_start:new_end])
        for start, end, new_start, new_end in hunks
        if any(map(str.strip, note.lines[start:end]))
    )
    title = titles.opening(passages[0].lines if passages else shown[hunks[0].new_start : hunks[0].new_end])
    if not passages:
        return Change("edits", note.path, title, REASON, edits)
    entry = memory.entry("reworded", passages, marker="EDITED", title=title, reason=REASON, when=When(memory.today))
    return Change("edits", note.path, title, REASON, edits, (entry,))
