"""The JSON of `init`, `connect` and `download`."""

from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import Field

from vaultdream.cli.output.base import Notice, Output
from vaultdream.cli.output.cycles import Report

if TYPE_CHECKING:
    from vaultdream.cli.move_steps import Result
    from vaultdream.setup.joins import Offer
    from vaultdream.setup.steps import Step
    from vaultdream.setup.survey import Candidate


class FoundProject(Output):
    """A memory folder that `init` found."""

    name: str
    kind: str = Field(description="Whose memory it is, such as `Claude Code` or `OpenClaw`.")
    memory: Path
    paths: list[Path] = Field(description="The folders in which the agent works with this memory.")
    mirror: bool
    outcome: str = Field(description="`new`, `accepted`, `declined` or `failed`.")
    error: str | None
    notices: list[Notice]
    sync: Report | None = Field(description="The preview, or the first sync once that has run.")

    @classmethod
    def of(cls, candidate: "Candidate") -> Self:
        return cls(
            name=candidate.target.project,
            kind=candidate.found.kind,
            memory=candidate.target.memory,
            paths=list(candidate.found.roots),
            mirror=candidate.mirror,
            outcome=candidate.outcome,
            error=candidate.error or None,
            notices=Notice.list_of(candidate.found.notices),
            sync=Report.of(candidate.report) if candidate.report else None,
        )


class NewPlace(Output):
    """Where a project may have moved to."""

    memory: Path
    path: Path | None = Field(description="The folder in which the agent works there.")
    evidence: str = Field(description="`repository`, `notes`, `related`, `name`, or `chosen` if you named it.")


class MovedProject(Output):
    """A project whose repository or memory folder is gone."""

    name: str
    gone: Path
    places: list[NewPlace]
    certain: bool = Field(description="Whether `--yes` carries it over.")
    outcome: str = Field(description="`found`, `carried` or `failed`.")
    error: str | None
    copied: list[str]
    merged: list[str] = Field(description="The notes that both folders had, which now hold the text of both.")
    beside: list[str] = Field(description="The new names of files that could not be merged with their namesakes.")

    @classmethod
    def of(cls, result: "Result") -> Self:
        move, carried = result.move, result.carried
        return cls(
            name=move.target.project,
            gone=move.gone,
            places=[NewPlace(memory=place.memory, path=place.root, evidence=place.evidence) for place in move.places],
            certain=move.is_certain,
            outcome=result.outcome,
            error=result.error or None,
            copied=list(carried.copied),
            merged=list(carried.merged),
            beside=list(carried.beside),
        )


class JoinableProject(Output):
    """A project that another machine writes, for a repository that is on this machine too."""

    name: str
    memory: Path
    path: Path = Field(description="The repository on this machine.")

    @classmethod
    def of(cls, offer: "Offer") -> Self:
        return cls(name=offer.target.project, memory=offer.target.memory, path=offer.root)


class AgentsDream(Output):
    """Claude Code's own dream."""

    on: bool
    on_in: list[Path] = Field(description="The settings files that turn it on for one project.")


class ModelOffer(Output):
    """What Claude Code would be sent. The figures are null before the first sync."""

    batches: int | None
    tokens: int | None


class ModelChoice(Output):
    """The model that prunes and reflects."""

    runner: str = Field(description="The setting `runner`.")
    offer: ModelOffer | None


class Init(Output):
    """What `init` found and did."""

    dry_run: bool
    applied: bool = Field(description="Whether it was allowed to write.")
    vault: Path
    projects: list[FoundProject]
    moves: list[MovedProject]
    joins: list[JoinableProject]
    dream: AgentsDream
    model: ModelChoice


class Removal(Output):
    """What `init --remove` did."""

    dry_run: bool
    project: str | None = Field(description="It is null for a folder that was never set up.")
    memory: Path
    notices: list[str]


class Renaming(Output):
    """What `init --rename` did."""

    dry_run: bool
    project: str = Field(description="The new name.")
    was: str
    pages: int = Field(description="How many pages get a new name.")
    linking: list[Path] = Field(description="Your own pages that link to the old names. They are not changed.")


class FileChange(Output):
    """A change to a file of another program."""

    path: Path
    diff: list[str] = Field(description="The lines of a unified diff.")


class Connection(Output):
    """One part that `connect` installs or removes."""

    part: str
    outcome: str = Field(description="`planned`, `unchanged`, `installed` or `removed`.")
    files: list[FileChange]
    commands: list[list[str]] = Field(description="The programs that are run, each with its arguments.")
    notices: list[str]

    @classmethod
    def of(cls, step: "Step", outcome: str) -> Self:
        return cls(
            part=step.part,
            outcome=outcome,
            files=[FileChange(path=rewrite.path, diff=rewrite.diff()) for rewrite in step.rewrites],
            commands=[list(command) for command in (*step.first, *step.then)],
            notices=step.remarks,
        )


class Connect(Output):
    """What `connect` did, or would do."""

    dry_run: bool
    parts: list[Connection]
    backups: list[Path]
    notices: list[str]


class LocalModel(Output):
    """A model of the semantic extra."""

    name: str
    megabytes: int
    downloaded: bool


class Download(Output):
    """The models that the settings ask for."""

    dry_run: bool
    models: list[LocalModel]
