"""`diff`."""

from typing import TYPE_CHECKING

import click

from vaultdream.cli import reports, terminal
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
        changes = [
            {
                "pass": each.rule,
                "note": each.path,
                "title": each.title,
                "reason": each.reason,
                "entries": [each.entry] if each.entry else [],
            }
            for each in found.summaries
        ]
        head = {
            "project": shown.project,
            "cycle": found.id,
            "kind": found.kind,
            "time": found.time.isoformat(),
            "undone": shown.undone,
        }
        terminal.print_json(
            head
            | {
                "changes": changes,
                "edits": [*map(reports.edit_json, shown.own)],
                "seen": [*map(reports.edit_json, shown.others)],
            }
        )
        return
    say(
        (f"{shown.project}: ", "bold"),
        f"{found.kind} {found.id} of "
        f"{found.time:%Y-%m-%d %H:%M}{', since undone' * shown.undone}{', cut short' * (not found.finished)}",
    )
    for each in found.summaries:
        say(
            (f"  {each.rule}: ", "magenta"),
            f"{each.title} ({each.path}) — {each.reason}",
            (f" {each.entry}" if each.entry else "", "dim"),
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
