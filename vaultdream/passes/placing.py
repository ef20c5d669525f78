"""Where the line that stands for a removed section goes, so that it does not slip under an unrelated heading."""

from collections.abc import Set

from vaultdream.model import Edit, Lines
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.note import Note


def end_of_own_text(section: Block) -> int:
    return section.blocks[-1].end if section.blocks else section.body


def replace_section(
    note: Note, parent: Block, section: Block, lines: Lines, leaving: Set[int], heading: str
) -> tuple[Edit, ...]:
    """In place if no sibling stays above any that is `leaving`; otherwise under a sibling called `heading`.

    With no `heading`, the lines join the parent's own text.
    """
    removal = Edit(note.path, section.start, section.end)
    siblings = parent.sections
    home = next((each for each in siblings if each.title == heading and each.start not in leaving), None)
    stays = next((sibling.start for sibling in siblings if sibling.start not in leaving), parent.end)
    if not lines:
        return (removal,)
    if not home and all(sibling.start < stays for sibling in siblings if sibling.start in leaving):
        return (Edit(note.path, section.start, section.end, lines),)
    if home or not heading:
        at = end_of_own_text(home or parent)
        return removal, Edit(note.path, at, at, lines)
    return removal, Edit(note.path, parent.end, parent.end, lines, under=f"{'#' * siblings[-1].level} {heading}")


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
