"""The `history` command."""

from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING

import click

from vaultdream.cli import options, terminal
from vaultdream.cli.terminal import Part, say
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
            revision.path: "".join(f"{line}\n" for line in revision.lines)
            for revision in sorted(then, key=lambda revision: revision.path)
            if revision.lines is not None and wanted in (None, revision.note)
        }
        if wanted and not notes:
            raise VaultdreamError(
                f"{note} was not in memory on {as_of.date()}. `vaultdream history {note}` shows when it was."
            )
        if as_json:
            from vaultdream.cli.output.recall import PastMemory, PastNote

            listed = [PastNote(path=path, text=text) for path, text in notes.items()]
            terminal.print_json(PastMemory(project=project.name, as_of=as_of.date(), notes=listed))
        else:
            for path, text in notes.items():
                terminal.print_text(text if wanted else f"==> {path} <==\n{text}\n")
        return
    moments = past.timeline(record, wanted)
    if as_json:
        from vaultdream.cli.output.recall import Event, Timeline

        terminal.print_json(Timeline(project=project.name, events=[Event.of(moment) for moment in moments]))
        return
    for month, inside in groupby(
        moments, lambda moment: f"{moment.date:%B %Y}" if moment.date else "Before the first sync"
    ):
        say((month, "bold"))
        rows: list[list[list[Part]]] = []
        for moment in inside:
            place = f"  {moment.note}" if moment.note and not wanted else ""
            day = f"  {moment.date or 'undated'!s:10}  "
            rows.append([[day], [moment.text, (place, "cyan"), (f"  {moment.id}", "dim")]])
        terminal.table(rows)
