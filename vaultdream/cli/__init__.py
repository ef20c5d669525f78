"""The command line: arguments and output, no logic. Only the command that runs is imported, so start-up is quick."""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import click

from vaultdream.errors import VaultdreamError

# Each command's module, in the order and under the headings of `--help`.
COMMANDS = {
    "Everyday": {
        "init": "starting",
        "sync": "syncing",
        "status": "scheduling",
        "review": "reviewing",
        "search": "recalling",
        "undo": "bringing_back",
    },
    "Set up": {
        "demo": "demo",
        "connect": "connecting",
        "watch": "watching",
        "schedule": "scheduling",
        "mcp": "serving",
    },
    "Look back": {"history": "recalling", "lineage": "recalling", "diff": "syncing"},
    "Learn": {"promote": "promoting", "reflect": "reflecting"},
    "Repair": {"restore": "bringing_back", "forget": "bringing_back", "verify": "verifying"},
}
MODULES = {name: module for group in COMMANDS.values() for name, module in group.items()} | {"hook": "hooking"}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = f"{__name__}.{MODULES.get(cmd_name)}"
        return getattr(import_module(module), cmd_name) if find_spec(module) else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, MODULES))
        for heading, names in COMMANDS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(heading):
                formatter.write_dl([(f"{each.name:{width}}", each.get_short_help_str(200)) for each in commands])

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

    New here? `vaultdream demo` shows it on a sample, and `vaultdream init` sets it up for your own memory.
    """
