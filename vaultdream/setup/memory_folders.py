"""Every memory folder with notes on this machine, and what it could be called."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import NamedTuple

from vaultdream.agents import claude, discovery, folder_layout, openclaw_places
from vaultdream.agents.claude_roots import Roots
from vaultdream.model import Notice
from vaultdream.notes import file_names
from vaultdream.notes.identity import page_title
from vaultdream.notes.layouts import openclaw
from vaultdream.storage import listing

NAME_BYTES = 56  # A project's name may have 60, so there is room for a number.


class Kind(StrEnum):
    """Whose memory a folder is. The values are shown to the user, and are part of the JSON of `init`."""

    CLAUDE = "Claude Code"
    CLAUDE_SHARED = "Claude Code, all projects"
    CLAUDE_SUBAGENT = "Claude Code subagent"
    OPENCLAW = "OpenClaw"


CLAUDE_KINDS = (Kind.CLAUDE, Kind.CLAUDE_SHARED, Kind.CLAUDE_SUBAGENT)


class Found(NamedTuple):
    memory: Path
    kind: str  # A `Kind`, or the title of its layout.
    names: tuple[str, ...]  # The best first.
    roots: tuple[Path, ...] = ()  # Where the agent works with this memory.
    notices: tuple[Notice, ...] = ()
    is_trusted: bool = True  # False if only a repository that the user has not trusted says that this is memory.

    def possible_names(self) -> Iterator[str]:
        names = [name for name in map(_usable, self.names) if name and not file_names.is_reserved(name)] or ["project"]
        yield from names
        yield from (f"{names[0]}-{number}" for number in count(2))


def everything() -> list[Found]:
    listing.require_open(claude.config_folder() / "projects")
    roots, found = Roots(), dict[Path, Found]()
    usual = map(by_path, folder_layout.usual_places())
    for each in (*_of_projects(roots), *_moved(roots), *_of_subagents(roots), *_of_openclaw(), *usual):
        (memory,) = discovery.real([each.memory])
        if earlier := found.get(memory):
            found[memory] = earlier._replace(
                roots=tuple(dict.fromkeys(earlier.roots + each.roots)), is_trusted=earlier.is_trusted or each.is_trusted
            )
        elif discovery.has_notes(memory):
            found[memory] = each._replace(memory=memory)
    return [_noting_distrust(_noting_shared(folder)) for folder in found.values()]


def by_path(memory: Path) -> Found:
    """A folder called `memory` says less than the one that holds it."""
    layout = folder_layout.of(memory)
    if layout is openclaw.LAYOUT:
        return Found(memory, Kind.OPENCLAW, (openclaw_places.name(memory),))
    is_plain = memory.name.lower() in ("memory", "memories")
    return Found(memory, layout.title, _names(memory.parent if is_plain else memory))


def _of_projects(roots: Roots) -> Iterator[Found]:
    for memory in discovery.of_projects():
        if paths := roots.of(memory.parent):
            yield Found(memory, Kind.CLAUDE, _names(paths[0]), tuple(paths))
        else:
            name = memory.parent.name.removeprefix(claude.slug(f"{Path.home()}/")).strip("-")[-NAME_BYTES:]
            text = "belongs to a project whose path Claude Code no longer has, so it is named after its folder"
            yield Found(memory, Kind.CLAUDE, (name,), (), (Notice("unknown-path", str(memory), text),))


def _moved(roots: Roots) -> Iterator[Found]:
    for shared in discovery.of_all_projects():
        yield Found(shared, Kind.CLAUDE_SHARED, ("claude",))
    for root in (*roots.all, *roots.opened):
        if memory := claude.memory_setting(*claude.project_settings(root)):
            yield Found(memory, Kind.CLAUDE, _names(root), (root,), is_trusted=claude.is_trusted(root))


def _of_subagents(roots: Roots) -> Iterator[Found]:
    for memory in discovery.of_subagents():
        yield Found(memory, Kind.CLAUDE_SUBAGENT, (memory.name, f"{memory.name}-agent"))
    for root in (*roots.all, *roots.opened):
        for scope in ("agent-memory", "agent-memory-local"):
            for memory in discovery.subfolders(root / ".claude" / scope):
                name = f"{root.name}-{memory.name}"
                names = (name, f"{name}-local") if "local" in scope else (name,)
                is_link = listing.real(memory) != listing.real(root) / memory.relative_to(root)
                is_trusted = not is_link or claude.is_trusted(root)
                yield Found(memory, Kind.CLAUDE_SUBAGENT, names, (root,), is_trusted=is_trusted)


def _of_openclaw() -> Iterator[Found]:
    return map(by_path, openclaw_places.workspaces())


def _noting_shared(found: Found) -> Found:
    if len(found.roots) < 2:
        return found
    text = f"is shared by {' and '.join(map(str, found.roots))}, so their notes are one project"
    return found._replace(notices=(*found.notices, Notice("ambiguous", str(found.memory), text)))


def _noting_distrust(found: Found) -> Found:
    if found.is_trusted:
        return found
    text = (
        f"is named only by {found.roots[0]}, which you have not trusted in Claude Code, so --yes leaves it out. "
        "If it is the agent's memory, add it with `vaultdream init --memory DIR`"
    )
    return found._replace(notices=(*found.notices, Notice("untrusted", str(found.memory), text)))


def _names(root: Path) -> tuple[str, str]:
    name = root.parent.name if root.name == ".bare" else root.name.removesuffix(".git")
    return name, f"{root.parent.name}-{name}"


def _usable(name: str) -> str:
    return page_title(
        "".join(filter(str.isprintable, page_title(name))).encode()[:NAME_BYTES].decode(errors="ignore")
    ).strip(". -")
