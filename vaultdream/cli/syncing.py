"""`sync` and `diff`."""

from typing import TYPE_CHECKING, Any

import click

from vaultdream.cli import reports, terminal
from vaultdream.cli.options import on_project, on_vault
from vaultdream.cli.terminal import say
from vaultdream.model import PASSES, Options

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


def _passes(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    names = [name.strip().lower() for value in values for name in value.split(",")]
    for name in names:
        if name not in PASSES:
            raise click.BadParameter(f"there is no pass called {name!r}. The passes are {', '.join(PASSES)}.")
    return names


@click.command(epilog="Example: vaultdream sync --dry-run --vault ~/Notes --memory ./memory --project shop")
@click.option("--dry-run", is_flag=True, help="Show each change with its reason, and write nothing.")
@click.option(
    "--include", multiple=True, callback=_passes, metavar="PASS,..", help=f"Run only these of: {', '.join(PASSES)}."
)
@click.option("--exclude", multiple=True, callback=_passes, metavar="PASS,..", help="Leave these passes out.")
@click.option("--commit/--no-commit", default=None, help="Make the cycle one git commit of the notes that changed.")
@click.option("--from-git", is_flag=True, help="Also archive what past git commits deleted.")
@click.option("--redo", is_flag=True, help="Prune again what you undid or restored.")
@click.option("--adopt", is_flag=True, help="Take the project over from another machine or folder.")
@on_project
def sync(
    project: "Project", dry_run: bool, include: list[str], exclude: list[str], as_json: bool, **flags: Any
) -> None:
    """Archive finished work, and make the index load whole."""
    from vaultdream.cycle import sync as syncing

    options = Options([name for name in include or PASSES if name not in exclude], **flags)
    reports.present((syncing.preview if dry_run else syncing.sync)(project, options), as_json)


@click.command(epilog="Example: vaultdream diff c3fa9c1d")
@click.argument("cycle", required=False)
@on_vault
def diff(project: "Project", cycle: str | None, as_json: bool) -> None:
    """Show a cycle, by default the last that changed memory."""
    from vaultdream.cycle.showing import show

    shown = show(project, cycle)
    found = shown.cycle
    if as_json:
        changes = [
            {
                "pass": each.rule,
                "note": each.path,
                "title": each.title,
                "reason": each.reason,
                "entries": [each.entry] * bool(each.entry),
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
