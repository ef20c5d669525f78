"""Titles that count: "Session 41", "Step 3"."""

from typing import NamedTuple

from vaultdream.language import cues, vocabulary
from vaultdream.language.words import words

PADDING = ("filler", "session", "diary", "retro", "done")
"""The lists whose words say nothing about what a piece of work was."""


class Numbered(NamedTuple):
    word: str
    number: int

    def __str__(self) -> str:
        return f"{self.word.capitalize()} {self.number}"


def session(title: str, spoken: cues.Spoken) -> Numbered | None:
    """Return the session, week or round that a title leads with."""
    return _leading("session", title, spoken)


def step(title: str, spoken: cues.Spoken) -> Numbered | None:
    """Return the step, phase or iteration that a title leads with."""
    return _leading("step", title, spoken)


def _leading(kind: str, title: str, spoken: cues.Spoken) -> Numbered | None:
    if vocabulary.first_words(kind).isdisjoint(words(title)):
        return None
    reading = cues.read(title.replace("_", " "), spoken)
    padding = reading.covered_by(*PADDING)
    for hit in reading.hits:
        number = reading.words[hit.end] if hit.kind == kind and hit.end < len(reading.words) else ""
        is_a_count = number.isdecimal() and len(number) < 7 and not 1990 < int(number) < 2100
        if is_a_count and all(at in padding or reading.words[at].isdigit() for at in range(hit.start)):
            return Numbered(" ".join(reading.words[hit.start : hit.end]), int(number))
    return None
