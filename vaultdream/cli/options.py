"""The options that every command on a project shares."""

import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from vaultdream import settings
from vaultdream.cli import hints, terminal
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import did_you_mean, nfc
from vaultdream.storage.state import State, Target

DAY = click.DateTime(["%Y-%m-%d"])

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


Command = Callable[..., None]
# The parameters that may hold an id or a note, and so tell which project is meant.
WITH_AN_ID = ("cycle", "entry", "name", "note", "batch", "accept", "reject")


def known_projects(context: click.Context, option: click.Parameter, start: str) -> list[str]:
    """Return the names of the known projects that begin with `start`, for the shell's completion."""
    try:
        return sorted(name for name in State(settings.state_folder()).projects() if name.startswith(start))
    except VaultdreamError:
        return []


def naming_a_project(command: Command) -> Command:
    """Add --vault, --memory, --project and --json to a command."""
    folder = click.Path(path_type=Path)
    command = json_option(command)
    command = click.option(
        "--project",
        metavar="NAME",
        shell_complete=known_projects,
        help="The project's name. Enough by itself after its first sync.",
    )(command)
    command = click.option("--memory", type=folder, metavar="DIR", help="The agent's memory folder.")(command)
    return click.option("--vault", type=folder, metavar="DIR", help="The Obsidian vault.")(command)


def on_project(command: Command, needs_memory: bool = True) -> Command:
    """Add the options that name a project, and call the command with that one project."""

    @naming_a_project
    @functools.wraps(command)
    def run(vault: Path | None, memory: Path | None, project: str | None, **options: Any) -> None:
        from vaultdream.cycle.project import Project

        targets = fitting(project, vault, memory, needs_memory)
        target = meant(targets, options, only_reads=not needs_memory)
        with terminal.Progress() as progress, hinting(target):
            command(Project(target, progress), **options)

    return run


@contextmanager
def hinting(target: Target) -> Iterator[None]:
    """Add --project to the commands that an error suggests, if there are several projects."""
    try:
        yield
    except VaultdreamError as error:
        raise VaultdreamError(hints.naming(target.project, str(error))) from error


def meant(targets: list[Target], options: Mapping[str, Any], only_reads: bool) -> Target:
    """Pick the project that has the ids or notes which the options name.

    If that leaves several, a command that only reads takes the project of the current folder.
    """
    if len(targets) == 1:
        return targets[0]
    from vaultdream.cycle import selection

    given = (options.get(key) or () for key in WITH_AN_ID)
    names = [name for value in given for name in ([value] if isinstance(value, str) else value)]
    if "all" in names:
        raise which_project(targets)
    for name in names:
        if not (found := selection.having(targets, name)):
            listed = " or ".join(target.project for target in targets)
            raise VaultdreamError(f"There is no {name} in {listed}. Nothing was changed. Check how it is spelled.")
        targets = found
    here = selection.around(targets, Path.cwd()) if only_reads and len(targets) > 1 else []
    if len(here or targets) > 1:
        raise which_project(targets)
    return (here or targets)[0]


def which_project(targets: list[Target]) -> click.UsageError:
    return click.UsageError(f"Say which project, with --project: {', '.join(target.project for target in targets)}.")


def on_vault(command: Command) -> Command:
    """Do as `on_project` does, for a command that needs the vault and not the memory folder."""
    return on_project(command, needs_memory=False)


def fitting(name: str | None, vault: Path | None, memory: Path | None, needs_memory: bool) -> list[Target]:
    """Return the projects that fit the options, or raise a usage error that says what is missing."""
    vault, memory = (path and path.expanduser() for path in (vault, memory))
    if name is not None and vault and not needs_memory:
        memory = memory or vault
    state = State(settings.state_folder())
    if found := state.fitting(name and nfc(name), vault, memory):
        return found
    known = state.projects()
    if not known and name is None and not vault and not memory:
        raise click.UsageError(
            "There is no project yet. `vaultdream init` finds your vault and your agent's memory. "
            "Without it, a project's first sync needs --vault DIR, --memory DIR and --project NAME."
        )
    if known and name and not vault and not memory:
        raise click.UsageError(
            f"There is no project called {name}{did_you_mean(name, known)}. "
            f"Known projects: {', '.join(sorted(known))}. `vaultdream init` adds one."
        )
    hint = f" Known projects: {', '.join(sorted(known))}." if known else ""
    raise click.UsageError(f"A project's first sync needs --vault DIR, --memory DIR and --project NAME.{hint}")
