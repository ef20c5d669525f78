"""A transcript holds all that the agent read, private notes included. None of that may be quoted or kept."""

import re
from collections.abc import Mapping
from functools import cached_property

from vaultdream.language.words import flat, triples, words
from vaultdream.model import File, Lines, Settings
from vaultdream.notes import secrets
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.notes.secrets.private import TAG

TELLING = re.compile(r"(?=[\w.-]*\d)\w[\w.-]{2,}\w")  # Such as a PIN or an address.


class Privacy:
    def __init__(self, files: Mapping[str, File], skipped: Mapping[str, str], settings: Settings, record: Record):
        self._settings, self._skipped, self._record = settings, skipped, record
        self._files = files
        self._was_private = {each.path for each in record.notes.values() if each.private} - files.keys()
        self._hidden_once: set[str] = set()

    @cached_property
    def _notes(self) -> dict[str, Note]:
        return {path: Note(file, self._settings, self._record.forgotten) for path, file in self._files.items()}

    def learn(self, path: str, lines: Lines) -> None:
        """What was private in one version of a note is so in all."""
        note = Note(File(path, lines), self._settings)
        if note.private:
            self._was_private.add(path)
        elif any(TAG.search(line) for line in lines if "<" in line):
            self._hidden_once.update(_bare(lines[at]) for at in note.hidden)

    def is_private(self, path: str) -> bool:
        """A note that could not be read may be."""
        note = self._notes.get(path) or Note(File(path, ()), self._settings)
        return note.private or path in self._was_private or path in self._skipped

    def hides_something(self, path: str) -> bool:
        return self.is_private(path) or (path in self._notes and bool(self._notes[path].hidden))

    def shown(self, lines: Lines) -> Lines:
        shown = secrets.redact(lines, self._record.forgotten)
        hidden = self._hidden_once | self._hidden_now[0]
        return (
            tuple(secrets.PRIVATE if line.strip() and _bare(line) in hidden else line for line in shown)
            if hidden
            else shown
        )

    def is_told_by(self, text: str) -> bool:
        """Whether a text repeats private words: three in a row that no open note has, or one with digits."""
        lines, runs, telling = self._hidden_now
        return bool(lines) and bool(
            runs & triples(text) or telling.intersection(TELLING.findall(text)) or _bare(text) in lines
        )

    @cached_property
    def _hidden_now(self) -> tuple[set[str], set[tuple[str, str, str]], set[str]]:
        lines = [
            note.lines[at]
            for note in self._notes.values()
            for at in (range(len(note.lines)) if note.private else sorted(note.hidden))
        ]
        if not lines:
            return set(), set(), set()
        hidden = "\n".join(map(_bare, lines))
        public = [line for note in self._notes.values() if not note.private for line in note.shown]
        text = "\n".join(public)
        return (
            {_bare(line) for line in lines if words(line) and not line.startswith(("```", "~~~"))}
            - set(map(_bare, public)),
            triples(hidden) - triples(text),
            set(TELLING.findall(hidden)) - set(TELLING.findall(text)),
        )


def _bare(line: str) -> str:
    return flat([TAG.sub("", line)])
