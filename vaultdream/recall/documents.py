"""What search looks through: entries, notes by section, events, and reflections."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from zlib import crc32

from vaultdream import ids
from vaultdream.language.words import CJK, digest, flat, may_be_unspaced, nfc, shorten
from vaultdream.markdown import frontmatter
from vaultdream.model import Lines, Revision
from vaultdream.notes import fact_cache
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.passes.history import events
from vaultdream.storage.search_index import Document, Indexed
from vaultdream.vault.folder import Vault
from vaultdream.vault.page_id import TOPIC, PageId
from vaultdream.vault.pages import reflections

SUPERSEDING = ("superseded by", "merged into")
EXCERPT, TITLE = 200, 80


def documents(vault: Vault, record: Record) -> dict[str, Iterable[Indexed]]:
    """Group the documents under keys that change when they do. A group is made only when it is iterated."""
    archived = (*_entries(vault, record), *_reflections(vault, record), *_events(vault, record))
    found: dict[str, Iterable[Indexed]] = {digest(*map(str, document)): _indexed((document,)) for document in archived}
    for path, revision in record.present.items():
        if not record.is_daily(path):  # Its entries are found instead.
            page = vault.pages.get(str(PageId(TOPIC, revision.note)))
            place = vault.shown(page.file).removesuffix(".md") if page else revision.topic
            text, where = fact_cache.key_of(path, revision.lines or ()), crc32(place.encode(errors="replace"))
            found[f"{text} {record.stamps[revision.note]} {where}"] = _indexed(_sections(revision, place))
    return found


def _indexed(found: Iterable[Document]) -> Iterator[Indexed]:
    # A reflection's title is the start of its text, which must not count twice.
    for document in found:
        yield document, _spaced(document.title) if document.tier == 1 else "", _spaced(document.text)


def _reflections(vault: Vault, record: Record) -> Iterator[Document]:
    for reflection in record.reflections.values():
        if record.state(reflection.id) != "forgotten":
            page = vault.shown(reflections.page_of(vault, reflection).path).removesuffix(".md")
            yield Document(
                reflection.id,
                "reflection" if reflection.tier == 2 else "principle",
                reflection.tier,
                reflection.importance,
                str(reflection.until),
                shorten(reflection.text, TITLE),
                reflection.text,
                f"{page}#^{reflection.id}",
                "",
                str(reflection.since),
            )


def _entries(vault: Vault, record: Record) -> Iterator[Document]:
    for entry in record.entries.values():
        if record.state(entry.id) != "forgotten":
            places = vault.entries.get(entry.id)
            path = (
                f"{vault.shown(places[0][0].file).removesuffix('.md')}#^{entry.id}"
                if places
                else vault.names.entry(entry)
            )
            text = "\n".join(line for passage in entry.passages for line in _without_frontmatter(passage.lines))
            later = [
                f"{relation.text} ({record.notes[relation.target].path})"
                for relation in entry.relations
                if relation.label in SUPERSEDING and relation.target in record.notes
            ]
            later += [flat(first.replaced_by)[:EXCERPT] for first in entry.passages[:1] if first.replaced_by]
            successor = "" if record.state(entry.id) == "returned" else "".join(later[:1])
            yield Document(
                entry.id,
                "entry",
                1,
                None,
                str(entry.day) if entry.page[0].isdigit() else None,
                entry.title,
                text,
                path,
                successor,
            )


def _events(vault: Vault, record: Record) -> Iterator[Document]:
    """Make a document of each event, unless its entry is found on that day already. It leads to the day's page."""
    for event in events.find(record):
        day, entry = str(event.day), record.entries.get(event.entry)
        if event.text and not (entry and entry.page == day and entry.kind not in events.EDITS):
            pages = vault.logs.get(day)
            place = vault.shown(pages[0].file).removesuffix(".md") if pages else vault.names.log(day)
            source = event.entry or record.notes[event.note].path
            yield Document(source, "event", 1, None, day, shorten(event.text, TITLE), event.text, place, "")


def _without_frontmatter(lines: Lines) -> Lines:
    """Return a whole note's text with its description in the place of its frontmatter."""
    span = frontmatter.find(lines)
    if not span:
        return lines
    description = frontmatter.properties(lines).get("description", "")
    return (description, *lines[span.stop :]) if description else lines[span.stop :]


def _sections(revision: Revision, place: str) -> Iterator[Document]:
    """Make a document of each section, so that a long note does not match by having everything somewhere."""
    note = Note.of(revision)
    starts = [note.root.start, *(section.start for section in note.top.sections), len(note.lines)]
    for start, end in pairwise(starts):
        lines = [line for line in note.lines[start:end] if f"#{ids.ENTRY_ANCHOR}" not in line]
        text = "\n".join([note.description, *lines] if start == starts[0] else lines).strip()
        written = max(revision.written[start:end], default=None)
        day = str(written.day) if written and not written.vague else None
        if text:
            yield Document(note.path, "note", 1, None, day, note.title, text, place, "")


def _spaced(text: str) -> str:
    """Put spaces between Chinese, Japanese and Korean characters, since SQLite takes a run of them for one word."""
    return " ".join(re.split(f"([{CJK}])", text)) if may_be_unspaced(text := nfc(text)) else text
