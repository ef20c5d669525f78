"""Where the line that stands for a removed section goes, so that it does not slip under an unrelated heading."""

from collections.abc import Set
from typing import NamedTuple

from vaultdream.markdown.blocks import Block
from vaultdream.model import Edit, Lines
from vaultdream.notes.note import Note


class Place(NamedTuple):
    """Where the line for a section goes."""

    heading: str = ""  # It stands in the section's place, under this new heading if there is one.
    elsewhere: int | None = None  # Or else it would need a second such heading, and the first ends at this line.


def places(note: Note, leaving: Set[int], title: str) -> dict[int, Place]:
    """The place for each section's line, by the section's first line. The sections in `leaving` are known to go.

    A line joins its parent's text, or a section called `title` right above. Otherwise it starts such a section.
    """
    found = {}
    for siblings in (parent.sections for parent in note.root.walk()):
        end = next((end_of_own_text(section) for section in siblings if section.title == title), None)
        may_join = True
        for section in siblings:
            heading = f"{'#' * section.level} {title}"
            found[section.start] = Place() if may_join else Place(heading) if end is None else Place(elsewhere=end)
            if section.start not in leaving:
                may_join = section.title == title and not section.sections
            elif not may_join and end is None:
                end, may_join = section.end, True
    return found


def end_of_own_text(section: Block) -> int:
    return section.blocks[-1].end if section.blocks else section.body


def add_under(note: Note, heading: str, lines: Lines) -> Edit:
    """At the end of the section with that heading, which is started at the end of the note if need be."""
    section = next((each for each in note.top.sections if each.title == heading), None)
    if section:
        return Edit(note.path, end_of_own_text(section), end_of_own_text(section), lines)
    # After an open fence, comment or private span, the lines would not count.
    last = [block for block in note.root.walk() if block.kind != "section"][-1:]
    if any(
        (block.kind in ("code", "html") or block.end - 1 in note.hidden) and block.end >= note.root.end
        for block in last
    ):
        return Edit(note.path, note.top.body, note.top.body, lines)
    under = f"{'#' * note.top.sections[-1].level} {heading}" if note.top.sections else ""
    return Edit(note.path, len(note.lines), len(note.lines), lines, under=under)


def parents(note: Note) -> dict[int, Block]:
    """The parent of every block, by the block's first line."""
    return {child.start: block for block in note.root.walk() for child in block.children}
