"""The command line: arguments and output, no logic. Commands import what they need, so that start-up stays quick."""

import sys
from typing import Any

import click

from vaultdream.cli import bringing_back, demo, recalling, reviewing, syncing, verifying
from vaultdream.errors import VaultdreamError


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except VaultdreamError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="vaultdream", prog_name="vaultdream")
def main() -> None:
    """Keep a coding agent's memory small and true, and its history in an Obsidian vault.

    New here? `vaultdream demo` shows it on a sample, and `vaultdream sync --dry-run` on your own memory.
    """


for command in (
    demo.demo,
    syncing.sync,
    reviewing.review,
    recalling.search,
    recalling.history,
    recalling.lineage,
    syncing.diff,
    bringing_back.undo,
    bringing_back.restore,
    bringing_back.forget,
    verifying.verify,
):
    main.add_command(command)
