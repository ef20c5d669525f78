"""What search looks through: entries, notes by section, and reflections."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from zlib import crc32

from vaultdream.model import Revision
from vaultdream.record import Record
from vaultdream.storage.search_index import Document, Indexed
from vaultdream.text import memo
from vaultdream.text.note import Note
from vaultdream.text.words import CJK, digest, flat, may_be_unspaced, nfc, shorten
from vaultdream.vault.folder import Vault
from vaultdream.vault.page_id import TOPIC, PageId
from vaultdream.vault.pages import reflections

SUPERSEDING = ("superseded by", "merged into")
EXCERPT, TITLE = 200, 80


def documents(vault: Vault, record: Record) -> dict[str, Iterable[Indexed]]:
    """Groups of documents, by a key that changes when they do. A note is cut into sections only if its key is new."""
    found: dict[str, Iterable[Indexed]] = {
        digest(*map(str, each)): _indexed((each,)) for each in (*_entries(vault, record), *_reflections(vault, record))
    }
    for path, revision in record.present.items():
        if not record.is_daily(path):  # Its entries are found instead.
            page = vault.pages.get(str(PageId(TOPIC, revision.note)))
            place = vault.shown(page.file).removesuffix(".md") if page else revision.topic
            text, where = memo.key_of(path, revision.lines or ()), crc32(place.encode(errors="replace"))
            found[f"{text} {record.stamps[revision.note]} {where}"] = _indexed(_sections(revision, place))
    return found


def _indexed(found: Iterable[Document]) -> Iterator[Indexed]:
    # A reflection's title is the start of its text, which must not count twice.
    for each in found:
        yield each, _spaced(each.title) if each.tier == 1 else "", _spaced(each.text)


def _reflections(vault: Vault, record: Record) -> Iterator[Document]:
    for each in record.reflections.values():
        if record.state(each.id) != "forgotten":
            path = f"{vault.shown(reflections.page_of(vault, each).path).removesuffix('.md')}#^{each.id}"
            kind, title = "reflection" if each.tier == 2 else "principle", shorten(each.text, TITLE)
            yield Document(
                each.id, kind, each.tier, each.importance, str(each.until), title, each.text, path, "", str(each.since)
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
            text = "\n".join(line for passage in entry.passages for line in passage.lines)
            later = [
                f"{each.text} ({record.notes[each.target].path})"
                for each in entry.relations
                if each.label in SUPERSEDING and each.target in record.notes
            ]
            later += [flat(each.replaced_by)[:EXCERPT] for each in entry.passages[:1] if each.replaced_by]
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


def _sections(revision: Revision, place: str) -> Iterator[Document]:
    """So that a long note does not match by having everything somewhere."""
    note = Note.of(revision)
    starts = [note.root.start, *(each.start for each in note.top.sections), len(note.lines)]
    for start, end in pairwise(starts):
        lines = [line for line in note.lines[start:end] if "#^vd-" not in line]
        text = "\n".join([note.description, *lines] if start == starts[0] else lines).strip()
        written = max(revision.written[start:end], default=None)
        day = str(written.day) if written and not written.vague else None
        if text:
            yield Document(note.path, "note", 1, None, day, note.title, text, place, "")


def _spaced(text: str) -> str:
    """SQLite takes a whole sentence of Chinese for one word."""
    return " ".join(re.split(f"([{CJK}])", text)) if may_be_unspaced(text := nfc(text)) else text
