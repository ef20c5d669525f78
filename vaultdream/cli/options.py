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


def on_project(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --vault, --memory, --project and --json, and hands the command the opened project."""

    @click.option("--vault", type=click.Path(path_type=Path), metavar="DIR", help="The Obsidian vault.")
    @click.option("--memory", type=click.Path(path_type=Path), metavar="DIR", help="The agent's memory folder.")
    @click.option("--project", metavar="NAME", help="The project's name. Enough by itself after its first sync.")
    @json_option
    @functools.wraps(command)
    def run(vault: Path | None, memory: Path | None, project: str | None, **options: Any) -> None:
        from vaultdream.cycle.project import Project

        with terminal.Progress() as progress:
            command(Project(choose(project, vault, memory), progress), **options)

    return run


def choose(name: str | None, vault: Path | None, memory: Path | None) -> "Target":
    """What the options leave open comes from the one known project that fits them."""
    from vaultdream import settings
    from vaultdream.storage.state import State, Target
    from vaultdream.text.words import nfc

    vault, memory = (path and path.expanduser() for path in (vault, memory))
    if name is not None and vault and memory:
        return Target(nfc(name), vault, memory)
    known = State(settings.state_folder()).projects()
    fitting = [
        each
        for each in known.values()
        if each.project == nfc(name or each.project) and (name or not memory or each.memory == memory.resolve())
    ]
    if len(fitting) == 1:
        return Target(fitting[0].project, vault or fitting[0].vault, memory or fitting[0].memory)
    if fitting:
        raise click.UsageError(f"Say which project, with --project: {', '.join(sorted(known))}.")
    raise click.UsageError(
        "A first sync needs --vault DIR, --memory DIR and --project "
        f"NAME.{' Known projects: ' + ', '.join(sorted(known)) + '.' if known else ''}"
    )
