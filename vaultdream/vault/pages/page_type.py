"""What a type of page has to say about itself, and the view of the record that it makes its pages from.

A new derived page is a subclass of `PageType` in a file of its own, and one line in `registry.PAGE_TYPES`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple, TypeVar, cast

from vaultdream.language.words import digest
from vaultdream.markdown import disarm
from vaultdream.markdown.page_properties import Value
from vaultdream.model import Change, Departure, Entry, Lines, Settings
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.passes import open_work
from vaultdream.passes.history import events, tasks
from vaultdream.passes.history.events import Event
from vaultdream.passes.history.tasks import Task
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Followed, Linker
from vaultdream.vault.page import Page
from vaultdream.vault.page_id import PageId
from vaultdream.vault.pages.derived import Derived, MadeFrom, made_from
from vaultdream.vault.templates import Templates

Values = dict[str, object]
Write = tuple[Page, Lines | None]
"""A page with the lines that it is to have, or with None if it is to be deleted."""


class Content(NamedTuple):
    """What one page says. Text from notes must have gone through `disarm`, or Obsidian would act on it."""

    values: Values  # These are the variables of the template.
    properties: Mapping[str, Value] = {}  # Each key starts with `vd_`. The page's id, type and project are added.
    links: Sequence[Followed] = ()  # If one of these leads elsewhere later, the page is made anew.


class PageType:
    """One type of page. An instance makes the pages of that type for one publication, from `self.view`.

    A type needs a `kind`, `content`, and a `template` or `render`. It then has one page, in the project's folder.
    """

    kind: ClassVar[str]
    """The `vd_type` of its pages, and the first part of their ids."""

    template: ClassVar[str]
    """The name of a file in `templates/`. A type that overrides `render` needs none."""

    folder: ClassVar[str] = ""
    """Where its new pages go, inside the project's folder."""

    is_on_overview: ClassVar[bool] = True
    """Whether the overview lists its pages under "More pages". A type that is linked to in another way says no."""

    is_in_lineage: ClassVar[bool] = False
    """Whether the links on its pages are part of the lineage graph."""

    is_written_once: ClassVar[bool] = False
    """Whether its pages hold text that is never made anew, which `verify` and `forget` have to mend in place."""

    is_of_one_project: ClassVar[bool] = True

    def __init__(self, view: "View") -> None:
        self.view, self.vault, self.record, self.linker = view, view.vault, view.record, view.linker

    def ids(self) -> Iterable[PageId]:
        """List the pages that there should be."""
        return [PageId(self.kind)]

    def title(self, page_id: PageId) -> str:
        """The name that a new page gets, before the project's name is added."""
        return f"{self.kind.capitalize()} {page_id.key}".strip()

    def page(self, page_id: PageId) -> Page:
        """Find the page with that id under whatever name it has now, or say where it is to be made."""
        name = f"{self.title(page_id)} ({self.vault.project}).md"
        return self.vault.page(str(page_id), self.vault.folder / self.folder / name)

    def link(self, page_id: PageId) -> str:
        return f"[[{self.page(page_id).name}]]"

    def content(self, page_id: PageId) -> Content:
        raise NotImplementedError

    def inputs(self, page_id: PageId) -> object:
        """Return something whose `repr` changes whenever the page's content does. Until then, the page is skipped.

        The content itself always serves. A type with thousands of pages can give something that is quicker to make.
        """
        return self.content(page_id)

    def render(self, values: Values) -> Lines:
        return self.view.templates.render(self.template, **values)

    def links_still_hold(self, links: Iterable[Followed]) -> bool:
        return self.linker.still_hold(links)

    def direct_writes(self) -> Iterable[Write]:
        """List any writes that do not follow from `ids` and `content`, such as the deletion of a page."""
        return ()

    def mark_published(self) -> None:
        """This is called once every page of the publication has been written."""

    def outdated(self) -> Iterator[Derived]:
        """Make each page that is not known to be current."""
        for page_id in self.ids():
            page = self.page(page_id)
            inputs, last = self.view.hash_of(page_id, self.inputs(page_id)), made_from(page)
            if last.inputs == inputs and self.links_still_hold(last.links):
                continue
            content = self.content(page_id)
            project = {"vd_project": self.vault.project} if self.is_of_one_project else {}
            properties = {"vd_type": self.kind, **project, **content.properties}
            source = MadeFrom(inputs, tuple(dict.fromkeys(content.links)))
            yield Derived(page, str(page_id), properties, self.render(content.values), source)


SomeType = TypeVar("SomeType", bound=PageType)


class View:
    """The record and the vault at one moment, sorted in the ways that several types of page need."""

    def __init__(
        self,
        vault: Vault,
        record: Record,
        templates: Templates,
        settings: Settings,
        proposals: Mapping[str, Change] | None,
        departures: Mapping[str, Departure],
        page_types: Iterable[type[PageType]],
    ) -> None:
        self.vault, self.record, self.templates, self.settings = vault, record, templates, settings
        self.proposals = proposals  # This is None if no plan was made, so that it is not known what is waiting.
        self.departures = departures  # What the code's repository showed when a sync last asked it.
        self.notes = {revision.note: Note.of(revision) for _, revision in sorted(record.present.items())}
        self.linker = Linker(record, vault.names, self.notes)
        self.overview_link = f"[[{vault.overview.name}]]"
        self.entries = sorted(
            record.entries.values(), key=lambda entry: (entry.page[0].isdigit(), entry.day), reverse=True
        )
        self.page_types = {page_type: page_type(self) for page_type in page_types}

    def of(self, page_type: type[SomeType]) -> SomeType:
        """Return another type's instance, for example to link to its pages."""
        return cast("SomeType", self.page_types[page_type])

    def hash_of(self, *inputs: object) -> str:
        """Hash a page's own inputs together with those that all pages have."""
        return digest(self.templates.version, self.overview_link, repr(inputs), length=24)

    @cached_property
    def entries_by_note(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in self.entries:
            for note in dict.fromkeys(passage.note for passage in entry.passages):
                found[note].append(entry)
        return dict(found)

    @cached_property
    def events(self) -> list[Event]:
        """What happened in the project, oldest first."""
        return events.find(self.record)

    @cached_property
    def tasks(self) -> list[Task]:
        """The project's open work, newest first."""
        return tasks.find(self.record, self.events)

    def open_work(self, note: Note) -> list[open_work.Item]:
        """List what a note itself keeps open. Whether a session's plans still hold depends on the other notes."""
        found = [] if self.record.is_daily(note.path) else note.fact(open_work.items)
        return [item for item in found if not item.is_of_a_session]

    def task_item(self, task: Task) -> Values:
        """The values with which a template shows one piece of open work."""
        return {
            "day": task.when,
            "text": disarm.inline(task.text),
            "topic": self.linker.topic(task.note),
            "key": task.key,
        }

    def list_item(self, entry: Entry) -> Values:
        """The values with which a template shows an entry as one item of a list."""
        state, cycle = self.record.states.get(entry.id, ("archived", None))
        return {
            "day": str(entry.day) if entry.exact else f"by {entry.day}",
            "marker": disarm.inline(entry.marker),
            "link": self.linker.entry(entry),
            "topic": self.linker.topic(entry.passages[0].note),
            "fate": f"returned to memory {cycle.time.date()}" if cycle and state == "returned" else "",
        }
