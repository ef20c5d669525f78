"""The words that mark finished work, rules and open work. They are data: one TOML file per language."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from vaultdream.text.words import words

REQUIRED = ("common", "done", "qualifier", "rule", "open", "dead_end")
ALWAYS = ("rule", "command", "open", "dead_end")
# Rare enough that it pays to know which notes have none of their phrases.
LOOKED_FOR = (
    *("done", "shelved", "reopened", "state_open", "success", "dead_end"),
    *("open_label", "next_label", "status_label", "date_label"),
)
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
COMMON_ABROAD = frozenset[str]().union(*(its for name, its in COMMON.items() if name not in ENGLISH))


def spoken_in(found: Sequence[str]) -> frozenset[str]:
    """The known languages of a text. English is always among them: agents mix it into every other."""
    common = [word for word in found if word in COMMON_ABROAD]
    if len(common) < max(2, 0.02 * len(found)):
        return ENGLISH
    shared = {name: [word for word in common if word in its] for name, its in COMMON.items()}
    return ENGLISH | {name for name, some in shared.items() if len(set(some)) >= 2 and len(some) >= 0.02 * len(found)}


def is_foreign(found: Sequence[str], spoken: frozenset[str]) -> bool:
    """Whether a text is in a language whose rule words are unknown."""
    if "".join(found).isascii():
        return False
    known = sum(any(word in COMMON[name] for name in spoken) for word in found)
    unusual = sum(not word.isascii() and len(word) > 1 for word in found)
    return known < 0.06 * len(found) and unusual > 0.08 * len(found)


def looks_english(found: Sequence[str]) -> bool:
    return all(word.isascii() for word in found) and spoken_in(found) == ENGLISH


def hits(found: Sequence[str], spoken: frozenset[str]) -> list[Hit]:
    table, result = _by_first_words(spoken), []
    for at, (word, second) in enumerate(zip(found, (*found[1:], ""), strict=False)):
        if word in table:
            by_second = table[word]
            for phrase, kind in by_second[second if second in by_second else ""]:
                if len(phrase) < 3 or tuple(found[at : at + len(phrase)]) == phrase:
                    result.append(_hit(kind, at, len(phrase)))
    return result


@lru_cache(maxsize=8192)
def _hit(kind: str, start: int, length: int) -> Hit:
    return Hit(kind, start, start + length)


def may_start(kind: str, found: Sequence[str]) -> bool:
    """Whether a phrase of that list, in any language, opens these words."""
    if not found or found[0] not in first_words(kind):
        return False
    return not _all_phrases(kind).isdisjoint([tuple(found[:length]) for length in range(1, 6)])


@cache
def _all_phrases(kind: str) -> frozenset[Phrase]:
    return frozenset(phrase[:5] for phrase in phrases(kind, frozenset(LANGUAGES)))


def kinds_among(found: set[str]) -> frozenset[str]:
    """The lists, in any language, that have a phrase made of these words alone."""
    single, longer = _by_longest_word()
    return frozenset().union(
        *map(single.__getitem__, single.keys() & found),
        [kind for word in longer.keys() & found for phrase, kind in longer[word] if found.issuperset(phrase)],
    )


@cache
def _by_longest_word() -> tuple[dict[str, set[str]], dict[str, list[tuple[Phrase, str]]]]:
    single, longer = defaultdict(set), defaultdict(list)
    for kind in LOOKED_FOR:
        for phrase in phrases(kind, frozenset(LANGUAGES)):
            if len(phrase) == 1:
                single[phrase[0]].add(kind)
            else:
                longer[max(phrase, key=len)].append((phrase, kind))
    return single, longer


@cache
def first_words(*kinds: str) -> frozenset[str]:
    """A text with none of these has no phrase of those kinds, in any language."""
    return frozenset(phrase[0] for lists in LANGUAGES.values() for kind in kinds for phrase in lists.get(kind, ()))


@cache
def phrases(kind: str, spoken: frozenset[str]) -> tuple[Phrase, ...]:
    return tuple(phrase for name in sorted(spoken) for phrase in LANGUAGES[name].get(kind, ()))


@cache
def _by_first_words(spoken: frozenset[str]) -> dict[str, dict[str, list[tuple[Phrase, str]]]]:
    """The phrases that may start at a word, given the next one. Under "" are those of one word."""
    table = defaultdict(list)
    for kind in sorted({kind for name in spoken for kind in LANGUAGES[name]} - {"common", "months", "past_ending"}):
        # One rule in another language, too short to be recognised as such, still has to hold its passage back.
        for phrase in dict.fromkeys(phrases(kind, frozenset(LANGUAGES) if kind in ALWAYS else spoken)):
            table[phrase[0]].append((phrase, kind))
    return {
        first: {
            second: [each for each in found if each[0][1:2] in ((), (second,))]
            for second in {"", *(phrase[1] for phrase, _ in found if len(phrase) > 1)}
        }
        for first, found in table.items()
    }


@cache
def past_endings(spoken: frozenset[str]) -> tuple[str, ...]:
    return tuple(ending for (ending,) in phrases("past_ending", spoken))


def spoken_by_markers(found: Sequence[str]) -> frozenset[str]:
    """A heading is too short to show its language by common words, but its marker may."""
    text = f" {' '.join(found)} "
    return frozenset(name for word in MARKERS.keys() & found for name, marker in MARKERS[word] if marker in text)


def _markers() -> dict[str, list[tuple[str, str]]]:
    by_first_word = defaultdict(list)
    for name, lists in LANGUAGES.items():
        for phrase in (*lists["done"], *lists.get("shelved", ())):
            by_first_word[phrase[0]].append((name, f" {' '.join(phrase)} "))
    return dict(by_first_word)


MARKERS = _markers()
