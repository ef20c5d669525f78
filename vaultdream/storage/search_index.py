"""The full-text index of one project, in SQLite. It is a cache: if it is damaged, it is thrown away."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from vaultdream.storage import disk

VERSION = 4  # Of the tables. An index of another version is built anew.
SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS meta (stamp TEXT);
    CREATE TABLE IF NOT EXISTS documents (
        rowid INTEGER PRIMARY KEY, key TEXT UNIQUE, id TEXT, kind TEXT, tier INTEGER, importance INTEGER, date TEXT,
        title TEXT, text TEXT, path TEXT, successor TEXT, since TEXT
    );
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, text, tokenize = 'porter unicode61 remove_diacritics 2');
    CREATE TABLE IF NOT EXISTS vectors (rowid INTEGER PRIMARY KEY, model TEXT, vector BLOB);
    PRAGMA user_version = {VERSION};
"""


class Document(NamedTuple):
    id: str
    kind: str
    tier: int
    importance: int | None
    date: str | None
    title: str
    text: str
    path: str  # In the vault, with its block id.
    successor: str
    since: str | None = None  # Where a reflection's period begins. It ends on `date`.


Indexed = tuple[Document, str, str]
"""A document, with its title and text as they are to be indexed."""


class Filters(NamedTuple):
    since: str | None = None
    until: str | None = None
    tier: int | None = None
    importance: int | None = None


COLUMNS = ", ".join(f"d.{name}" for name in Document._fields)
# An event repeats words of its note or entry, so it is found only by a period, which they may not be in.
FILTERS = """(:since IS NULL OR d.date >= :since) AND (:until IS NULL OR coalesce(d.since, d.date) <= :until)
    AND (:tier IS NULL OR d.tier = :tier) AND (:importance IS NULL OR d.importance >= :importance)
    AND (d.kind != 'event' OR coalesce(:since, :until) IS NOT NULL)"""
IN_A_GROUP = "SELECT rowid FROM documents WHERE key BETWEEN :group || '/0' AND :group || '/:'"  # A colon follows 9.


class SearchIndex:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "search.db"

    def stamp(self) -> str | None:
        """Return the stamp of the record that the index was brought up to, or None if there is no usable index."""
        if not self.path.exists():
            return None
        try:
            with self._open() as db:
                usable = db.execute("PRAGMA user_version").fetchone()[0] == VERSION
                return next((row[0] for row in db.execute("SELECT stamp FROM meta")), None) if usable else None
        except sqlite3.DatabaseError:
            return None

    def update(self, stamp: str, documents: Callable[[], Mapping[str, Iterable[Indexed]]]) -> None:
        """Bring the index up to date. Each group of documents has a key that changes with it, and is read if new."""
        if self.path.exists() and self._is_of_another_version():
            self.remove()
        try:
            self._update(stamp, documents())
        except sqlite3.DatabaseError:
            self.remove()
            self._update(stamp, documents())

    def remove(self) -> None:
        for path in self.path.parent.glob(f"{self.path.name}*"):
            path.unlink(missing_ok=True)

    def matching(self, terms: Sequence[str], filters: Filters) -> dict[Document, dict[str, float]]:
        """Return, for each document that has any of the phrases, how well it matches each of them."""
        query = (
            f"SELECT {COLUMNS}, -bm25(words, 2.0, 1.0) FROM words JOIN documents d ON d.rowid = words.rowid WHERE "
            f"words MATCH :term AND {FILTERS}"
        )
        found: dict[Document, dict[str, float]] = {}
        with self._open() as db:
            for term in terms:
                phrase = '"{}"'.format(term.removesuffix("*").replace('"', '""')) + ("*" if term.endswith("*") else "")
                for *row, score in db.execute(query, {"term": phrase, **filters._asdict()}):
                    found.setdefault(Document(*row), {})[term] = score
        return found

    def vectors(self, filters: Filters, model: str, embed: Callable[[Document], bytes]) -> dict[Document, bytes]:
        """Return the documents' vectors. Each is made when first needed, so that no sync waits for the model."""
        query = f"""SELECT d.key, v.vector, {COLUMNS} FROM documents d
            LEFT JOIN vectors v ON v.rowid = d.rowid AND v.model = :model WHERE {FILTERS}"""
        found = {}
        with self._open() as db:
            for key, vector, *row in db.execute(query, {"model": model, **filters._asdict()}).fetchall():
                found[Document(*row)] = made = vector or embed(Document(*row))
                if not vector:
                    with db:
                        db.execute(
                            "REPLACE INTO vectors SELECT rowid, ?, ? FROM documents WHERE key = ?", (model, made, key)
                        )
        return found

    def period(self, filters: Filters) -> list[Document]:
        with self._open() as db:
            rows = db.execute(
                f"SELECT {COLUMNS} FROM documents d WHERE d.date IS NOT NULL AND {FILTERS} ORDER BY d.date, d.rowid",
                filters._asdict(),
            )
            return [Document(*row) for row in rows]

    def _is_of_another_version(self) -> bool:
        """Whether another version made the index. Version 0 is one that another process has only just begun."""
        try:
            with self._open() as db:
                return db.execute("PRAGMA user_version").fetchone()[0] not in (0, VERSION)
        except sqlite3.DatabaseError:
            return True

    def _update(self, stamp: str, documents: Mapping[str, Iterable[Indexed]]) -> None:
        disk.make_private_folder(self.path.parent)
        self.path.touch(0o600)  # SQLite would make it readable by all, and gives its journal the same mode.
        with self._open() as db:
            db.executescript(SCHEMA)
            with db:
                db.execute("BEGIN IMMEDIATE")
                firsts = db.execute("SELECT key FROM documents WHERE key LIKE '%/0'")
                groups = {key.removesuffix("/0") for (key,) in firsts}
                gone = [row for group in groups - documents.keys() for row in db.execute(IN_A_GROUP, {"group": group})]
                for table in ("documents", "words", "vectors"):
                    db.executemany(f"DELETE FROM {table} WHERE rowid = ?", gone)
                for group in filterfalse(groups.__contains__, documents):
                    for number, (document, title, text) in enumerate(documents[group]):
                        values = (f"{group}/{number}", *document)
                        row = db.execute(f"INSERT INTO documents VALUES (NULL{', ?' * len(values)})", values).lastrowid
                        db.execute("INSERT INTO words (rowid, title, text) VALUES (?, ?, ?)", (row, title, text))
                db.execute("DELETE FROM meta")
                db.execute("INSERT INTO meta VALUES (?)", (stamp,))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=30)) as db:
            db.execute("PRAGMA synchronous = OFF")
            yield db
