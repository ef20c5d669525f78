"""Find finished work: by a marker, a place in a stack, a note of its own, or else by its sentences."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from vaultdream.lazy import cached_property
from vaultdream.model import Relation
from vaultdream.passes import naming
from vaultdream.passes.index import reading
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.stories import stacks
from vaultdream.passes.stories.closing import Closed
from vaultdream.passes.stories.sifting import DIARY, FINISHED, LABELLED, REPORT, Sieve, Sifted
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.meaning import cues, dates, figures
from vaultdream.text.meaning.cues import Marker
from vaultdream.text.note import Note
from vaultdream.text.ours import status
from vaultdream.text.words import flat

UNMARKED = "LOGGED"  # Work that only stopped is never called done.
# A status line has about this many characters of its own, so less than that is left as it is.
WORTH_A_LINE = 100
RECALLED_WHOLE = 4096  # Bytes. Cutting live prose unasked is worth its risk only in a longer note.
WORTH_THE_CHURN = 0.12  # A passage that would keep nearly all of its text is left whole.
# What surrounds a sentence in live prose, and how much more it is given when it is only to be proposed.
WOVEN, UNDER_A_DATE, UNDER_A_LABEL, PROPOSED = -0.5, 0.75, 0.75, 0.25


class Sign(NamedTuple):
    """Why a block is taken for a story, and how much that says about its sentences."""

    reason: str
    prior: float
    marker: str = ""
    overtaken: bool = False
    doubt: float = 0.0
    relations: tuple[Relation, ...] = ()
    woven: bool = False  # The passage is live prose with story inside, and not the other way round.
    banner: Block | None = None


class Story(NamedTuple):
    block: Block
    parent: Block
    sign: Sign
    marker: str
    title: str
    when: When
    sifted: Sifted


@dataclass(frozen=True)
class Finder:
    memory: Memory
    note: Note
    series: str  # Why the note as a whole is one piece of work, if its name says so.
    closed: tuple[Closed, ...]

    def stories(self) -> Iterator[Story]:
        return self._visit(self.note.root, (), None)

    @cached_property
    def _stack(self) -> stacks.Stack:
        return stacks.in_note(self.memory, self.note)

    @cached_property
    def _is_long(self) -> bool:
        return sum(len(line.encode()) + 1 for line in self.note.lines) > RECALLED_WHOLE

    @cached_property
    def _protected(self) -> frozenset[int]:
        """Rules and pointers do not leave the index."""
        if not self.note.is_index:
            return frozenset()
        return frozenset(at for at, line in enumerate(self.note.lines) if reading.marks_a_rule(self.memory, line))

    def _visit(self, block: Block, above: tuple[Block, ...], shelf: Marker | None) -> Iterator[Story]:
        note = self.note
        if block.start in self._stack.newest and block != note.root:
            return
        if self._is_plainly_live(block) and not shelf:
            return
        heading, settled = naming.heading(note, block), is_settled(note, block)
        holds_newest = any(block.start <= start < block.end for start in self._stack.newest)
        is_shelf = self._is_shelf(block, heading)
        signs = [] if holds_newest or settled or is_shelf else [*self._signs(block, heading, above, shelf)]
        for sign in signs:
            if not sign.woven and self._is_recent(block, heading, above):
                return
            story = self._story(block, above, heading, sign)
            if story and not (sign.woven and self._is_recent(block, heading, above)):
                yield story
                if not sign.doubt:
                    return
                break
        if block.kind == "section" and not (
            block.level > 1
            and not block.sections
            and self._is_abstract(block)
            and len(cues.read(heading, note.spoken).words) > 3
        ):
            shelf = cues.marker(heading, note.spoken) or naming.shelf_marker(heading, note) if is_shelf else None
            for child in block.children:
                if child.kind == "section" or (
                    child.kind in ("paragraph", "item")
                    and not (settled and self._was_sifted(block))
                    and not reading.pointer(self.memory, note, child)
                ):
                    yield from self._visit(child, (*above, block), shelf)

    @cached_property
    def _counted(self) -> list[int]:
        return [block.start for block in self.note.root.walk() if figures.tell_of_work(block.text)]

    @cached_property
    def _telling(self) -> list[int]:
        """The first lines of the blocks that have anything that a sign could go by, beside how they are told."""
        note = self.note
        own = (block.start for block in note.root.walk() if _may_tell(note, block))
        return sorted({*own, *self._stack.old, *(each.start for each in self.closed)})

    @cached_property
    def _reopening(self) -> list[int]:
        note = self.note
        blocks = (block for block in note.root.walk() if note.glance.at(block, "reopened"))
        return [block.start for block in blocks if cues.read(block.text, note.spoken).has("reopened")]

    def _may_be_told(self, block: Block) -> bool:
        """If not, no part of it passes `naming.is_told`."""
        glance = self.note.glance
        return bool(
            glance.within(block, "past") > 1 or glance.within(block, "teller") or _holds_any(block, self._counted)
        )

    def _is_plainly_live(self, block: Block) -> bool:
        """Most blocks are, and are passed over at little cost."""
        note = self.note
        is_all = block.kind == "section" and block.start <= note.top.start
        if is_all and (self.series or note.may_say("done", "shelved")):
            return False
        return not (_holds_any(block, self._telling) or self._may_be_told(block))

    def _was_sifted(self, section: Block) -> bool:
        """Its own status line comes first, with no other beside it."""
        return (
            bool(section.level) and sum(status.is_ours(self.note.lines[block.start]) for block in section.blocks) == 1
        )

    def _story(self, block: Block, above: tuple[Block, ...], heading: str, sign: Sign) -> Story | None:
        note = self.note
        banner = frozenset(range(sign.banner.start, sign.banner.end)) if sign.banner else frozenset()
        sifted = Sieve(note, sign.overtaken, self._protected | banner).sift(block, sign.prior)
        is_entry = block.kind == "section" or block.start in self._stack.old or sign.relations
        if sifted.gain < (20 if is_entry and not sign.woven else WORTH_A_LINE):
            return None
        if (
            sifted.gain < WORTH_THE_CHURN * len(flat(note.whole(block)).encode())
            and not sign.woven
            and block.start not in self._stack.old
        ):
            return None
        if block.kind == "section" and (sign.woven or self._is_abstract(block)) and sifted.lines:
            return None
        found = cues.marker(heading, note.spoken)
        if sign.woven and block.kind != "section":
            is_step = not sifted.lines and note.lines[block.start].lstrip()[:1].isdigit()
            if is_step or not naming.is_told(note, block, sifted.lines):
                return None
            title = naming.title_of_cut(note, block, sifted.lines)
            sign = sign._replace(doubt=sign.doubt and naming.doubt(note, block, sifted.lines, sign.prior))
        else:
            title = naming.title(self.memory, note, block, heading, found)
        own = found or naming.status_marker(note, block)
        return Story(
            block,
            above[-1] if above else block,
            sign,
            sign.marker or (own.word if own else UNMARKED),
            title,
            naming.when(self.memory, note, block, heading, above),
            sifted,
        )

    def _signs(self, block: Block, heading: str, above: tuple[Block, ...], shelf: Marker | None) -> Iterator[Sign]:
        """The surest first."""
        note, spoken = self.note, self.note.spoken
        if block == note.top:
            yield from () if note.is_index else self._signs_of_note(heading)
        if block == note.top or block == note.root:
            return
        for closed in self.closed:
            if closed.start == block.start:
                yield Sign(closed.reason, REPORT, "SUPERSEDED", True, closed.doubt, (closed.relation,))
        marker = cues.marker(heading, spoken)
        if block.start not in self._stack.old and (
            self._was_reopened(block) or (marker and naming.is_only_whole(note, block, heading, marker))
        ):
            return
        if not marker and (cues.read(heading, spoken).has(*cues.LIVE) or naming.is_qualified(heading, note)):
            return
        if block.start in self._stack.old:
            yield Sign(
                "an older entry of a stack",
                self._stack.old[block.start],
                overtaken=block.start in self._stack.overtaken,
            )
        elif marker := marker or (naming.status_marker(note, block) if block.kind == "section" else None):
            yield Sign("work that was set aside" if marker.shelved else "finished work", FINISHED, marker.word)
        elif (
            shelf
            and not cues.is_live_label(heading, spoken)
            and (
                figures.HASH.search(heading)
                or dates.find(heading, self.memory.today)
                or not block.level
                or naming.opens_as_done(note, block)
            )
        ):
            yield Sign("finished work", FINISHED, shelf.word)
        elif block.kind == "item" and cues.TICK.match(block.text):
            yield Sign("finished work", FINISHED, "DONE")
        elif (
            block.level
            and cues.read(heading, spoken).is_just("ledger_label")
            and cues.storyness(flat(note.whole(block)), spoken) >= 1.5
        ):
            yield Sign("a list of commits, files or test counts", REPORT, woven=True)
        elif not block.level and self._may_be_told(block) and len(flat(note.whole(block)).encode()) >= WORTH_A_LINE:
            titles = [heading, *(section.title for section in above if section != note.top)]
            if any(cues.is_live_label(title, spoken) for title in titles[1:][-1:]):
                return
            is_dated = any(figures.FULL_DATE.search(title) for title in (*titles, note.path, note.top.title))
            is_labelled = any(cues.is_story_label(title, spoken) for title in titles if title)
            prior = WOVEN + UNDER_A_DATE * is_dated + UNDER_A_LABEL * is_labelled
            if self._is_long or is_dated:
                yield Sign("an account of what happened, inside live text", prior, woven=True)
            yield Sign("it reads like an account of what happened", prior + PROPOSED, doubt=1.0, woven=True)

    def _was_reopened(self, block: Block) -> bool:
        return _holds_any(block, self._reopening)

    def _signs_of_note(self, heading: str) -> Iterator[Sign]:
        note = self.note
        banner, shelved = naming.banner(note)
        marker = (
            cues.marker(heading, note.spoken) or naming.status_marker(note, note.top) or naming.description_marker(note)
        )
        if banner and shelved:
            yield Sign("a note that was set aside", LABELLED, shelved.word, overtaken=True, banner=banner)
        elif self.series:
            yield Sign(
                self.series,
                REPORT if self.series == stacks.RETROSPECTIVE else DIARY,
                overtaken=self.series != stacks.RETROSPECTIVE,
            )
        elif (own := cues.marker(heading, note.spoken)) and naming.is_only_whole(note, note.top, heading, own):
            return
        elif marker and sum(bool(cues.marker(section.title, note.spoken)) for section in note.top.sections) < 2:
            yield Sign("finished work", FINISHED, marker.word)

    def _is_shelf(self, block: Block, heading: str) -> bool:
        """ "Completed work" holds many pieces of work, and each is judged by itself."""
        spoken = self.note.spoken
        if not block.level or not self.note.glance.at(block, "done"):
            return False
        said = cues.read(heading, spoken)
        parts_of_one = any(cues.read(each.title, spoken).is_just("story_label") for each in block.sections)
        named = (
            len(said.words) <= 3
            and said.has("done")
            and not said.has("qualifier")
            and not any(map(str.isdigit, heading))
        )
        marker = cues.marker(heading, spoken)
        about_one = marker and naming.says_something(heading, self.note) and not block.sections
        return bool(
            block != self.note.top
            and named
            and not (marker and naming.is_only_whole(self.note, block, heading, marker))
            and not parts_of_one
            and not about_one
            and (block.sections or len(block.blocks) > 1)
        )

    def _is_abstract(self, section: Block) -> bool:
        """In the index, a summary of a note is better moved to that note than picked apart."""
        return self.note.is_index and bool(
            section.blocks and reading.pointer(self.memory, self.note, section.blocks[0])
        )

    def _is_recent(self, block: Block, heading: str, above: tuple[Block, ...]) -> bool:
        memory, note = self.memory, self.note
        inside = (day for day in dates.full_dates("\n".join(note.whole(block))) if day <= memory.today)
        return memory.is_recent(max([naming.when(memory, note, block, heading, above).day, *inside]))


def _holds_any(block: Block, lines: list[int]) -> bool:
    return bisect_left(lines, block.start) != bisect_left(lines, block.end)


def _may_tell(note: Note, block: Block) -> bool:
    if block.level:
        return note.glance.at(block, "done", "shelved", "ledger_label") or bool(naming.status_marker(note, block))
    return bool(cues.TICK.match(block.text)) or naming.may_be_marked(note, block)


def is_settled(note: Note, block: Block) -> bool:
    """What vaultdream left of a story is not a story again."""
    first = block.children[0] if block.kind == "section" and block.children else block
    if block == note.top and any(map(status.parse, note.lines)):
        return True
    return block.title == status.FINISHED_HEADING or (
        first.start < len(note.lines) and status.is_ours(note.lines[first.start])
    )
