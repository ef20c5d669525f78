"""The projects that have been renamed here. A rename is written down before it starts, so that it can be finished."""

from pathlib import Path
from typing import NamedTuple

from vaultdream.errors import VaultdreamError
from vaultdream.language import shell
from vaultdream.storage import json_files
from vaultdream.storage.json_files import Stored
from vaultdream.storage.state import State, Target

FILE = "renames.json"


class Rename(NamedTuple):
    old: Target
    name: str
    folder: Path  # The project's folder in the vault, under its old name.
    pages: dict[str, str]  # The new name of each page, by its old one in lower case.
    is_done: bool = False

    @property
    def new(self) -> Target:
        return self.old._replace(project=self.name)

    @property
    def unfinished(self) -> str:
        command = shell.join(["vaultdream", "init", "--project", self.old.project, "--rename", self.name])
        return (
            f"Renaming {self.old.project} to {self.name} was cut short. Nothing is lost, and `{command}` finishes it."
        )


def load(state: State) -> list[Rename]:
    def parse(stored: Stored) -> list[Rename]:
        return [
            Rename(Target(project, Path(vault), Path(memory)), name, Path(folder), pages, is_done)
            for (project, vault, memory), name, folder, pages, is_done in stored["renames"]
        ]

    return json_files.load(state.folder / FILE, parse) or []


def save(state: State, rename: Rename) -> None:
    others = [other for other in load(state) if other.old.project not in (rename.old.project, rename.name)]
    json_files.save(state.folder / FILE, {"renames": [*others, rename]})


def require_current(state: State, target: Target) -> None:
    """Refuse a project that is half renamed, and an old name under which its notes would get a second history."""
    for rename in load(state):
        if not rename.is_done and target[:2] in (rename.old[:2], rename.new[:2]):
            raise VaultdreamError(rename.unfinished)
        if target == rename.old and state.projects().get(rename.name) == rename.new:
            raise VaultdreamError(
                f"The project {target.project} is called {rename.name} now. Nothing was changed. "
                f"Give --project {shell.quote(rename.name)}."
            )
