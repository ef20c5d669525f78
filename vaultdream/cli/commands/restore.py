"""The `restore` command."""

from typing import TYPE_CHECKING

import click

from vaultdream.cli import reports, terminal
from vaultdream.cli.options import on_project
from vaultdream.language.words import count

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


@click.command(epilog="Example: vaultdream restore cron.md")
@click.argument("name", metavar="[ID|NOTE]", required=False)
@click.option(
    "--all", "rebuild", is_flag=True, help="Rebuild a lost memory folder from the vault. No file is overwritten."
)
@click.option(
    "--everything",
    is_flag=True,
    help="To leave: put back all that was pruned, take vaultdream's lines and links out of memory, and stop pruning.",
)
@on_project
def restore(project: "Project", name: str | None, rebuild: bool, everything: bool, as_json: bool) -> None:
    """Put an entry or a whole note back in memory, to stay."""
    from vaultdream.cycle import restore as bringing_back

    if [bool(name), rebuild, everything].count(True) != 1:
        raise click.UsageError("Give one of these: an entry's id, a note, --all or --everything.")
    if name:
        report = bringing_back.restore(project, name)
    else:
        report = bringing_back.rebuild(project) if rebuild else bringing_back.leave(project)
    notes = ", ".join(report.changed) if 1 <= len(report.changed) <= 3 else count(len(report.changed), "note")
    reports.present(report, as_json, f"restored {notes}")
    if rebuild and not (report.changed or as_json):
        terminal.say("No note is missing. To put back all that was pruned, use `--everything`.")
    if everything and not as_json:
        terminal.say("Pruning is now off for this project: its settings say `prune = false`.")
        terminal.say("`vaultdream connect --remove` takes out the hooks and the service. The vault stays as it is.")
