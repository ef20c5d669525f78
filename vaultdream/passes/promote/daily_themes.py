"""Judge what keeps coming up in daily notes, for a line in MEMORY.md."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from vaultdream.language.words import sentences, words
from vaultdream.markdown import encoding
from vaultdream.model import Change, Edit, File, Lines, Recall
from vaultdream.notes import budget, promoted_lines
from vaultdream.notes.identity import line_hash
from vaultdream.notes.note import Note
from vaultdream.notes.splice import splice
from vaultdream.passes import placement, titles
from vaultdream.passes.memory import Memory, proposal_id
from vaultdream.passes.promote import candidates, mentions, score, sentence_kinds, themes
from vaultdream.passes.promote.candidates import Asked, Candidate, Gate, Source, either
from vaultdream.passes.promote.score import Sighting
from vaultdream.passes.promote.themes import Theme
from vaultdream.passes.rescue import daily_notes

LINKS = 3


def judged(memory: Memory, asked: Asked | None) -> Iterator[Candidate]:
    """Best first, each against the room that those before it have left."""
    notes = daily_notes.of(memory)
    if not notes:
        return
    recalls = defaultdict(list)
    for recall in memory.evidence.recalls:
        recalls[recall.target].append(recall)
    last = max([notes[-1][0], *(each.day for each in memory.evidence.recalls)])
    if not asked and (memory.today - last).days > memory.settings.promote_max_age:
        return
    # Daily notes never change within a plan, so the newest stands for them all.
    found = [(theme, _sightings(theme, recalls)) for theme in memory.per_note(_themes, notes[-1][1])]
    scored = [
        (theme, seen, _parts(memory, theme, seen))
        for theme, seen in found
        if (asked and asked(theme.lead.text, _sources(theme), len(seen))) or _has_a_chance(memory, theme, seen)
    ]
    target = LongTerm(memory)
    for theme, seen, parts in sorted(scored, key=lambda each: (-score.total(each[2]), each[0].lead.text)):
        candidate = _judge(memory, target, theme, seen, parts)
        if candidate.verdict == "promote":
            target.edits += candidate.change.edits
        yield candidate


class LongTerm:
    """MEMORY.md: what it says, what it once got from us, and what this round is adding."""

    def __init__(self, memory: Memory) -> None:
        self.memory, self.note = memory, memory.index or Note(File(memory.index_path, ()))
        self.edits: list[Edit] = []

    def adding(self, line: str) -> Edit:
        edit = placement.add_under(self.note, promoted_lines.HEADING, (line,))
        at_the_end = edit.start == len(self.note.lines) and not self.note.top.sections
        return edit._replace(under=f"## {promoted_lines.HEADING}") if at_the_end else edit

    def size_with(self, edit: Edit) -> budget.Content:
        lines = splice(self.note.lines, [*self.edits, edit])
        return budget.Content.of(lines, self.note.file.form, self.memory.settings.content_budget)

    @cached_property
    def says(self) -> list[tuple[sentence_kinds.Gist, str]]:
        note = Note(File(self.note.path, self.note.shown))
        blocks = [each for each in note.root.walk() if each.kind in ("paragraph", "item")]
        texts = [promoted_lines.text_of(note.lines[each.start]) or each.text for each in blocks]
        parts = dict.fromkeys(part for text in texts for part in (*sentences(text), text))
        return [(sentence_kinds.gist(part, note.spoken), part) for part in parts]

    @cached_property
    def once_said(self) -> list[sentence_kinds.Gist]:
        """What was promoted in a cycle that stands. The record is asked, since the line may be gone."""
        record = self.memory.record
        lines: Lines = tuple(
            line
            for cycle in record.cycles
            if cycle.id not in record.undone and any(each.rule == "promote" for each in cycle.summaries)
            for revision in cycle.changed
            for line in revision.lines or ()
        )
        return [
            sentence_kinds.gist(text, self.note.spoken) for text in set(map(promoted_lines.text_of, set(lines))) if text
        ]


def _themes(memory: Memory, newest: Note) -> list[Theme]:
    return themes.of(mentions.of(memory), memory.settings.promote_days)


def _sightings(theme: Theme, recalls: dict[str, list[Recall]]) -> list[Sighting]:
    """Each note that says it, and each look-up that was after it. OpenClaw reads whole daily notes by routine."""
    said = {
        each.path: Sighting(each.day, score.DELIBERATE if each.kind == "decision" else score.IN_PASSING)
        for each in sorted(theme.mentions, key=lambda each: each.kind == "decision")
    }
    asked = [
        recall
        for each in theme.mentions
        for recall in (*recalls.get(each.entry.id, ()), *recalls.get(each.path, ()))
        if _was_after(recall, each)
    ]
    return [*said.values(), *candidates.looked_up(asked)]


def _was_after(recall: Recall, mention: mentions.Mention) -> bool:
    if recall.lines:
        return line_hash(mention.source_line) in recall.lines
    if words(recall.query):
        return bool(sentence_kinds.gist(recall.query, mention.spoken).terms & mention.gist.terms)
    return recall.target == mention.entry.id


def _has_a_chance(memory: Memory, theme: Theme, seen: list[Sighting]) -> bool:
    return not theme.routine and all(gate.passed for gate in candidates.evidence_gates(memory, seen))


def _sources(theme: Theme) -> tuple[Source, ...]:
    return tuple(Source(each.entry.id, each.day, each.path, each.line) for each in theme.mentions)


def _parts(memory: Memory, theme: Theme, seen: list[Sighting]) -> dict[str, float]:
    lead, half_life = theme.lead, memory.settings.promote_half_life
    return score.parts(
        seen, len(lead.gist.terms), memory.today, half_life, lead.kind == "decision" and not theme.routine
    )


def _judge(memory: Memory, target: LongTerm, theme: Theme, seen: list[Sighting], parts: dict[str, float]) -> Candidate:
    lead, keys = theme.lead, tuple(dict.fromkeys(each.key for each in theme.mentions))
    edit = target.adding(_line(memory, theme))
    size, form = target.size_with(edit), target.note.file.form
    unfit = "" if encoding.can_hold(form, edit.lines) else f"{edit.path} is saved as {form.encoding}. Save it as UTF-8"
    total, wanted = score.total(parts), memory.settings.promote_score
    known = _known(target, theme)
    doubt = "" if known else _doubt(memory, target, theme, seen)
    gates = (
        either("lasting", theme.routine and f"it is routine: {theme.routine}", "it is not routine output"),
        either("new", known or candidates.turned_down(memory, keys), f"{edit.path} does not say it"),
        *candidates.evidence_gates(memory, seen),
        either("secrets", "it stands with a secret or private text" if lead.has_secret else "", "it holds none"),
        either("writable", candidates.closed(memory, edit.path) or unfit, f"{edit.path} may be changed"),
        candidates.fits(edit.path, size),
        Gate("score", total >= wanted, f"its score is {total:.3f}, and {wanted:g} promotes unasked", firm=False),
        either("certain", doubt, "nothing else casts doubt on it", firm=False),
    )
    reason = f"it came up {candidates.how_often(seen)}" + (f", but {doubt}" if doubt else "")
    change = Change("promote", edit.path, titles.tidy(lead.text), reason, (edit,), keys=keys, about=keys[0])
    sources = _sources(theme)
    accepted = proposal_id(change.about) in memory.verdicts.accepted
    return Candidate(
        "routine" if theme.routine else lead.kind, lead.text, sources, len(seen), parts, gates, change, accepted
    )


def _line(memory: Memory, theme: Theme) -> str:
    """It links to where it was first said, and to the latest days."""
    by_day = list({each.day: each.entry for each in (*theme.mentions, theme.lead)}.values())
    linked = by_day[:1] + by_day[1:][1 - LINKS :]
    return promoted_lines.line(
        theme.lead.day, theme.lead.text, ((memory.pages.entry(each), each.id, each.day) for each in linked)
    )


def _known(target: LongTerm, theme: Theme) -> str:
    gists = {each.gist for each in theme.mentions}
    added = [sentence_kinds.gist(promoted_lines.text_of(edit.lines[0]), theme.lead.spoken) for edit in target.edits]
    if any(theme.lead.gist.is_in(said) or said in gists for said in (*(each for each, _ in target.says), *added)):
        return f"{target.note.path} says it already"
    if any(theme.lead.gist.is_in(said) or said in gists for said in target.once_said):
        return f"it was promoted before, and has since been taken out of {target.note.path}"
    return ""


def _doubt(memory: Memory, target: LongTerm, theme: Theme, seen: list[Sighting]) -> str:
    lead = theme.lead
    lookups = len(seen) - len({each.path for each in theme.mentions})
    if theme.rival:
        return f"{theme.rival.path} later says “{titles.tidy(theme.rival.text)}”"
    if like := next((text for said, text in target.says if said.is_like(lead.gist)), ""):
        return f"{target.note.path} has something like it: “{titles.tidy(like)}”"
    if any(said.is_like(lead.gist) for said in target.once_said):
        return "something like it was promoted before, and taken out"
    if theme.days_in_full + lookups < min(memory.settings.promote_days, len({each.day for each in seen})):
        return "its wording differs from day to day"
    if lead.kind != "decision" and sum(bool(each.query) for each in seen) < memory.settings.promote_recalls:
        return "nothing marks it as a decision"
    return "`review_all` is on" if memory.settings.review_all else ""
