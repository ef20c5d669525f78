"""Follow notes from one cycle to the next: which is which, what its topic page is called, and when each line came."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from functools import cached_property, lru_cache

from vaultdream.language.dates import without_added_days
from vaultdream.language.words import digest, flat, nfc
from vaultdream.markdown import links
from vaultdream.model import Lines, Pages, Revision, Snapshot, Written
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record

RESERVED = re.compile(
    r"(?i)(?:overview|review|lineage|(?:changes |reflections |before )?\d{4}-\d\d(?:-\d\d)?(?: part \d+)?)$"
)
UNSAFE_IN_NAME = re.compile(r"""[\x00-\x1f\x7f\\/:*?"<>|#^\[\]%`$\u00a0\u202f\u2028\u2029]""")
NAME_BYTES = 120
SHORT = 40  # Characters. A longer line that stays needs no comparing, and a copy of it is found like a moved one.
IMPORT = 5  # A commit that adds this many notes at once was not made on the day they were written.


def page_title(text: str) -> str:
    """Text that every platform accepts in a file name and Obsidian in a link."""
    safe = " ".join(UNSAFE_IN_NAME.sub(" ", nfc(text)).split()).lstrip(". ")
    return safe.encode(errors="replace")[:NAME_BYTES].decode(errors="ignore").strip()


class Tracker:
    """Compares a snapshot with the record. `seen` holds what others have changed since the last cycle."""

    def __init__(
        self, record: Record, snapshot: Snapshot, notes: Mapping[str, Note], pages: Pages, now: datetime
    ) -> None:
        self._record, self._snapshot, self._pages, self._now = record, snapshot, pages, now
        self._topics = {revision.topic.lower() for revision in record.notes.values()}
        self._former = {revision.path: revision for revision in record.notes.values() if revision.lines is None}
        self._ids = set(record.notes)
        self._latest: dict[str, tuple[Note, Revision]] = {}
        shared = {path: notes[path] for path in sorted(notes) if not notes[path].private}
        missing = {
            path: old for path, old in record.present.items() if path not in shared and path not in snapshot.skipped
        }
        renamed = _renames(
            [old for path, old in missing.items() if path not in notes],
            [note for path, note in shared.items() if path not in record.present],
        )
        self._known = {path: old for path, old in record.present.items() if path not in missing} | renamed
        self.current = self._known | {path: self._revise(note, own=False) for path, note in shared.items()}
        self._known = dict(self.current)
        moved = {old.note for old in renamed.values()}
        gone = [
            old._replace(lines=None, written=(), private=path in notes)
            for path, old in missing.items()
            if old.note not in moved
        ]
        self.seen = (
            *gone,
            *(new for new in self.current.values() if new is not (old := record.notes.get(new.note)) and new != old),
        )

    def revision(self, note: Note) -> Revision:
        """The revision that a note has, or will have once a plan's edits to it are made."""
        if note.path not in self._latest or self._latest[note.path][0] is not note:
            self._latest[note.path] = note, self._revise(note, own=True)
        return self._latest[note.path][1]

    def former(self, path: str, lines: Lines) -> Revision:
        """A note as it once was. One that is gone by now is entered in the record, so that it gets a topic page."""
        known = self._known.get(path) or self._former.get(path)
        if not known:
            known = self._former[path] = self._new(path)
            self.seen += (known,)
        return known._replace(lines=lines)

    def adopt(self, revision: Revision) -> None:
        """Let the note that returns to this path be the one that it was."""
        self._known.setdefault(revision.path, revision)

    def _revise(self, note: Note, own: bool) -> Revision:
        old = self._known.get(note.path) or self._former.get(note.path) or self._new(note.path)
        self._known.setdefault(note.path, old)
        if old.lines == note.shown:
            is_same = old.path == note.path and old.form == note.file.form
            return old if is_same else old._replace(path=note.path, form=note.file.form)
        evidence = self._snapshot.evidence.written
        if not (self._record.cycles or own or evidence or self._git_days):  # Nothing tells one line from another.
            written = _all_on(self._fallback(note, own), len(note.shown))
            return Revision(old.note, note.path, old.topic, note.shown, written, note.file.form)
        as_it_was, stays = dict(zip(old.lines or (), old.written, strict=True)), set(note.shown)
        days = {_key(line): day for line, day in as_it_was.items() if line not in stays or len(line) < SHORT}
        elsewhere = self._now_there if own else self._there_before
        fallback = self._fallback(note, own)

        def day_of(line: str) -> Written:
            if len(line) >= SHORT and line in as_it_was:
                return as_it_was[line]
            key = _key(line)
            may_have_moved = len(key) > 20 and not (own and status_lines.is_ours(line))
            if known := days.get(key) or (elsewhere.day(key) if may_have_moved else None):
                return known
            if evidence and not own and (told := evidence.get(digest(key))):
                return Written(min(told, self._now.date()), sure=True)
            committed = None if own else self._git_days.get(key)
            return committed if committed and not (fallback.sure and fallback.day < committed.day) else fallback

        written = tuple(map(day_of, note.shown))
        return Revision(old.note, note.path, old.topic, note.shown, written, note.file.form)

    def _fallback(self, note: Note, own: bool) -> Written:
        """The earliest of first sight, `modified` and mtime, but not before a cycle that did not see the line."""
        if own and (known := self._known[note.path].written):
            return max(known)._replace(sure=False)
        day, stamp = min(self._now.date(), note.file.mtime), self._modified(note)
        if self._record.cycles and not own:
            unseen = min(self._record.last_look.time.astimezone(self._now.tzinfo).date(), self._now.date())
            if stamp and stamp <= day and (stamp >= unseen or self._known[note.path].lines is None):
                return Written(stamp, sure=True)
            return Written(max(day, unseen), sure=0 <= (day - unseen).days <= 1)
        if stamp and stamp <= self._now.date():
            # The stamp dates the last edit. It dates every line only in a note that shows no sign of earlier days.
            return Written(stamp, sure=sum(0 < (stamp - each).days < 90 for each in note.days) < 2)
        return Written(day, vague=not self._record.cycles)

    def _modified(self, note: Note) -> date | None:
        try:
            stamp = datetime.fromisoformat(note.properties.get("modified", ""))
            return (stamp.astimezone(self._now.tzinfo) if stamp.tzinfo else stamp).date()
        except (ValueError, OverflowError):
            return None

    @cached_property
    def _there_before(self) -> "_Lines":
        return _Lines(self._record.present.values())

    @cached_property
    def _now_there(self) -> "_Lines":
        return _Lines(self.current.values())

    @cached_property
    def _git_days(self) -> dict[str, Written]:
        days: dict[str, Written] = {}
        for commit in self._snapshot.git.commits:
            is_import = sum(not before for before, _ in commit.notes.values()) >= IMPORT
            for before, after in commit.notes.values():
                for line in set(after) - set(before):
                    days.setdefault(_key(line), Written(min(commit.day, self._now.date()), sure=not is_import))
        return days

    def _new(self, path: str) -> Revision:
        note = "n" + digest(self._pages.project, path, length=9)
        while note in self._ids:
            note = "n" + digest(note, length=9)
        title = page_title(links.stem(path)) or "note"
        folder = page_title(path.rpartition("/")[0].rpartition("/")[2])
        choices = (title, *([f"{folder} {title}"] if folder else []), f"{title} {note[1:5]}", f"{title} {note}")
        names = (f"{choice} ({self._pages.project})" for choice in choices if not RESERVED.match(choice))
        topic = next(name for name in names if self._is_free(name, note))
        self._ids.add(note)
        self._topics.add(topic.lower())
        return Revision(note, path, topic, None)

    def _is_free(self, name: str, note: str) -> bool:
        return name.lower() not in self._topics and (
            name.lower() not in self._pages.taken or self._pages.topics.get(note) == name
        )


