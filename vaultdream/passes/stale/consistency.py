"""Check memory against itself, and against the instruction files that the agent loads beside it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date

from vaultdream.language import cues, dates, relative_days, similarity
from vaultdream.language.similarity import Said
from vaultdream.language.words import flat, plain, shorten, words
from vaultdream.markdown import links
from vaultdream.model import File
from vaultdream.notes.note import Note
from vaultdream.passes.stale import claims
from vaultdream.passes.stale.claims import Claim
from vaultdream.passes.stale.facts import Finding, Kind, RepositoryFacts

QUOTED = re.compile(r"\"[^\"]{0,400}\"|“[^”]{0,400}”")
LABEL_BREAK = re.compile(r"[—–:;,.()\[\]*|]|\s-\s")
UP_TO_THE_STATE = re.compile(r"(?i)^.*\b(?:is|are|still)\b")
FEWEST_RULE_WORDS = 3
ANY_DAY = date(2024, 12, 31)  # To see whether a text has a date, its year does not matter.
QUOTE_LENGTH = 80


def find(notes: Mapping[str, Note], facts: RepositoryFacts, unread: frozenset[str]) -> Iterator[Finding]:
    names = {path: note.properties.get("name", "") for path, note in notes.items()}
    resolver = links.Resolver(dict.fromkeys(unread, "") | names)
    instructions = Instructions(facts)
    for note in notes.values():
        if note.private:
            continue
        for claim in claims.of(note):
            if not claim.is_code:
                yield from _pointers_to_nothing(note, claim, resolver, facts)
                yield from _unanchored_dates(note, claim)
                yield from instructions.repeated_in(note, claim)
        yield from _contradictions(note, notes, resolver)


def _pointers_to_nothing(
    note: Note, claim: Claim, resolver: links.Resolver, facts: RepositoryFacts
) -> Iterator[Finding]:
    """Outside the index, agents also write a wikilink for a note that is yet to be written, which is no fault."""
    for link in links.find(claim.text):
        if link.wiki:
            is_a_pointer = note.is_index and not link.anchor and not words(claim.text[: link.start])
        else:
            is_a_pointer = bool(links.local_path(link, note.path)) and (note.is_index or "/" not in link.target)
        if is_a_pointer and not resolver.resolve(link, note.path) and link.target not in facts.existing:
            line, _ = claim.place(link.start)
            yield Finding(note.path, line + 1, Kind.POINTER, link.target, "there is no such note")


def _unanchored_dates(note: Note, claim: Claim) -> Iterator[Finding]:
    """The word "today" mostly means "at present", and a habit or a condition means no single day."""
    prose = QUOTED.sub(lambda quote: "X" * len(quote[0]), claim.prose)
    for phrase in relative_days.find(prose):
        if phrase.kind in ("today", "in_days", "in_weeks") or phrase.language not in note.spoken:
            continue
        if phrase.kind.startswith("next") and phrase.text.endswith("s"):
            continue  # "Next month's review" comes round every month.
        surroundings = (note.path, *note.lines[: note.root.start], *claim.headings, claim.block.text)
        has_an_anchor = any(dates.find(text, ANY_DAY) for text in surroundings)
        if not has_an_anchor and not cues.read(prose, note.spoken).has("habit", "command", "general", "modal"):
            line, _ = claim.place(phrase.start)
            yield Finding(note.path, line + 1, Kind.DATE, phrase.text, "no date near it says which day that was")


def _contradictions(note: Note, notes: Mapping[str, Note], resolver: links.Resolver) -> Iterator[Finding]:
    """Compare the state that an index line or a description gives with the one that the note itself gives."""
    for claim in claims.of(note):
        if claim.block.kind == "description":
            target, own_states = note, _states_in_body(note)
        elif note.is_index and (link := next(links.find(claim.text), None)):
            if not (target := notes.get(resolver.resolve(link, note.path) or "", note)) or target is note:
                continue
            own_states = _states_in_body(target) or _states(target.description, target)
        else:
            continue
        summary = _states(plain(claim.block.text or claim.text), note)
        if len(summary) == len(own_states) == 1 and summary.keys() != own_states.keys() and not target.private:
            (said,), (really,) = summary.values(), own_states.values()
            evidence = f"{'the note itself' if target is note else target.path} says “{really}”"
            yield Finding(note.path, claim.line + 1, Kind.CONTRADICTION, said, evidence)


def _states_in_body(note: Note) -> dict[bool, str]:
    """A note gives its own state in its title, or in a line such as "Status: done" before its first section."""
    public = note.public
    labelled = (cues.lead_in(block.text) for block in public.top.blocks)
    lines = [rest for label, rest in labelled if cues.read(label, note.spoken).is_just("status_label")]
    return {is_done: word for text in (public.top.title, *lines) for is_done, word in _states(text, note).items()}


def _states(text: str, note: Note) -> dict[bool, str]:
    """Return the words that stand alone or after "is", and call work done (under True) or open (under False).

    Text that mixes the two, as in "shipped, but the export is still open", gives both.
    """
    found = {}
    for label in LABEL_BREAK.split(re.sub(r"\d{4}-\d\d-\d\d", "", claims.prose_of(text))):
        state = UP_TO_THE_STATE.sub("", label).strip()
        reading = cues.read(state, note.spoken)
        if reading.is_just("done") or reading.is_just("state_open"):
            found[reading.is_just("done")] = state
    whole = cues.read(text, note.spoken)
    if True in found and whole.has("state_open", "open", "weak_open"):
        found.setdefault(False, "")
    if False in found and whole.has("done"):
        found.setdefault(True, "")
    return found


class Instructions:
    """The sentences of CLAUDE.md and AGENTS.md, to be looked up by their words."""

    def __init__(self, facts: RepositoryFacts) -> None:
        self._by_word: dict[str, list[tuple[str, int, Said]]] = defaultdict(list)
        for path, lines in facts.instructions.items():
            file = Note(File(path, lines))
            for claim in claims.of(file):
                said = similarity.said(flat([claim.text]), file.spoken)
                for word in () if claim.is_code else set(said.content):
                    self._by_word[word].append((path, claim.line, said))

    def repeated_in(self, note: Note, claim: Claim) -> Iterator[Finding]:
        text = flat([claim.text])
        if not self._by_word or claim.block.kind not in ("item", "paragraph"):
            return
        rule = similarity.said(text, note.spoken)
        # A later sentence of a paragraph mostly explains the rule, unless it is itself an order.
        leads = claim.block.text.startswith(text) and (note.is_rule or cues.in_force(text, note.spoken) == "rule")
        if len(set(rule.content)) < FEWEST_RULE_WORDS or not (leads or cues.read(text, note.spoken).has("command")):
            return
        for path, line, stated in min((self._by_word.get(word, []) for word in rule.content), key=len):
            if similarity.says_all_of(stated, rule):
                evidence = f"{path} already says this, in line {line + 1}"
                yield Finding(note.path, claim.line + 1, Kind.INSTRUCTION, shorten(text, QUOTE_LENGTH), evidence)
                return
