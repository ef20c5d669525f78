"""Return one entry to memory: its text to each note that it left, and nothing standing for it any more."""

from vaultdream.errors import VaultdreamError
from vaultdream.language.words import flat
from vaultdream.model import Entry, Lines, Passage, Revision
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.notes.splice import splice
from vaultdream.passes import old_status_lines
from vaultdream.passes.restored_text import last_with, left_of, put_back
from vaultdream.planner.rewriting import Rewriting


def bring_back(work: Rewriting, entry: Entry) -> list[str]:
    """Return the paths of the notes that got text back. If one of them cannot, none is changed and this raises."""
    sources = [(passage, _source(work, entry, passage)) for passage in entry.passages]
    paths = []
    for passage, was in sources:
        live = work.live(passage.note)
        if live and _is_back(work, live, passage, entry):
            continue
        had_it = passage.lines[0] in (was.lines or ())  # Not so if the entry was read back from its log page.
        is_whole = not live and had_it and (was.lines == passage.lines or entry.kind == "story")
        text = was.lines if is_whole else put_back(live.shown if live else (), was.lines or (), passage, entry)
        paths.append(work.write(was, text))
    for note_id, note in work.writable():
        at = next((at for at, line in enumerate(note.shown) if status_lines.stands_for(line, entry)), None)
        if at is not None and not note.pinned:
            work.rewrite(note, splice(note.shown, left_of(note.shown, at, ("",), "")))
        elif work.counted_in.get(entry.id) == note_id:
            work.rewrite(note, old_status_lines.one_fewer(note))
    return list(dict.fromkeys(paths))


def spaced_as_before(work: Rewriting) -> None:
    """Give each note that is back at a text which it once had the blank lines that it had then."""
    for note_id, note in work.writable():
        if note is not work.start.notes.get(note.path):
            texts = (old.lines for old in reversed(work.revisions[note_id]) if old.lines)
            filled = _filled(note.shown)
            work.rewrite(note, next((lines for lines in texts if _filled(lines) == filled), note.shown))


def _filled(lines: Lines) -> list[str]:
    return [line for line in lines if line.strip()]


def _source(work: Rewriting, entry: Entry, passage: Passage) -> Revision:
    was = last_with(work.revisions[passage.note], passage)
    if not passage.lines or not was:
        raise VaultdreamError(
            f"The record has lost the text of {entry.id}. `vaultdream verify --repair` may put it back."
        )
    work.live(passage.note)  # It raises for a note that cannot be written.
    return was


def _is_back(work: Rewriting, live: Note, passage: Passage, entry: Entry) -> bool:
    if any(status_lines.stands_for(line, entry) for line in live.lines):
        return False
    if work.record.state(entry.id) != "pruned":
        return flat(passage.lines) in flat(live.shown)
    # A twin in the same note, or a correction that only added words, has the same text without being the entry's.
    has_a_twin = entry.kind == "duplicate" and all(relation.target == passage.note for relation in entry.relations)
    text = flat(passage.lines)
    own_words = flat(line for line in live.shown if not status_lines.is_ours(line) or line in passage.lines)
    return own_words.count(text) > int(has_a_twin or text in flat(passage.replaced_by))
