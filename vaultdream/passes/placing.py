"""Where the line that stands for a removed section goes, so that it does not slip under an unrelated heading."""

from collections.abc import Set

from vaultdream.model import Edit, Lines
from vaultdream.text.blocks import Block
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
    home = next((sibling for sibling in siblings if sibling.title == heading), None)
    stays = next((sibling.start for sibling in siblings if sibling.start not in leaving), parent.end)
    if not lines:
        return (removal,)
    if not home and all(sibling.start < stays for sibling in siblings if sibling.start in leaving):
        return (Edit(note.path, section.start, section.end, lines),)
    if home or not heading:
        at = end_of_own_text(home or parent)
        return removal, Edit(note.path, at, at, lines)
    return removal, Edit(note.path, parent.end, parent.end, lines, under=f"{'#' * siblings[-1].level} {heading}")


def parents(note: Note) -> dict[int, Block]:
    """The parent of every block, by the block's first line."""
    return {child.start: block for block in note.root.walk() for child in block.children}
