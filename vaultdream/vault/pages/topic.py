"""A topic page shows one note's current text, and then its history."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from vaultdream.language.words import digest
from vaultdream.markdown import disarm
from vaultdream.markdown.disarm import LinkTo
from vaultdream.markdown.links import Link
from vaultdream.markdown.page_properties import Value
from vaultdream.model import Lines, Revision
from vaultdream.notes import fact_cache
from vaultdream.notes.note import Note
from vaultdream.notes.origins import Origin, Origins
from vaultdream.passes.edits import drafts
from vaultdream.passes.edits.unanswered import revision_id
from vaultdream.vault.linker import Followed
from vaultdream.vault.page import TEXT_END, TEXT_START, Page
from vaultdream.vault.page_id import TOPIC, PageId
from vaultdream.vault.pages import stale_lines
from vaultdream.vault.pages.page_type import Content, PageType, Values

LINKS_CHECKED = "links checked"


class TopicPages(PageType):
    """There is one for every note that there has ever been, and its key is the note's id."""

    kind = TOPIC
    template = "topic.md.j2"
    folder = "Topics"
    is_on_overview = False
    is_in_lineage = True

    def ids(self) -> Iterable[PageId]:
        return [PageId(self.kind, note) for note in self.record.notes]

    def page(self, page_id: PageId) -> Page:
        if found := self.vault.pages.get(str(page_id)):
            return found
        name = self.linker.pages.topic(self.record.notes[page_id.key])
        return self.vault.page(str(page_id), self.vault.folder / self.folder / f"{name}.md")

    def inputs(self, page_id: PageId) -> object:
        note_id, note = page_id.key, self.view.notes.get(page_id.key)
        revision = note and note.content_key, self.record.stamps[note_id], stale_lines.of_note(self.view, note_id)
        said = [self.linker.target(signal.id) for signal in self._origins.signals]
        return revision, bool(self.record.layout), self._history(note_id), self._arrivals.get(note_id), said

    def content(self, page_id: PageId) -> Content:
        revision, note = self.record.notes[page_id.key], self.view.notes.get(page_id.key)
        links: list[Followed] = []

        def link_to(link: Link) -> str | None:
            links.append(followed := self.linker.follow(link, revision.path))
            return followed[1]

        text = "\n".join(text_of(revision, link_to)).strip("\n")
        properties = self._properties(revision, note)
        values: Values = {
            "path": disarm.inline(revision.path),
            "state": properties["vd_state"],
            "kind": disarm.inline(note.kind) if note else "",
            "description": disarm.inline(note.description, link_to) if note else "",
            "overview": self.view.overview_link,
            "text": f"{TEXT_START}\n\n{text}\n\n{TEXT_END}" if text else "",
            "stale": stale_lines.of_note(self.view, revision.note),
            "history": self._history(revision.note),
            "relations": list(_relations(note, link_to)) if note else [],
            "arrivals": self._arrivals.get(revision.note, []),
            "origins": [self._origin(origin) for origin in self._origins.of(revision, note)] if note else [],
            "updated": properties.get("vd_updated"),
        }
        return Content(values, properties, links)

    def links_still_hold(self, links: Iterable[Followed]) -> bool:
        return self._no_link_has_moved or super().links_still_hold(links)

    def mark_published(self) -> None:
        fact_cache.Knowing().learn(LINKS_CHECKED, self._link_state())

    @cached_property
    def _no_link_has_moved(self) -> bool:
        """Whether all is as it was when every topic page's links were last found to be right."""
        return bool(fact_cache.Knowing().facts.get(LINKS_CHECKED) == self._link_state())

    def _link_state(self) -> str:
        """Hash what decides where links lead, and the pages' bytes too, since an older page may be put back."""
        return digest(self.linker.targets_hash, *[page.content_key for page in self.vault.of_kind(TOPIC) if page.own])

    @cached_property
    def _origins(self) -> Origins:
        return Origins(self.record)

    def _origin(self, origin: Origin) -> Values:
        return {
            "when": origin.when,
            "opening": disarm.inline(origin.opening),
            "replaced": [self.linker.entry(entry) for entry in origin.replaced],
            "corrections": [self.linker.entry(entry) for entry in origin.corrections],
        }

    def _history(self, note_id: str) -> list[Values]:
        return [self.view.list_item(entry) for entry in self.view.entries_by_note.get(note_id, ())]

    @cached_property
    def _arrivals(self) -> dict[str, list[Values]]:
        """For each note, the entries of other notes that it superseded or took in."""
        found = defaultdict(list)
        for entry in self.view.entries:
            for relation in entry.relations:
                if relation.target != entry.passages[0].note:
                    found[relation.target].append(self.view.list_item(entry) | {"label": relation.label})
        return found

    def _properties(self, revision: Revision, note: Note | None) -> dict[str, Value]:
        if note:
            state = "open" if self.view.open_work(note) else "current"
        else:
            state = "private" if revision.private else "gone"
        entries = len(self.view.entries_by_note.get(revision.note, ()))
        properties: dict[str, Value] = {"vd_note": revision.path, "vd_state": state, "vd_entries": entries}
        if note:
            properties["vd_kind"] = note.kind or ("index" if note.is_index else "note")
            properties["vd_revision"] = revision_id(revision)
            if revision.written:
                properties["vd_updated"] = max(revision.written).day
        return properties


def text_of(revision: Revision, link_to: LinkTo) -> Lines:
    """Return a note as its topic page shows it: line for line, without the frontmatter."""
    return disarm.disarm(drafts.body(revision.lines or ()), link_to)


def _relations(note: Note, link_to: LinkTo) -> Iterator[dict[str, str]]:
    """Yield the lineage that the agent wrote itself, in keys such as `supersedes: old-plan`."""
    for key in ("supersedes", "superseded_by", "relates_to"):
        parts = re.split(r",|(?:^| )- ", note.properties[key]) if key in note.properties else ()
        for name in filter(None, (part.strip("[]\"' ") for part in parts)):
            page = link_to(Link(0, 0, name, name, wiki=True))
            link = f"[[{page}]]" if page else f"{disarm.inline(name)} (not in the vault)"
            yield {"label": key.replace("_", " "), "link": link}
