"""How this machine and its projects stand, from a few small files and the ages of the rest.

The schedule decides by it, and `status` reports it. Only the list of cycles opens the vault's record.
"""

import re
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from vaultdream import settings
from vaultdream.agents import claude
from vaultdream.agents.transcripts import locations
from vaultdream.background import schedule
from vaultdream.background.schedule import Circumstances, Decision
from vaultdream.cycle.project import Project
from vaultdream.errors import Unreadable, VaultdreamError, explained
from vaultdream.markdown import encoding
from vaultdream.model import INDEX, Form, Lines, Settings
from vaultdream.notes import budget
from vaultdream.notes.budget import Size
from vaultdream.storage import disk, last_sync, listing, renames
from vaultdream.storage.background import Background
from vaultdream.storage.last_sync import Setback
from vaultdream.storage.state import State, Target

TICKED = re.compile(r"^\s*[-*+] \[[xX]\](?:(?!\n\s*[-*+] \[).)*?\^p-[0-9a-f]{10}\b", re.MULTILINE | re.DOTALL)


class ProjectStatus:
    """One look at a project. Each file is read once, and only if it is asked about."""

    def __init__(self, target: Target, pages: Path | None = None) -> None:
        self.target = Target(target.project, target.vault.resolve(), target.memory.resolve())
        self.settings = settings.load(settings.config_folder(), target.project)
        self.last = last_sync.load(State(settings.state_folder()).of(self.target))
        self.now = settings.now()
        self.pages = pages or listing.as_listed(self.target.vault, self.settings.folder, target.project)

    @cached_property
    def decision(self) -> Decision:
        return schedule.decide(self.settings, self.circumstances, self.now)

    @cached_property
    def circumstances(self) -> Circumstances:
        consolidated = datetime.fromisoformat(self.last.consolidated).astimezone() if self.last.consolidated else None
        left = Size(*self.last.index_left) if self.last.index_left else None
        index = budget.size(*self.index) if self.index and self.has_index else None
        return Circumstances(consolidated, tuple(self.sessions.values()), index, left, self.ticked)

    @cached_property
    def index(self) -> tuple[Lines, Form] | None:
        with suppress(OSError, Unreadable):
            path = self.target.memory / "MEMORY.md"
            return encoding.decode((path if path.exists() else path.with_name("memory.md")).read_bytes())
        return None

    @cached_property
    def has_index(self) -> bool:
        """Whether `MEMORY.md` is an index, and not long-term content."""
        from vaultdream.agents import folder_layout  # A hook never asks this, and so need not import it.

        return folder_layout.of(self.target.memory).has_index

    @cached_property
    def ticked(self) -> int:
        with suppress(OSError, Unreadable):
            lines, _ = encoding.decode((self.pages / f"Review ({self.target.project}).md").read_bytes())
            return len(TICKED.findall("\n".join(lines)))
        return 0

    @cached_property
    def sessions(self) -> dict[str, float]:
        """The time at which each of the agent's sessions last wrote to its transcript, by id."""
        found = {}
        for path in locations.sessions(self.target.memory):
            with suppress(OSError):
                found[path.stem] = path.stat().st_mtime
        return found

    def is_in_use(self, but: Collection[str] = ()) -> bool:
        """Whether a running session of the agent, apart from those in `but`, is at work on this memory."""
        return any(
            session in self.sessions and session not in but and (is_busy or self.until_idle([self.sessions[session]]))
            for session, is_busy in claude.running_sessions()
        )

    def until_idle(self, writes: Iterable[float]) -> float:
        """Return the seconds until the last of these writes is `idle_minutes` old. Files age by the real clock."""
        now, idle = time.time(), self.settings.idle_minutes * 60
        return max([0, *(write + idle - now for write in writes if write < now + idle)]) if idle else 0


def of_machine() -> dict[str, Any]:
    files = Background(settings.state_folder())
    watcher, fired, through = files.running_watcher(), files.last_asked(), claude.hooks_through()
    return {
        "watcher": {
            "running": bool(watcher),
            "pid": watcher.pid if watcher else None,
            "projects": watcher.projects if watcher else [],
        },
        "hooks": {
            "installed": through is not None,
            "through": through,
            "last_fired": datetime.fromtimestamp(int(fired)).astimezone().isoformat() if fired else None,
        },
        "log": files.log if files.log.exists() else None,
    }


