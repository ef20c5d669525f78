"""What the pages that follow from the record have in common. One whose inputs are as they were is not made again."""

import marshal
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from vaultdream.lazy import cached_property
from vaultdream.model import Entry, Lines
from vaultdream.passes import open_work
from vaultdream.record import Record
from vaultdream.text.markdown import disarm
from vaultdream.text.note import Note
from vaultdream.text.words import digest
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Followed, Linker
from vaultdream.vault.page import Page, Value
from vaultdream.vault.templates import Templates

MADE_FROM = "made from"


class MadeFrom(NamedTuple):
    inputs: str = ""
    packed: bytes = marshal.dumps(())  # The links are seldom needed, and would be slow to load.

    @classmethod
    def with_links(cls, inputs: str, links: Iterable[Followed]) -> "MadeFrom":
        """Those in a note's text, each with where it led."""
        return cls(inputs, marshal.dumps(tuple(dict.fromkeys(links))))

    @property
    def links(self) -> Iterator[Followed]:
        yield from marshal.loads(self.packed)


UNKNOWN = MadeFrom()


class Derived(NamedTuple):
    page: Page
    id: str
    properties: Mapping[str, Value]
    body: Lines
    made_from: MadeFrom = UNKNOWN


def made_from(page: Page | None) -> MadeFrom:
    """What these very bytes were last found to be right for."""
    found: MadeFrom = page.facts.get(MADE_FROM, UNKNOWN) if page and page.own and page.content_key else UNKNOWN
    return found


def remember(page: Page, source: MadeFrom) -> None:
    page.learn(MADE_FROM, source)


class View:
    """The record, sorted the ways that pages show it."""

    def __init__(self, vault: Vault, record: Record, templates: Templates) -> None:
        self.vault, self.record, self.templates = vault, record, templates
        self.notes = {
            revision.note: Note.of(revision) for revision in map(record.present.__getitem__, sorted(record.present))
        }
        self.linker, self.overview = Linker(record, vault.names, self.notes), f"[[{vault.overview.name}]]"
        self.entries = sorted(
            record.entries.values(), key=lambda entry: (entry.page[0].isdigit(), entry.day), reverse=True
        )
        self._lines: dict[str, dict[str, object]] = {}

    def inputs(self, *values: object) -> str:
        return digest(self.templates.version, self.overview, repr(values), length=24)

    @cached_property
    def by_note(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for entry in self.entries:
            for note in dict.fromkeys(passage.note for passage in entry.passages):
                found[note].append(entry)
        return dict(found)

    def open_work(self, note: Note) -> list[str]:
        return [] if self.record.is_daily(note.path) else note.fact(open_work.items)

    def gist(self, entry: Entry) -> str:
        """It changes when the entry's `line` does, and is quicker to make."""
        state, cycle = self.record.states.get(entry.id, ("archived", None))
        pages = f"{self.linker.target(entry.id)} {self.linker.topic(entry.passages[0].note)}"
        return f"{pages} {entry.title} {state} {cycle and cycle.id}"

    def line(self, entry: Entry) -> dict[str, object]:
        """An entry as an item of a list."""
        if entry.id not in self._lines:
            state, cycle = self.record.states.get(entry.id, ("archived", None))
            self._lines[entry.id] = {
                "day": f"{'' if entry.exact else 'by '}{entry.day}",
                "marker": disarm.inline(entry.marker),
                "link": self.linker.entry(entry),
                "topic": self.linker.topic(entry.passages[0].note),
                "fate": f"returned to memory {cycle.time.date()}" if cycle and state == "returned" else "",
            }
        return self._lines[entry.id]
