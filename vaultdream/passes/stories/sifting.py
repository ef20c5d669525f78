"""Inside finished work, decide block by block what is still in force."""

import re
import textwrap
from typing import NamedTuple

from vaultdream.model import Lines
from vaultdream.text import cues, languages, status
from vaultdream.text.blocks import Block
from vaultdream.text.note import Note
from vaultdream.text.splice import ITEM
from vaultdream.text.words import flat, sentences, words

# How much its surroundings say that a sentence is story. It leaves when that and its own cues reach `LEAVES`.
DIARY, DATED, FINISHED = 3.0, 1.0, 0.5
STORY_LABEL = 2.0
LEAVES = 1.0


class Sifted(NamedTuple):
    lines: Lines  # What stays.
    needs_heading: bool
    gain: int  # How many characters of prose leave.


class Sieve(NamedTuple):
    note: Note
    overtaken: bool  # A newer entry has a `Next` of its own.

    def sift(self, story: Block, prior: float) -> Sifted:
        kept: dict[int, str] = {}
        if story.kind == "section":
            self._children(story, prior, kept)
        else:
            self._block(story, prior, kept)
        lines = self._join(kept)
        structure = any(block.kind in ("section", "table", "code") and block.start in kept for block in story.children)
        body = story.body if story.kind == "section" else story.start
        return Sifted(lines, structure, len(flat(self.note.lines[body : story.end])) - len(flat(lines)))

    def _children(self, parent: Block, prior: float, kept: dict[int, str]) -> bool:
        """Whether any child stays. A label rules over what follows it, and stays with whatever of that stays."""
        any_stays = False
        lead: Block | None = None
        scope, above_stays = prior, False
        for block in parent.children:
            text = self.note.text(block) if block.kind == "paragraph" else ""
            label = cues.lead_in(text)[0]
            if block.kind == "section" or label or (text and scope >= prior):
                lead, scope = None, prior
            if block.kind in ("code", "table") and above_stays:
                stays = self._keep(block, kept)
            else:
                stays = self._block(block, scope, kept)
            if stays and lead:
                self._keep(lead, kept)
            if text and (label or text.endswith((":", "："))):
                introduces = text.rstrip("*").endswith((":", "：")) or not cues.lead_in(text)[1]
                lead, scope = block if introduces else None, -99 if stays and introduces else self._under(label, scope)
            any_stays, above_stays = any_stays or stays, stays and block.kind != "section"
        return any_stays

    def _block(self, block: Block, prior: float, kept: dict[int, str]) -> bool:
        note = self.note
        if block.kind == "rule":
            return False
        if status.is_ours(note.lines[block.start]) or block.kind == "html":
            return self._keep(block, kept)
        text = note.text(block)
        label = block.title or cues.lead_in(text)[0]
        if (
            label
            and cues.read(label, note.spoken).starts("next_label")
            and not cues.read(label, note.spoken).has("rule")
        ):
            whole = flat(note.whole(block))
            if self.overtaken and not cues.SHOUTED_RULE.search(whole):
                return False
            return self._keep(block, kept)
        prior = self._under(label, prior)
        if prior < 0:
            return self._keep(block, kept)
        own_stays = block.kind != "section" and self._is_live(block, text, prior)
        if own_stays and text.rstrip("*").endswith((":", "：")):
            return self._keep(block, kept)
        if self._children(block, prior, kept) or own_stays:
            kept.update({at: note.lines[at] for at in range(block.start, block.body)})
            return True
        return False

    def _under(self, label: str, prior: float) -> float:
        spoken = self.note.spoken
        if not label or prior < 0:
            return prior
        if (
            self.overtaken
            and cues.read(label, spoken).starts("next_label")
            and not cues.read(label, spoken).has("rule")
        ):
            return DIARY + STORY_LABEL
        if cues.is_live_label(label, spoken):
            return -99
        return max(prior, min(prior + STORY_LABEL, DIARY)) if cues.is_story_label(label, spoken) else prior

    def _is_live(self, block: Block, text: str, prior: float) -> bool:
        spoken = self.note.spoken
        if block.kind == "code":
            return prior < FINISHED + STORY_LABEL
        if languages.is_foreign(words(text), spoken):
            return True
        parts = sentences(text)
        if any(cues.in_force(part.strip(), spoken) for part in parts):
            return True
        scores = [prior + cues.storyness(part.strip(), spoken) for part in parts]
        return bool(scores) and (sum(scores) / len(scores) < LEAVES or min(scores) < LEAVES - 1)

    def _keep(self, block: Block, kept: dict[int, str]) -> bool:
        kept.update({at: self.note.lines[at] for at in range(block.start, block.end)})
        return True

    def _join(self, kept: dict[int, str]) -> Lines:
        """Blocks that were apart stay apart, except the items of one list."""
        lines: list[str] = []
        last = -1
        for at, line in sorted(kept.items()):
            between = self.note.lines[last + 1 : at]
            one_list = ITEM.match(line) and lines and re.match(r"\s|[-*+] |\d", lines[-1])
            if lines and between and (not one_list or not any(each.strip() for each in between)):
                lines.append("")
            lines.append(line)
            last = at
        return tuple(lines)


def nested(lines: Lines) -> Lines:
    """Kept text as the children of a status line."""
    text = textwrap.dedent("\n".join(lines)).split("\n") if lines else []
    gap = [""] * bool(text and not re.match(r"[-*+] |1[.)] ", text[0]))
    return (*gap, *(f"  {line}" if line.strip() else "" for line in text))
