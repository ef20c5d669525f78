"""The numbers, dates and identifiers that a summary states and its sources do not.

Another spelling of the same fact passes: "June 11" for 2026-06-11, "1,200" for 1200, "12" for twelve.
"""

import calendar
import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from vaultdream.language import dates
from vaultdream.language.words import CJK, CODE_SPAN

LETTER = rf"[^\W\d_{CJK}]"
TOKEN = re.compile(rf"(?:--|[~.]{{0,2}}/|[.$_])?(?:{LETTER}|\d)(?:{LETTER}|[\d_]|[-./:@\\]{{1,3}}(?={LETTER}|[\d_]))*+")
PART = re.compile(r"\d+|[^\W\d_]+")
NUMBER = re.compile(r"(\d{1,40}+(?:[.,]\d{1,40}+)*+)(?: ?(k|K|M|thousand|million|billion)\b)?")
HASH = re.compile(r"(?i)\b(?=\d*+[a-f])(?=[a-f]*+\d)[0-9a-f]{7,}+\b")
NAMED = re.compile(
    rf"^(?:--|[~./$])|[_@\\]|::|{LETTER}{{2}}\.\w|\w\.{LETTER}{{2}}|[a-z][A-Z]|{LETTER}\d|\d{LETTER}+\d|[A-Z]{{2}}-\d"
)
QUANTITY = re.compile(rf"[$v]?\d[\d.:]*+{LETTER}{{0,8}}(?:/{LETTER}++)?|\d++(?:x\d++)++")
ORDINAL = re.compile(r"\b(\d\d?)(?:st|nd|rd|th)\b")
SHORT_DAY = re.compile(r"(?<![\w./-])(\d{4}|\d\d?)[-/](\d\d?)(?![\w/-]|[.,]\d)")

SCALES = {"k": 10**3, "m": 10**6, "thousand": 10**3, "million": 10**6, "billion": 10**9}
SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
).split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
SPELLED = (
    {word: value for value, word in enumerate(SMALL)}
    | {word: 20 + 10 * at for at, word in enumerate(TENS)}
    | {f"{ten}-{one}": 20 + 10 * at + value for at, ten in enumerate(TENS) for value, one in enumerate(SMALL[1:10], 1)}
    | {"once": 1, "twice": 2, "dozen": 12, "hundred": 100}
)
NUMBER_WORD = re.compile(rf"(?i)\b(?:{'|'.join(sorted(SPELLED, key=len, reverse=True))})\b", re.A)
FEW = 3  # "One of the two workers" is prose, and not a figure.
MONTHS, WEEKDAYS = list(calendar.month_name), list(calendar.day_name)
DAY_NAME = re.compile(rf"\b(?:{'|'.join((*MONTHS[1:5], *MONTHS[6:], *WEEKDAYS))}|(?<=[a-z] )May)\b")


class Fact(NamedTuple):
    kind: str
    text: str


class Source(NamedTuple):
    day: date
    text: str


def unsupported(summary: str, sources: Sequence[Source]) -> list[Fact]:
    known, text = _Known(sources), _normal(summary)
    found = [Fact("identifier", span[2]) for span in CODE_SPAN.finditer(text) if not known.has_code(span[2])]
    text = CODE_SPAN.sub(" ", text)
    # A date inside a file name belongs to the name.
    for token in TOKEN.finditer(text):
        for name in _names(token[0]):
            if not known.has_name(name):
                found.append(Fact("identifier", name))
            text = text[: token.start()] + text[token.start() :].replace(name, " " * len(name), 1)
    for day in reversed(dates.find(text, known.latest)):
        spelling = text[day.start : day.end]
        if not known.has_day(day, spelling):
            found.append(Fact("date", spelling))
        text = f"{text[: day.start]} {text[day.end :]}"
    text = SHORT_DAY.sub(lambda match: " " if known.has_short_day(int(match[1]), int(match[2])) else match[0], text)
    text = ORDINAL.sub(lambda match: " " if any(day.day == int(match[1]) for day in known.days) else match[0], text)
    found += [Fact("date", name) for name in DAY_NAME.findall(text) if not known.has_day_name(name)]
    found += [
        Fact("number", spelling)
        for spelling, values in _numbers(text)
        if known.numbers.isdisjoint(values) and not (spelling[0].isalpha() and max(map(Decimal, values)) <= FEW)
    ]
    return list(dict.fromkeys(found))


