"""The `undo` command."""

from typing import TYPE_CHECKING

import click

from vaultdream.cli import reports
from vaultdream.cli.options import on_project

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


@click.command(epilog="Example: vaultdream undo")
@click.argument("cycle", required=False)
@on_project
def undo(project: "Project", cycle: str | None, as_json: bool) -> None:
    """Take back a cycle, and keep the edits made since.

    By default it is the last one that changed memory. Its entries stay in the log, marked as returned, and the text
    is not pruned again until you run `sync --redo`.
    """
    from vaultdream.cycle import restore

    report = restore.undo(project, cycle)
    reports.present(
        report,
        as_json,
        f"cycle {report.undone} is undone, and will not be done again unasked"
        if report.undone
        else "undone in part; run the command again",
    )
