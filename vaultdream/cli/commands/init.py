"""`init`."""

from pathlib import Path
from typing import Any

import click

from vaultdream.cli import prompts, terminal
from vaultdream.cli.options import json_option, known_projects
from vaultdream.language import shell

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
@click.option("--rename", metavar="NAME", help="Give --project this name, with its pages and links.")
@click.option("--stop-dream", is_flag=True, help="Also turn off Claude Code's own dream, which keeps no archive.")
@click.option(
    "--use-claude", is_flag=True, help="Also make Claude Code the model for `dream`. This sends it your notes."
)
@prompts.yes_option
@click.option("--dry-run", is_flag=True, help="Show what was found and what would change, and write nothing.")
@json_option
def init(remove: str | None, rename: str | None, **options: Any) -> None:
    """Find your vault and memory folders, and set them up.

    It shows each project's health and what its first sync would do, and asks before it changes anything. Run it again
    to add new projects, and to carry over one whose repository or memory folder has moved.
    """
    sets_up = any(options[name] for name in ("vault", "memory", "mirror", "stop_dream", "use_claude"))
    if rename is not None:
        if sets_up or remove or not options["project"]:
            raise click.UsageError(
                "--rename goes with --project alone: `vaultdream init --project shop --rename store`."
            )
        _rename(options["project"], rename, options["dry_run"], options["as_json"])
    elif remove is None:
        from vaultdream.cli.commands.init_conversation import FirstRun

        FirstRun(**options).run()
    elif sets_up or options["project"]:
        raise click.UsageError("--remove goes by itself, as in `vaultdream init --remove shop`.")
    else:
        _remove(remove, options["dry_run"], options["as_json"])


def _rename(project: str, name: str, dry_run: bool, as_json: bool) -> None:
    from vaultdream import settings
    from vaultdream.language.words import count
    from vaultdream.setup import project_names
    from vaultdream.storage.state import State

    with terminal.Progress() as progress:
        done = project_names.rename(State(settings.state_folder()), project, name, dry_run, progress)
    if as_json:
        from vaultdream.cli.output.setup import Renaming

        terminal.print_json(
            Renaming(dry_run=dry_run, project=name, was=project, pages=done.pages, linking=list(done.linking))
        )
        return
    verb = "would be" if dry_run else "is now"
    terminal.say(f"{project} {verb} called {name}, with its {count(done.pages, 'page')} and the links to them.")
    if done.linking:
        terminal.say("vaultdream does not write to your own pages. These link to the old names:")
    for path in done.linking:
        terminal.verbatim("  ", prompts.short(path))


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
        "  ", shell.join(["vaultdream", "init", "--memory", str(memory), *(["--project", project] if project else [])])
    )
