"""The JSON of `status`, `schedule` and `watch`."""

from pathlib import Path

from pydantic import Field

from vaultdream.cli.output.base import Notice, Output
from vaultdream.cli.output.cycles import ContentSize, IndexSize


class IndexStatus(IndexSize):
    """The index as it is now."""

    near_limit: bool
    cut_off: list[str] = Field(description="The lines that the agent does not see.")


class LastCycle(Output):
    """The last cycle that was recorded."""

    id: str
    time: str
    seen: int = Field(description="How many notes others had changed.")
    changed: int = Field(description="How many notes it changed.")
    entries: int = Field(description="How many entries it logged.")


class PastCycle(LastCycle):
    """A cycle in the record."""

    kind: str = Field(description="The command that ran it.")
    reflections: int
    undone: bool
    finished: bool


class Setback(Output):
    """A sync in the background that did not succeed."""

    time: str
    outcome: str = Field(description="`failed` or `deferred`.")
    reason: str
    consolidating: bool = Field(description="Whether it was to prune, and not only to copy.")


class ProjectStatus(Output):
    """How one project stands. If it cannot be opened, `mode` is null and the optional keys are missing."""

    name: str
    vault: Path
    memory: Path
    mode: str | None = Field(description="The schedule: `off`, `auto` or `on`.")
    mode_source: str = Field(default="", description="Where that is set: `project`, `global` or `default`.")
    schedule: str = Field(default="", description="The schedule in words.")
    due: bool
    due_because: str | None = None
    waits_for: str | None = None
    earliest: str | None = Field(default=None, description="The time at which it can next be due.")
    in_use: bool = Field(default=False, description="Whether the agent is at work.")
    last_sync: str | None = None
    last_consolidation: str | None = Field(default=None, description="The time of the last sync with all passes.")
    last_cycle: LastCycle | None = None
    setback: Setback | None = None
    index: IndexStatus | None = None
    content: ContentSize | None = None
    proposals: int = Field(default=0, description="How many wait.")
    ticked: int = Field(default=0, description="How many are ticked on the Review page.")
    problem: str | None = Field(description="Why it cannot be synced.")
    watched: bool
    cycles: list[PastCycle] = Field(default=[], description="With `--cycles`: the latest, newest first.")
    cycles_in_all: int = Field(default=0, description="With `--cycles`: how many there are.")


class Watcher(Output):
    """The process of `vaultdream watch`."""

    running: bool
    pid: int | None
    projects: list[str]


class Hooks(Output):
    """The hooks in Claude Code."""

    installed: bool
    through: str | None = Field(description="Whether they come from the `settings` or the `plugin`.")
    last_fired: str | None


class Status(Output):
    """How the projects and this machine stand."""

    projects: list[ProjectStatus]
    watcher: Watcher
    hooks: Hooks
    log: Path | None = Field(description="The log of what ran in the background.")
    notices: list[Notice]


class Schedule(Output):
    """When memory is consolidated."""

    project: str | None = Field(description="It is null for the schedule of all projects.")
    mode: str = Field(description="`off`, `auto` or `on`.")
    mode_source: str = Field(description="Where that is set: `project`, `global` or `default`.")
    interval: str
    at: str | None
    schedule: str = Field(description="The schedule in words.")


class Schedules(Schedule):
    """A schedule, and the exceptions to it."""

    overridden: list[Schedule] = Field(description="The projects that have a schedule of their own.")


class WatchEvent(Output):
    """One line that the watcher prints."""

    time: str
    project: str | None
    text: str
