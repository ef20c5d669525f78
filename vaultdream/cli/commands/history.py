"""The `history` command."""

from datetime import date, datetime
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from vaultdream.cli import options, terminal
from vaultdream.cli.terminal import Part, say
from vaultdream.errors import VaultdreamError

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


@click.command(epilog="Example: vaultdream history --since 2026-06-01 --until 2026-06-30")
@click.argument("note", required=False)
@click.option(
    "--as-of",
    type=options.DAY,
    metavar="DAY",
    help="Print the note, or all of memory, as it stood at the end of that day.",
)
@click.option("--since", type=options.DAY, metavar="DAY", help="Print a report in Markdown, from this day on.")
@click.option("--until", type=options.DAY, metavar="DAY", help="Print a report in Markdown, up to and with this day.")
@options.naming_a_project
def history(
    note: str | None,
    as_of: datetime | None,
    since: datetime | None,
    until: datetime | None,
    as_json: bool,
    **named: Any,
) -> None:
    """Show the timeline of the project or a note, its text on a past day, or a report on a period.

    Without --project, the report covers all projects.
    """
    from vaultdream.cycle.project import Project

    if (since or until) and (note or as_of):
        raise click.UsageError("A report is on whole projects. Give --since and --until without a note or --as-of.")
    if since and until and since > until:
        raise click.UsageError(f"--since {since.date()} is after --until {until.date()}.")
    targets = options.fitting(named["project"], named["vault"], named["memory"], needs_memory=False)
    if since or until:
        _report([Project(target) for target in targets], since and since.date(), until and until.date(), as_json)
        return
    target = options.meant(targets, {"note": note}, only_reads=True)
    with terminal.Progress() as progress, options.hinting(target):
        _past(Project(target, progress), note, as_of, as_json)


def _report(projects: list["Project"], since: date | None, until: date | None, as_json: bool) -> None:
    from vaultdream.cli.output.recall import ProjectReport, Reports
    from vaultdream.cycle import queries
    from vaultdream.recall import report

    listed, texts = [], []
    for project in projects:
        try:
            session = queries.opened(project)
        except VaultdreamError as error:
            if len(projects) == 1:
                raise
            say(("! ", "yellow"), f"{project.name} is not in the report. {error}", error=True)
            continue
        found = report.of(session.record, since, until)
        listed.append(ProjectReport.of(project.name, found, session.record))
        texts.append(report.markdown(found, session.record, session.templates, project.name, since, until))
    if as_json:
        terminal.print_json(Reports(since=since, until=until, projects=listed))
    else:
        terminal.print_text("\n".join(texts))


def _past(project: "Project", note: str | None, as_of: datetime | None, as_json: bool) -> None:
    from vaultdream.cycle import queries
    from vaultdream.passes.history.events import EDITS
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
    if not wanted:
        moments = [moment for moment in moments if moment.kind not in EDITS]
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
