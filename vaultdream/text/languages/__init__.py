"""The words that mark finished work, rules and open work. They are data: one TOML file per language."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from vaultdream.text.words import words

REQUIRED = ("common", "done", "qualifier", "rule", "open", "dead_end")
ALWAYS = ("rule", "command", "open", "dead_end")
ENGLISH = frozenset({"en"})
Phrase = tuple[str, ...]


class Hit(NamedTuple):
    """A phrase from the list `kind`, at words `start` to `end`."""

    kind: str
    start: int
    end: int


def load(name: str, text: str) -> dict[str, list[Phrase]]:
    lists = {kind: [tuple(words(phrase)) for phrase in value.split(",")] for kind, value in tomllib.loads(text).items()}
    if missing := [kind for kind in REQUIRED if kind not in lists]:
        raise ValueError(f"{name} lacks the lists {', '.join(missing)}")
    return lists


LANGUAGES: Mapping[str, Mapping[str, list[Phrase]]] = {
    file.name.removesuffix(".toml"): load(file.name, file.read_text(encoding="utf-8"))
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name)
    if file.name.endswith(".toml")
}
MONTHS = {
    name: number
    for lists in LANGUAGES.values()
    for number, names in enumerate(lists.get("months", ()), start=1)
    for name in names
}
COMMON = {name: frozenset(word for (word,) in lists["common"]) for name, lists in LANGUAGES.items()}


def spoken_in(found: Sequence[str]) -> frozenset[str]:
    """The known languages of a text. English is always among them: agents mix it into every other."""
    counts = Counter(found)
    return ENGLISH | {
        name
        for name, common in COMMON.items()
        if len(common & counts.keys()) >= 2 and sum(counts[word] for word in common) >= 0.02 * len(found)
    }


def is_foreign(found: Sequence[str], spoken: frozenset[str]) -> bool:
    """Whether a text is in a language whose rule words are unknown."""
    known = sum(any(word in COMMON[name] for name in spoken) for word in found)
    unusual = sum(not word.isascii() and len(word) > 1 for word in found)
    return known < 0.06 * len(found) and unusual > 0.08 * len(found)


def looks_english(found: Sequence[str]) -> bool:
    return all(word.isascii() for word in found) and spoken_in(found) == ENGLISH


def hits(found: Sequence[str], spoken: frozenset[str]) -> Iterator[Hit]:
    table = _by_first_word(spoken)
    for at, word in enumerate(found):
        for phrase, kind in table.get(word, ()):
            if len(phrase) == 1 or tuple(found[at : at + len(phrase)]) == phrase:
                yield Hit(kind, at, at + len(phrase))


@cache
def phrases(kind: str, spoken: frozenset[str]) -> tuple[Phrase, ...]:
    return tuple(phrase for name in sorted(spoken) for phrase in LANGUAGES[name].get(kind, ()))


@cache
def _by_first_word(spoken: frozenset[str]) -> dict[str, list[tuple[Phrase, str]]]:
    table = defaultdict(list)
    for kind in sorted({kind for name in spoken for kind in LANGUAGES[name]} - {"common", "months", "past_ending"}):
        # One rule in another language, too short to be recognised as such, still has to hold its passage back.
        for phrase in dict.fromkeys(phrases(kind, frozenset(LANGUAGES) if kind in ALWAYS else spoken)):
            table[phrase[0]].append((phrase, kind))
    return table


@cache
def past_endings(spoken: frozenset[str]) -> tuple[str, ...]:
    return tuple(ending for (ending,) in phrases("past_ending", spoken))


def spoken_by_markers(found: Sequence[str]) -> frozenset[str]:
    """A heading is too short to show its language by common words, but its marker may."""
    text = f" {' '.join(found)} "
    return frozenset(name for name, marker in MARKERS if marker in text)


MARKERS = [
    (name, f" {' '.join(phrase)} ")
    for name, lists in LANGUAGES.items()
    for phrase in (*lists["done"], *lists.get("shelved", ()))
]
