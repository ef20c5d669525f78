"""What a sentence of a daily note is: a decision, what may be a choice, a statement, an event, or output."""

import re
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Literal, get_args

from vaultdream.language import cues, dates, similarity, vocabulary
from vaultdream.language.cues import Spoken
from vaultdream.language.words import CJK, blank_code, plain, words

Kind = Literal["decision", "choice", "statement", "event", "output"]
KINDS: tuple[Kind, ...] = get_args(Kind)  # The most deliberate first.
UNSPACED = re.compile(f"[{CJK}]")
JOINED = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])|(?<=\d)-(?=[^\W\d])")
LABEL_WORDS = 4  # A longer heading that has "cron" in it is about cron, and not written by it.


@dataclass(frozen=True)
class Gist:
    """What a sentence says, less the way it is put."""

    terms: frozenset[str]
    negated: frozenset[str]
    core: frozenset[str] = field(compare=False)  # The terms of its main clause, without the reason given.

    @property
    def values(self) -> frozenset[str]:
        return frozenset(term for term in self.terms if any(map(str.isdigit, term)))

    def is_in(self, other: "Gist") -> bool:
        return self.terms <= other.terms and self.negated == other.negated & self.terms

    def is_like(self, other: "Gist") -> bool:
        """They share two terms, half of the shorter and a third of the longer: in all, or in their main clauses."""
        return any(
            len(own & others) >= max(2, min(len(own), len(others)) / 2, max(len(own), len(others)) / 3)
            for own, others in ((self.terms, other.terms), (self.core, other.core))
        )


def gist(text: str, spoken: Spoken) -> Gist:
    label, rest = cues.lead_in(text)
    is_generic = label and any(cues.read(label, spoken).is_just(each) for each in ("live_label", "story_label"))
    said = similarity.said(JOINED.sub(" ", dates.without_added_days(rest if is_generic else text)), spoken)
    clauses = (_terms(said.clauses({clause})) for clause in dict.fromkeys(token.clause for token in said.tokens))
    core = next((terms for terms in clauses if len(terms) > 1), frozenset[str]())
    denied = replace(said, tokens=tuple(token for token in said.tokens if token.negated))
    return Gist(_terms(said), _terms(denied), core)


def _terms(said: similarity.Said) -> frozenset[str]:
    content = [term.strip("`").lower() for term in said.content]
    # In unspaced scripts a single character says too little.
    paired = [
        term + "".join(content[at + 1 : at + 2]) if UNSPACED.match(term) else term for at, term in enumerate(content)
    ]
    return frozenset(paired) - _empty_terms()


def shape(text: str) -> tuple[str, ...]:
    """The words that stay the same when a job writes its line again."""
    changing = _phrases("calendar")
    return tuple(word for word in words(text) if not any(map(str.isdigit, word)) and f" {word} " not in changing)


def kind(text: str, heading: str, spoken: Spoken) -> Kind:
    label, rest = cues.lead_in(text)
    labels = [each for each in (label, heading) if 0 < len(shape(each)) <= LABEL_WORDS]
    past, present = cues.tenses(text, spoken)
    reports = _has(text, "output") or bool(cues.TICK.search(text))
    by_a_job = any(_has(each, "job") for each in labels)
    if cues.OPEN_BOX.match(text) or text.endswith(("?", "？")):
        return "event"
    if _has(text, "idle") and not _is_order(rest, spoken) and not _has(label, "decision"):
        return "output"
    if _has(text, "decision") or _is_order(rest, spoken):
        return "choice" if by_a_job and not _has(label, "decision") else "decision"
    if any(_has(each, "decision") or cues.read(each, spoken).has("rule_label") for each in labels):
        return "decision"
    if reports or by_a_job:
        return "output"
    if cues.read(text, spoken).has("rule") and cues.in_force(text, spoken, plainly=True) == "rule":
        return "decision"
    if _has(text, "leaning"):
        return "choice"
    return "statement" if present or (not past and _has_a_verb(text)) else "event"


def _is_order(text: str, spoken: Spoken) -> bool:
    opening = f" {' '.join(words(text)[:3])} "
    return opening.startswith(_phrases("order")) or cues.read(text, spoken).starts("rule")


def _has_a_verb(text: str) -> bool:
    """As in "Postgres backs the queue": a word in -s, with a small word after it."""
    return bool(re.search(r"\w [a-z]{2,}[^\Wsiua]s (?:the|a|an|on|in|at|to|from|with|as|every|only|no) ", text))


def _has(text: str, name: str) -> bool:
    spaced = f" {' '.join(words(plain(blank_code(text, ' '))))} "
    return any(phrase in spaced for phrase in _phrases(name))


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))


@cache
def _phrases(name: str) -> tuple[str, ...]:
    return tuple(f" {' '.join(words(phrase))} " for phrase in _lists()[name].split(","))


@cache
def _empty_terms() -> frozenset[str]:
    """The words that announce a decision differ from one telling to the next."""
    phrases = (*_phrases("empty"), *_phrases("decision"), *_phrases("leaning"))
    return frozenset(term for phrase in phrases for term in similarity.said(phrase, vocabulary.ENGLISH).content)
