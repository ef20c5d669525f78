"""What search looks through: entries, notes by section, and reflections."""

import re
from collections.abc import Iterator
from itertools import pairwise

from vaultdream.model import File
from vaultdream.record import Record
from vaultdream.storage.search_index import Document
from vaultdream.text.note import Note
from vaultdream.text.words import CJK, digest, flat, nfc, shorten
from vaultdream.vault import reflections
from vaultdream.vault.folder import Vault

UNSPACED = re.compile(f"[{CJK}]")
SUPERSEDING = ("superseded by", "merged into")
EXCERPT, TITLE = 200, 80


def documents(vault: Vault, record: Record) -> dict[str, tuple[Document, str, str]]:
    # A reflection's title is the start of its text, which must not count twice.
    return {
        digest(*map(str, each)): (each, _spaced(each.title) if each.tier == 1 else "", _spaced(each.text))
        for each in (*_documents(vault, record), *_reflections(vault, record))
    }


def _reflections(vault: Vault, record: Record) -> Iterator[Document]:
    for each in record.reflections.values():
        if record.state(each.id) != "forgotten":
            path = f"{vault.shown(reflections.page_of(vault, each).path).removesuffix('.md')}#^{each.id}"
            kind, title = "reflection" if each.tier == 2 else "principle", shorten(each.text, TITLE)
            yield Document(
                each.id, kind, each.tier, each.importance, str(each.until), title, each.text, path, "", str(each.since)
            )


def _documents(vault: Vault, record: Record) -> Iterator[Document]:
    for entry in record.entries.values():
        if record.state(entry.id) != "forgotten":
            places = vault.entries.get(entry.id)
            path = (
                f"{vault.shown(places[0][0].path).removesuffix('.md')}#^{entry.id}"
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
    for path, revision in record.present.items():
        if record.is_daily(path):
            continue  # Its entries are found instead.
        note, page = Note(File(path, revision.lines or ())), vault.pages.get(f"topic/{revision.note}")
        place = vault.shown(page.path).removesuffix(".md") if page else revision.topic
        # By section, so that a long note does not match by having everything somewhere.
        starts = [note.root.start, *(each.start for each in note.top.sections), len(note.lines)]
        for start, end in pairwise(starts):
            lines = [line for line in note.lines[start:end] if "#^vd-" not in line]
            text = "\n".join([note.description, *lines] if start == starts[0] else lines).strip()
            day = max(revision.written[start:end], default=None)
            if text:
                yield Document(
                    path, "note", 1, None, str(day.day) if day and not day.vague else None, note.title, text, place, ""
                )


def _spaced(text: str) -> str:
    """SQLite takes a whole sentence of Chinese for one word."""
    return UNSPACED.sub(r" \g<0> ", nfc(text))