class _Known:
    """All that the sources say, in every spelling that counts."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.text = "\n".join(_normal(source.text) for source in sources).casefold()
        self.latest = max(source.day for source in sources)
        self.days = {source.day for source in sources}
        self.months: set[tuple[int, int]] = set()
        self.numbers: set[str] = set()
        for source in sources:
            self._read(source.day, _normal(source.text).replace("`", " "))
        self.months |= {(day.year, day.month) for day in self.days}
        self.numbers |= {str(year) for year, _ in self.months}

    def _read(self, written: date, text: str) -> None:
        for found in dates.find(text, written):
            self.months.add((found.day.year, found.day.month))
            self.days |= _named_days(found, text[found.start : found.end])
        # "On the 9th" is the last 9th.
        last_month = date.fromordinal(max(1, written.toordinal() - written.day))
        for number in map(int, ORDINAL.findall(text)):
            month = written if number <= written.day else last_month
            self.days |= {month.replace(day=number)} if 1 <= number <= month.day else set()
        for spelling, values in _numbers(HASH.sub(" ", dates.without(text, written))):
            # A list such as 1,2,3 has each number, and version 3.12.4 is version 3.12.
            parts = spelling.split(",") if len(values) == 1 and spelling in values else []
            shorter = [spelling.rpartition(".")[0]] if spelling.count(".") == 2 else []
            self.numbers |= {*values, *parts, *shorter}

    def has_name(self, name: str) -> bool:
        """Only case and punctuation may differ, and a commit's hash may be cut short."""
        parts = PART.findall(name.casefold())
        body = "".join(
            (r"[\W_]++" if part.isdigit() and before.isdigit() else r"[\W_]*+") * bool(before) + re.escape(part)
            for before, part in zip(["", *parts], parts, strict=False)
        )
        end = "" if HASH.fullmatch(name) else rf"(?!{LETTER}|\d)"
        return bool(re.search(rf"(?<!{LETTER})(?<!\d){body}{end}", self.text))

    def has_code(self, code: str) -> bool:
        is_day = bool(dates.ISO.fullmatch(code)) and not self.days.isdisjoint(dates.full_dates(code))
        return is_day or not PART.search(code) or self.has_name(code)

    def has_day(self, found: dates.Found, spelling: str) -> bool:
        if not found.exact:
            return (found.day.year, found.day.month) in self.months
        size = 0 if re.search(r"\d{4}", spelling) else 5  # With no year, any year will do.
        known = {str(day)[size:] for day in self.days}
        return all(str(day)[size:] in known for day in _named_days(found, spelling)) or self.has_name(spelling)

    def has_short_day(self, first: int, second: int) -> bool:
        days = {pair for day in self.days for pair in ((day.month, day.day), (day.day, day.month))}
        return (first, second) in days | self.months

    def has_day_name(self, name: str) -> bool:
        names = {MONTHS[month] for _, month in self.months} | {WEEKDAYS[day.weekday()] for day in self.days}
        return name in names or self.has_name(name) or self.has_name(f"{name}s") or self.has_name(name[:3])


def _normal(text: str) -> str:
    """Full-width digits become plain ones, and a hyphen is a hyphen."""
    return unicodedata.normalize("NFKC", text).translate({0x2010: "-", 0x2011: "-", 0x2212: "-"})


def _names(token: str) -> Iterator[str]:
    """The identifiers in a word. Of "S3-backed" it is S3, and "3-day" or "read/write" have none."""
    if HASH.fullmatch(token) or token.startswith("--") or re.search(r"[_@\\]|//|^[~./]|\.[^\W\d]{2}", token):
        yield from [re.sub(r"(\.\w+)(?:-[a-z]+)+$", r"\1", token)] if not QUANTITY.fullmatch(token) else []
    elif not dates.ISO.match(token):
        pieces = re.split(r"(?<![A-Z]{2})-|-(?!\d)|/", token)
        yield from (piece for piece in pieces if NAMED.search(piece) and not QUANTITY.fullmatch(piece))


def _named_days(found: dates.Found, spelling: str) -> set[date]:
    """Both ends of a range such as June 9–11."""
    span = None if dates.full_dates(spelling) else re.search(r"(?<![\d-])(\d\d?)[-–](\d\d?)(?![\d-])", spelling)
    first = {found.day.replace(day=int(span[1]))} if span and 0 < int(span[1]) < found.day.day else set()
    return {found.day, *first, *dates.full_dates(spelling)} if found.exact else set()


def _numbers(text: str) -> Iterator[tuple[str, set[str]]]:
    """Each number with the values that it can have."""
    for match in NUMBER.finditer(text):
        scale = SCALES[match[2].lower()] if match[2] else 1
        yield match[0], {f"{(value * scale).normalize():f}" for value in _values(match[1])} or {match[1]}
    for word in NUMBER_WORD.findall(text):
        yield word, {str(SPELLED[word.lower()])}


def _values(digits: str) -> Iterator[Decimal]:
    """1.200 is another number in German."""
    for point, group in (".,", ",."):
        if re.fullmatch(rf"(?:\d+|[1-9]\d?\d?(?:\{group}\d{{3}})+)(?:\{point}\d+)?", digits):
            yield Decimal(digits.replace(group, "").replace(point, "."))
            if "," in digits:
                return
