"""Compare two short statements by their words. Every test here errs towards "they are different"."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from vaultdream.text import languages
from vaultdream.text.meaning import cues
from vaultdream.text.meaning.cues import Spoken
from vaultdream.text.patterns import lazily
from vaultdream.text.words import CJK, CODE_SPAN, nfc, plain, stem

TOKEN = lazily(
    rf"`[^`]++`|[#$€£]?[^\W_{CJK}]++(?:[.:/_,-](?<!\D,)[^\W_{CJK}]++)*+(?:%|[+#]++(?!\w))?"
    rf"|[{CJK}]|[<>=≤≥≠]++|[,;:()—，；：]|\.(?= )"
)
# The same for plain ASCII, and much quicker.
ASCII_TOKEN = lazily(
    r"`[^`]++`|[#$]?[a-zA-Z0-9]++(?:[.:/_,-](?<!\D,)[a-zA-Z0-9]++)*+(?:%|[+#]++(?!\w))?|[<>=]++|[,;:()]|\.(?= )"
)
BREAKS = frozenset(",;:()—，；：.")
VALUE = lazily(r"[$€£v]?\d[\d.,:]*+\w{0,3}%?$")
NARROWING = frozenset("on in for at with when whil but only except unless if until not".split())
CONTENT = ("word", "value", "code")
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
        return {text for text in self.content if not text.isalpha() and (text[0] == "`" or any(map(str.isdigit, text)))}

    def clauses(self, wanted: set[int]) -> "Said":
        return Said(self.text, self.spoken, tuple(token for token in self.tokens if token.clause in wanted))


class _Lexicon(dict[str, tuple[str, str]]):
    """What each word of a text is compared as, and its kind. Most words come up again and again."""

    def __init__(self, spoken: Spoken) -> None:
        kinds = ("small", "role", "change", "joins", "negation")
        self._lists = {each[0]: kind for kind in kinds for each in languages.phrases(kind, spoken) if len(each) == 1}
        self._lists |= dict.fromkeys(BREAKS, "joins")

    def __missing__(self, raw: str) -> tuple[str, str]:
        word = raw if CODE_SPAN.fullmatch(raw) else raw.lower()
        if raw.startswith("`"):
            kind = "code"
        else:
            kind = "value" if VALUE.match(word) else "role" if word[0] in "<>=≤≥≠" else self._lists.get(word, "word")
        self[raw] = found = (stem(word) if kind == "word" else word, kind)
        return found


_lexicon = lru_cache(_Lexicon)


@lru_cache(maxsize=2048)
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
    """The content words of `said`, each once, at a fraction of its cost."""
    return tuple({word: None for word, kind in _read(text, spoken) if kind in CONTENT})


def named(text: str, spoken: Spoken) -> str:
    """The code span among its first three tokens."""
    first = islice((token for token in _read(text, spoken) if token[1] != "joins"), 3)
    return next((word for word, kind in first if kind == "code"), "")


def _read(text: str, spoken: Spoken) -> Iterator[tuple[str, str]]:
    text = nfc(plain(text)).replace("no longer", "not")
    return map(_lexicon(spoken).__getitem__, (ASCII_TOKEN if text.isascii() else TOKEN).findall(text))


def says_all_of(newer: Said, older: Said) -> bool:
    """Whether whole clauses of `newer` have the words of `older` and no others, in the same roles."""
    wanted = set(older.content)
    if len(wanted) < 3 or not wanted <= set(newer.content) or not older.facts <= newer.facts:
        return False
    matching = newer.clauses(
        {token.clause for token in newer.tokens if token.text in wanted and _share(newer, token.clause, wanted) > 0.5}
    )
    if set(matching.content) != wanted or _limits_it(newer, matching) or matching.of("change") != older.of("change"):
        return False
    negated = [
        {token.text for token in each.tokens if token.negated and token.text in wanted} for each in (older, matching)
    ]
    same_polarity = len(older.of("negation")) == len(matching.of("negation")) and (
        negated[0] <= negated[1] or negated[1] <= negated[0]
    )
    return (
        same_polarity and _same_roles(older, matching) and not is_swapped(older, matching) and _same_tense(older, newer)
    )


def is_swapped(one: Said, other: Said) -> bool:
    """As in "from the lake to the warehouse" and its reverse: two parts change places, or "and" and "or" do."""
    joined = [
        {
            tuple(token.text for token in each.tokens[at - 1 : at + 2])
            for at, token in enumerate(each.tokens)
            if at and token.text in ("and", "or")
        }
        for each in (one, other)
    ]
    if any((left, "or" if word == "and" else "and", *right) in joined[1] for left, word, *right in joined[0]):
        return True
    a, b = (
        [token.text for token in each.tokens if token.text not in ARTICLES and token.kind != "change"]
        for each in (one, other)
    )
    if Counter(a) != Counter(b) or a == b:
        return _neighbours(one, "to") != _neighbours(other, "to") and bool(
            _neighbours(one, "to") and _neighbours(other, "to")
        )
    parts = [
        Counter(
            " ".join(token.text for token in each.clauses({clause}).tokens)
            for clause in {token.clause for token in each.tokens}
        )
        for each in (one, other)
    ]
    rotated = " ".join(a) in " ".join(b + b) and len(parts[0]) + len(parts[1]) > 2
    moved_a_clause = any(
        all(f" {clause} " in f" {' '.join(whole)} " for clause in part)
        for part, whole in zip(parts, (b, a), strict=True)
        if len(part) > 1
    )
    return not (rotated or moved_a_clause)


def new_value(newer: Said, older: Said) -> tuple[str, str] | None:
    """The old and the new value, if nothing else differs and the number is a value and not a name."""
    newer = _main_clauses(newer, older)
    gone, come = (
        list((Counter(a.content) - Counter(b.content)).elements()) for a, b in ((older, newer), (newer, older))
    )
    if (
        len(gone) != 1
        or len(come) != 1
        or older.of("negation", "role") != newer.of("negation", "role")
        or not _states(older)
        or len(older.content) < 2
    ):
        return None
    old, new = (
        next(token for token in each.tokens if token.text == text)
        for each, text in ((older, gone[0]), (newer, come[0]))
    )
    announced = bool(newer.of("change"))
    if (
        old.kind != new.kind
        or old.kind == "word"
        or (old.kind == "code" and not announced)
        or not (announced or _states(newer))
    ):
        return None
    same_order = [text for text in older.content if text != old.text] == [
        text for text in newer.content if text != new.text
    ]
    return (old.text, new.text) if _is_a_value(older, old) and (same_order or announced) else None


def is_negated(newer: Said, older: Said) -> bool:
    """Only a negation came or went, or a word gave way to its opposite."""
    if not _states(older) or len(older.content) < 3:
        return False
    if opposites := _opposites(newer, older):
        first = [
            [
                token.text
                for token in each.tokens
                if token.clause == 0 and token.kind not in ("small", "change") and token.text not in opposites
            ]
            for each in (older, newer)
        ]
        return (
            first[0] == first[1]
            and len(first[0]) > 1
            and not older.of("negation")
            and not newer.clauses({0}).of("negation")
            and not _limits_it(newer, newer.clauses({0}))
        )
    return (
        older.content == newer.content
        and older.of("role") == newer.of("role")
        and abs(len(older.of("negation")) - len(newer.of("negation"))) == 1
    )


def is_done_now(newer: Said, older: Said) -> bool:
    """An open item, and the news that the same thing is done."""
    old, new = cues.read(older.text, older.spoken), cues.read(newer.text, newer.spoken)
    waits = old.has("state_open") or ("yet" in old.words and bool(older.of("negation")))
    if not waits or not new.has("done") or new.has("qualifier", "negation", "open", "weak_open") or old.has("rule"):
        return False
    tickets = [{text for text in each.facts if re.match(r"#\d|[a-z]{2,10}-\d+$", text)} for each in (older, newer)]
    if tickets[0] or tickets[1]:
        # The ticket has to be the subject of both, and the older to be about one thing.
        leads = all(tickets[0] & set(each.content[:2]) for each in (older, newer))
        in_part = "and" in old.words or any(
            hit.kind == "done" and new.words[hit.end : hit.end + 1] in (("the",), ("a",), ("one",)) for hit in new.hits
        )
        return len(tickets[0]) == 1 and tickets[0] == tickets[1] and leads and not in_part
    skipped = {
        stem(word)
        for kind in ("state_open", "open", "done")
        for phrase in languages.phrases(kind, older.spoken)
        for word in phrase
    } | {"stil"}
    subject = [text for text in older.content if text not in skipped]
    for clause in {token.clause for token in newer.tokens}:
        own = newer.clauses({clause}).content
        if (
            len(subject) > 1
            and own[: len(subject)] == subject
            and own[len(subject) : len(subject) + 1]
            and own[len(subject)] in skipped
        ):
            return (
                not any(text.isalpha() and text not in skipped for text in own[len(subject) :]) or " and " in newer.text
            )
    return False


def is_corrected(newer: Said, older: Said) -> bool:
    """The newer names the old value as wrong: "is on pin 8, not pin 2"."""
    last = newer.tokens[-1].clause if newer.tokens else 0
    denial, claim = newer.clauses({last}), newer.clauses(set(range(last)))
    gone, come = set(older.content) - set(claim.content), set(claim.content) - set(older.content)
    denies = (
        bool(denial.tokens)
        and denial.tokens[0].kind == "negation"
        and gone <= set(denial.content) <= set(older.content)
    )
    return (
        denies
        and len(gone) == len(come) == 1
        and len(older.content) > 2
        and not older.of("negation")
        and not claim.of("negation")
    )


def differs_in_one_word(newer: Said, older: Said) -> bool:
    """One subject, and another word for what it is: the last one, or the one after a colon."""
    a, b = older.content, newer.content
    return (
        len(a) == len(b) > 1
        and a[:-1] == b[:-1]
        and a[-1] != b[-1]
        and older.of("negation") == newer.of("negation")
        and _states(older)
    )


def similarity(one: Said, other: Said) -> float:
    a, b = set(one.content), set(other.content)
    return len(a & b) / max(len(a | b), 1)


def _main_clauses(newer: Said, older: Said) -> Said:
    """Without a purpose or a reason: "To save battery, ..."."""
    extra = {token.clause for token in newer.tokens} - {
        token.clause for token in newer.tokens if token.text in older.content
    }
    purpose = {clause for clause in extra if newer.clauses({clause}).tokens[0].text == "to"}
    return newer.clauses({token.clause for token in newer.tokens} - purpose)


def _states(statement: Said) -> bool:
    """How things are, and not an event: two releases can differ in nothing but their number."""
    return not cues.tenses(statement.text, statement.spoken)[0] and not cues.FULL_DATE.search(statement.text)


def _is_a_value(statement: Said, value: Token) -> bool:
    at = statement.tokens.index(value)
    before = [token for token in statement.tokens[:at] if token.text not in ARTICLES]
    if (len(before) < 2 and value.clause == 0) or cues.read(statement.text, statement.spoken).has("collects"):
        return False
    after_colon = value.clause != before[-1].clause if before else False
    names = {stem(word) for (word,) in languages.phrases("names_a_thing", statement.spoken)}
    has_verb = any(
        cues.tenses(word, statement.spoken)[1] or word.endswith("s")
        for word in re.findall(r"\w+", statement.text.lower().partition(value.text)[0])[1:]
    )
    return after_colon or (has_verb and before[-1].text not in names and not re.fullmatch(r"(?:19|20)\d\d", value.text))


def _opposites(newer: Said, older: Said) -> set[str]:
    pairs = zip(languages.phrases("off", older.spoken), languages.phrases("on", older.spoken), strict=True)
    had, has = ({token.text for token in each.tokens if token.clause == 0} for each in (older, newer))
    for a, b in ((stem(off), stem(on)) for (off,), (on,) in pairs):
        if (a in had - has and b in has - had) or (b in had - has and a in has - had):
            return {a, b}
    return set()


def _share(statement: Said, clause: int, wanted: set[str]) -> float:
    own = statement.clauses({clause}).content
    return sum(text in wanted for text in own) / len(own)


def _limits_it(whole: Said, part: Said) -> bool:
    """Whether the other clauses narrow the statement down or take it back: "On staging, ...", "..., except ..."."""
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
    following = ([set(_neighbours(each, role, number)) for each in (one, other) for number in (1, 2)] for role in roles)
    return roles == set(other.of("role")) and all(a <= d and c <= b for a, b, c, d in following)


def _same_tense(one: Said, other: Said) -> bool:
    return cues.read(one.text, one.spoken).has("past") == cues.read(other.text, other.spoken).has("past")


def _neighbours(statement: Said, word: str, number: int = 1) -> list[str]:
    """The content that follows a word."""
    found = []
    for at, token in enumerate(statement.tokens):
        if token.text == word:
            found += [
                each.text
                for each in statement.tokens[at + 1 :]
                if each.kind in ("word", "value", "code") and each.clause == token.clause
            ][:number]
    return found
