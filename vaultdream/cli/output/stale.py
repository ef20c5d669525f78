"""What `stale` prints."""

from datetime import date
from pathlib import Path

from pydantic import Field

from vaultdream.cli.output.base import Notice, Output


class Finding(Output):
    """A line of a note that may no longer be true."""

    note: str
    line: int = Field(description="Lines count from 1.")
    kind: str = Field(description="One of the kinds in [Stale memory](stale.md#what-it-finds).")
    subject: str = Field(description="What the finding is about, spelled as in the note.")
    evidence: str
    commit: str | None = Field(description="The commit that shows it, unless memory was checked against itself.")
    day: date | None = Field(description="The day of that commit.")
    new_place: str | None = Field(description="Where a moved file or folder is now.")


class Stale(Output):
    """The findings in one memory folder."""

    repository: Path | None = Field(description="The repository that memory was checked against, if any.")
    findings: list[Finding]
    notices: list[Notice]
