"""The `forget` command."""

from typing import TYPE_CHECKING

import click

from vaultdream.cli import reports, terminal
from vaultdream.cli.options import on_project
from vaultdream.cli.terminal import say

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


@click.command(epilog="Example: vaultdream forget vd-3fa9c1d2e07b")
@click.argument("name", metavar="ID|NOTE")
@click.option("--hidden", is_flag=True, help="Erase only what the note now keeps private, and its secrets.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@on_project
def forget(project: "Project", name: str, hidden: bool, yes: bool, as_json: bool) -> None:
    """Erase an entry or a reflection from the vault for good.

    The text goes from the log, the record and vaultdream's private state, and is never imported again. Given a note,
    all that the vault has of that note goes. Reflections on the text go too. In memory, only the title of a forgotten
    entry's status line is erased.
    """
    from vaultdream.cycle import forget as forgetting
    from vaultdream.cycle import queries

    record = queries.opened(project).record
    entries, note = forgetting.to_forget(record, name)
    reflection = forgetting.reflection_to_forget(record, name)
    if hidden and not note:
        raise click.UsageError(f"--hidden takes the name of a note, and {name} is none.")
    if not yes and (entries or note or reflection):
        if reflection:
            say(f"  {reflection.id}  {reflection.until}  {reflection.text}", error=True)
        for entry in () if hidden else entries:
            say(f"  {entry.id}  {entry.day}  {entry.title}", error=True)
        terminal.Progress.stop()
        what = "this reflection" if reflection else "this entry"
        what = f"every copy of {record.notes[note].path} in the vault" if note else what
        what = f"the private text and secrets in {what}" if hidden else what
        click.confirm(f"Erase {what}? This cannot be undone (--yes skips the question)", abort=True, err=True)
    erased = f"what {name} hides" if hidden else name
    report = forgetting.forget(project, name, only_hidden=hidden)
    reports.present(report, as_json, f"{erased} is erased from the vault and the journal")