@lru_cache(maxsize=256)
def _all_on(day: Written, lines: int) -> tuple[Written, ...]:
    return (day,) * lines


def line_hash(line: str) -> str:
    """Stands for a line of memory, however it is indented or marked, without giving its text away."""
    return digest(_key(line))


@lru_cache(maxsize=4096)
def _key(line: str) -> str:
    return flat([without_added_days(line)])


class _Lines:
    def __init__(self, revisions: Iterable[Revision]) -> None:
        self._revisions = list(revisions)

    def day(self, key: str) -> Written | None:
        """When such a line first came, in any note."""
        return self._first_days.get(hash(key))

    @cached_property
    def _first_days(self) -> dict[int, Written]:
        """The lines are known by their hashes, which saves a second copy of all memory."""
        found: dict[int, Written] = {}
        for revision in self._revisions:
            for line, day in zip(revision.lines or (), revision.written, strict=True):
                key = hash(_key(line))
                found[key] = min(day, found.get(key, day))
        return found


def _renames(missing: list[Revision], new: list[Note]) -> dict[str, Revision]:
    """A new note is a missing one under another name when they share most of their text."""
    owners: dict[str, list[Revision]] = {}
    for old in missing:
        for line in _filled(old.lines or ()):
            owners.setdefault(line, []).append(old)
    renamed: dict[str, Revision] = {}
    waiting = {old.note: old for old in missing}
    for note in new if missing else ():
        lines = _filled(note.shown)
        shared: Counter[str] = Counter()
        for line in lines:
            shared.update({old.note: len(line) for old in owners.get(line, ())[:20] if old.note in waiting})
        for best, size in shared.most_common(1):
            if size > 0.6 * max(sum(map(len, lines)), sum(map(len, _filled(waiting[best].lines or ())))):
                renamed[note.path] = waiting.pop(best)
    return renamed


def _filled(lines: Lines) -> list[str]:
    return list(dict.fromkeys(line.strip() for line in lines if line.strip()))
