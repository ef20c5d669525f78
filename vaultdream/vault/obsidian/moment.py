"""Dates in the moment.js formats that Obsidian's daily notes use, with English names. No library does its weeks."""

import re
from datetime import date, timedelta

TOKEN = re.compile(
    r"\[([^\[\]]*+)\]|(YYYY|YY|gggg|gg|GGGG|GG|M{3,4}|MM|Mo?|DDDD|DDDo?|DD|Do?|d{2,4}|do?|Qo?|ww|wo?|WW|Wo?|[eE])|([A-Za-z])"
)
MONTHS = "January February March April May June July August September October November December".split()
WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split()
NOT_A_DAY = frozenset("AaHhkLlmNSsXxYyZz")


def formatted(day: date, pattern: str) -> str | None:
    """Format a day, or return None if the format has an unknown token, since no link is better than a wrong one."""
    if any(match[3] in NOT_A_DAY for match in TOKEN.finditer(pattern)):
        return None
    values = _values(day)
    return TOKEN.sub(lambda match: values[match[2]] if match[2] else match[3] or match[1], pattern)


def _values(day: date) -> dict[str, str]:
    weekday, of_year, iso = day.isoweekday() % 7, day.timetuple().tm_yday, day.isocalendar()
    # The locale's weeks start on Sunday, and the first is the one with 1 January in it.
    saturday = day + timedelta(days=6 - weekday)
    week = (saturday.timetuple().tm_yday - 1) // 7 + 1
    numbers = {
        "M": day.month,
        "D": day.day,
        "DDD": of_year,
        "d": weekday,
        "Q": (day.month + 2) // 3,
        "w": week,
        "W": iso.week,
    }
    values = {token: str(number) for token, number in numbers.items()} | {
        f"{token}o": _ordinal(number) for token, number in numbers.items()
    }
    values |= {token * 2: f"{numbers[token]:02}" for token in "MDwW"} | {
        "DDDD": f"{of_year:03}",
        "e": str(weekday),
        "E": str(iso.weekday),
    }
    for token, year in (("Y", day.year), ("g", saturday.year), ("G", iso.year)):
        values |= {token * 4: str(year), token * 2: str(year)[2:]}
    month, name = MONTHS[day.month - 1], WEEKDAYS[weekday]
    return values | {"MMMM": month, "MMM": month[:3], "dddd": name, "ddd": name[:3], "dd": name[:2]}


def _ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
