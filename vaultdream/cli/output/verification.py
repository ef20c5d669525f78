"""The JSON of `verify`."""

from typing import TYPE_CHECKING, Self

from pydantic import Field

from vaultdream.cli.output.base import Notice, Output

if TYPE_CHECKING:
    from vaultdream.cycle.verify import Audit


class Verification(Output):
    """What `verify` found in one project."""

    ok: bool = Field(description="Whether there is no fault.")
    project: str
    cycles: int = Field(description="How many were checked, as for `entries` and `links`.")
    entries: int
    links: int
    faults: list[Notice]
    repaired: list[str] = Field(description="What `--repair` did, as sentences.")
    notices: list[Notice]

    @classmethod
    def of(cls, audit: "Audit") -> Self:
        return cls(
            ok=not audit.faults,
            project=audit.project,
            cycles=audit.cycles,
            entries=audit.entries,
            links=audit.links,
            faults=Notice.list_of(audit.faults),
            repaired=list(audit.repaired),
            notices=Notice.list_of(audit.notices),
        )


class FailedVerification(Output):
    """One of several projects could not be checked."""

    ok: bool = Field(description="It is always false.")
    project: str
    error: str


class VerificationOfSeveral(Output):
    """What `verify` found in all projects."""

    ok: bool
    projects: list[Verification | FailedVerification]
