"""Give notes new text on the user's request, as undo and restore do."""

from collections import defaultdict
from functools import cached_property

from vaultdream.errors import UnsafePlan, VaultdreamError
from vaultdream.model import Change, Event, File, Lines, Notice, Revision
from vaultdream.notes import secrets
from vaultdream.notes.note import Note
from vaultdream.passes import old_status_lines
from vaultdream.passes.memory import Memory


class Rewriting:
    """Notes being given new text. The text is redacted, as the record has it, and hidden lines are put back here."""

    def __init__(self, start: Memory, found: list[Change | Notice | Event]) -> None:
        self.start, self.record, self.found = start, start.record, found
        self.notes = dict(start.notes)
        self.paths = {revision.note: path for path, revision in start.tracker.current.items()}
        self.paths |= {start.id(note): path for path, note in self.notes.items() if not note.private}

    @cached_property
    def revisions(self) -> dict[str, list[Revision]]:
        """Each note's revisions in the record, oldest first."""
        found = defaultdict(list)
        for _, revision, _ in self.record.revisions():
            found[revision.note].append(revision)
        return found

    @cached_property
    def counted_in(self) -> dict[str, str]:
        return old_status_lines.counted_in(self.record)

    def path(self, note_id: str) -> str:
        return self.paths.get(note_id) or self.record.notes[note_id].path

    def can_write(self, note_id: str) -> bool:
        path = self.path(note_id)
        note = self.notes.get(path)
        return path not in self.start.skipped and not (note and (note.private or note.file.read_only))

    def live(self, note_id: str) -> Note | None:
        """Return the note as it is now, or None if it is gone. Raise if it cannot be written."""
        if not self.can_write(note_id):
            raise VaultdreamError(
                f"{self.path(note_id)} is private, read-only or unreadable, so it cannot be written. "
                "Nothing was changed. Mend that and try again."
            )
        return self.notes.get(self.path(note_id)) if note_id in self.paths else None

    def writable(self) -> list[tuple[str, Note]]:
        """List the notes in memory that can be written, each with its id."""
        return [
            (note_id, self.notes[path])
            for note_id, path in self.paths.items()
            if path in self.notes and self.can_write(note_id)
        ]

    def rewrite(self, note: Note, shown: Lines) -> None:
        """Give new text to a note that is in memory."""
        if shown != note.shown:
            self._store(note, note.file._replace(lines=note.reveal(shown)))

    def write(self, like: Revision, shown: Lines | None) -> str:
        """Give a note new text, or delete it. One that is gone comes back under its old name, if that is free."""
        live = self.live(like.note)
        path = live.path if live else like.path
        if not live and path in self.notes:
            path = f"{path[:-3]}-{like.note}.md"
        if shown is None:
            self.notes.pop(path, None)
            return path
        if live:
            self.rewrite(live, shown)
        else:
            self._store(None, File(path, shown, like.form, max(like.written, default=(self.start.today,))[0]))
        self.start.tracker.adopt(like._replace(path=path))
        self.paths[like.note] = path
        return path

    def _store(self, old: Note | None, file: File) -> None:
        if old and any(old.lines[at] not in file.lines for at in old.hidden if old.shown[at] != secrets.FORGOTTEN):
            raise UnsafePlan(file.path, "private text would be touched")
        self.notes[file.path] = Note(file, self.start.settings, self.record.forgotten)
