"""The report on a period as Markdown that reads well outside the vault: it names notes, and has no wikilinks."""

from datetime import date

from vaultdream.markdown import disarm
from vaultdream.notes.record import Record
from vaultdream.passes.history import events, report, tasks
from vaultdream.passes.history.report import Report
from vaultdream.vault.templates import Templates


def of(record: Record, since: date | None, until: date | None) -> Report:
    happened = events.find(record)
    return report.of(record, happened, tasks.find(record, happened), since or date.min, until or date.max)


def markdown(
    found: Report, record: Record, templates: Templates, project: str, since: date | None, until: date | None
) -> str:
    def source(note: str, entry: str = "") -> str:
        return disarm.inline(", ".join(filter(None, (record.notes[note].path if note else "", entry))))

    lines = templates.render(
        "history.md.j2",
        project=disarm.inline(project),
        period=f"{since} to {until}" if since and until else f"since {since}" if since else f"until {until}",
        events=[
            {
                "kind": event.kind,
                "day": event.when,
                "text": disarm.inline(event.text),
                "why": disarm.inline(event.why),
                "source": source(event.note, event.entry),
            }
            for event in found.events
        ],
        open_work=[
            {"day": task.when, "text": disarm.inline(task.text), "topic": source(task.note)} for task in found.tasks
        ],
        reflections=[{"text": disarm.inline(line.text), "link": line.id} for line in found.reflections],
    )
    return "".join(f"{line}\n" for line in lines)
