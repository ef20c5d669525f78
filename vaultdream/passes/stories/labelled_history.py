"""Find the pieces in which the user's model has labelled every sentence as history."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from vaultdream.language import cues
from vaultdream.markdown.blocks import Block
from vaultdream.notes.note import Note
from vaultdream.notes.pieces import Piece
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories import labels, markers, story
from vaultdream.passes.stories.finished import WORTH_A_LINE
from vaultdream.passes.stories.labels import Labelled
from vaultdream.passes.stories.story import UNMARKED, Story

REASON = "your model read all of it as history"
LEAST_SHARE = 0.5  # Where less of a section is history, its pieces leave one run at a time, and its heading stays.


def stories(memory: Memory, note: Note) -> Iterator[Story]:
    labelled = labels.of(memory, note) if memory.verdicts.rulings else {}
    return _in_section(memory, note, note.top, (), labelled) if labelled else iter(())


def _in_section(
    memory: Memory, note: Note, section: Block, above: tuple[Block, ...], labelled: Mapping[int, Labelled]
) -> Iterator[Story]:
    found = story.pieces_of(note, (section,))
    kept = story.with_antecedents(note, found, [piece for piece in found if not _is_history(note, piece, labelled)])
    saved = story.size(note, [piece for piece in found if piece not in kept])
    has_mixed_subsection = any(piece.blocks[0].level for piece in kept)
    is_fixed = (note.is_index and section == note.top) or memory.held(note, section.start, section.end)
    may_go_whole = not (
        has_mixed_subsection or is_fixed or story.is_settled(note, section) or _is_a_rule(note, section)
    )
    if may_go_whole and saved >= max(WORTH_A_LINE, LEAST_SHARE * story.size(note, found)):
        marker = markers.of_block(note, section)
        yield Story(note, (section,), above, marker.word if marker else UNMARKED, REASON, kept)
        return
    for leaves, group in groupby(found, lambda piece: piece not in kept and not piece.blocks[0].level):
        run = list(group)
        if leaves and story.size(note, run) >= WORTH_A_LINE:
            blocks = tuple(block for piece in run for block in piece.blocks)
            yield Story(note, blocks, (*above, section), UNMARKED, REASON)
    for child in section.sections:
        yield from _in_section(memory, note, child, (*above, section), labelled)


def _is_history(note: Note, piece: Piece, labelled: Mapping[int, Labelled]) -> bool:
    """Tell whether all of a piece is labelled as history. A field in a paragraph goes by that whole paragraph."""
    blocks = [block for block in piece.walk() if block.kind not in ("section", "rule")]
    if not blocks or any(block.level and _is_a_rule(note, block) for block in piece.walk()):
        return False
    for block in blocks:
        own = labelled.get(block.start) or next(
            (other for other in labelled.values() if other.block.start < block.start < other.block.body), None
        )
        if not own or any(sentence.label != "story" for sentence in own.sentences):
            return False
    return True


def _is_a_rule(note: Note, section: Block) -> bool:
    """Tell whether a heading states a rule or a dead end. It then stays, whatever stands under it."""
    return cues.in_force(section.title, note.spoken, plainly=True) in ("rule", "dead_end")
