"""`undo`, `restore` and `forget`."""

from typing import TYPE_CHECKING

import click

from vaultdream.cli import reports, terminal
from vaultdream.cli.options import on_project
from vaultdream.cli.terminal import say
from vaultdream.text.words import count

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
    from vaultdream.cycle import bringing_back

    report = bringing_back.undo(project, cycle)
    undone = [event.id for each, event in project.record.events("undone") if each.id == report.cycle]
    reports.present(
        report,
        as_json,
        f"cycle {undone[0]} is undone, and will not be done again unasked"
        if undone
        else "undone in part; run the command again",
    )


@click.command(epilog="Example: vaultdream restore vd-3fa9c1d2e07b")
@click.argument("entry", metavar="[ID]", required=False)
@click.option(
    "--all", "everything", is_flag=True, help="Rebuild a lost memory folder from the vault. No file is overwritten."
)
@on_project
def restore(project: "Project", entry: str | None, everything: bool, as_json: bool) -> None:
    """Put an entry back in memory, where it then stays."""
    from vaultdream.cycle import bringing_back

    if bool(entry) == everything:
        raise click.UsageError("Give either an entry's id or --all.")
    report = bringing_back.restore(project, entry) if entry else bringing_back.rebuild(project)
    reports.present(
        report,
        as_json,
        "restored "
        f"{', '.join(report.changed) if len(report.changed) in (1, 2, 3) else count(len(report.changed), 'note')}",
    )


@click.command(epilog="Example: vaultdream forget vd-3fa9c1d2e07b")
@click.argument("name", metavar="ID|NOTE")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@on_project
def forget(project: "Project", name: str, yes: bool, as_json: bool) -> None:
    """Erase an entry or a reflection from the vault for good.

    The text goes from the log, the record and vaultdream's private state, and is never imported again. Given a note,
    all that the vault has of that note goes. The note in memory stays as it is. Reflections on the text go too.
    """
    from vaultdream.cycle import applying, bringing_back

    with applying.looking(project):
        project.require_history()
        entries, note = bringing_back.to_forget(project, name)
        reflection = bringing_back.reflection_to_forget(project, name)
    if not yes and (entries or note or reflection):
        if reflection:
            say(f"  {reflection.id}  {reflection.until}  {reflection.text}", error=True)
        for entry in entries:
            say(f"  {entry.id}  {entry.day}  {entry.title}", error=True)
        terminal.Progress.stop()
        what = "this reflection" if reflection else "this entry"
        what = f"every copy of {project.record.notes[note].path} in the vault" if note else what
        click.confirm(f"Erase {what}? This cannot be undone (--yes skips the question)", abort=True, err=True)
    reports.present(bringing_back.forget(project, name), as_json, f"{name} is erased from the vault and the journal")
