"""The JSON of the commands that run a cycle or show one."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field

from vaultdream import model
from vaultdream.cli.output.base import Failure, Notice, Output

if TYPE_CHECKING:
    from vaultdream.cycle import report as cycle_report
    from vaultdream.cycle.queries import Shown


class IndexSize(Output):
    """The size of an index that Claude Code loads."""

    lines: int
    units: int = Field(description="Characters, counted as UTF-16 code units.")
    loads: bool = Field(description="Whether the agent gets all of it.")


class ContentSize(Output):
    """The size of an OpenClaw `MEMORY.md`."""

    characters: int
    budget: int = Field(description="How many characters it may have.")
    loads: bool = Field(description="Whether the agent gets all of it.")


class MemorySize(Output):
    """The size of a memory folder."""

    notes: int
    bytes: int
    index: IndexSize | None
    content: ContentSize | None = Field(description="It takes the place of `index` in an OpenClaw workspace.")

    @classmethod
    def of(cls, extent: "cycle_report.Extent") -> Self:
        index, content = None, None
        if size := extent.index:
            index = IndexSize(lines=size.lines, units=size.units, loads=size.loads)
        if text := extent.content:
            content = ContentSize(characters=text.characters, budget=text.budget, loads=text.loads)
        return cls(notes=extent.notes, bytes=extent.bytes, index=index, content=content)


class Edit(Output):
    """Lines of a note, and those that replace them."""

    note: str
    line: int = Field(description="The first line, counted from 1.")
    removed: list[str]
    added: list[str]

    @classmethod
    def of(cls, edit: model.Edit) -> Self:
        return cls(note=edit.path, line=edit.start + 1, removed=list(edit.old), added=list(edit.lines))


class Change(Output):
    """One decision of a cycle."""

    rule: str = Field(alias="pass", description="The pass or the command that made it.")
    note: str
    title: str
    reason: str
    entries: list[str] = Field(description="The ids of the entries that hold its text.")

    @classmethod
    def of(cls, change: model.Change | model.Summary, entries: list[str]) -> Self:
        about = {"pass": change.rule, "note": change.path, "title": change.title, "reason": change.reason}
        return cls.model_validate({**about, "entries": entries})


class Proposal(Output):
    """A change that waits for your decision."""

    id: str = Field(description="What `review --accept` and `--reject` take.")
    rule: str = Field(alias="pass", description="The pass that proposes it.")
    note: str
    title: str
    reason: str
    edits: list[Edit]

    @classmethod
    def list_of(cls, proposals: Mapping[str, model.Change]) -> list[Self]:
        return [
            cls.model_validate(
                {
                    "id": proposal,
                    "pass": change.rule,
                    "note": change.path,
                    "title": change.title,
                    "reason": change.reason,
                    "edits": [Edit.of(edit) for edit in change.edits],
                }
            )
            for proposal, change in proposals.items()
        ]


class Entry(Output):
    """A passage that went to the log."""

    id: str
    kind: str = Field(description="Why it was logged, such as `story`, `duplicate` or `removed`.")
    date: datetime.date
    title: str
    page: str = Field(description="The name of its log page.")


class Report(Output):
    """What a cycle did, or would do."""

    project: str
    cycle: str | None = Field(description="The cycle's id, or null if nothing was recorded.")
    dry_run: bool
    deferred: str | None = Field(description="Why the cycle was put off.")
    before: MemorySize | None
    after: MemorySize | None
    changed: list[str] = Field(description="The notes that it changed.")
    changes: list[Change]
    entries: list[Entry]
    proposals: list[Proposal]
    notices: list[Notice]
    overview: Path | None = Field(description="The project's front page in the vault.")

    @classmethod
    def of(cls, report: "cycle_report.Report", **own_fields: Any) -> Self:
        """Describe a cycle. `own_fields` are those that a subclass adds."""
        return cls(
            project=report.project,
            cycle=report.cycle,
            dry_run=report.dry_run,
            deferred=report.deferred or None,
            before=MemorySize.of(report.before) if report.before else None,
            after=MemorySize.of(report.after) if report.after else None,
            changed=list(report.changed),
            changes=[Change.of(change, [entry.id for entry in change.entries]) for change in report.changes],
            entries=[
                Entry(id=entry.id, kind=entry.kind, date=entry.day, title=entry.title, page=report.pages[entry.id])
                for entry in report.entries
            ],
            proposals=Proposal.list_of(report.proposals),
            notices=Notice.list_of(report.notices),
            overview=report.overview,
            **own_fields,
        )


class Sync(Report):
    """A sync of one project."""

    due: bool = Field(default=True, description="With `--if-due`: whether the schedule asks for a sync.")
    waits_for: str | None = Field(default=None, description="With `--if-due`: what kept the sync from running.")
    new_folders: list[Path] = Field(default=[], description="With no project named: folders that `init` would offer.")


class SyncOfSeveral(Output):
    """A sync of all projects."""

    projects: list[Sync | Failure]
    new_folders: list[Path] = Field(default=[], description="With no project named: folders that `init` would offer.")


class Demo(Report):
    """The sync of the sample project."""

    vault: Path
    memory: Path


class Review(Output):
    """The proposals of one project."""

    project: str
    proposals: list[Proposal]


class ReviewOfSeveral(Output):
    """The proposals of all projects."""

    projects: list[Review | Failure]


class Diff(Output):
    """A past cycle."""

    project: str
    cycle: str
    kind: str = Field(description="The command that ran it.")
    time: str
    undone: bool
    changes: list[Change]
    edits: list[Edit] = Field(description="What vaultdream changed.")
    seen: list[Edit] = Field(description="What others had changed since the cycle before.")

    @classmethod
    def of(cls, shown: "Shown") -> Self:
        return cls(
            project=shown.project,
            cycle=shown.cycle.id,
            kind=shown.cycle.kind,
            time=shown.cycle.time.isoformat(),
            undone=shown.undone,
            changes=[Change.of(change, [change.entry] if change.entry else []) for change in shown.cycle.summaries],
            edits=[Edit.of(edit) for edit in shown.own],
            seen=[Edit.of(edit) for edit in shown.others],
        )
