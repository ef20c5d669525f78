"""Inside finished work, decide sentence by sentence what is still in force. What stays keeps its context."""

import re
import textwrap
from functools import partial
from itertools import groupby
from typing import NamedTuple

from vaultdream.model import Lines
from vaultdream.text import languages
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.markdown.splice import ITEM
from vaultdream.text.meaning import cues, figures
from vaultdream.text.note import Note
from vaultdream.text.ours import status
from vaultdream.text.patterns import lazily
from vaultdream.text.words import LINE_MARKS, ends_in_a_colon, flat, sentences, words

# How much its surroundings say that a sentence is story. It leaves when that and its own cues reach `LEAVES`.
DIARY, REPORT, FINISHED = 3.0, 1.7, 0.75
LABELLED = 4.0  # Under "Symptom" or "Fix", only a plain rule, open item or dead end stays.
LEAVES = 1.0
STAYS, BOOKKEEPING = -99.0, 99.0
MIN_RUN = 50  # Fewer bytes than this are not cut out of a paragraph.

NOTHING = lazily(r"(?i)(?:0|none)\b")  # As in "Open issues: 0".
COUNTED = lazily(r"\((?:\d{1,3}|\d{1,3} [^\W\d]{2,20}+)\)[*:\s]*+$")  # As in "Regions (12)".

Kept = dict[int, Lines]
"""What stays, by the line at which it stood."""


class Sifted(NamedTuple):
    lines: Lines  # What stays.
    needs_heading: bool
    gain: int  # How much prose leaves, in bytes: a character of Chinese says as much as three of English.


