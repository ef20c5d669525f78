"""The `join` command."""

from typing import TYPE_CHECKING

import click

from vaultdream.cli import prompts, reports
from vaultdream.cli.options import on_project

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


@click.command(epilog="\b\nExample: vaultdream join --vault ~/Notes --memory ./memory --project shop")
@click.option("--dry-run", is_flag=True, help="Show what would come into memory, and write nothing.")
@prompts.yes_option
@on_project
def join(project: "Project", dry_run: bool, yes: bool, as_json: bool) -> None:
    """Share a project that another machine keeps in the vault.

    It fills the memory folder from the vault and merges the notes that are there. In a terminal it shows that first,
    and asks. From then on, each sync carries the other machines' changes in.
    """
    from vaultdream.cycle.machines import join as joining

    if dry_run or (prompts.has_terminal() and not (yes or as_json)):
        preview = joining.preview(project)
        reports.present(preview, as_json)
        has_nothing_to_do = any(notice.kind == "nothing" for notice in preview.notices)
        if dry_run or preview.deferred or has_nothing_to_do or not prompts.confirm("Join the project?", default=True):
            return
    report = joining.join(project)
    if report.deferred:
        raise click.ClickException(f"{report.deferred} Nothing was changed. Run `vaultdream join` again later.")
    reports.present(report, as_json, "joined")
