"""`history`."""

from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING

import click

from vaultdream.cli import options, terminal
from vaultdream.cli.terminal import say
from vaultdream.errors import VaultdreamError

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


@click.command(epilog="Example: vaultdream history cron --as-of 2026-06-25")
@click.argument("note", required=False)
@click.option(
    "--as-of",
    type=options.DAY,
    metavar="DAY",
    help="Print the note, or all of memory, as it stood at the end of that day.",
)
@options.on_vault
def history(project: "Project", note: str | None, as_of: datetime | None, as_json: bool) -> None:
    """Show the timeline of the project or a note, or its text on a past day."""
    from vaultdream.cycle import queries
    from vaultdream.recall import history as past

    session = queries.opened(project)
    record = session.record
    wanted = queries.note(session, note).note if note else None
    if as_of:
        then = past.as_of(record, as_of.date()).values()
        notes = {
            each.path: "".join(f"{line}\n" for line in each.lines)
            for each in sorted(then, key=lambda each: each.path)
            if each.lines is not None and wanted in (None, each.note)
        }
        if wanted and not notes:
            raise VaultdreamError(
                f"{note} was not in memory on {as_of.date()}. `vaultdream history {note}` shows when it was."
            )
        if as_json:
            terminal.print_json(
                {
                    "project": project.name,
                    "as_of": as_of.date(),
                    "notes": [{"path": path, "text": text} for path, text in notes.items()],
                }
            )
        for path, text in () if as_json else notes.items():
            terminal.print_text(text if wanted else f"==> {path} <==\n{text}\n")
        return
    moments = past.timeline(record, wanted)
    if as_json:
        terminal.print_json({"project": project.name, "events": [moment._asdict() for moment in moments]})
        return
    for month, inside in groupby(
        moments, lambda moment: f"{moment.date:%B %Y}" if moment.date else "Before the first sync"
    ):
        say((month, "bold"))
        for moment in inside:
            place = f"  {moment.note}" if moment.note and not wanted else ""
            say(
                f"  {moment.date or 'undated'!s:10}  ",
                moment.text,
                (place, "cyan"),
                (f"  {moment.id}", "dim"),
            )
