"""Compare two short statements by their words. Every test here errs towards "they are different"."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from vaultdream.language import cues, vocabulary
from vaultdream.language.cues import Spoken
from vaultdream.language.words import CJK, nfc, plain, stem

LETTER = rf"[^\W_{CJK}]"
TOKEN = re.compile(
    rf"`[^`]++`|(?:[#$€£]|(?<![\w)])[-+−±^~](?=\d))?{LETTER}++(?:[.:/_,-](?<!\D,){LETTER}++)*+(?:%|[+#]++(?!\w))?"
    rf"|[<-]?[<>=≤≥≠→←⇒⇐↔↑↓]++-?|[✅✔✓☑❌✗✘⛔🚫]|\[[ xX]\]|[,;:()—，；：]|\.(?= )|[{CJK}]"
)
BREAKS = frozenset(",;:()—，；：.")
SIGNS = "<>=≤≥≠→←⇒⇐↔↑↓✅✔✓☑❌✗✘⛔🚫["  # Two statements that differ in one of these are two statements.
UNIT = re.compile(
    r"(?<=\d) ?(?:[kKmMGT]i?[bB](?:ps|/s)?|[mM][WAVJ]|[mM]Hz)\b"
)  # Its case counts: MB and Mb, mW and MW.
VALUE = re.compile(r"[-+−±^~$€£v]?\d[\d.,:]*+\w{0,3}%?$")
NARROWING = frozenset("on in for at with when whil but only except unless if until not".split())
CONTENT = ("word", "value", "code")
NAME_WITHIN = 120  # Characters. A longer code span is no name.
LONGEST_CODE = 502  # With its ticks.
LEXICON = 20_000  # Words that are kept at hand.
ARTICLES = frozenset({"a", "an", "the"})


class Token(NamedTuple):
    text: str  # A stem, a number or a code span.
    kind: str  # "word", "value", "code", or the language list that it is in.
    clause: int
    negated: bool


@dataclass(frozen=True)
class Said:
    """A statement as tokens."""

    text: str
    spoken: Spoken
    tokens: tuple[Token, ...]

    def of(self, *kinds: str) -> list[str]:
        return [token.text for token in self.tokens if token.kind in kinds]

    @cached_property
    def content(self) -> list[str]:
        return self.of(*CONTENT)

    @cached_property
    def facts(self) -> set[str]:
        """The statement's numbers, code spans and units."""
        exact = {
            text for text in self.content if not text.isalpha() and (text[0] == "`" or any(map(str.isdigit, text)))
        }
        return exact | {unit.strip() for unit in UNIT.findall(self.text)}

    @cached_property
    def signs(self) -> list[str]:
        """The statement's ticks, crosses, arrows and comparisons, in order."""
        return [text for text in self.of("role") if not text.isalpha()]

    def clauses(self, wanted: set[int]) -> "Said":
        return Said(self.text, self.spoken, tuple(token for token in self.tokens if token.clause in wanted))


class _Lexicon(dict[str, tuple[str, str]]):
    """A table from each word of a text to the form in which it is compared, and its kind. It fills as it is used."""

    def __init__(self, spoken: Spoken) -> None:
        kinds = ("small", "role", "change", "joins", "negation")
        self._lists = {
            phrase[0]: kind for kind in kinds for phrase in vocabulary.phrases(kind, spoken) if len(phrase) == 1
        }
        self._lists |= dict.fromkeys(BREAKS, "joins")

    def __missing__(self, raw: str) -> tuple[str, str]:
        if raw[0] == "`":
            return raw if len(raw) <= LONGEST_CODE else raw.lower(), "code"
        word = raw.lower()
        kind = (
            "value"
            if not word.isalpha() and VALUE.match(word)
            else "role"
            if word.lstrip("-")[0] in SIGNS
            else self._lists.get(word, "word")
        )
        if len(self) > LEXICON:
            self.clear()
        self[raw] = found = (stem(word) if kind == "word" else word, kind)
        return found


_lexicon = lru_cache(_Lexicon)


@lru_cache(maxsize=1024)
def said(text: str, spoken: Spoken) -> Said:
    tokens, clause, negated = [], 0, False
    for word, kind in _read(text, spoken):
        if kind == "joins":
            clause, negated = clause + 1, False
        else:
            negated = negated or kind == "negation"
            tokens.append(Token(word, kind, clause, negated))
    return Said(text, spoken, tuple(tokens))


def content(text: str, spoken: Spoken) -> tuple[str, ...]:
    """Return the words, numbers and code spans that carry a text's meaning, each once."""
    return tuple({word: None for word, kind in _read(text, spoken) if kind in CONTENT})


