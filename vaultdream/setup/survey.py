"""What `init` would take on: each folder under its name, with its health and a preview. Nothing is written."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from vaultdream import settings
from vaultdream.cycle import sync
from vaultdream.cycle.project import Project
from vaultdream.cycle.report import Report
from vaultdream.cycle.session import Session
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import nfc
from vaultdream.model import Notice, Progress, silent
from vaultdream.passes.registry import CAPTURE
from vaultdream.planner.options import Options
from vaultdream.setup import memory_folders
from vaultdream.setup.memory_folders import Found
from vaultdream.storage.state import State, Target
from vaultdream.vault.obsidian import registry

NAME_TAKEN = (
    "is a project of another machine or folder in this vault, so this one gets a name of its own. "
    "To share that project instead, use `vaultdream join`, and to take it over, `vaultdream sync --adopt`"
)


class Candidate(NamedTuple):
    target: Target
    found: Found
    mirror: bool = False
    report: Report | None = None  # The preview, or the first sync once that has run.
    error: str = ""
    outcome: str = "new"  # Or "accepted", "declined" or "failed".


def typed_path(path: str | Path) -> Path:
    """Unlike pathlib's, these functions raise for neither an unknown ~user nor a loop of links."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def vaults(state: State) -> list[Path]:
    """The vault that new projects go to, or those to choose from."""
    if default := state.default_vault():
        return [default]
    return sorted({each.vault for each in state.projects().values()}) or registry.vaults()


def undecided(state: State, found: Sequence[Found]) -> list[Found]:
    decided = {each.memory for each in state.projects().values()} | state.declined()
    return [each for each in found if each.memory not in decided]


def named(state: State, found: Sequence[Found], vault: Path) -> list[Candidate]:
    return [Candidate(Target(name, vault, each.memory), each) for name, each in _names(state, found, vault).items()]


def one(state: State, found: Sequence[Found], vault: Path, memory: Path | None, name: str | None) -> Candidate:
    """The folder that the options name, whether it was found, declined or accepted before, or is none of these."""
    known, is_given = state.projects(), bool(memory)
    if not memory:
        memory = folder_called(state, found, vault, name or "")
    this = next((each for each in found if each.memory == memory), None) or memory_folders.by_path(memory)
    if is_given and not this.is_trusted:
        this = memory_folders.by_path(memory)
    if name is None:
        name = next((each.project for each in known.values() if each.memory == memory), None)
    candidate = named(state, [this], vault)[0] if name is None else Candidate(Target(nfc(name), vault, memory), this)
    _require_no_clash(candidate.target, known.values())
    return candidate


def folder_called(state: State, found: Sequence[Found], vault: Path | None, name: str) -> Path:
    """By the name that `init` gave it, or would give it."""
    declined = [each for each in found if each.memory in state.declined()]
    folders = {name: each.memory for name, each in _names(state, [*undecided(state, found), *declined], vault).items()}
    folders |= {each.project: each.memory for each in state.projects().values()}
    if nfc(name) not in folders:
        there_are = f" There are: {', '.join(sorted(folders))}." if folders else ""
        raise VaultdreamError(f"No project is called {name}.{there_are} To add a folder, give it as --memory DIR.")
    return folders[nfc(name)]


def meant(state: State, name: str) -> tuple[str | None, Path]:
    """The accepted project, if it is one, and the folder that a name or a path stands for."""
    known, path = state.projects(), typed_path(name)
    if target := known.get(nfc(name)) or next((each for each in known.values() if each.memory == path), None):
        return target.project, target.memory
    if os.sep in name and path.is_dir():
        return None, path
    vault = next((each for each in vaults(state) if each.is_dir()), None)
    return None, folder_called(state, memory_folders.everything(), vault, name)


def previewed(candidate: Candidate, mirror: bool, progress: Progress = silent) -> Candidate:
    """One folder that cannot be read does not hold up the others."""
    target = candidate.target
    mirror = mirror or not settings.load(settings.config_folder(), target.project).prune
    try:
        report = sync.run(target, Options(CAPTURE) if mirror else Options(), dry_run=True, progress=progress)
    except VaultdreamError as error:
        return candidate._replace(mirror=mirror, error=str(error), outcome="failed")
    return candidate._replace(mirror=mirror, report=report)


def _names(state: State, found: Sequence[Found], vault: Path | None) -> dict[str, Found]:
    """Each under a name that no other project has, here or in the vault."""
    taken, names = {name.casefold() for name in state.projects()}, {}
    for each in found:
        free = (name for name in each.possible_names() if name.casefold() not in taken)
        name = next(free)
        while vault and is_anothers(Target(name, vault, each.memory)):
            each = each._replace(notices=(*each.notices, Notice("name-taken", name, NAME_TAKEN)))
            name = next(free)
        taken.add(name.casefold())
        names[name] = each
    return names


def is_anothers(target: Target) -> bool:
    """Whether the vault has a project of this name that another machine or memory folder writes."""
    project = Project(target)
    try:
        with Session.reading(project) as session:
            cycles = session.record.cycles
            return cycles[-1].owner != session.owner if cycles else bool(session.vault.namesake())
    except VaultdreamError:
        return False  # The preview meets the same fault, and shows it.


def _require_no_clash(new: Target, known: Collection[Target]) -> None:
    """Two projects over the same notes would each take the other's pruning for the agent's."""
    for old in known:
        if (old.project, old.memory) == (new.project, new.memory):
            continue
        if old.project.casefold() == new.project.casefold():
            raise VaultdreamError(
                f"There is a project called {old.project} already, for {old.memory}. Nothing was changed. "
                "Choose another name with --project."
            )
        if _covers(old.memory, new.memory) or _covers(new.memory, old.memory):
            raise VaultdreamError(
                f"{new.memory} has notes that belong to the project {old.project} ({old.memory}). Nothing was "
                f"changed. To start again with this folder, run `vaultdream init --remove {old.project}` first."
            )


def _covers(outer: Path, inner: Path) -> bool:
    """Hidden folders are not read."""
    return inner.is_relative_to(outer) and not any(part.startswith(".") for part in inner.relative_to(outer).parts)
