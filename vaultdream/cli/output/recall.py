"""The JSON of `search`, `history` and `lineage`."""

import datetime
from typing import TYPE_CHECKING, Self

from pydantic import Field

from vaultdream.cli.output.base import Output

if TYPE_CHECKING:
    from vaultdream.notes.record import Record
    from vaultdream.passes.history.report import Report
    from vaultdream.recall import history
    from vaultdream.recall import search as text_search


class Hit(Output):
    """An entry, a note, an event or a reflection that was found."""

    id: str
    tier: int = Field(description="1 for entries and notes, 2 for summaries and 3 for principles.")
    date: str | None
    project: str
    title: str
    text: str
    link: str = Field(description="An `obsidian://` address.")
    kind: str
    importance: int | None = Field(description="From 1 to 10. Tier 1 has no rating.")
    since: str | None = Field(description="The first day of a reflection's period, which ends on `date`.")
    excerpt: str = Field(description="The part of the text that fits the query best.")
    superseded_by: str | None

    @classmethod
    def of(cls, hit: "text_search.Hit") -> Self:
        document = hit.document
        return cls(
            id=document.id,
            tier=document.tier,
            date=document.date,
            project=hit.project,
            title=document.title,
            text=document.text,
            link=hit.link,
            kind=document.kind,
            importance=document.importance,
            since=document.since or document.date,
            excerpt="".join(text for text, _ in hit.excerpt),
            superseded_by=document.successor or None,
        )


class Search(Output):
    """The results of a search."""

    results: list[Hit] = Field(description="The best comes first, or the earliest if no words were given.")


class Event(Output):
    """Something that happened to a note or an entry."""

    date: datetime.date | None = Field(description="It is null for undated text that was there at the first sync.")
    kind: str
    note: str
    text: str
    id: str = Field(description="The id of its entry, reflection or cycle.")

    @classmethod
    def of(cls, moment: "history.Moment") -> Self:
        return cls(date=moment.date, kind=moment.kind, note=moment.note, text=moment.text, id=moment.id)


class Timeline(Output):
    """The history of a project or a note, oldest first."""

    project: str
    events: list[Event]


class ReportLine(Output):
    """An event, a piece of open work or a reflection."""

    date: datetime.date | None
    exact: bool = Field(description="It is false if `date` is only a day by which the text had been written.")
    kind: str = Field(description="`finished`, `decided`, `learned`, `broke`, `noted`, `open` or `reflection`.")
    text: str = Field(description="It is empty for a new note that has no description.")
    note: str | None
    id: str | None = Field(description="The id of its entry or reflection, if it has one.")


class ProjectReport(Output):
    """What happened in one project, what is still open of that time, and a model's reflections on it."""

    project: str
    lines: list[ReportLine]

    @classmethod
    def of(cls, project: str, report: "Report", record: "Record") -> Self:
        def line(day: datetime.date | None, exact: bool, kind: str, text: str, note: str, id: str) -> ReportLine:
            path = record.notes[note].path if note else None
            return ReportLine(date=day, exact=exact, kind=kind, text=text, note=path, id=id or None)

        lines = [
            line(event.day, event.exact, event.kind, event.text, event.note, event.entry) for event in report.events
        ]
        lines += [line(task.day, task.exact, "open", task.text, task.note, "") for task in report.tasks]
        lines += [line(found.until, True, "reflection", found.text, "", found.id) for found in report.reflections]
        return cls(project=project, lines=lines)


class Reports(Output):
    """The report on a period, for one project or for all."""

    since: datetime.date | None
    until: datetime.date | None
    projects: list[ProjectReport]


class PastNote(Output):
    """A note as it stood on a past day."""

    path: str
    text: str


class PastMemory(Output):
    """Memory as it stood at the end of a past day."""

    project: str
    as_of: datetime.date
    notes: list[PastNote]


class Node(Output):
    """A note, an entry, a status line, a reflection, a principle, or a gap where a source is missing."""

    id: str
    kind: str
    title: str
    date: str | None
    link: str = Field(description="The target of a wikilink to it.")


class Edge(Output):
    """A link between two nodes. It reads as a sentence: source, relation, target."""

    source: str
    target: str
    relation: str


class Passage(Output):
    """Why a note has a passage."""

    line: int = Field(description="Its first line in the note, counted from 1.")
    last_line: int
    opening: str = Field(description="Its first words, or the heading right above it.")
    date: datetime.date = Field(description="The day on which it was written.")
    exact: bool = Field(description="If false, it is only known to have been written by that day.")
    replaced: list[str] = Field(description="The ids of the entries that hold what it replaced, latest first.")
    corrections: list[str] = Field(description="The ids of the entries that hold what you said before it came.")


class Lineage(Output):
    """Where text came from, and what became of it."""

    nodes: list[Node]
    edges: list[Edge]
    passages: list[Passage] = Field(description="The passages of the note, if a note in memory was named.")
