"""What a section says about itself in its heading and its first fields: its day, its state and its session."""

from datetime import date

from vaultdream.language import cues, dates, numbered_titles
from vaultdream.language.words import flat
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.notes.note import Note

FIELDS = 6  # A field counts only among so many first blocks of a section, and so many first lines of each.


def field(note: Note, section: Block, kind: str) -> str:
    """Return the value of a field such as `**Status**: open`, whose label is in the vocabulary's list `kind`."""
    for block in section.blocks[:FIELDS]:
        for line in note.lines[block.start : block.body][:FIELDS] if note.says(block, kind) else ():
            label, value = cues.lead_in(flat([line]))
            if value and cues.read(label, note.spoken).is_just(kind):
                return value
    return ""


def day_of(note: Note, section: Block, written: date) -> date | None:
    """Return the day in a section's heading or `Date:` field. For a whole note, its name and properties count too."""
    places = [field(note, section, "date_label")[:60]]
    if section.level == 0:
        places += [note.properties.get("date", ""), links.stem(note.path)]
    in_heading = dates.in_heading(section.title, written, note.days)
    for found in (in_heading, *(dates.find(place, written, note.days) for place in places)):
        if days := [named.day for named in found if named.exact]:
            return max(days)
    return None


def session_of(note: Note, title: str) -> int | None:
    """Return the number of the session that a title names, as "Session 12" and "Last session (Session 12)" do."""
    found = numbered_titles.session(title, note.spoken)
    return found.number if found else None
