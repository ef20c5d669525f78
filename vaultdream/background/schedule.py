"""Whether a consolidation is due, and in words what it waits for. This reads no file and no clock."""

import math
from datetime import datetime, time, timedelta
from typing import NamedTuple

from vaultdream.language.words import count
from vaultdream.model import Settings
from vaultdream.notes import budget
from vaultdream.notes.budget import Size
from vaultdream.settings import interval

GROWTH = Size(10, 1250)  # What makes it worth another try, when a consolidation could not bring the index down.
CLOCK_SLACK = timedelta(days=1)


class Circumstances(NamedTuple):
    consolidated: datetime | None = None
    sessions: tuple[float, ...] = ()  # When each session that has a transcript last wrote to it.
    index_now: Size | None = None
    index_left: Size | None = None  # As the last consolidation left it.
    ticked: int = 0  # Proposals that are ticked on the Review page.


class Decision(NamedTuple):
    due: bool
    why: str  # Why it is due, or else what it waits for.
    earliest: datetime | None = None  # Where it waits for a time.


def decide(settings: Settings, found: Circumstances, now: datetime) -> Decision:
    if found.consolidated and found.consolidated > now + CLOCK_SLACK:
        found = found._replace(consolidated=None)  # The clock was wrong then, and that must not stop all cycles.
    if not settings.prune:
        return Decision(False, "`prune = true` in the settings; until then memory is only copied")
    if found.ticked:
        return Decision(True, f"you ticked {count(found.ticked, 'proposal')}")
    if settings.schedule == "off":
        return Decision(False, "you to run `vaultdream sync`, as the schedule is off")
    if settings.schedule == "on":
        return _by_the_clock(settings, found.consolidated, now)
    return _by_need(settings, found, now)


def describe(settings: Settings) -> str:
    if settings.schedule == "off":
        return "only when you ask"
    if settings.schedule == "on":
        return f"daily at {settings.at}" if settings.at else f"every {settings.interval}"
    return (
        f"after {count(settings.after_hours, 'hour')} and {count(settings.after_sessions, 'session')}, "
        "or when the index is near its limit"
    )


def span(length: timedelta) -> str:
    """Return a length of time in words, rounded to the unit that a person would use."""
    minutes = math.ceil(length.total_seconds() / 60)
    if minutes < 120:
        return count(minutes, "minute")
    return count(round(minutes / 60), "hour") if minutes < 48 * 60 else count(round(minutes / 1440), "day")


def _by_the_clock(settings: Settings, last: datetime | None, now: datetime) -> Decision:
    if not last:
        return Decision(True, "it has never been consolidated")
    earliest = _next_daily(settings.at, last) if settings.at else last + (interval(settings.interval) or timedelta())
    when = f"{earliest.astimezone():%Y-%m-%d %H:%M}"
    if now >= earliest:
        return Decision(True, f"it was scheduled for {when}")
    return Decision(False, f"{when}, in {span(earliest - now)}", earliest)


def _next_daily(at: str, last: datetime) -> datetime:
    """Return when the wall clock next shows `at`. That is once a day, even if summer time skips or repeats it."""
    hour, minute = map(int, at.split(":"))
    day = last.astimezone().date()
    times = (datetime.combine(day + timedelta(days), time(hour, minute)).timestamp() for days in range(3))
    return datetime.fromtimestamp(next(moment for moment in times if moment > last.timestamp())).astimezone()


def _by_need(settings: Settings, found: Circumstances, now: datetime) -> Decision:
    if pressing := _pressing(found):
        return Decision(True, pressing)
    last = found.consolidated
    earliest = last + timedelta(hours=settings.after_hours) if last else now
    sessions = sum(not last or written > last.timestamp() for written in found.sessions)
    # An agent that leaves no transcripts has no sessions to wait for.
    missing = max(settings.after_sessions - sessions, 0) if found.sessions else 0
    waits = [f"{span(earliest - now)} to pass"] if earliest > now else []
    waits += [count(missing, "more session")] if missing else []
    if waits:
        return Decision(False, " and ".join(waits), earliest if earliest > now else None)
    if not last:
        return Decision(True, "it has never been consolidated")
    passed = f"{span(now - last)} and {count(sessions, 'session')}" if found.sessions else span(now - last)
    return Decision(True, f"{passed} since the last consolidation")


def _pressing(found: Circumstances) -> str:
    index, left = found.index_now, found.index_left
    if not index or index.under(budget.CROWDED):
        return ""
    if left and not left.under(budget.CROWDED):
        has_grown = not Size(index.lines - left.lines, index.units - left.units).under(GROWTH)
        if not has_grown and (index.loads or not left.loads):
            return ""
    return "the index is near its limit" if index.loads else "the index does not load whole"
