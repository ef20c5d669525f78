"""Wikilinks to the project's pages under the names that they have today."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain

from vaultdream import ids
from vaultdream.language.words import digest
from vaultdream.markdown import disarm, frontmatter, links
from vaultdream.markdown.disarm import LinkTo
from vaultdream.markdown.links import Link
from vaultdream.model import Entry, Lines, Pages, Revision
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record

Way = tuple[str, str, str | None]
"""A link's target and anchor, and for a Markdown link the note that it stands in."""

Followed = tuple[Way, str | None]
"""A link with the page that it leads to in the vault, if there is one."""


class Linker:
    """Makes the links to notes, entries and reflections, which the record knows by id."""

    def __init__(self, record: Record, pages: Pages, notes: Mapping[str, Note] = {}) -> None:
        """Notes that have been parsed already can be given by id, so that they are not parsed again."""
        self.record, self.pages, self._notes = record, pages, notes
        self._followed: dict[Way, Followed] = {}

    def topic(self, note: str) -> str:
        revision = self.record.notes.get(note)
        return f"[[{self.pages.topic(revision)}]]" if revision else "a note that the record has lost"

    def path(self, path: str) -> str:
        """Link to the note at that path. If the vault has no page for it, just name the path."""
        revision = self._by_path.get(path)
        return self.topic(revision.note) if revision else disarm.inline(path)

    def target(self, entry_id: str) -> str | None:
        """Return the page and the block id of an entry or a reflection, as a wikilink spells them."""
        if reflection := self.record.reflections.get(entry_id):
            return f"{self.pages.reflection(reflection)}#^{entry_id}"
        entry = self.record.entries.get(entry_id)
        # A link to an entry that has gone missing stays, so that the gap can be seen.
        page = self.pages.entry(entry) if entry else self.pages.entries.get(entry_id)
        return f"{page}#^{entry_id}" if page else None

    def entry(self, entry: Entry, label: str = "") -> str:
        return f"[[{self.target(entry.id)}|{disarm.label(label or entry.title)}]]"

    def from_note(self, source: str) -> LinkTo:
        """Return what turns the links in that note into links to topic pages. Links to entries stay as they are."""
        return lambda link: self.follow(link, source)[1]

    def follow(self, link: Link, source: str) -> Followed:
        """Find the page for a link in the note at `source`. Only a Markdown link depends on where it stands."""
        return self._follow((link.target, link.anchor, None if link.wiki else source))

    def still_hold(self, earlier: Iterable[Followed]) -> bool:
        """Whether each of these links still leads to the page that it led to."""
        return all(self._follow(way)[1] == page for way, page in earlier)

    @cached_property
    def targets_hash(self) -> str:
        """A hash of all that decides where a link leads."""
        record, pages = self.record, self.pages
        notes = chain.from_iterable((note.note, note.path, note.topic) for note in record.notes.values())
        entries = (
            f"{entry} {self.target(entry)}" for entry in {**record.entries, **pages.entries, **record.reflections}
        )
        named = chain(pages.topics, pages.topics.values(), self._names, self._names.values())
        return digest(*notes, *record.present, *named, *entries, length=24)

    def _follow(self, way: Way) -> Followed:
        if way not in self._followed:
            self._followed[way] = way, self._page(*way)
        return self._followed[way]

    def _page(self, target: str, anchor: str, source: str | None) -> str | None:
        if anchor.startswith(ids.ENTRY_ANCHOR):
            return self.target(anchor[1:])
        path = self.resolver.resolve(Link(0, 0, target, "", source is None), source or "")
        revision = self._by_path.get(path or "") or self._by_topic.get(target)
        return self.pages.topic(revision) if revision else None

    def quoted(self, lines: Lines, note: str) -> Lines:
        """Prepare a note's lines for a callout. Frontmatter becomes code, since a callout would make it a heading."""
        revision, span = self.record.notes.get(note), frontmatter.find(lines)
        if span:
            lines = (
                *lines[: span.start],
                "```yaml",
                *lines[span.start + 1 : span.stop - 1],
                "```",
                *lines[span.stop :],
            )
        return disarm.quoted(lines, self.from_note(revision.path if revision else ""))

    @cached_property
    def topic_paths(self) -> dict[str, str]:
        """The note of each topic page, by the page's first name and by its present one, in lower case."""
        revisions = self.record.notes.values()
        first = {revision.topic.lower(): revision.path for revision in revisions}
        return first | {self.pages.topic(revision).lower(): revision.path for revision in revisions}

    @cached_property
    def revisions(self) -> dict[str, list[tuple[int, Revision]]]:
        """Each note's revisions in order, with the numbers of their cycles."""
        found: dict[str, list[tuple[int, Revision]]] = {}
        for cycle, revision, _ in self.record.revisions():
            found.setdefault(revision.note, []).append((cycle.number, revision))
        return found

    @cached_property
    def resolver(self) -> links.Resolver:
        return links.Resolver(self._names)

    @cached_property
    def _names(self) -> dict[str, str]:
        return {
            path: (self._notes.get(revision.note) or Note.of(revision)).properties.get("name", "")
            for path, revision in self._by_path.items()
        }

    @cached_property
    def _by_path(self) -> dict[str, Revision]:
        return {revision.path: revision for revision in self.record.notes.values()} | self.record.present

    @cached_property
    def _by_topic(self) -> dict[str, Revision]:
        return {revision.topic: revision for revision in self.record.notes.values()}
