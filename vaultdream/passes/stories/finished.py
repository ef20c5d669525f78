"""Find the passages that their writer calls finished, the old entries of logs, and lists that are fully ticked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import NamedTuple

from vaultdream.language import cues, dates, figures, numbered_titles
from vaultdream.language.cues import Marker
from vaultdream.language.words import plain, shorten
from vaultdream.markdown.blocks import Block
from vaultdream.model import Relation
from vaultdream.notes import pieces
from vaultdream.notes.note import Note
from vaultdream.notes.pieces import Piece
from vaultdream.passes.index import homes
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories import logs, markers, scorer, signs, story, subjects
from vaultdream.passes.stories.closure import Closed
from vaultdream.passes.stories.logs import Age
from vaultdream.passes.stories.signs import Genre, Sign
from vaultdream.passes.stories.story import UNMARKED, Story

WORTH_A_LINE = 100  # Bytes. A cut that saves less is only proposed, except from a log.
WORTH_ASKING = 60  # Bytes. A cut that saves less is not even proposed.
WORTH_PROPOSING = 0.55  # The score that what leaves a section with a sign in it needs in order to be proposed,
WORTH_PROPOSING_IN_PROSE = 0.75  # and that for a paragraph or list item.
FEWEST_TICKS = 2


class Claim(NamedTuple):
    """Why a passage is taken to be over."""

    blocks: tuple[Block, ...]
    marker: str
    reason: str
    genre: Genre = Genre.MARKED
    reserve: str = ""  # Why the claim is not enough to act on unasked.
    relations: tuple[Relation, ...] = ()


@dataclass(frozen=True)
class Search:
    """A search of one note."""

    memory: Memory
    note: Note
    ages: Mapping[int, Age]  # Of the entries of its logs, by first line.
    age: Age | None  # Of the note itself, if it is one of a series.
    closed: Sequence[Closed]

    def stories(self) -> Iterator[Story]:
        note = self.note
        if self.age is Age.NEWEST:
            return iter(())
        return self._best(self._claim_of_note(), (), note.top, None)

    def _best(
        self, claim: Claim | None, above: tuple[Block, ...], block: Block, shelf: Marker | None
    ) -> Iterator[Story]:
        """Yield the claimed passage if it is beyond doubt. Otherwise the passages inside it that are so go first."""
        whole = self._judged(claim, above) if claim else None
        if whole and not whole.doubt:
            yield whole
            return
        inner = self._inside(block, (*above, block), shelf) if block.kind == "section" else ()
        yield from (found for found in inner if not (whole and found.doubt))
        if whole:
            yield whole

    def _inside(self, section: Block, above: tuple[Block, ...], shelf: Marker | None) -> Iterator[Story]:
        note, taken = self.note, section.start - 1
        # What was kept of an archived section is not picked apart afterwards.
        is_kept_text = section.level and section != note.top and _holds_only_kept_text(note, section)
        children = section.sections if is_kept_text else section.children
        runs = {run.blocks[0].start: run for run in (*self._runs_of_steps(children), *self._ticked_lists(section))}
        for at, child in enumerate(children):
            if child.start <= taken or self.ages.get(child.start) is Age.NEWEST:
                continue
            if (run := runs.get(child.start)) and (found := self._judged(run, above)):
                taken = found.end - 1
                yield found
            elif child.kind in ("section", "paragraph", "item"):
                own_shelf = markers.of_shelf(note, child) if child.level else None
                claim = self._claim(child, children[at + 1 : at + 40], own_shelf, shelf)
                for found in self._best(claim, above, child, own_shelf):
                    taken = max(taken, found.end - 1)
                    yield found

    def _claim_of_note(self) -> Claim | None:
        note, blocks = self.note, (self.note.top,)
        if note.is_index or homes.is_home(note) or story.is_settled(note, note.top) or Age.NEWEST in self.ages.values():
            return None
        if self.age:
            claim = _old_entry(blocks, self.age, "an old note of a series")
            return claim if logs.is_a_diary_page(note) else claim._replace(reserve="its name does not call it a log")
        marker = markers.of_note(note)
        marked_parts = sum(bool(cues.marker(section.title, note.spoken)) for section in note.top.sections)
        return _marked(blocks, marker) if marker and marked_parts < 2 else None

    def _claim(
        self, block: Block, later: Sequence[Block], own_shelf: Marker | None, shelf: Marker | None
    ) -> Claim | None:
        note = self.note
        holds_newest = any(self.ages.get(inner.start) is Age.NEWEST for inner in block.walk())
        if holds_newest or story.is_settled(note, block) or pieces.is_numbered(note.lines, block):
            return None
        blocks = (block, *_followers(note, block, later))
        for closed in self.closed:
            if closed.start == block.start:
                return Claim(
                    blocks, "SUPERSEDED", closed.reason, Genre.LOG, "it still calls itself open", closed.relations
                )
        if age := self.ages.get(block.start):
            return _old_entry(blocks, age, "an old entry of a log")
        if own_shelf:
            return None if block.sections else self._ticked_or_marked(block, own_shelf)
        if not block.level and _is_a_field(note, block):
            return None
        if marker := markers.of_block(note, block):
            return self._ticked_or_marked(block, marker) if block.level else _marked(blocks, marker)
        if shelf and block.kind != "paragraph" and not cues.is_live_label(pieces.label_of(block), note.spoken):
            title = markers.heading(note, block)
            is_an_event = figures.has_a_hash(title) or dates.find(title, self.memory.today)
            if markers.has_a_reserve(title, note) or not (is_an_event or block.level):
                return None
            reserve = "" if is_an_event else "only the heading above calls it finished"
            return Claim(blocks, shelf.word, "finished work", reserve=reserve)
        return None

    def _ticked_or_marked(self, section: Block, marker: Marker) -> Claim:
        claim = _marked((section,), marker)
        return claim._replace(genre=Genre.TICKED) if _is_all_ticked(section.children) else claim

    def _runs_of_steps(self, siblings: Sequence[Block]) -> Iterator[Claim]:
        """Claim neighbouring finished steps together, if each has only a number for a title or is one sentence."""
        note = self.note

        def kind_of_step(block: Block) -> tuple[str, str] | None:
            heading = markers.heading(note, block)
            step = numbered_titles.step(heading, note.spoken)
            is_one_sentence = not block.children and heading == block.text
            if not step or story.is_settled(note, block) or not (is_one_sentence or subjects.is_bare(note, block)):
                return None
            return (step.word, block.kind) if markers.of_block(note, block) else None

        for kind, group in groupby(siblings, kind_of_step):
            run = tuple(group)
            if kind and len(run) > 1 and (marker := markers.of_block(note, run[-1])):
                yield _marked(run, marker)

    def _ticked_lists(self, section: Block) -> Iterator[Claim]:
        """Claim each section of ticked items, and each such list with its lead-in."""
        for block in section.sections:
            if _is_all_ticked(block.children) and not markers.of_block(self.note, block):
                yield from self._ticked((block,), block.title)
        if not section.level or section == self.note.top or not _is_all_ticked(section.children):
            for piece in pieces.of(self.note.lines, section.blocks, self.note.spoken):
                has_lead_in = pieces.introduces(piece.blocks[0])
                items = tuple(block for block in piece.blocks if block.kind == "item")
                if _is_all_ticked(items) and _is_whole_list(section, items):
                    yield from self._ticked(piece.blocks if has_lead_in else items, piece.label or section.title)

    def _ticked(self, blocks: tuple[Block, ...], title: str) -> Iterator[Claim]:
        """Claim a ticked list, unless it is a checklist that is used again and again or lists what is supported."""
        items = blocks[0].children if blocks[0].level else [block for block in blocks if block.kind == "item"]
        is_boxed = all(item.text.startswith("[") for item in items)
        tells_of_work = cues.read(title, self.note.spoken).has("done", "step", "session", "plan_label", "open_label")
        is_a_standard = cues.read(title, self.note.spoken).has("rule_label", "rule", "checklist")
        has_a_past_tense = any(cues.tenses(item.text, self.note.spoken)[0] for item in items)
        if (is_boxed or tells_of_work) and not is_a_standard:
            yield Claim(blocks, "DONE", "a fully ticked list", Genre.TICKED)
        elif tells_of_work or has_a_past_tense:
            yield Claim(blocks, "DONE", "a fully ticked list", Genre.TICKED, "its ticks may not mean done")

    def _judged(self, claim: Claim, above: tuple[Block, ...]) -> Story | None:
        """Return the story, with the pieces that stay.

        It has a doubt unless it is plain, and is None if too little leaves.
        """
        note, first = self.note, claim.blocks[0]
        found = story.pieces_of(note, claim.blocks)
        is_told = cues.read(first.title, note.spoken).is_just("story_label")
        kept, reserves = [], [claim.reserve] if claim.reserve else []
        for piece in found:
            is_head = piece.start == first.start and not first.level
            if story.must_stay(self.memory, note, piece) or (not is_head and self._is_set_apart(piece, claim)):
                kept.append(piece)
            elif sign := self._sign(piece, claim, is_told, is_head):
                reserves.append(f"it has {sign.what}: “{shorten(plain(sign.quote), 80)}”")
                if story.is_held_by(sign, note, piece) and (
                    sign.is_firm or not is_head or story.describes(note, piece)
                ):
                    kept.append(piece)
        has_signs = len(reserves) > bool(claim.reserve)
        staying = story.with_antecedents(note, found, kept)
        if claim.genre is Genre.MARKED and any(signs.reopens(note, piece) for piece in staying):
            return None
        leaving = [piece for piece in found if piece not in staying]
        saved, whole = story.size(note, leaving), story.size(note, found)
        if not first.level and claim.genre is Genre.MARKED:
            saved -= len(markers.heading(note, first).encode())
        if saved < WORTH_ASKING or saved < story.LEAST_SHARE * whole or (not first.level and found[0] in staying):
            return None
        score = scorer.score(note, [block for piece in leaving for block in piece.blocks])
        if (has_signs or (claim.reserve and not claim.relations)) and score < (
            WORTH_PROPOSING if first.level else WORTH_PROPOSING_IN_PROSE
        ):
            return None
        if claim.genre.is_log and score < story.LIKELY:
            reserves.append("it does not read like a log")
        if saved < WORTH_A_LINE and not (first.level and claim.genre.is_log):
            reserves.append("it saves little")
        plain_story = Story(note, claim.blocks, above, claim.marker, claim.reason, staying, relations=claim.relations)
        if not reserves:
            return plain_story
        return plain_story._replace(doubt=story.doubt(note, leaving, whole), reserve=reserves[0])

    def _is_set_apart(self, piece: Piece, claim: Claim) -> bool:
        """Tell whether a piece stays because of its label, or because it is a subsection of finished work.

        A subsection leaves all the same if its heading makes it part of the story.
        """
        note, first = self.note, piece.blocks[0]
        if signs.is_labelled_live(note, piece, claim.genre) or first == markers.banner(note)[0]:
            return True
        is_part = cues.is_story_label(first.title, note.spoken) or cues.marker(first.title, note.spoken)
        return bool(first.level) and claim.genre is Genre.MARKED and not is_part and not claim.reserve

    def _sign(self, piece: Piece, claim: Claim, is_told: bool, is_head: bool) -> Sign | None:
        """Return a piece's strongest sign. The words that name it stay in its status line, so they are not searched."""
        blocks = tuple(_without_heading(self.note, block) if block in claim.blocks else block for block in piece.blocks)
        if is_head and claim.genre is Genre.MARKED:
            blocks = (_without_heading(self.note, piece.blocks[0]), *blocks[1:])
        searched = Piece(blocks) if claim.genre is Genre.MARKED else piece
        return signs.strongest(self.note, searched, claim.genre, self.memory.today, is_told)


