"""What a command did, worked out from the changes themselves."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vaultdream.markdown import encoding
from vaultdream.model import Change, Cycle, Entry, File, Notice, Plan, Settings, index_path
from vaultdream.notes import budget
from vaultdream.notes.budget import Content, Size

if TYPE_CHECKING:
    from vaultdream.agents.folder import Folder
    from vaultdream.cycle.session import Reading, Session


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
    undone: str = ""  # The cycle that this one took back whole.

    @property
    def entries(self) -> tuple[Entry, ...]:
        return Plan(changes=self.changes).entries


def of(session: "Session", reading: "Reading", plan: Plan, cycle: Cycle | None, notices: Iterable[Notice]) -> Report:
    """Report on a plan that was made from `reading`. Without a `cycle`, it tells what the plan would do."""
    before = reading.situation.snapshot.files
    done = {revision.path for revision in cycle.changed} if cycle else set(plan.files)
    left = plan.files.keys() - done
    after = {path: file for path, file in ({**before} | {path: plan.files[path] for path in done}).items() if file}
    overview = session.vault.overview.path
    changes = tuple(change for change in plan.changes if change.path not in left or change.rule == "rescue")
    asked = (change for change in changes if change.edits and change.rule != "edits")
    return Report(
        session.name,
        cycle.id if cycle else None,
        before=_extent(reading.folder, session.settings, before),
        after=_extent(reading.folder, session.settings, after),
        seen=len(plan.seen),
        changed=tuple(sorted(done)),
        changes=changes,
        accepted=sum(bool(change.doubt or session.settings.review_all) for change in asked),
        rejected=sum(event.kind == "rejected" for event in plan.events),
        undone=next((event.id for event in cycle.events if event.kind == "undone"), "") if cycle else "",
        pages={entry.id: session.vault.names.entry(entry) for entry in plan.entries},
        notices=tuple(dict.fromkeys((*notices, *plan.notices, *session.closing_notices))),
        proposals=plan.proposals,
        overview=overview if overview.exists() else None,
    )


def _extent(folder: "Folder", settings: Settings, files: Mapping[str, File]) -> Extent:
    index = files.get(index_path(files))
    size = sum(
        folder.sizes[path] if file is folder.files.get(path) else len(encoding.encode(file.lines, file.form))
        for path, file in files.items()
    )
    if index and not folder.layout.has_index:
        return Extent(len(files), size, None, Content.of(index.lines, index.form, settings.content_budget))
    return Extent(len(files), size, budget.size(index.lines, index.form) if index else None)