class Sieve(NamedTuple):
    note: Note
    overtaken: bool = False  # Something newer has its own `Next`, and its own word on what is open.
    protected: frozenset[int] = frozenset()  # Lines whose blocks stay, whatever they say.

    def sift(self, story: Block, prior: float) -> Sifted:
        kept = self._children(story, prior) if story.kind == "section" else self._block(story, prior)
        lines = self._join(kept)
        structure = any(block.kind in ("section", "table", "code") and block.start in kept for block in story.children)
        body = story.body if story.kind == "section" else story.start
        return Sifted(
            lines,
            structure and story.kind == "section",
            len(flat(self.note.lines[body : story.end]).encode()) - len(flat(lines).encode()),
        )

    def _children(self, parent: Block, prior: float) -> Kept:
        """A label rules over what follows it, and stays with whatever of that stays."""
        kept: Kept = {}
        lead: Block | None = None
        scope, above_stays = prior, False
        for block in parent.children:
            text = block.text if block.kind == "paragraph" else ""
            label = cues.lead_in(text)[0]
            if block.kind == "section" or label or (text and (scope > STAYS or lead)):
                lead, scope = None, prior
            stays = self._whole(block) if block.kind in ("code", "table") and above_stays else self._block(block, scope)
            kept |= stays | (self._whole(lead) if stays and lead and not self._is_empty_label(lead) else {})
            if text and (label or _introduces(text)):
                lead = block if _introduces(text) else None
                scope = STAYS if stays and lead else self._under(label, scope)
                scope = prior if scope == BOOKKEEPING and not lead else scope
            above_stays = bool(stays) and block.kind != "section"
        return kept | self._other_steps(parent, kept)

    def _other_steps(self, parent: Block, kept: Kept) -> Kept:
        """Half a procedure is no use: where most of a numbered list stays, all of it does."""
        more: Kept = {}
        for numbered, run in groupby(
            parent.children, lambda block: block.kind == "item" and self.note.lines[block.start].lstrip()[:1].isdigit()
        ):
            steps = list(run)
            if numbered and 2 * sum(step.start in kept for step in steps) >= len(steps):
                more |= {
                    step.start: self.note.lines[step.start : step.body] for step in steps if step.start not in kept
                }
        return more

    def _block(self, block: Block, prior: float) -> Kept:
        note = self.note
        if block.kind == "rule":
            return {}
        text = block.text
        label, value = (block.title, "") if block.level else cues.lead_in(text)
        prior = self._under(label, prior) if block.kind != "code" else prior
        if label and NOTHING.match(value) and not block.children and cues.read(label, note.spoken).has("open_label"):
            prior = BOOKKEEPING
        fixed = (
            status.is_ours(note.lines[block.start])
            or block.kind == "html"
            or not self.protected.isdisjoint(range(block.start, block.body))
        )
        if prior == STAYS or fixed:
            return self._whole(block)
        own = () if block.kind == "section" else self._own(block, text, prior)
        if own and _introduces(text) and block.children and cues.in_force(text, note.spoken):
            return self._whole(block)
        children = self._children(block, prior)
        if children and COUNTED.search(block.title or text):
            return self._whole(block)  # Part of the list would make its count false.
        if children and not own and block.kind == "item" and self._is_empty_label(block):
            return _outdented(children, len(note.lines[block.start]) - len(note.lines[block.start].lstrip()))
        if children or (own and not (block.children and self._is_empty_label(block))):
            return {block.start: own or note.lines[block.start : block.body]} | children
        return {}

    def _under(self, label: str, prior: float) -> float:
        spoken = self.note.spoken
        if not label or prior == STAYS:
            return prior
        reading = cues.read(label, spoken)
        if reading.has("next_label") and len(reading.words) <= 6 and not reading.has("rule"):
            return BOOKKEEPING if self.overtaken else STAYS
        if prior >= DIARY and (
            reading.is_just("ledger_label")
            or (reading.is_just("title_label") and reading.words[0] in ("focus", "topic"))
        ):
            return BOOKKEEPING
        if cues.is_live_label(label, spoken) and not (prior >= LABELLED and not reading.has(*cues.LIVE, "live_label")):
            return STAYS
        return max(prior, LABELLED) if prior > 0 and cues.is_story_label(label, spoken) else prior

    def _own(self, block: Block, text: str, prior: float) -> Lines:
        """What stays of a block's own lines."""
        lines, spoken = self.note.lines[block.start : block.body], self.note.spoken
        if block.kind == "code":
            return lines if prior < DIARY else ()
        if languages.is_foreign(text, spoken):
            return lines
        raw = "\n".join(lines)
        marks = LINE_MARKS.match(raw)
        bullet = marks[0] if marks else ""
        parts = _whole_sentences(raw[len(bullet) :])
        stays = self._staying([flat([part]) for part in parts], prior)
        if all(stays) or not any(stays) or block.kind in ("table", "quote"):
            return lines if any(stays) else ()
        return tuple(
            (bullet + "".join(part for part, keep in zip(parts, stays, strict=True) if keep)).rstrip().split("\n")
        )

    def _staying(self, parts: list[str], prior: float) -> list[bool]:
        spoken = self.note.spoken
        if prior == BOOKKEEPING:
            clauses = (clause for part in parts for clause in re.split(r"[:;,—(] ?", part))
            return [any(cues.read(clause, spoken).starts("command") for clause in clauses)] * len(parts)
        is_forced = partial(cues.in_force, spoken=spoken, plainly=prior >= LABELLED)
        # In a diary or under a label no score is low enough to keep a sentence, so most need none.
        may_be_a_fact = prior < LABELLED and any(part.endswith(".") for part in parts)
        if prior + cues.LOWEST >= LEAVES and not may_be_a_fact and not any(map(is_forced, parts)):
            return [False] * len(parts)
        own = [cues.storyness(part, spoken) for part in parts]
        # A marker alone is no evidence against a sentence, and even a diary can state a fact.
        facts = [
            score <= 0 if prior <= FINISHED else prior < LABELLED and _states_a_fact(part, score, spoken)
            for part, score in zip(parts, own, strict=True)
        ]
        mean = sum(own) / max(len(own), 1)
        stays = [fact or prior + 0.6 * score + 0.4 * mean < LEAVES for fact, score in zip(facts, own, strict=True)]
        if all(stays):
            return stays
        forced = [bool(is_forced(part)) for part in parts]
        stays = [keep or force for keep, force in zip(stays, forced, strict=True)]
        # In live prose, a bold opening states the point that the rest backs up.
        stays[:1] = [
            keep or (prior <= 0 and parts[0].startswith("**") and not figures.has_a_hash(parts[0]))
            for keep in stays[:1]
        ]
        if not any(stays):
            return stays
        # Beside live text, a sentence leaves only on its own evidence. The one after a rule may be its reason.
        stays = [
            keep or score < (1.5 if at and forced[at - 1] else 0.5)
            for at, (keep, score) in enumerate(zip(stays, own, strict=True))
        ]
        stays[0] = stays[0] or (parts[0].startswith("**") and not cues.marker(cues.lead_in(parts[0])[0], spoken))
        for at in range(len(parts) - 1, 0, -1):
            stays[at - 1] = stays[at - 1] or (stays[at] and cues.read(parts[at], spoken).starts("refers_back"))
        runs = [list(run) for _, run in groupby(zip(stays, parts, strict=True), key=lambda pair: pair[0])]
        return [keep or sum(len(part.encode()) for _, part in run) < MIN_RUN for run in runs for keep, _ in run]

    def _is_empty_label(self, block: Block) -> bool:
        """Such as "Details:", which tells the reader of what stays nothing."""
        label, rest = cues.lead_in(block.text)
        return (
            bool(label)
            and not rest
            and any(cues.read(label, self.note.spoken).is_just(kind) for kind in ("story_label", "filler"))
        )

    def _whole(self, block: Block) -> Kept:
        return {block.start: self.note.whole(block)}

    def _join(self, kept: Kept) -> Lines:
        """Blocks that were apart stay apart, except the items of one list."""
        lines: list[str] = []
        for at, more in sorted(kept.items()):
            listed = bool(lines and ITEM.match(more[0]) and re.match(r"\s|[-*+] |\d|#|.*:\**\s*$", lines[-1]))
            follows = bool(lines) and self.note.lines[at - 1].strip() == lines[-1].strip()
            if lines and not follows and not (listed and self.note.lines[at - 1].strip()):
                lines.append("")
            lines += more
        return tuple(lines)


