"""A passage that is to become a status line, and which of its pieces stay."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vaultdream.language import cues
from vaultdream.language.words import flat
from vaultdream.markdown.blocks import Block
from vaultdream.model import Relation
from vaultdream.notes import pieces, status_lines
from vaultdream.notes.note import Note
from vaultdream.notes.pieces import Piece
from vaultdream.passes import recent_use
from vaultdream.passes.index import weights
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories import scorer, signs

UNMARKED = "LOGGED"  # Work that only stopped is never called done.
LEAST_SHARE = 0.3  # If less of a passage would leave, its status line would stand beside its story.
PER_SIGN = 0.15  # The doubt that each sentence with a sign adds to a proposal.
SMALL_CUT = 250  # Bytes. A proposal that saves less comes later.
SMALL_CUT_DOUBT = 0.45
LONG_ACCOUNT = 400  # Bytes. A shorter piece with a firm sign stays, however it reads,
REMARK = 100  # and so does a shorter paragraph of its own with any sign.
LIKELY = 0.5  # The score from which an old entry leaves unasked, and a proposal takes a piece with a weak sign.
SURE = 0.65  # The score from which a proposal takes a long piece with a firm sign.


class Story(NamedTuple):
    note: Note
    blocks: tuple[Block, ...]  # A whole note, or sections or blocks that stand side by side.
    above: tuple[Block, ...]  # The sections that hold it, outermost first.
    marker: str
    reason: str
    kept: tuple[Piece, ...] = ()
    doubt: float = 0.0
    relations: tuple[Relation, ...] = ()
    reserve: str = ""  # Why it is only proposed, in spite of the reason.

    @property
    def explanation(self) -> str:
        """The reason together with the reserve, for the user who has to decide."""
        return f"{self.reason}, but {self.reserve}" if self.reserve else self.reason

    @property
    def start(self) -> int:
        return self.blocks[0].start

    @property
    def end(self) -> int:
        return self.blocks[-1].end

    @property
    def is_whole_note(self) -> bool:
        return self.blocks in ((self.note.top,), (self.note.root,), self.note.root.children)


def pieces_of(note: Note, blocks: Sequence[Block]) -> list[Piece]:
    """Return the pieces of a passage.

    A section's heading is none, and an item's own text is apart from its children.
    """
    if blocks[0].kind == "section":
        found = [piece for section in blocks for piece in pieces.of(note.lines, section.children, note.spoken)]
    elif len(blocks) == 1 and blocks[0].children:
        own = blocks[0]._replace(end=blocks[0].body, children=())
        found = [Piece((own,)), *pieces.of(note.lines, blocks[0].children, note.spoken)]
    else:
        found = pieces.of(note.lines, blocks, note.spoken)
    return [inner for piece in found if piece.blocks[0].kind != "rule" for inner in _opened(note, piece)]


def _opened(note: Note, piece: Piece) -> Iterator[Piece]:
    """Yield a piece, or its parts if it is a field such as "Details" with a lesson that may have to stay alone."""
    field = piece.blocks[0]
    holds_a_lesson = any(pieces.is_lesson(child, note.spoken) for child in field.children)
    if (
        len(piece.blocks) == 1
        and field.kind == "item"
        and holds_a_lesson
        and cues.is_story_label(piece.label, note.spoken)
    ):
        yield from pieces_of(note, (field,))
    else:
        yield piece


def size(note: Note, found: Sequence[Piece]) -> int:
    """Count the bytes of prose in these pieces. A character of Chinese says as much as three of English."""
    return sum(len(flat(note.lines[piece.start : piece.end]).encode()) for piece in found)


def must_stay(memory: Memory, note: Note, piece: Piece) -> bool:
    """Tell whether a piece holds a line of ours, a comment, a pointer, or a rule of the index.

    No verdict moves those.
    """
    return any(
        status_lines.is_ours(note.lines[block.start])
        or block.kind == "html"
        or weights.pointer(memory, note, block)
        or (note.is_index and weights.marks_a_rule(memory, block.title or block.text))
        for block in piece.walk()
    )


def is_held_by(sign: signs.Sign, note: Note, piece: Piece) -> bool:
    """Tell whether a proposal keeps a piece for the sign in it. One "must" does not hold back a long account."""
    if describes(note, piece):
        return True
    score = scorer.score(note, piece.blocks)
    if sign.is_firm:
        return size(note, (piece,)) < LONG_ACCOUNT or score < SURE or sign.what == signs.POINTER_AHEAD
    return is_a_remark(note, piece) or score < LIKELY


def describes(note: Note, piece: Piece) -> bool:
    """Tell whether a piece only says how things are.

    The scorer takes such text for history under a finished heading.
    """
    verbs = [cues.tenses(block.text, note.spoken) for block in piece.walk() if block.kind in ("paragraph", "item")]
    return any(present for _, present in verbs) and not any(past for past, _ in verbs)


def is_a_remark(note: Note, piece: Piece) -> bool:
    """Tell whether a piece is a short paragraph of its own. The scorer judges one mostly by the text around it."""
    return size(note, (piece,)) < REMARK and piece.blocks[0].kind == "paragraph" and not piece.label


def with_antecedents(note: Note, found: Sequence[Piece], kept: Sequence[Piece]) -> tuple[Piece, ...]:
    """Return the kept pieces, and any piece that one of them leans on with an opening "It" or "This"."""
    staying = {piece.start for piece in kept}
    for at in range(len(found) - 1, 0, -1):
        first = found[at].blocks[0]
        if first.start in staying and not first.level and cues.read(first.text, note.spoken).starts("refers_back"):
            staying.add(found[at - 1].start)
    return tuple(piece for piece in found if piece.start in staying)


def is_settled(note: Note, block: Block) -> bool:
    """Tell whether a block is what vaultdream has left of a story, which is not a story again."""
    first = block.children[0] if block.kind == "section" and block.children else block
    is_ours = first.start < len(note.lines) and status_lines.is_ours(note.lines[first.start])
    return is_ours or block.title == status_lines.FINISHED_HEADING


def is_in_use(memory: Memory, story: Story) -> bool:
    """Tell whether the agent has looked the passage up lately."""
    return recent_use.stays(memory, story.note, story.start, story.end)


def doubt(note: Note, leaving: Sequence[Piece], whole: int) -> float:
    """Return how far down the list a proposal goes. It rises with each sign of something in force in what leaves.

    A small cut is hardly worth a question, so it comes late.
    """
    saved = size(note, leaving)
    score = scorer.score(note, [block for piece in leaving for block in piece.blocks])
    at_risk = signs.count_in(note, leaving) * PER_SIGN
    return round(
        0.05 + (1 - score) + 0.5 * (1 - saved / whole) + at_risk + (SMALL_CUT_DOUBT if saved < SMALL_CUT else 0), 3
    )
