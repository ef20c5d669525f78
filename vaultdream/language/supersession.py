"""The ways in which a newer statement replaces an older one. Every test here errs towards "it does not"."""

import re
from collections import Counter

from vaultdream.language import cues, figures, vocabulary
from vaultdream.language.similarity import ARTICLES, Said, Token, limits_it
from vaultdream.language.words import stem


def new_value(newer: Said, older: Said) -> tuple[str, str] | None:
    """Return the old and the new value, if nothing else differs and the number is a value and not a name."""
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
        next(token for token in side.tokens if token.text == text)
        for side, text in ((older, gone[0]), (newer, come[0]))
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
    """Tell whether only a negation came or went, or a word gave way to its opposite."""
    if not _states(older) or len(older.content) < 3:
        return False
    if opposites := _opposites(newer, older):
        first = [
            [
                token.text
                for token in side.tokens
                if token.clause == 0 and token.kind not in ("small", "change") and token.text not in opposites
            ]
            for side in (older, newer)
        ]
        return (
            first[0] == first[1]
            and len(first[0]) > 1
            and not older.of("negation")
            and not newer.clauses({0}).of("negation")
            and not limits_it(newer, newer.clauses({0}))
        )
    return (
        older.content == newer.content
        and older.of("role") == newer.of("role")
        and abs(len(older.of("negation")) - len(newer.of("negation"))) == 1
    )


def is_done_now(newer: Said, older: Said) -> bool:
    """Tell whether the older statement is an open item, and the newer says that the same thing is done."""
    old, new = cues.read(older.text, older.spoken), cues.read(newer.text, newer.spoken)
    waits = old.has("state_open") or ("yet" in old.words and bool(older.of("negation")))
    if not waits or not new.has("done") or new.has("qualifier", "negation", "open", "weak_open") or old.has("rule"):
        return False
    tickets = [{text for text in side.facts if re.match(r"#\d|[a-z]{2,10}-\d+$", text)} for side in (older, newer)]
    if tickets[0] or tickets[1]:
        # The ticket has to be the subject of both, and the older to be about one thing.
        leads = all(tickets[0] & set(side.content[:2]) for side in (older, newer))
        in_part = "and" in old.words or any(
            hit.kind == "done" and new.words[hit.end : hit.end + 1] in (("the",), ("a",), ("one",)) for hit in new.hits
        )
        return len(tickets[0]) == 1 and tickets[0] == tickets[1] and leads and not in_part
    skipped = {
        stem(word)
        for kind in ("state_open", "open", "done")
        for phrase in vocabulary.phrases(kind, older.spoken)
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
    """Tell whether the newer statement names the old value as wrong: "is on pin 8, not pin 2"."""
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
    """Tell whether two statements on one subject differ in the last word, or in the one after a colon."""
    a, b = older.content, newer.content
    return (
        len(a) == len(b) > 1
        and a[:-1] == b[:-1]
        and a[-1] != b[-1]
        and older.of("negation") == newer.of("negation")
        and _states(older)
    )


def _main_clauses(newer: Said, older: Said) -> Said:
    """Return a statement without its purpose or reason, such as "To save battery, ..."."""
    extra = {token.clause for token in newer.tokens} - {
        token.clause for token in newer.tokens if token.text in older.content
    }
    purpose = {clause for clause in extra if newer.clauses({clause}).tokens[0].text == "to"}
    return newer.clauses({token.clause for token in newer.tokens} - purpose)


def _states(statement: Said) -> bool:
    """Tell whether a statement says how things are, unlike an event. Two releases can differ only in their number."""
    return not cues.tenses(statement.text, statement.spoken)[0] and not figures.FULL_DATE.search(statement.text)


def _is_a_value(statement: Said, value: Token) -> bool:
    at = statement.tokens.index(value)
    before = [token for token in statement.tokens[:at] if token.text not in ARTICLES]
    if (len(before) < 2 and value.clause == 0) or cues.read(statement.text, statement.spoken).has("collects"):
        return False
    after_colon = value.clause != before[-1].clause if before else False
    names = {stem(word) for (word,) in vocabulary.phrases("names_a_thing", statement.spoken)}
    has_verb = any(
        cues.tenses(word, statement.spoken)[1] or word.endswith("s")
        for word in re.findall(r"\w+", statement.text.lower().partition(value.text)[0])[1:]
    )
    return after_colon or (has_verb and before[-1].text not in names and not re.fullmatch(r"(?:19|20)\d\d", value.text))


def _opposites(newer: Said, older: Said) -> set[str]:
    pairs = zip(vocabulary.phrases("off", older.spoken), vocabulary.phrases("on", older.spoken), strict=True)
    had, has = ({token.text for token in side.tokens if token.clause == 0} for side in (older, newer))
    for a, b in ((stem(off), stem(on)) for (off,), (on,) in pairs):
        if (a in had - has and b in has - had) or (b in had - has and a in has - had):
            return {a, b}
    return set()
