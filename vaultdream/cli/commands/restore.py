"""The `restore` command."""

from typing import TYPE_CHECKING

import click

from vaultdream.cli import reports
from vaultdream.cli.options import on_project
from vaultdream.language.words import count

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


@click.command(epilog="Example: vaultdream restore vd-3fa9c1d2e07b")
@click.argument("entry", metavar="[ID]", required=False)
@click.option(
    "--all", "everything", is_flag=True, help="Rebuild a lost memory folder from the vault. No file is overwritten."
)
@on_project
def restore(project: "Project", entry: str | None, everything: bool, as_json: bool) -> None:
    """Put an entry back in memory, where it then stays."""
    from vaultdream.cycle import restore as bringing_back

    if bool(entry) == everything:
        raise click.UsageError("Give either an entry's id or --all.")
    report = bringing_back.restore(project, entry) if entry else bringing_back.rebuild(project)
    reports.present(
        report,
        as_json,
        "restored "
        f"{', '.join(report.changed) if len(report.changed) in (1, 2, 3) else count(len(report.changed), 'note')}",
    )
