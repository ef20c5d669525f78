"""Phrases such as "3 days ago". Only those in the language files count, because a general parser sees too many."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from vaultdream.language.vocabulary import LANGUAGES
from vaultdream.language.words import is_unspaced, words

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
NUMBERS = dict(zip("a one two three four five six seven eight nine ten".split(), (1, *range(1, 11)), strict=True))
SLOTS = {"n": rf"(?:\d{{1,3}}|{'|'.join(NUMBERS)})", "weekday": f"(?:{'|'.join(WEEKDAYS)})"}
DAYS = {"today": 0, "yesterday": -1, "two_days_ago": -2, "tomorrow": 1, "in_two_days": 2}
COUNTED = {"days_ago": -1, "weeks_ago": -7, "in_days": 1, "in_weeks": 7}
KINDS = (*DAYS, *COUNTED, "last_week", "next_week", "last_month", "next_month", "last_weekday")
PHRASES = sorted(
    ((kind, phrase, name) for name, lists in LANGUAGES.items() for kind in KINDS for phrase in lists.get(kind, ())),
    key=lambda listed: -len(listed[1]),
)


class Phrase(NamedTuple):
    kind: str
    language: str
    text: str
    start: int
    end: int

    def resolved(self, written: date) -> str:
        """Return the day, week or month that the phrase meant. It is empty for "on Monday" written on a Monday."""
        said = re.findall(r"\d+|[^\W\d]+", self.text.lower())
        if self.kind in DAYS:
            return str(written + timedelta(days=DAYS[self.kind]))
        if self.kind in COUNTED:
            number = next((int(word) for word in said if word.isdigit()), None)
            number = next(NUMBERS[word] for word in reversed(said) if word in NUMBERS) if number is None else number
            return str(written + timedelta(days=COUNTED[self.kind] * number))
        if self.kind == "last_weekday":
            back = (written.weekday() - WEEKDAYS.index(said[1])) % 7
            return str(written - timedelta(days=back or 7)) if back or said[0] == "last" else ""
        step = -1 if self.kind.startswith("last") else 1
        if self.kind.endswith("week"):
            return f"week of {written + timedelta(days=7 * step - written.weekday())}"
        return f"{written.replace(day=15) + timedelta(days=30 * step):%Y-%m}"


def find(text: str) -> Iterator[Phrase]:
    possible = _possible(set(words(text)))
    for match in _pattern(possible).finditer(text) if possible else ():
        kind, _, language = PHRASES[possible[(match.lastindex or 1) - 1]]
        yield Phrase(kind, language, match[0], *match.span())


def _possible(found: set[str]) -> tuple[int, ...]:
    """Return the phrases that are made of these words alone."""
    found = found if found.isdisjoint(WEEKDAYS) else found | {"weekday"}
    starts = _by_last_word().keys() & found
    return tuple(sorted(at for word in starts for at in _by_last_word()[word] if found.issuperset(_fixed(at))))


def _fixed(at: int) -> list[str]:
    return [word for word in PHRASES[at][1] if word != "n"]


@cache
def _by_last_word() -> dict[str, list[int]]:
    found = defaultdict(list)
    for at in range(len(PHRASES)):
        found[_fixed(at)[-1]].append(at)
    return found


@cache
def _pattern(phrases: tuple[int, ...]) -> re.Pattern[str]:
    groups = []
    for _, phrase, _ in (PHRASES[at] for at in phrases):
        unspaced = any(is_unspaced(word[0]) for word in phrase if not word.isascii())
        body = (" ?" if unspaced else "[ '’-]").join(SLOTS.get(word, word) for word in phrase)
        groups.append(f"({body})" if unspaced else rf"((?<![\w.-]){body}(?:['’]s)?(?![\w-]|\.\w))")
    return re.compile("|".join(groups), re.I)
