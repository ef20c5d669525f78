"""The Python API: `sync`, `plan`, `search` and `lineage`. Every other module is private.

Each takes a project by its name, if it has been synced before, or by `project`, `vault` and `memory` together. With one
known project, all three can be left out. Settings apply as on the command line.
"""

import os
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from vaultdream import settings
from vaultdream.cycle import queries
from vaultdream.cycle import search as searching
from vaultdream.cycle.project import Project
from vaultdream.cycle.sync import run as run_sync
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import nfc
from vaultdream.model import Change as Decision
from vaultdream.passes import registry
from vaultdream.planner.options import Options
from vaultdream.recall.search import Hit as SearchHit
from vaultdream.storage.search_index import Filters
from vaultdream.storage.state import State, Target

__all__ = ["Change", "Edge", "Hit", "Lineage", "Node", "Result", "VaultdreamError", "lineage", "plan", "search", "sync"]

Folder = str | os.PathLike[str]


@dataclass(frozen=True)
class Change:
    """One decision, with its reason and the ids of the entries that hold its text."""

    rule: str
    note: str
    title: str
    reason: str
    entries: tuple[str, ...]


@dataclass(frozen=True)
class Result:
    """What a sync did, or would do. `cycle` is None if nothing was recorded, and `deferred` says why it was put off."""

    project: str
    cycle: str | None
    changed: tuple[str, ...]
    changes: tuple[Change, ...]
    proposals: dict[str, Change]
    notices: tuple[str, ...]
    deferred: str | None


@dataclass(frozen=True)
class Hit:
    """An entry, a note or a reflection. `link` opens it in Obsidian."""

    id: str
    tier: int
    date: date | None
    title: str
    text: str
    link: str


@dataclass(frozen=True)
class Node:
    """A note, an entry, a status line, a reflection, a principle, or a gap where a source is missing."""

    id: str
    kind: str
    title: str


@dataclass(frozen=True)
class Edge:
    """A link between two nodes. It reads as a sentence: source, relation, target."""

    source: str
    relation: str
    target: str


@dataclass(frozen=True)
class Lineage:
    """Where text came from, and what became of it."""

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]


def sync(
    project: str | None = None,
    *,
    vault: Folder | None = None,
    memory: Folder | None = None,
    passes: Collection[str] | None = None,
) -> Result:
    """Run one cycle, with all passes or with those named."""
    return _run(_target(project, vault, memory), passes, dry_run=False)


def plan(
    project: str | None = None,
    *,
    vault: Folder | None = None,
    memory: Folder | None = None,
    passes: Collection[str] | None = None,
) -> Result:
    """Return what `sync` would do, and write nothing."""
    return _run(_target(project, vault, memory), passes, dry_run=True)


def search(
    query: str = "",
    project: str | None = None,
    *,
    vault: Folder | None = None,
    since: date | None = None,
    until: date | None = None,
    tier: int | None = None,
    min_importance: int | None = None,
    limit: int | None = 10,
) -> list[Hit]:
    """Return the best hits for plain words. With no words, return all of the period in order."""
    filters = Filters(
        f"{since:%Y-%m-%d}" if since else None, f"{until:%Y-%m-%d}" if until else None, tier, min_importance
    )
    place = Project(_target(project, vault, project and vault))
    hits = searching.search(place, query, filters, warnings.warn, limit, may_download=True)
    return [_hit(hit) for hit in hits]


def lineage(name: str | None = None, project: str | None = None, *, vault: Folder | None = None) -> Lineage:
    """Return the lineage of an entry or a reflection by its id, of a note by its name, or of the whole project."""
    from vaultdream.recall.lineage import exports, trace

    opened = queries.opened(Project(_target(project, vault, project and vault)))
    found = exports.to_json(trace.subgraph(*queries.lineage(opened, name)))
    return Lineage(
        tuple(Node(node["id"], node["kind"], node["title"]) for node in found["nodes"]),
        tuple(Edge(edge["source"], edge["relation"], edge["target"]) for edge in found["edges"]),
    )


def _run(target: Target, passes: Collection[str] | None, dry_run: bool) -> Result:
    if unknown := set(passes or ()) - set(registry.NAMES):
        raise VaultdreamError(f"There is no pass called {min(unknown)!r}. The passes are {', '.join(registry.NAMES)}.")
    report = run_sync(target, Options(registry.NAMES if passes is None else tuple(passes)), dry_run)
    return Result(
        report.project,
        report.cycle,
        report.changed,
        tuple(map(_change, report.changes)),
        {proposal: _change(change) for proposal, change in report.proposals.items()},
        tuple(f"{notice.path}: {notice.text}" if notice.path else notice.text for notice in report.notices),
        report.deferred or None,
    )


def _hit(hit: SearchHit) -> Hit:
    document = hit.document
    day = date.fromisoformat(document.date) if document.date else None
    return Hit(document.id, document.tier, day, document.title, document.text, hit.link)


def _change(change: Decision) -> Change:
    return Change(change.rule, change.path, change.title, change.reason, tuple(entry.id for entry in change.entries))


def _target(project: str | None, vault: Folder | None, memory: Folder | None) -> Target:
    vault, memory = (Path(folder).expanduser() if folder else None for folder in (vault, memory))
    found = State(settings.state_folder()).fitting(project and nfc(project), vault, memory)
    if len(found) != 1:
        names = ", ".join(target.project for target in found)
        raise VaultdreamError(
            f"Say which project: {names}." if found else "A first sync needs project, vault and memory."
        )
    return found[0]
