"""Where the line that stands for a removed section goes, so that it does not slip under an unrelated heading."""

from collections.abc import Set

from vaultdream.model import Edit, Lines
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.note import Note


def headings(note: Note, leaving: Set[int], title: str) -> dict[int, str | None]:
    """The heading that a line would need in the place of each section, by the section's first line.

    The sections in `leaving` are known to go. The heading is empty where the line joins its parent's text, or a section
    called `title` right above. It is None where a second section of that name would be needed, so the section has to
    keep its own heading.
    """
    found: dict[int, str | None] = {}
    for siblings in (parent.sections for parent in note.root.walk()):
        is_taken, may_join = any(section.title == title for section in siblings), True
        for section in siblings:
            found[section.start] = "" if may_join else None if is_taken else f"{'#' * section.level} {title}"
            if section.start not in leaving:
                may_join = section.title == title and not section.sections
            elif not may_join:
                is_taken, may_join = True, not is_taken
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
