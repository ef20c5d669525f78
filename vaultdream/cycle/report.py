"""What a command did, worked out from the changes themselves."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vaultdream.model import Change, Cycle, Entry, File, Notice, Plan, index_path
from vaultdream.text import budget, forms
from vaultdream.text.budget import Content, Size

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


@dataclass(frozen=True)
class Extent:
    notes: int
    bytes: int
    index: Size | None
    content: Content | None = None  # In place of the index, in an OpenClaw workspace.


class Report(NamedTuple):
    project: str
    cycle: str | None = None
    dry_run: bool = False
    deferred: str = ""
    before: Extent | None = None
    after: Extent | None = None
    seen: int = 0  # Notes that others had changed.
    changed: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    pages: Mapping[str, str] = {}  # The log page of each entry.
    notices: tuple[Notice, ...] = ()
    proposals: Mapping[str, Change] = {}
    overview: Path | None = None
    accepted: int = 0  # Proposals that were carried out.
    rejected: int = 0

    @property
    def entries(self) -> tuple[Entry, ...]:
        return Plan(changes=self.changes).entries


def of(
    project: "Project", before: Mapping[str, File], plan: Plan, cycle: Cycle | None, dry_run: bool = False
) -> Report:
    done = {revision.path for revision in cycle.changed} if cycle else set(plan.files)
    left = plan.files.keys() - done
    after = {path: file for path, file in ({**before} | {path: plan.files[path] for path in done}).items() if file}
    overview = project.vault.overview.path
    changes = tuple(change for change in plan.changes if change.path not in left or change.rule == "rescue")
    asked = (each for each in changes if each.edits and each.rule != "edits")
    return Report(
        project.name,
        cycle.id if cycle else None,
        dry_run,
        before=_extent(project, before),
        after=_extent(project, after),
        seen=len(plan.seen),
        changed=tuple(sorted(done)),
        changes=changes,
        accepted=sum(bool(each.doubt or project.settings.review_all) for each in asked),
        rejected=sum(event.kind == "rejected" for event in plan.events),
        pages={entry.id: project.vault.names.entry(entry) for entry in plan.entries},
        notices=tuple(dict.fromkeys((*project.notices, *plan.notices))),
        proposals=plan.proposals,
        overview=overview if overview.exists() else None,
    )


def _extent(project: "Project", files: Mapping[str, File]) -> Extent:
    index = files.get(index_path(files))
    read = project.folder
    size = sum(
        read.sizes[path] if file is read.files.get(path) else len(forms.encode(file.lines, file.form))
        for path, file in files.items()
    )
    if index and project.folder.is_workspace:
        return Extent(len(files), size, None, Content.of(index.lines, index.form, project.settings.content_budget))
    return Extent(len(files), size, budget.size(index.lines, index.form) if index else None)
