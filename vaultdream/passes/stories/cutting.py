"""Which parts of each block stay: the live ones, and whatever they need in order to be understood."""

from collections.abc import Iterator, Mapping
from itertools import takewhile

from vaultdream.model import Edit
from vaultdream.passes.stories.labels import Labelled
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.markdown.splice import ITEM
from vaultdream.text.meaning import cues
from vaultdream.text.note import Note
from vaultdream.text.ours import status
from vaultdream.text.patterns import lazily
from vaultdream.text.words import flat, words

BOLD = lazily(r"\*\*[^*]++\*\*\s*+")
LABEL_WORDS = 4  # A lead-in as short as "Files changed:" says nothing once its list has gone.
OPENING_WORDS = 4  # A pronoun this early in a sentence points to an earlier one.


class Cuts:
    def __init__(self, note: Note, found: Mapping[int, Labelled]) -> None:
        self.note, self._found = note, found
        self._stays = {at: [one.label != "story" for one in each.sentences] for at, each in found.items()}
        for section in note.root.walk():
            if section.kind == "section":
                self._keep_context(section.blocks)

    def size(self, block: Block) -> int:
        """How many bytes leave a block, with all that it holds."""
        return sum(len(text.encode()) for _, _, text in self._leaving(block))

    def openings(self, block: Block) -> Iterator[str]:
        """The first sentences of paragraphs and items, where those leave."""
        return (text for each, at, text in self._leaving(block) if not at and each.kind in ("paragraph", "item"))

    def _leaving(self, block: Block) -> Iterator[tuple[Block, int, str]]:
        for each in block.walk():
            for at, part in enumerate(found.parted.parts) if (found := self._own(each)) else ():
                if not self._stays[each.start][at]:
                    yield each, at, flat([part.label * part.opens + part.text])

    def is_gone(self, block: Block) -> bool:
        if block.kind != "section":
            return block.kind == "rule" or (bool(self._own(block)) and not any(self._stays[block.start]))
        return all(map(self.is_gone, block.children)) and self.size(block) > 0 and not self.is_needed(block)

    def is_needed(self, section: Block) -> bool:
        """A heading goes with the last of its text, unless it states a rule itself, or may not leave."""
        note = self.note
        is_held = any(at in note.kept or at in note.hidden for at in range(section.start, section.body))
        return is_held or cues.in_force(section.title, note.spoken, plainly=True) in ("rule", "dead_end")

    def edits(self, blocks: list[Block]) -> Iterator[Edit]:
        """For blocks that stand side by side."""
        run: list[Block] = []
        for block in blocks:
            if block.kind != "rule" and self.is_gone(block):
                run.append(block)
                continue
            yield from self._removal(run)
            run = []
            if (found := self._own(block)) and not all(self._stays[block.start]):
                lines = found.parted.keeping(self._stays[block.start])
                yield Edit(self.note.path, block.start, block.body, lines, exact=True)
            yield from self.edits(list(block.children))
        yield from self._removal(run)

    def _removal(self, run: list[Block]) -> Iterator[Edit]:
        """The lines on its two sides must not run together, unless they are items of one list."""
        if not run:
            return
        lines, start, end = self.note.lines, run[0].start, run[-1].end
        above, below = lines[start - 1] if start else "", lines[end] if end < len(lines) else ""
        is_listed = ITEM.match(below) and (not below.lstrip()[0].isdigit() or self._follows_an_item(run[0]))
        needs_gap = bool(above.strip() and below.strip() and not is_listed and not above.startswith("#"))
        yield Edit(self.note.path, start, end, ("",) * needs_gap, exact=needs_gap)

    def _follows_an_item(self, block: Block) -> bool:
        return any(each.kind == "item" and each.end == block.start for each in self.note.root.walk())

    def _own(self, block: Block) -> Labelled | None:
        return self._found.get(block.start) if block.kind != "section" else None

    def _keep_context(self, blocks: list[Block]) -> None:
        """From the last block to the first, since text leans on what came before it."""
        leans_back = False
        for at in reversed(range(len(blocks))):
            block = blocks[at]
            self._keep_context(list(block.children))
            if found := self._own(block):
                stays = self._stays[block.start]
                self._drop_stub(found)
                self._settle_lead(found, self._introduced(block, blocks[at + 1 :]))
                stays[-1] = stays[-1] or leans_back
                stays[0] = stays[0] or (not any(stays) and not all(map(self.is_gone, block.children)))
                self._keep_antecedents(found)
            opening_stays = not found or self._stays[block.start][0]
            leans_back = block.kind == "paragraph" and opening_stays and self._refers_back(block.text)

    def _introduced(self, block: Block, later: list[Block]) -> list[Block]:
        """What follows a colon, or stands under a line in bold that serves as a heading."""
        text = block.text
        if block.kind == "paragraph" and BOLD.fullmatch(text) and not text.endswith(".**"):
            return list(takewhile(lambda each: not BOLD.fullmatch(each.text), later))
        if not text.rstrip("*_").endswith((":", "：")) or block.kind not in ("paragraph", "item"):
            return []
        if block.kind == "item":
            return list(block.children) or [each for each in later[:1] if each.kind in ("code", "table", "quote")]
        return list(takewhile(lambda each: each.kind == "item", later)) or later[:1]

    def _settle_lead(self, lead: Labelled, introduced: list[Block]) -> None:
        """A lead-in and what it introduces do not part."""
        stays, last = self._stays[lead.block.start], lead.parted.parts[-1]
        text = flat([last.label * last.opens + last.text])
        if self._holds_text(introduced):
            stays[-1] = True
        elif stays[-1] and any(map(self.size, introduced)):
            if self._is_a_label(text):
                stays[-1] = False
            elif not text.endswith("**") or text.endswith(":**"):
                for each in (each for block in introduced for each in block.walk() if self._own(each)):
                    self._stays[each.start] = [True] * len(self._stays[each.start])

    def _drop_stub(self, found: Labelled) -> None:
        """Such as "**First try.**", with nothing left after it, unless the model has called it live."""
        stays, first = self._stays[found.block.start], found.parted.parts[0].text
        is_alone = len(stays) > 1 and not any(stays[1:]) and found.sentences[0].label == "unsure"
        if is_alone and BOLD.fullmatch(first) and self._is_a_label(first.strip()):
            stays[0] = False

    def _is_a_label(self, text: str) -> bool:
        return len(words(text)) <= LABEL_WORDS and "`" not in text and not cues.in_force(text, self.note.spoken)

    def _holds_text(self, blocks: list[Block]) -> bool:
        """A status line is no part of the list that it stands in."""
        return any(
            self._holds_text(list(block.children))
            if status.is_ours(self.note.lines[block.start])
            else not self.is_gone(block)
            for block in blocks
        )

    def _keep_antecedents(self, found: Labelled) -> None:
        """A bold opening states the point that the rest is about."""
        stays, parts = self._stays[found.block.start], found.parted.parts
        if found.block.kind == "table":
            return
        stays[0] = stays[0] or (any(stays) and bool(BOLD.fullmatch(parts[0].text)))
        for at in range(len(parts) - 1, 0, -1):
            stays[at - 1] = stays[at - 1] or (stays[at] and self._refers_back(flat([parts[at].text])))

    def _refers_back(self, text: str) -> bool:
        said = cues.read(text, self.note.spoken)
        is_headline = bool(BOLD.match(text))
        early = any(hit.kind == "pronoun" and hit.start < OPENING_WORDS for hit in said.hits)
        return not is_headline and (said.starts("refers_back") or early)
