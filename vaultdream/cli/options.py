"""The options that every command on a project shares."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vaultdream.cli import terminal

if TYPE_CHECKING:
    from vaultdream.storage.state import Target

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


Command = Callable[..., None]


def naming_a_project(command: Command) -> Command:
    """Adds --vault, --memory, --project and --json."""
    folder = click.Path(path_type=Path)
    command = json_option(command)
    command = click.option(
        "--project", metavar="NAME", help="The project's name. Enough by itself after its first sync."
    )(command)
    command = click.option("--memory", type=folder, metavar="DIR", help="The agent's memory folder.")(command)
    return click.option("--vault", type=folder, metavar="DIR", help="The Obsidian vault.")(command)


def on_project(command: Command, needs_memory: bool = True) -> Command:
    """Hands the command the one project that the options name."""

    @naming_a_project
    @functools.wraps(command)
    def run(vault: Path | None, memory: Path | None, project: str | None, **options: Any) -> None:
        from vaultdream.cycle.project import Project

        targets = fitting(project, vault, memory, needs_memory)
        if len(targets) > 1:
            raise which_project(targets)
        with terminal.Progress() as progress:
            command(Project(targets[0], progress), **options)

    return run


def which_project(targets: list["Target"]) -> click.UsageError:
    return click.UsageError(f"Say which project, with --project: {', '.join(each.project for each in targets)}.")


def on_vault(command: Command) -> Command:
    """For commands that work from the vault alone."""
    return on_project(command, needs_memory=False)


def fitting(name: str | None, vault: Path | None, memory: Path | None, needs_memory: bool) -> list["Target"]:
    """What the options leave open comes from the known projects that fit them."""
    from vaultdream import settings
    from vaultdream.storage.state import State, Target
    from vaultdream.text.words import nfc

    vault, memory = (path and path.expanduser() for path in (vault, memory))
    if name is not None and vault and (memory or not needs_memory):
        return [Target(nfc(name), vault, memory or vault)]
    known = State(settings.state_folder()).projects()
    found = [
        Target(each.project, vault or each.vault, memory or each.memory)
        for each in sorted(known.values())
        if (
            each.project == nfc(name)
            if name
            else (not memory or each.memory == memory.resolve()) and (not vault or each.vault == vault.resolve())
        )
    ]
    if not known and name is None and not vault and not memory:
        raise click.UsageError(
            "There is no project yet. `vaultdream init` finds your vault and your agent's memory. "
            "Without it, a project's first sync needs --vault DIR, --memory DIR and --project NAME."
        )
    if not found:
        hint = f" Known projects: {', '.join(sorted(known))}." if known else ""
        raise click.UsageError(f"A project's first sync needs --vault DIR, --memory DIR and --project NAME.{hint}")
    return found
