"""`init`."""

import shlex
from pathlib import Path
from typing import Any

import click

from vaultdream.cli import prompts, terminal
from vaultdream.cli.options import json_option, known_projects

FOLDER = click.Path(path_type=Path)


@click.command(epilog="Example: vaultdream init --yes --vault ~/Notes")
@click.option("--vault", type=FOLDER, metavar="DIR", help="The Obsidian vault. By default, the one that is found.")
@click.option("--memory", type=FOLDER, metavar="DIR", help="Add only this folder of Markdown notes, of any agent.")
@click.option("--project", metavar="NAME", help="The name for --memory. By itself, add only this found project.")
@click.option("--mirror", is_flag=True, help="Only mirror and rescue these projects, and never change their notes.")
@click.option(
    "--remove",
    metavar="NAME|DIR",
    shell_complete=known_projects,
    help="Stop syncing a project, or stop listing a found folder as new.",
)
@click.option("--stop-dream", is_flag=True, help="Also turn off Claude Code's own dream, which keeps no archive.")
@click.option(
    "--use-claude", is_flag=True, help="Also make Claude Code the model for `dream`. This sends it your notes."
)
@prompts.yes_option
@click.option("--dry-run", is_flag=True, help="Show what was found and what would change, and write nothing.")
@json_option
def init(remove: str | None, **options: Any) -> None:
    """Find your vault and memory folders, and set them up.

    It shows each project's health and what its first sync would do, and asks before it changes anything. Run it again
    to add new projects.
    """
    if remove is None:
        from vaultdream.cli.commands.init_conversation import FirstRun

        FirstRun(**options).run()
    elif any(options[name] for name in ("vault", "memory", "project", "mirror", "stop_dream", "use_claude")):
        raise click.UsageError("--remove goes by itself, as in `vaultdream init --remove shop`.")
    else:
        _remove(remove, options["dry_run"], options["as_json"])


def _remove(name: str, dry_run: bool, as_json: bool) -> None:
    from vaultdream import settings
    from vaultdream.setup import acceptance, survey
    from vaultdream.storage.state import State

    state = State(settings.state_folder())
    project, memory = survey.meant(state, name)
    told: list[str] = []
    if project and not dry_run:
        told = acceptance.remove(state, project)
    elif not dry_run:
        acceptance.decline(state, memory)
    if as_json:
        from vaultdream.cli.output.setup import Removal

        terminal.print_json(Removal(dry_run=dry_run, project=project, memory=memory, notices=told))
        return
    verb = "would no longer be" if dry_run else "is no longer"
    what = f"{project} {verb} synced. Its notes and its pages stay." if project else f"{name} {verb} listed as new."
    terminal.say(" ".join([what, *told, "To add it again:"]))
    terminal.verbatim(
        "  ", shlex.join(["vaultdream", "init", "--memory", str(memory), *(["--project", project] if project else [])])
    )
