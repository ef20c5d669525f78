"""Recognise what a user would not want to say twice. The patterns are data, in signals.toml."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from vaultdream.language import similarity, vocabulary
from vaultdream.language.words import CJK, digest, shorten, words
from vaultdream.prompts import typed_text

KINDS = ("remember", "decision", "rule", "correction")
RECURRING = "recurring"
QUOTE = 280
MOST_IN_A_PROMPT = 3
ENOUGH_WORDS = 7
OPENING_SENTENCES = 3
STARTS = {r"\b": r"\b(?=\w)", "{clause}": "{clause}", "^": "^", "": ""}
OTHER_SCRIPT = re.compile(f"[а-я{CJK}]")


class Found(NamedTuple):
    kind: str
    quote: str


def find(prompt: str) -> list[Found]:
    return read(prompt)[0]


def read(prompt: str) -> tuple[list[Found], list[str]]:
    """The signals, and the plain orders that would be one if they kept coming back. Both are redacted."""
    found, orders = _read(typed_text.paragraphs(prompt, redacted=False))
    return _read(typed_text.paragraphs(prompt)) if found or orders else (found, orders)  # Few prompts need redacting.


def _read(paragraphs: list[list[str]]) -> tuple[list[Found], list[str]]:
    found: list[Found] = []
    orders = []
    sentences_before = 0
    for sentences in paragraphs:
        texts = [typed_text.masked(sentence).lower() for sentence in sentences]
        kinds = [_kind(text, number < OPENING_SENTENCES) for number, text in enumerate(texts, start=sentences_before)]
        sentences_before += len(sentences)
        at = 0
        while at < len(sentences):
            end = at + 1
            if kinds[at]:
                # "That's wrong." means nothing alone, and a rule is often followed by its reason.
                while end < len(texts) and _goes_on(sentences[at:end], texts[end], kinds[end]):
                    end += 1
                leans = at and not kinds[at - 1] and _is("leans_back", texts[at])
                quote = " ".join(sentences[at - bool(leans) : end])
                kind = min(filter(None, kinds[at:end]), key=KINDS.index)
                if len(words(quote)) > 2 and len(gist(quote)) > 1 and not _only_complains(kind, quote):
                    found.append(Found(kind, shorten(quote, QUOTE)))
            elif _is("manner", texts[at]) and not _is("question", texts[at]) and len(gist(sentences[at])) > 2:
                orders.append(shorten(sentences[at], QUOTE))
            at = end
    return found[:MOST_IN_A_PROMPT], orders


def claim(quote: str) -> str:
    """A quotation without the words that only announce it: "No,", "Remember that"."""
    found = _pattern("announces").match(quote.lower())
    return quote[found.end() :] if found else quote


def needs_context(quote: str) -> bool:
    """Whether it points at something that only the conversation shows."""
    return _is("points", typed_text.masked(claim(quote))) or len(gist(quote)) < 3


def stands_alone(kind: str, quote: str) -> bool:
    """Whether it would tell a later session anything. "No, the other file" would not."""
    return not _is("points", typed_text.masked(claim(quote))) and (kind != "correction" or _is("teaches", quote))


def gist(text: str) -> frozenset[str]:
    """The words that carry its meaning."""
    return frozenset(similarity.said(claim(text).replace("`", ""), vocabulary.ENGLISH).content)


def key(quote: str) -> str:
    """The same for two ways of saying one thing, and not for its opposite."""
    denied = (token.text for token in similarity.said(claim(quote), vocabulary.ENGLISH).tokens if token.negated)
    meant = gist(quote)
    return digest(*sorted(meant), "not", *sorted(meant.intersection(denied)))


def _kind(text: str, opens_the_prompt: bool) -> str:
    """Return the kind of signal that a masked sentence in lower case is, or an empty string if it is none."""
    text = _pattern("idiom").sub("", text).strip(" ,")
    if _is("reproach", text):
        return "correction"
    text = _pattern("reported").sub("", _without_the_question(text))
    contradicts = _is("contradicts", text) or (opens_the_prompt and _is("contrasts", text))
    if _is("for_the_moment", text) and not _is("for_good", text):
        return "correction" if contradicts else ""
    kind = next((kind for kind in KINDS if _is(kind, text)), "")
    return "correction" if kind in ("", "rule") and contradicts else kind


def _without_the_question(text: str) -> str:
    """Return what a sentence lays down before it asks, as "We use pnpm, not npm, can you redo it?" does."""
    if not _is("question", text) or _is("polite_rule", text):
        return text
    if _is("opens_a_question", text) or not _is("says_before_it_asks", text):
        return ""
    return "".join(re.split(r"(?:[,;，]| [—–-]) ?(?=[^,;，—–]*$)", text)[:-1])


def _only_complains(kind: str, quote: str) -> bool:
    """Return whether a seeming correction just says that something is broken, as "No, it still fails" does."""
    text = typed_text.masked(quote)
    instructs = any(_is(name, text) for name in ("teaches", "manner", "correction", "reproach"))
    return kind == "correction" and _is("trouble", text) and not instructs


def _goes_on(taken: list[str], text: str, kind: str) -> bool:
    so_far = " ".join(taken)
    is_short = len(words(so_far)) < ENOUGH_WORDS
    fits = len(so_far) + len(text) < QUOTE and not _is("question", text)
    return fits and (is_short or (not kind and _is("explains", text)))


def _is(name: str, text: str) -> bool:
    return bool(_pattern(name, text.isascii()).search(text.lower()))


@cache
def _pattern(name: str, latin_only: bool = False) -> re.Pattern[str]:
    """Alternatives that start alike share that start, so that most places in a sentence are given up at once."""
    starts: dict[str, list[str]] = defaultdict(list)
    for choice in _choices("|".join(_table()[name]).replace("\n", "")):
        if not (latin_only and OTHER_SCRIPT.search(choice)):
            start = next(start for start in STARTS if choice.startswith(start))
            starts[STARTS[start]].append(choice.removeprefix(start))
    return re.compile(_filled("|".join(f"{start}(?:{'|'.join(rest)})" for start, rest in starts.items())))


def _choices(pattern: str) -> list[str]:
    choices, depth = [""], 0
    for piece in re.findall(r"\\.|\[(?:\\.|[^]])++\]|.", pattern):
        depth += (piece == "(") - (piece == ")")
        if piece == "|" and not depth:
            choices.append("")
        else:
            choices[-1] += piece
    return choices


def _filled(pattern: str) -> str:
    parts = _table()["parts"]
    return re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{_filled(parts[name[1]])})", pattern.replace("\n", ""))


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("signals.toml").read_text(encoding="utf-8"))