def named(text: str, spoken: Spoken) -> str:
    """Return the code span among the first three tokens of a text, if there is one."""
    head = text[: text.find("`") + NAME_WITHIN]
    first = islice((token for token in _read(head, spoken) if token[1] != "joins"), 3)
    return next((word for word, kind in first if kind == "code"), "")


def _read(text: str, spoken: Spoken) -> Iterator[tuple[str, str]]:
    text = nfc(plain(text)).replace("no longer", "not")
    return map(_lexicon(spoken).__getitem__, TOKEN.findall(text))


def says_all_of(newer: Said, older: Said) -> bool:
    """Tell whether whole clauses of `newer` have the words of `older` and no others, in the same roles."""
    wanted = set(older.content)
    if (
        len(wanted) < 3
        or older.signs != newer.signs
        or not wanted <= set(newer.content)
        or not older.facts <= newer.facts
    ):
        return False
    matching = newer.clauses(
        {token.clause for token in newer.tokens if token.text in wanted and _share(newer, token.clause, wanted) > 0.5}
    )
    if set(matching.content) != wanted or limits_it(newer, matching) or matching.of("change") != older.of("change"):
        return False
    negated = [
        {token.text for token in side.tokens if token.negated and token.text in wanted} for side in (older, matching)
    ]
    same_polarity = len(older.of("negation")) == len(matching.of("negation")) and (
        negated[0] <= negated[1] or negated[1] <= negated[0]
    )
    return (
        same_polarity and _same_roles(older, matching) and not is_swapped(older, matching) and _same_tense(older, newer)
    )


def is_swapped(one: Said, other: Said) -> bool:
    """Tell whether "and" and "or" change places, or two parts do, as in "from A to B" and "from B to A"."""
    joined = [
        {
            tuple(token.text for token in side.tokens[at - 1 : at + 2])
            for at, token in enumerate(side.tokens)
            if at and token.text in ("and", "or")
        }
        for side in (one, other)
    ]
    if any((left, "or" if word == "and" else "and", *right) in joined[1] for left, word, *right in joined[0]):
        return True
    a, b = (
        [token.text for token in side.tokens if token.text not in ARTICLES and token.kind != "change"]
        for side in (one, other)
    )
    if Counter(a) != Counter(b) or a == b:
        return _neighbours(one, "to") != _neighbours(other, "to") and bool(
            _neighbours(one, "to") and _neighbours(other, "to")
        )
    parts = [
        Counter(
            " ".join(token.text for token in side.clauses({clause}).tokens)
            for clause in {token.clause for token in side.tokens}
        )
        for side in (one, other)
    ]
    rotated = " ".join(a) in " ".join(b + b) and len(parts[0]) + len(parts[1]) > 2
    moved_a_clause = any(
        all(f" {clause} " in f" {' '.join(whole)} " for clause in part)
        for part, whole in zip(parts, (b, a), strict=True)
        if len(part) > 1
    )
    return not (rotated or moved_a_clause)


def similarity(one: Said, other: Said) -> float:
    a, b = set(one.content), set(other.content)
    return len(a & b) / max(len(a | b), 1)


def _share(statement: Said, clause: int, wanted: set[str]) -> float:
    own = statement.clauses({clause}).content
    return sum(text in wanted for text in own) / len(own)


def limits_it(whole: Said, part: Said) -> bool:
    """Tell whether the other clauses narrow `part` down or take it back: "On staging, ...", "..., except ..."."""
    used = {token.clause for token in part.tokens}
    rest = [token for token in whole.tokens if token.clause not in used]
    starts = {
        token.text
        for before, token in zip([None, *rest], rest, strict=False)
        if not before or before.clause != token.clause
    }
    return any(token.clause < min(used, default=0) and token.kind == "word" for token in rest) or bool(
        starts & NARROWING
    )


def _same_roles(one: Said, other: Said) -> bool:
    roles = set(one.of("role"))
    following = ([set(_neighbours(side, role, number)) for side in (one, other) for number in (1, 2)] for role in roles)
    return roles == set(other.of("role")) and all(a <= d and c <= b for a, b, c, d in following)


def _same_tense(one: Said, other: Said) -> bool:
    return cues.read(one.text, one.spoken).has("past") == cues.read(other.text, other.spoken).has("past")


def _neighbours(statement: Said, word: str, number: int = 1) -> list[str]:
    """Return the first `number` content words after each use of a word, within its clause."""
    found = []
    for at, token in enumerate(statement.tokens):
        if token.text == word:
            found += [
                later.text
                for later in statement.tokens[at + 1 :]
                if later.kind in CONTENT and later.clause == token.clause
            ][:number]
    return found