def _marked(blocks: tuple[Block, ...], marker: Marker) -> Claim:
    if marker.shelved:
        return Claim(blocks, marker.word, "work that was set aside", Genre.LOG, "it may hold why that was done")
    return Claim(
        blocks, marker.word, "finished work", reserve="" if marker.is_alone else "its marker may be a plain word"
    )


def _old_entry(blocks: tuple[Block, ...], age: Age, reason: str) -> Claim:
    genre = Genre.OLD_LOG if age is Age.LONG_AGO else Genre.LOG
    return Claim(blocks, UNMARKED, reason, genre, "it is not far behind the newest" if age is Age.BEHIND else "")


def _is_a_field(note: Note, block: Block) -> bool:
    """Tell whether a block is only a field of a passage, such as "Status: done" or "Gotcha (fixed)"."""
    label = cues.read(pieces.label_of(block).partition("(")[0], note.spoken)
    return not label.has("done") and any(map(label.is_just, ("status_label", "story_label", "live_label", "rule")))


def _without_heading(note: Note, block: Block) -> Block:
    title = markers.heading(note, block) if markers.of_block(note, block) else ""
    return block._replace(text=block.text.removeprefix(title).lstrip(" .:：—–-"))


def _followers(note: Note, block: Block, later: Sequence[Block]) -> Iterator[Block]:
    """Yield what belongs to a paragraph: its list, code and fields, and under a bold heading all up to the next."""

    def belongs(follower: Block) -> bool:
        if follower.kind in ("section", "rule", "html") or story.is_settled(note, follower):
            return False
        if follower.kind != "paragraph":
            return not markers.of_block(note, follower) or bool(cues.TICK.match(follower.text))
        label = pieces.label_of(follower)
        if label and not markers.of_block(note, follower):
            return cues.is_story_label(label, note.spoken) or cues.is_live_label(label, note.spoken)
        leans_on_it = cues.read(follower.text, note.spoken).starts("refers_back")
        return not label and (pieces.is_bold_heading(block) or leans_on_it)

    return takewhile(belongs, later) if block.kind == "paragraph" else iter(())


def _holds_only_kept_text(note: Note, section: Block) -> bool:
    ours = [story.is_settled(note, block) for block in section.blocks]
    return ours[:1] == [True] and sum(ours) == 1 and bool(markers.of_block(note, section))


def _is_all_ticked(blocks: Sequence[Block]) -> bool:
    items = [block for block in blocks if block.kind != "rule"]
    is_ticked = all(item.kind == "item" and cues.TICK.match(item.text) for item in items)
    has_open_box = any(cues.OPEN_BOX.match(inner.text) for item in items for inner in item.walk())
    return len(items) >= FEWEST_TICKS and is_ticked and not has_open_box


def _is_whole_list(section: Block, items: Sequence[Block]) -> bool:
    """Tell whether no other item stands right before or after these."""
    blocks = section.blocks
    first, last = blocks.index(items[0]), blocks.index(items[-1])
    return not any(block.kind == "item" for block in (*blocks[max(0, first - 1) : first], *blocks[last + 1 : last + 2]))
