"""Calendar days in text. A spelling that could be two different days is no day at all."""

import re
from collections.abc import Collection
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from vaultdream.language.figures import DIGIT
from vaultdream.language.vocabulary import MONTHS
from vaultdream.language.words import blank_code, words

MONTH = "|".join(sorted(map(re.escape, MONTHS), key=len, reverse=True))
YEAR, ORDINAL = r"(?:19|20)\d\d", r"(?:st|nd|rd|th|er|\.)?"
SPELLINGS = [
    rf"(?<![\d.])(?P<y>{YEAR})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)(?:(?:/|–|\.\.)(?P<until>\d\d)(?![\d-]))?(?!\d)",
    rf"(?P<y>{YEAR}) ?[年년] ?(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?) ?[日일]",
    r"(?<![\w.#-])(?P<y>20[2-9]\d)(?P<m>[01]\d)(?P<d>[0-3]\d)(?![^\W_T])",
    rf"(?<![\w./-])(?P<a>\d\d?)([-/.])(?P<b>\d\d?)\2(?P<y>{YEAR})(?![\w/-])",
    rf"\b(?P<name>{MONTH})\.? (?P<d>\d\d?){ORDINAL}(?:[-–](?P<until>\d\d?))?,? (?P<y>{YEAR})\b",
    rf"(?<![\w#.])(?:\d\d?[-–])?(?P<d>\d\d?){ORDINAL}[ -](?:de |of )?(?P<name>{MONTH})\.?,?[ -](?:de )?(?P<y>{YEAR})\b",
    rf"\b(?P<name>{MONTH})\.? (?:de )?(?P<y>{YEAR})\b",
    rf"\b(?P<name>{MONTH})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?(?:[-–](?P<until>\d\d?))?(?![\w%]|[.:,]\d)",
    rf"(?<![\w#.])(?P<d>\d\d?){ORDINAL} (?:de |of )?(?P<name>{MONTH})\b",
    r"(?<!\d)(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?) ?[日일]",
]
ISO = re.compile(SPELLINGS[0])
SHORT = re.compile(r"(?:^|(?<=[(（]))(?P<a>\d\d?)[./-](?P<b>\d\d?)(?![\w%]|[./-]\d)")
MAY_BE_A_DAY = re.compile(r"\d(?:\d{3}| ?[月월])")  # With no month's name, every spelling has this.
ADDED_DAY = re.compile(r" ?\((?:week of )?\d{4}-\d\d(?:-\d\d)?\)")
NO_DAYS = frozenset[date]()
NEAR = timedelta(days=14)


class Found(NamedTuple):
    """A day and its place in a text. A whole month is given as its last day, and is not `exact`."""

    day: date
    start: int
    end: int
    exact: bool = True


def may_be_in(text: str) -> bool:
    """Tell whether a text has a year, or a number beside the name of a month."""
    return bool(DIGIT.search(text) and (MAY_BE_A_DAY.search(text) or not MONTHS.keys().isdisjoint(words(text))))


@lru_cache(maxsize=4096)
def find(text: str, written: date, nearby: frozenset[date] = NO_DAYS) -> tuple[Found, ...]:
    """Return the days in a text, in order. `nearby` are the note's full dates, which settle a missing year or order."""
    if not DIGIT.search(text):
        return ()
    has_month, found = not MONTHS.keys().isdisjoint(words(text)), list[Found]()

    def take(match: re.Match[str]) -> str:
        """Note the day that was matched, and blank it so that no other spelling reads it again."""
        found.extend(days := _read(match, written, nearby))
        return "_" * len(match[0]) if days else match[0]

    text = blank_code(text)
    for spelling in SPELLINGS:
        if not (has_month or MAY_BE_A_DAY.search(text)):
            break
        if has_month or "<name>" not in spelling:
            text = _pattern(spelling).sub(take, text)
    return tuple(sorted(found, key=lambda day: day.start))


@cache
def _pattern(spelling: str) -> re.Pattern[str]:
    return re.compile(spelling, re.I)


@lru_cache(maxsize=4096)
def in_heading(text: str, written: date, nearby: frozenset[date] = NO_DAYS) -> tuple[Found, ...]:
    """Return the days in a heading. `4.27` and `08-07` count too, if just one reading is near a day in `nearby`."""
    if found := find(text, written, nearby):
        return found
    for match in SHORT.finditer(text):
        a, b = int(match["a"]), int(match["b"])
        readings = {
            day
            for near in nearby
            for m, d in ((a, b), (b, a))
            for day in _valid(near.year, m, d)
            if abs(day - near) <= NEAR
        }
        if len(readings) == 1 and len(match["b"]) == 2:
            return (Found(readings.pop(), *match.span()),)
    return ()


def without(text: str, written: date) -> str:
    for found in reversed(find(text, written)):
        text = text[: found.start] + text[found.end :]
    return text


def without_added_days(line: str) -> str:
    """Return a line as it was before the `dates` pass wrote a day beside its "yesterday"."""
    return ADDED_DAY.sub("", line) if "(" in line else line


def full_dates(text: str) -> frozenset[date]:
    """Return the days that a text gives with the year first, as in 2026-06-01."""
    days = [day for match in ISO.finditer(text) for day in _valid(int(match["y"]), int(match["m"]), int(match["d"]))]
    return frozenset(days) if days else NO_DAYS


def _read(match: re.Match[str], written: date, nearby: Collection[date]) -> list[Found]:
    parts = match.groupdict()
    if "a" in parts:
        a, b, year = int(parts["a"]), int(parts["b"]), int(parts["y"])
        readings = {*_valid(year, b, a), *(() if match[2] == "." else _valid(year, a, b))}
        return [Found(readings.pop(), *match.span())] if len(readings) == 1 else []
    name = parts.get("name")
    if name and (
        name.lower() not in MONTHS or (not parts.get("y") and name.islower() and (len(name) <= 4 or name == "march"))
    ):
        return []  # "may 3" and "2 sets" are not dates.
    month = MONTHS[name.lower()] if name else int(parts["m"])
    if not parts.get("d"):
        year = int(parts["y"])
        return [Found(date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1), *match.span(), exact=False)]
    day = max(int(parts["d"]), int(parts.get("until") or 0))
    if parts.get("y"):
        return [Found(found, *match.span()) for found in _valid(int(parts["y"]), month, day)]
    anchor = min(max(nearby, default=written) + timedelta(days=90), written)
    earlier = [
        found
        for year in (anchor.year, anchor.year - 1)
        for found in _valid(year, month, day)
        if found <= anchor + timedelta(days=31)
    ]
    return [Found(found, *match.span()) for found in earlier[:1]]


def _valid(year: int, month: int, day: int) -> tuple[date, ...]:
    try:
        return (date(year, month, day),)
    except ValueError:
        return ()
