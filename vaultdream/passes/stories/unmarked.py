"""Find the sections and notes that read like history though nothing marks them. They are only ever proposed."""

from collections.abc import Iterator, Set

from vaultdream.language import cues
from vaultdream.markdown.blocks import Block
from vaultdream.notes import pieces
from vaultdream.notes.note import Note
from vaultdream.notes.pieces import Piece
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories import markers, scorer, signs, story
from vaultdream.passes.stories.signs import Genre
from vaultdream.passes.stories.story import UNMARKED, Story

REASON = "it reads like an account of what happened"
LIKELY = 0.45  # The score from which a piece is taken for history.
WORTH_ASKING = 200  # Bytes.
WORTH_PROPOSING = 0.6  # The score that what leaves must have as a whole.
MOST_OF_THE_REST = 0.5  # So much has to leave of the text that has no label such as "Lesson".
WITH_SUBSECTIONS = 0.9  # With less, its subsections are proposed one by one.
UNMARKED_DOUBT = 0.4  # Such a proposal comes after one for marked work that reads the same.


def stories(memory: Memory, note: Note, taken: Set[int]) -> Iterator[Story]:
    """Yield a note's likely stories. `taken` are the lines of the passages that other rules have found or protect."""
    return _in_section(memory, note, note.top, (), taken)


def _in_section(
    memory: Memory, note: Note, section: Block, above: tuple[Block, ...], taken: Set[int]
) -> Iterator[Story]:
    lines = range(section.start, section.end)
    if all(at in taken for at in lines):
        return
    is_top = section == note.top
    if not is_top and _says_it_is_live(note, section):
        return
    may_go = taken.isdisjoint(lines) and not story.is_settled(note, section) and not (is_top and note.is_index)
    if may_go and (found := _story(memory, note, section, above)):
        yield found
        return
    for child in pieces.numbered_through(note.lines, (Piece((child,)) for child in section.sections)):
        if len(child.blocks) == 1:  # One of several would leave a gap in their numbers.
            yield from _in_section(memory, note, child.blocks[0], (*above, section), taken)


def _story(memory: Memory, note: Note, section: Block, above: tuple[Block, ...]) -> Story | None:
    found = pieces.numbered_through(note.lines, story.pieces_of(note, (section,)))
    whole = story.size(note, found)
    if whole < WORTH_ASKING:
        return None
    kept = story.with_antecedents(note, found, [piece for piece in found if _stays(memory, note, piece)])
    leaving = [piece for piece in found if piece not in kept]
    blocks = [block for piece in leaving for block in piece.blocks]
    if len(blocks) == 1 and blocks[0].level:
        return None  # That subsection is proposed under its own title.
    saved = story.size(note, leaving)
    labelled = story.size(note, [piece for piece in kept if signs.is_labelled_live(note, piece, Genre.MARKED)])
    least = (
        WITH_SUBSECTIONS * whole
        if section.sections
        else max(story.LEAST_SHARE * whole, MOST_OF_THE_REST * (whole - labelled))
    )
    if saved < max(WORTH_ASKING, least):
        return None
    if scorer.score(note, blocks) < WORTH_PROPOSING:
        return None
    doubt = story.doubt(note, leaving, whole) + UNMARKED_DOUBT
    return Story(note, (section,), above, UNMARKED, REASON, kept, doubt)


def _stays(memory: Memory, note: Note, piece: Piece) -> bool:
    score = scorer.score(note, piece.blocks)
    if score < LIKELY or signs.is_labelled_live(note, piece, Genre.MARKED) or story.must_stay(memory, note, piece):
        return True
    if any(_says_it_is_live(note, block) for block in piece.walk() if block.level or block in piece.blocks):
        return True
    sign = signs.strongest(note, piece, Genre.MARKED, memory.today)
    if sign and sign.is_firm:
        return story.is_held_by(sign, note, piece)
    return bool(sign) and (story.is_a_remark(note, piece) or story.describes(note, piece))


def _says_it_is_live(note: Note, block: Block) -> bool:
    return cues.is_live_label(block.title, note.spoken) or markers.is_open(note, block)
