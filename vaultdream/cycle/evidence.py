"""Bring what the transcripts tell into a cycle."""

from typing import TYPE_CHECKING

from vaultdream.model import Evidence

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


class Gathered:
    def __init__(self, project: "Project") -> None:
        self.evidence = Evidence()

    def save(self, passes_run: frozenset[str]) -> None:
        """Call it once the cycle is on disk."""
