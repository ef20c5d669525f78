"""The JSON of `promote`."""

import datetime
from typing import TYPE_CHECKING, Self

from pydantic import Field

from vaultdream.cli.output.base import Output
from vaultdream.cli.output.cycles import Report

if TYPE_CHECKING:
    from vaultdream.passes.promote import candidates


class Gate(Output):
    """A condition for promotion."""

    name: str
    passed: bool
    detail: str
    firm: bool = Field(description="A candidate that fails only gates that are not firm is proposed.")


class Source(Output):
    """A place where a candidate came up."""

    entry: str
    date: datetime.date
    note: str
    line: int | None


class Candidate(Output):
    """A passage that may rise into memory."""

    id: str = Field(description="The id of its proposal.")
    kind: str
    text: str
    verdict: str = Field(description="`promote`, `propose` or `hold`.")
    reason: str
    score: float
    parts: dict[str, float] = Field(description="The parts of the score, by name.")
    gates: list[Gate]
    sources: list[Source]

    @classmethod
    def of(cls, candidate: "candidates.Candidate") -> Self:
        return cls(
            id=candidate.proposal,
            kind=candidate.kind,
            text=candidate.text,
            verdict=candidate.verdict,
            reason=candidate.reason,
            score=candidate.score,
            parts={name: round(value, 3) for name, value in candidate.parts.items()},
            gates=[
                Gate(name=gate.name, passed=gate.passed, detail=gate.detail, firm=gate.firm) for gate in candidate.gates
            ],
            sources=[
                Source(entry=source.entry, date=source.day, note=source.note, line=source.line)
                for source in candidate.sources
            ],
        )


class Promotion(Output):
    """What may rise into memory, and why."""

    project: str
    candidates: list[Candidate]
    applied: Report | None = Field(description="The cycle that `--apply` ran.")
