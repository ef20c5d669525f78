"""Tell the days on which something happened from the other dates in a text."""

import re
from datetime import date, timedelta

from vaultdream.language import cues, dates
from vaultdream.language.words import plain, words
from vaultdream.notes.note import Note

NAME_AROUND_A_DAY = re.compile(r"[/_=]$|^[-_][^\W\d]|^\.md\b")
LONG_AGO = timedelta(days=5 * 365)  # So old a day is what a note is about, such as a book's, and not the project's.
COUNT = re.compile(r"\W*+\d{1,4} ")


def find(note: Note, text: str, written: date) -> list[dates.Found]:
    """Return the days on which a text says that something happened. A deadline or a file's name is no such day."""
    days = []
    for found in dates.find(text, written, note.days):
        before, after = text[: found.start], text[found.end :]
        is_in_a_name = NAME_AROUND_A_DAY.search(before[-1:].strip("-")) or NAME_AROUND_A_DAY.match(after)
        lead = cues.read(" ".join(before.split()[-3:]), note.spoken)
        is_an_adjective = _follows(note, before, "article") and not cues.tenses(text, note.spoken)[0]
        is_of_the_project = found.exact and written - found.day < LONG_AGO
        if is_of_the_project and not (is_in_a_name or is_an_adjective or lead.has("freshness", "plan")):
            days.append(found)
    return days


def last_of_retro(retro: Note, description: str, written: date) -> date | None:
    """Return the day on which the work of a retrospective ended, which is the last that its opening names."""
    opening = next((block.text for block in retro.root.walk() if block.kind in ("paragraph", "quote")), "")
    days = [
        found.day
        for place in map(plain, (retro.title, description, opening))
        for found in find(retro, place, written)
        if not _follows(retro, place[: found.start], "beginning")
    ]
    return max(days, default=None)


def heads(sentence: str, day: dates.Found) -> bool:
    """Tell whether a day opens a sentence or is set apart in it, as in "2026-03-03: ..." and "Latest (2026-03-03)"."""
    before = sentence[: day.start]
    return not words(before) or before.endswith("(") or sentence[day.end :].startswith(":")


def is_in_a_tally(note: Note, sentence: str, day: dates.Found) -> bool:
    """Tell whether a sentence keeps count, as "7 posts so far" and "7 posts (the latest on 2026-03-03)" do."""
    before = sentence[: day.start]
    is_in_an_aside = before.count("(") > before.count(")") and not before.endswith("(")
    if is_in_an_aside and COUNT.match(cues.lead_in(sentence)[1]):
        return True
    reading = cues.read(dates.without(sentence, day.day), note.spoken)
    return reading.has("tally") and any(map(str.isdigit, reading.words))


def _follows(note: Note, before: str, kind: str) -> bool:
    return cues.read(" ".join(before.split()[-1:]), note.spoken).is_just(kind)
