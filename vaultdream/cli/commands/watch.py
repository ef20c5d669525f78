"""The `watch` command."""

import sys
from datetime import datetime
from functools import partial
from pathlib import Path

import click

from vaultdream.cli.options import fitting, naming_a_project
from vaultdream.cli.terminal import print_json, say


@click.command(epilog="\b\nExample: vaultdream watch --vault ~/Notes --memory ./memory --project shop")
@naming_a_project
def watch(vault: Path | None, memory: Path | None, project: str | None, as_json: bool) -> None:
    """Mirror memory as it changes, and consolidate it when due.

    It covers all accepted projects, prunes only while the agent is idle, and runs until Ctrl-C.
    With --json it prints one object on each line.
    """
    from vaultdream import settings
    from vaultdream.background.watcher import Watcher
    from vaultdream.setup import unused_tables
    from vaultdream.storage.state import Target

    for target in fitting(project, vault, memory, needs_memory=True):
        settings.load(settings.config_folder(), target.project)
        unused_tables.require_none(target)
    for option, folder in (("--vault", vault), ("--memory", memory)):
        if folder and not folder.expanduser().is_dir():
            raise click.ClickException(f"{folder} is not a folder. Nothing was changed. Check {option}.")

    def targets() -> list[Target]:
        try:
            return fitting(project, vault, memory, needs_memory=True)
        except click.UsageError:  # The last of them has been given up meanwhile.
            return []

    Watcher(targets, partial(_show, as_json)).run()


def _show(as_json: bool, project: str, line: str) -> None:
    now = datetime.now().astimezone()
    if as_json:
        from vaultdream.cli.output.background import WatchEvent

        print_json(WatchEvent(time=now.isoformat(timespec="seconds"), project=project or None, text=line), indent=None)
    else:
        say((f"{now:%H:%M:%S} ", "dim"), (f"{project}: " if project else "", "bold"), line)
    sys.stdout.flush()
