"""The words that mark finished work, rules and open work. They are data: one TOML file per language."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import filterfalse
from typing import NamedTuple

from vaultdream.language.words import words

REQUIRED = ("common", "done", "qualifier", "rule", "open", "dead_end")
ALWAYS = ("rule", "command", "open", "dead_end")
# These lists are about single words, or have a reader of their own.
NO_HITS = {
    *("common", "months", "past_ending", "before_a_noun", "an_object"),
    *("small", "role", "joins", "off", "on", "names_a_thing"),
}
ENGLISH = frozenset({"en"})
COMMA = "0comma0"  # A word that stands for it.
Phrase = tuple[str, ...]


class Hit(NamedTuple):
    """A phrase from the list `kind`, at words `start` to `end`."""

    kind: str
    start: int
    end: int


def load(name: str, text: str) -> dict[str, list[Phrase]]:
    lists = {kind: _phrases(value) for kind, value in tomllib.loads(text).items()}
    if missing := [kind for kind in REQUIRED if kind not in lists]:
        raise ValueError(f"{name} lacks the lists {', '.join(missing)}")
    return lists


def _phrases(listed: str) -> list[Phrase]:
    """Split a list into its phrases all at once, which is several times quicker than one by one."""
    together = " ".join(words(listed.replace(",", f" {COMMA} ")))
    return [tuple(phrase.split()) for phrase in together.split(COMMA)]


LANGUAGES: Mapping[str, Mapping[str, list[Phrase]]] = {
    file.name.removesuffix(".toml"): load(file.name, file.read_text(encoding="utf-8"))
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name)
    if file.name.endswith(".toml")
}
ALL = frozenset(LANGUAGES)
MONTHS = {
    name: number
    for lists in LANGUAGES.values()
    for number, names in enumerate(lists.get("months", ()), start=1)
    for name in names
}
COMMON = {name: frozenset(word for (word,) in lists["common"]) for name, lists in LANGUAGES.items()}
COMMON_ABROAD = frozenset[str]().union(*(its for name, its in COMMON.items() if name not in ENGLISH))


def spoken_in(found: Sequence[str]) -> frozenset[str]:
    """Return the known languages of a text. English is always among them: agents mix it into every other."""
    times, least = Counter(filter(COMMON_ABROAD.__contains__, found)), 0.02 * len(found)
    if times.total() < max(2, least):
        return ENGLISH
    shared = {name: its.intersection(times) for name, its in COMMON.items()}
    return ENGLISH | {
        name for name, some in shared.items() if len(some) >= 2 and sum(map(times.__getitem__, some)) >= least
    }


def is_foreign(text: str, spoken: frozenset[str]) -> bool:
    """Tell whether a text is in a language whose rule words are unknown."""
    found = () if text.isascii() else words(text)
    if sum(len(word) > 1 for word in filterfalse(str.isascii, found)) <= 0.08 * len(found):
        return False
    return sum(any(word in COMMON[name] for name in spoken) for word in found) < 0.06 * len(found)


def looks_english(found: Sequence[str]) -> bool:
    return all(word.isascii() for word in found) and spoken_in(found) == ENGLISH


def hits(found: Sequence[str], spoken: frozenset[str]) -> list[Hit]:
    """Return the listed phrases among these words, in the order in which they start."""
    table, padded = _by_first_words(spoken), (*found, "")
    return [
        _hit(kind, at, len(phrase))
        for at, word in enumerate(found)
        if word in table
        for phrase, kind in table[word].get(padded[at + 1]) or table[word][""]
        if padded[at : at + len(phrase)] == phrase
    ]


@lru_cache(maxsize=8192)
def _hit(kind: str, start: int, length: int) -> Hit:
    return Hit(kind, start, start + length)


@cache
def first_words(*kinds: str) -> frozenset[str]:
    """Return the words with which the phrases of these kinds begin, in any language."""
    return frozenset(phrase[0] for lists in LANGUAGES.values() for kind in kinds for phrase in lists.get(kind, ()))


@cache
def phrases(kind: str, spoken: frozenset[str]) -> tuple[Phrase, ...]:
    return tuple(phrase for name in sorted(spoken) for phrase in LANGUAGES[name].get(kind, ()))


@cache
def _by_first_words(spoken: frozenset[str]) -> dict[str, dict[str, list[tuple[Phrase, str]]]]:
    """Return the phrases that may start at a word, given the next one. Under "" are those of one word."""
    table: dict[str, dict[str, list[tuple[Phrase, str]]]] = defaultdict(lambda: {"": []})
    for kind in sorted({kind for name in spoken for kind in LANGUAGES[name]} - NO_HITS):
        # One rule in another language, too short to be recognised as such, still has to hold its passage back.
        for phrase in dict.fromkeys(phrases(kind, ALL if kind in ALWAYS else spoken)):
            by_second = table[phrase[0]]
            for found in (
                by_second.values() if len(phrase) == 1 else [by_second.setdefault(phrase[1], [*by_second[""]])]
            ):
                found.append((phrase, kind))
    return dict(table)


@cache
def single_words(kind: str, spoken: frozenset[str]) -> frozenset[str]:
    return frozenset(word for (word,) in phrases(kind, spoken))


@cache
def past_endings(spoken: frozenset[str]) -> tuple[str, ...]:
    return tuple(ending for (ending,) in phrases("past_ending", spoken))


def spoken_by_markers(found: Sequence[str]) -> frozenset[str]:
    """Return the languages of the markers among these words. A heading is too short to show one by common words."""
    text = f" {' '.join(found)} "
    return frozenset(name for word in MARKERS.keys() & found for name, marker in MARKERS[word] if marker in text)


def _markers() -> dict[str, list[tuple[str, str]]]:
    by_first_word = defaultdict(list)
    for name, lists in LANGUAGES.items():
        for phrase in (*lists["done"], *lists.get("shelved", ())):
            by_first_word[phrase[0]].append((name, f" {' '.join(phrase)} "))
    return dict(by_first_word)


MARKERS = _markers()
