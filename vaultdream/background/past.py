"""A project's past cycles, from the record."""

from typing import Any

from vaultdream.cycle import applying
from vaultdream.cycle.project import Project
from vaultdream.storage.state import Target


def cycles(target: Target) -> list[dict[str, Any]]:
    """Newest first."""
    project = Project(target)
    with applying.looking(project):
        return [
            {
                "id": cycle.id,
                "kind": cycle.kind,
                "time": cycle.time.isoformat(),
                "seen": len(cycle.seen),
                "changed": len(cycle.changed),
                "entries": len(cycle.entries),
                "reflections": len(cycle.reflections),
                "undone": cycle.id in project.record.undone,
                "finished": cycle.finished,
            }
            for cycle in reversed(project.record.cycles)
        ]
