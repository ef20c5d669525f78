"""The report on a period: what happened in it, what was left open, and what a model made of it."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from vaultdream.model import Reflection
from vaultdream.notes.record import Record
from vaultdream.passes.history.events import Event
from vaultdream.passes.history.tasks import Task


class Report(NamedTuple):
    events: list[Event]
    tasks: list[Task]  # These came up in the period, and are still open.
    reflections: list[Reflection]


def of(record: Record, events: Iterable[Event], tasks: Iterable[Task], since: date, until: date) -> Report:
    """Pick what belongs to the days from `since` to `until`. A reflection belongs to the day on which it ends."""
    reflections = [
        reflection
        for reflection in record.reflections.values()
        if since <= reflection.until <= until and record.state(reflection.id) != "forgotten"
    ]
    return Report(
        [event for event in events if since <= event.day <= until],
        [task for task in tasks if task.day and since <= task.day <= until],
        sorted(reflections, key=lambda reflection: (-reflection.tier, -reflection.importance, reflection.until)),
    )
