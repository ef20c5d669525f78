"""Plans that bring pruned text back: one entry, all of a note, or everything."""

from vaultdream.errors import VaultdreamError
from vaultdream.model import Change, Entry, Event, Notice, Plan, Revision
from vaultdream.notes import budget, own_marks, status_lines
from vaultdream.notes.record import Record
from vaultdream.passes.index.excess import KEY as INDEX_KEY
from vaultdream.planner.plan import Situation
from vaultdream.planner.returns import bring_back, spaced_as_before
from vaultdream.planner.rewriting import Rewriting
from vaultdream.planner.undo import begin, finish

BY_THE_WRITER = ("removed", "reworded")  # These kinds of entry hold what the agent or the user took out themselves.


def of_entry(situation: Situation, entry: Entry) -> Plan:
    work = begin(situation)
    _restore(work, entry)
    return _finish(work)


def of_note(situation: Situation, note: Revision) -> Plan:
    """Bring back all that was pruned from a note, and the note itself if it is gone."""
    work = begin(situation)
    _revive(work, note.note)
    live = work.live(note.note)
    listed = {found.id for line in (live.lines if live else ()) if (found := status_lines.parse(line))}
    for entry in _pruned(work.record):
        if entry.id in listed or note.note in (entry.passages[0].note, work.counted_in.get(entry.id)):
            _restore(work, entry, settle=True)
    return _finish(work)


def of_everything(situation: Situation) -> Plan:
    """Bring back all that was pruned, and take our lines and links out. What cannot come back is reported."""
    work = begin(situation)
    last_by_us = {revision.note: is_ours for _, revision, is_ours in work.record.revisions()}
    for entry in _pruned(work.record):
        note_id = entry.passages[0].note
        try:
            if not work.live(note_id) and (not last_by_us[note_id] or work.record.notes[note_id].lines is not None):
                cause = "was deleted, and stays so. `vaultdream restore` with its name brings it back"
                work.found.append(Notice("gone", work.path(note_id), cause))
                continue
            _revive(work, note_id)
            _restore(work, entry, settle=True)
        except VaultdreamError as error:
            cause = str(error).replace("Nothing was changed. ", "").rstrip(".")
            work.found.append(Notice("skipped", work.path(note_id), f"did not get all of its text back: {cause}"))
    for _, note in work.writable():
        if (bare := own_marks.without(note)) != note.shown:
            work.rewrite(note, bare)
            work.found.append(Change("restore", note.path, "vaultdream's lines and links", "taken out on request"))
    for path, note in work.notes.items():
        if (note.private or note.file.read_only) and own_marks.without(note) != note.shown:
            work.found.append(Notice("skipped", path, "is private or read-only, so it keeps vaultdream's lines"))
    return _finish(work)


def _pruned(record: Record) -> list[Entry]:
    """List the entries that vaultdream took out, the latest first, so that each finds the note as it left it."""
    order = {event.id: at for at, (_, event) in enumerate(record.events("pruned"))}
    entries = (entry for entry in record.entries.values() if record.state(entry.id) == "pruned")
    ours = [entry for entry in entries if entry.kind not in BY_THE_WRITER and entry.passages]
    return sorted(ours, key=lambda entry: order[entry.id], reverse=True)


def _revive(work: Rewriting, note_id: str) -> None:
    """Write a note that is gone as it last was."""
    last = next((revision for revision in reversed(work.revisions[note_id]) if revision.lines is not None), None)
    if last and not work.live(note_id):
        path = work.write(last, last.lines)
        work.found.append(Change("restore", path, "the whole note", "back as it last was"))


def _restore(work: Rewriting, entry: Entry, settle: bool = False) -> None:
    """With `settle`, the entry counts as returned even if its text turns out to be there already."""
    paths = bring_back(work, entry)
    work.found += [Change("restore", path, entry.title, f"back from {entry.id}") for path in paths]
    if paths or settle:
        work.found.append(Event("returned", entry.id))


def _finish(work: Rewriting) -> Plan:
    spaced_as_before(work)
    index = work.notes.get(work.start.index_path)
    if index and index is not work.start.index and not budget.size(index.lines, index.file.form).under(budget.CROWDED):
        work.found.append(Event("declined", INDEX_KEY))
    return finish(work)
