"""OpenClaw's score for a passage: six weighted parts, each from 0 to 1."""

from collections.abc import Sequence
from datetime import date
from math import log
from typing import NamedTuple

WEIGHTS = {
    "relevance": 0.30,
    "frequency": 0.24,
    "diversity": 0.15,
    "recency": 0.15,
    "consolidation": 0.10,
    "concepts": 0.06,
    "decision": 0.09,  # A bonus, in place of those that OpenClaw gives for turning up in its own reports.
}
DELIBERATE, IN_PASSING = 1.0, 0.62  # The relevance of a look-up or a decision, and of any other mention.


class Sighting(NamedTuple):
    """One time that a passage came up."""

    day: date
    relevance: float
    query: str = ""


def spread(sightings: Sequence[Sighting]) -> int:
    """Distinct days or distinct queries, whichever there are more of."""
    return max(len({each.day for each in sightings}), len({each.query for each in sightings} - {""}))


def age(sightings: Sequence[Sighting], today: date) -> int:
    return max(0, (today - max(each.day for each in sightings)).days)


def parts(
    sightings: Sequence[Sighting], concepts: int, today: date, half_life: int, is_decision: bool = False
) -> dict[str, float]:
    days = {each.day for each in sightings}
    span = (max(days) - min(days)).days
    found = {
        "relevance": sum(each.relevance for each in sightings) / len(sightings),
        "frequency": log(1 + len(sightings)) / log(11),
        "diversity": spread(sightings) / 5,
        "recency": 0.5 ** (age(sightings, today) / max(half_life, 1)),
        "consolidation": 0.55 * min(1, log(len(days)) / log(5)) + 0.45 * min(1, span / 7) if span else 0.2,
        "concepts": concepts / 6,
        "decision": float(is_decision),
    }
    return {name: min(1.0, value) for name, value in found.items()}


def total(found: dict[str, float]) -> float:
    """Rounded as it is shown, so that what the user reads is what the gate compares."""
    return round(min(1.0, sum(WEIGHTS[name] * value for name, value in found.items())), 3)