def of_project(target: Target) -> dict[str, Any]:
    """Return a project's status as plain values. One that cannot be synced has a `problem`, and nothing is raised."""
    head = {"name": target.project, "vault": target.vault, "memory": target.memory}
    try:
        renames.require_current(State(settings.state_folder()), target)
        status = ProjectStatus(target)
    except (VaultdreamError, OSError) as error:
        return head | {"mode": None, "due": False, "problem": str(error)}
    decision, last = status.decision, status.last
    return head | {
        "mode": status.settings.schedule,
        "mode_source": settings.source(settings.config_folder(), target.project, "schedule"),
        "schedule": schedule.describe(status.settings),
        "due": decision.due,
        "due_because": decision.why if decision.due else None,
        "waits_for": None if decision.due else decision.why,
        "earliest": decision.earliest.isoformat() if decision.earliest else None,
        "in_use": status.is_in_use(),
        "last_sync": last.time or None,
        "last_consolidation": last.consolidated or None,
        "last_cycle": last.cycle,
        "setback": _setback(last.setback) if last.setback else None,
        "index": _index(*status.index) if status.index and status.has_index else None,
        "content": _content(*status.index, status.settings) if status.index and not status.has_index else None,
        "proposals": last.proposals,
        "ticked": status.ticked,
        "problem": " ".join(dict.fromkeys(_problems(status))) or None,
    }


def _problems(status: ProjectStatus) -> Iterator[str]:
    """Yield what is missing, and what the system does not let us read. Of the files, only the index is tried."""
    from vaultdream.agents import folder_layout

    vault, memory = status.target.vault, status.target.memory
    pages, notes = status.pages, memory / folder_layout.of(memory).notes_folder
    for name, folder, inner in (("vault", vault, pages), ("memory folder", memory, notes)):
        above = (place for place in reversed(inner.parents) if place.is_relative_to(folder))
        errors = list(filter(None, map(listing.refusal, above)))[:1] or listing.refusals(inner)
        yield from (f"{explained(error)}." for error in errors)
        if not errors and not folder.is_dir():
            yield f"The {name} {folder} is missing."
    if not listing.refusal(memory):
        try:
            disk.read(memory / INDEX)
        except OSError as error:
            yield f"{explained(error)}."


def _setback(setback: Setback) -> dict[str, Any]:
    return {
        "time": setback.time,
        "outcome": setback.outcome,
        "reason": setback.reason,
        "consolidating": setback.consolidating,
    }


def _index(lines: Lines, form: Form) -> dict[str, Any]:
    size = budget.size(lines, form)
    lost = budget.cut_off(lines, form) if not size.loads else []
    return {
        "lines": size.lines,
        "units": size.units,
        "loads": size.loads,
        "near_limit": not size.under(budget.CROWDED),
        "cut_off": lost,
    }


def _content(lines: Lines, form: Form, chosen: Settings) -> dict[str, Any]:
    content = budget.Content.of(lines, form, chosen.content_budget)
    return {"characters": content.characters, "budget": content.budget, "loads": content.loads}


def cycles(target: Target) -> list[dict[str, Any]]:
    """Return a project's cycles from its record, newest first."""
    from vaultdream.cycle import readiness
    from vaultdream.cycle.session import Session  # It is slow to import, and only `status --cycles` needs it.

    with Session.reading(Project(target)) as session:
        readiness.require_access(session)
        return [
            {
                "id": cycle.id,
                "kind": cycle.kind,
                "time": cycle.time.isoformat(),
                "seen": len(cycle.seen),
                "changed": len(cycle.changed),
                "entries": len(cycle.entries),
                "reflections": len(cycle.reflections),
                "undone": cycle.id in session.record.undone,
                "finished": cycle.finished,
            }
            for cycle in reversed(session.record.cycles)
        ]