def nested(lines: Lines) -> Lines:
    """Kept text as the children of a status line."""
    text = textwrap.dedent("\n".join(lines)).split("\n") if lines else []
    gap = [""] * bool(text and not re.match(r"[-*+] |1[.)] ", text[0]))
    return (*gap, *(f"  {line}" if line.strip() else "" for line in text))


def _states_a_fact(sentence: str, score: float, spoken: cues.Spoken) -> bool:
    return (
        score < 0 and sentence.endswith(".") and not cues.tenses(sentence, spoken)[0] and "now" not in words(sentence)
    )


def _introduces(text: str) -> bool:
    label, rest = cues.lead_in(text)
    return ends_in_a_colon(text) or (bool(label) and not rest)


def _outdented(kept: Kept, indent: int) -> Kept:
    excess = min(len(line) - len(line.lstrip()) for lines in kept.values() for line in lines if line.strip()) - indent
    return {at: tuple(line[max(0, excess) :] if line.strip() else line for line in lines) for at, lines in kept.items()}


def _whole_sentences(text: str) -> list[str]:
    """Bold text and quotations are not cut in two."""
    parts: list[str] = []
    is_open = (False, False)
    for part in sentences(text):
        parts[-1:] = [parts[-1] + part] if any(is_open) else [*parts[-1:], part]
        is_open = (is_open[0] ^ bool(part.count("**") % 2), is_open[1] ^ bool(part.count('"') % 2))
    return parts
