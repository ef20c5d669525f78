"""The command line: arguments and output, no logic. Only the command that runs is imported, so start-up is quick."""

import sys
from importlib import import_module
from typing import Any

import click

from vaultdream.errors import VaultdreamError, explained

# In the order and under the headings of `--help`.
COMMANDS = {
    "Everyday": ("init", "dream", "sync", "status", "review", "search", "undo"),
    "Set up": ("demo", "join", "connect", "watch", "schedule", "mcp", "download"),
    "Look back": ("history", "lineage", "diff", "stale"),
    "Learn": ("promote", "reflect"),
    "Repair": ("restore", "forget", "verify"),
}
SHOWN = tuple(name for names in COMMANDS.values() for name in names)
NAMES = (*SHOWN, "hook")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in NAMES else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in NAMES and not args[0].startswith("-") and not ctx.resilient_parsing:
            from vaultdream.language.words import did_you_mean

            ctx.fail(f"There is no command called {args[0]}{did_you_mean(args[0], SHOWN)}.")
        return super().resolve_command(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The commands come first."""
        width = max(map(len, NAMES))
        for heading, names in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(f"{name:{width}}", _command(name).get_short_help_str(200)) for name in names])
        click.Command.format_options(self, ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except VaultdreamError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if not error.filename:  # A closed pipe, for one, is left to Click.
                raise
            raise click.ClickException(f"{explained(error)}. Then run the command again.") from error
        finally:
            sys.stdout.flush()  # Here, Click ends quietly if the reader has closed the pipe.


def _command(name: str) -> click.Command:
    command: click.Command = getattr(import_module(f"{__name__}.commands.{name}"), name)
    return command


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: vaultdream sync --dry-run",
)
@click.version_option(package_name="vaultdream", prog_name="vaultdream")
def main() -> None:
    """Keep a coding agent's memory small and true, and its history in an Obsidian vault.

    New here? `vaultdream demo` shows it on a sample, and `vaultdream init` sets it up for your own memory.
    """
