"""The `diff` command."""

from typing import TYPE_CHECKING

import click

from vaultdream.cli import terminal
from vaultdream.cli.options import on_vault
from vaultdream.cli.terminal import say

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


@click.command(epilog="Example: vaultdream diff c3fa9c1d")
@click.argument("cycle", required=False)
@on_vault
def diff(project: "Project", cycle: str | None, as_json: bool) -> None:
    """Show a cycle, by default the last that changed memory."""
    from vaultdream.cycle.queries import show

    shown = show(project, cycle)
    found = shown.cycle
    if as_json:
        from vaultdream.cli.output.cycles import Diff

        terminal.print_json(Diff.of(shown))
        return
    undone = ", since undone" if shown.undone else ""
    unfinished = "" if found.finished else ", cut short"
    say((f"{shown.project}: ", "bold"), f"{found.kind} {found.id} of {found.time:%Y-%m-%d %H:%M}{undone}{unfinished}")
    for change in found.summaries:
        say(
            (f"  {change.rule}: ", "magenta"),
            change.title,
            f" ({change.path})" if change.path else "",
            f" — {change.reason}",
            (f" {change.entry}" if change.entry else "", "dim"),
        )
    for title, edits in (
        ("What vaultdream changed", shown.own),
        ("What others had changed since the cycle before", shown.others),
    ):
        if edits:
            say((f"\n{title}", "bold underline"))
            terminal.show_edits(edits)
    if not shown.own:
        say("It changed no note.")
