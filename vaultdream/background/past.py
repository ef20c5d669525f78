"""A project's past cycles, from the record."""

from typing import Any

from vaultdream.cycle.project import Project
from vaultdream.cycle.session import Session
from vaultdream.storage.state import Target


def cycles(target: Target) -> list[dict[str, Any]]:
    """Return a project's cycles from its record, newest first."""
    with Session.reading(Project(target)) as session:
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
