"""Take every line and link of vaultdream's out of a note, and leave the words that someone chose to have there."""

import re

from vaultdream import ids
from vaultdream.model import Edit, Lines
from vaultdream.notes import promoted_lines, status_lines
from vaultdream.notes.note import Note
from vaultdream.notes.splice import splice

LINK = re.compile(
    rf" ?\[\[[^\[\]|#]{{1,300}}+#\^{ids.ENTRY.pattern}(?:\\?\|[^\[\]]{{0,300}}+)?\]\]"
    r"| ?\[\[[^\[\]|]{1,300}\)\|history\]\]"
)


def without(note: Note) -> Lines:
    """Return the note's redacted lines without ours. A status line is all that is left of its story by now, so it
    only loses its link, as does a principle, a promoted line or something that the user said.
    """
    edits = []
    for at, line in enumerate(note.prose):
        if at in note.hidden:
            continue
        if status_lines.earlier_count(line) or status_lines.BEFORE.match(line) or line.strip() == status_lines.SIGNPOST:
            edits.append(Edit(note.path, at, at + 1))
        elif (bare := LINK.sub("", promoted_lines.SOURCES.sub("", line))) != line:
            edits.append(Edit(note.path, at, at + 1, (bare,), exact=True))
    return without_empty_heading(splice(note.shown, edits))


def without_empty_heading(lines: Lines) -> Lines:
    """Drop our heading for status lines wherever nothing stands under it."""
    edits = []
    for at, line in enumerate(lines):
        if line.startswith("#") and status_lines.is_ours(line):
            below = next((below for below in lines[at + 1 :] if below.strip()), "#")
            if below.startswith("#"):
                edits.append(Edit("", at, at + 1))
    return splice(lines, edits)
