"""Plans that go the other way: undo a cycle, restore an entry or a whole folder, finish what a crash cut short."""

import re
from dataclasses import replace

from vaultdream.errors import UnsafePlan, VaultdreamError
from vaultdream.language.words import count, flat
from vaultdream.markdown import diff
from vaultdream.model import Change, Cycle, Entry, Event, File, Lines, Notice, Plan, Revision
from vaultdream.notes import budget, secrets, status_lines
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.notes.splice import splice
from vaultdream.passes.index.excess import KEY as INDEX_KEY
from vaultdream.passes.memory import Memory
from vaultdream.passes.restored_text import last_with, left_of, put_back
from vaultdream.planner.plan import Situation, conclude, observations

LINKED_PAGE = re.compile(r"\[\[[^\[\]|#]++")


class Rewriting:
    """Notes being given new text. The text is redacted, as the record has it; hidden lines are put back here."""

    def __init__(self, situation: Situation) -> None:
        self.situation, self.start = situation, situation.memory()
        self.notes = dict(self.start.notes)
        self.paths = {revision.note: path for path, revision in self.start.tracker.current.items()}
        self.found: list[Change | Notice | Event] = list(observations(situation, self.start))

    def live(self, note: str) -> Note | None:
        path = self.paths.get(note, self.situation.record.notes[note].path)
        if path in self.start.skipped or (
            path in self.notes and (self.notes[path].private or self.notes[path].file.read_only)
        ):
            raise VaultdreamError(
                f"{path} is private, read-only or unreadable, so it cannot be written. Nothing was changed. "
                "Mend that and try again."
            )
        return self.notes.get(path) if note in self.paths else None

    def write(self, like: Revision, shown: Lines | None) -> str:
        """Give a note new text, or delete it. One that is gone comes back under its old name, if that is free."""
        live = self.live(like.note)
        path = live.path if live else like.path
        if not live and path in self.notes:
            path = f"{path[:-3]}-{like.note}.md"
        if shown is None:
            self.notes.pop(path, None)
            return path
        file = (
            live.file._replace(lines=live.reveal(shown))
            if live
            else File(path, shown, like.form, max(like.written, default=(self.start.today,))[0])
        )
        if live and any(live.lines[at] not in file.lines for at in live.hidden if live.shown[at] != secrets.FORGOTTEN):
            raise UnsafePlan(path, "private text would be touched")
        self.start.tracker.adopt(like._replace(path=path))
        self.paths[like.note], self.notes[path] = path, Note(file, self.start.settings, self.situation.record.forgotten)
        return path

    def plan(self) -> Plan:
        return conclude(self.start, replace(self.start, notes=self.notes), self.found)


def undo(situation: Situation, cycle: Cycle) -> Plan:
    """Take back what the cycle changed, and keep what has been written since."""
    work, before = Rewriting(situation), situation.record.before(cycle)
    for after in cycle.changed:
        old, live = before.get(after.note, after._replace(lines=None)), work.live(after.note)
        if not live and (after.lines is not None or old.lines is None):
            work.found.append(Notice("gone", after.path, "has been deleted since, and stays so"))
            continue
        base, wanted = _as_linked_now(after.lines or (), live), _as_linked_now(old.lines or (), live)
        merged = diff.merge(base, _unforgotten(wanted, live), live.shown if live else ())
        path = work.write(
            old if old.lines is not None else after,
            merged if old.lines is not None or any(map(str.strip, merged)) else None,
        )
        work.found.append(
            Change(
                "undo",
                path,
                path,
                f"as before cycle {cycle.id}" if old.lines is not None else f"cycle {cycle.id} had created it",
            )
        )
    opposite = {"pruned": "returned", "returned": "pruned", "decided": "declined"}
    work.found += [
        Event(opposite[event.kind], event.id)
        for event in cycle.events
        if event.kind in opposite and situation.record.state(event.id) != "forgotten"
    ]
    index = work.notes.get(work.start.index_path)
    if index and index is not work.start.index and not budget.size(index.lines, index.file.form).under(budget.CROWDED):
        work.found.append(Event("declined", INDEX_KEY))
    work.found.append(Event("undone", cycle.id))
    return work.plan()


def restore(situation: Situation, entry: Entry) -> Plan:
    """Put an entry's text back where it stood, in place of what stands for it."""
    work, record = Rewriting(situation), situation.record
    for passage in entry.passages:
        live, was = work.live(passage.note), last_with(record, passage)
        if not passage.lines or not was:
            raise VaultdreamError(
                f"The record has lost the text of {entry.id}. `vaultdream verify --repair` may put it back."
            )
        copies = flat(live.shown).count(flat(passage.lines)) if live else 0
        # A duplicate's twin, or a correction that only added words, has the same text without being the entry's.
        has_a_twin = entry.kind == "duplicate" or flat(passage.lines) in flat(passage.replaced_by)
        is_back = copies > (has_a_twin and record.state(entry.id) == "pruned")
        if live and is_back and not any(status_lines.stands_for(line, entry) for line in live.lines):
            continue
        had_it = passage.lines[0] in (was.lines or ())  # Not so if the entry was read back from its log page.
        whole = not live and had_it and (was.lines == passage.lines or entry.kind == "story")
        path = work.write(
            was, (was.lines if whole else put_back(live.shown if live else (), was.lines or (), passage, entry))
        )
        back = (Change("restore", path, entry.title, f"back from {entry.id}"), Event("returned", entry.id))
        work.found += [each for each in back if each not in work.found]
    index = work.notes.get(work.start.index_path)
    places = [at for at, line in enumerate(index.shown if index else ()) if status_lines.stands_for(line, entry)]
    if index and places and not index.pinned and not index.private:
        work.write(work.start.tracker.revision(index), splice(index.shown, left_of(index.shown, places[0], ("",), "")))
    return work.plan()


def rebuild(situation: Situation) -> Plan:
    """Every note that the vault knows and the folder lacks. A file that is there is never overwritten."""
    files = situation.snapshot.files
    memory = situation.memory()
    here = {
        revision.note for path, revision in memory.tracker.current.items() if path not in files or files[path].lines
    }
    lost = [
        old
        for old in situation.record.present.values()
        if old.note not in here and not (old.path in files and files[old.path].lines)
    ]
    others = situation._replace(
        snapshot=situation.snapshot._replace(
            files={path: file for path, file in files.items() if file.lines},
            skipped={**situation.snapshot.skipped, **{old.path: "" for old in lost}},
        ),
    )
    seen = Rewriting(others).plan()
    redacted = [
        old.path
        for old in lost
        if any(
            "⟨" in line and any(mark in line for mark in (secrets.REDACTED, secrets.PRIVATE, secrets.FORGOTTEN))
            for line in old.lines or ()
        )
    ]
    return seen._replace(
        seen=(*seen.seen, *(old._replace(lines=None, written=()) for old in lost)),
        changes=(
            *seen.changes,
            *([Change("restore", "", count(len(lost), "note"), "rebuilt from the record")] if lost else []),
        ),
        files={
            old.path: File(old.path, old.lines or (), old.form, max(old.written, default=(memory.today,))[0])
            for old in lost
        },
        changed=tuple(lost),
        events=(*seen.events, *[Event("rebuilt", "")] * bool(lost)),
        notices=(
            *seen.notices,
            *(
                Notice(
                    "redacted", path, "has ⟨marks⟩ where its secrets and private text were; the vault never held those"
                )
                for path in redacted
            ),
        ),
    )


def remainder(memory: Memory, record: Record, cycle: Cycle) -> tuple[dict[str, File | None], set[str]]:
    """Of a cycle that was cut short: the files still to write, and those that someone else has changed instead."""
    before, files, changed_instead = record.before(cycle), dict[str, File | None](), set[str]()
    for after in cycle.changed:
        live, old = memory.notes.get(after.path), before[after.note].lines if after.note in before else None
        now = live.shown if live and (live.lines or old is not None) else None
        if after.path in memory.skipped or (live and live.private):
            changed_instead.add(after.path)
        elif now == old and after.lines is not None:
            day = max(after.written, default=(memory.today,))[0]
            files[after.path] = (
                live.file._replace(lines=live.reveal(after.lines))
                if live and live.lines
                else File(after.path, after.lines, after.form, day)
            )
        elif now == old:
            files[after.path] = None
        elif _distance(now, old) <= _distance(now, after.lines):
            changed_instead.add(after.path)
    return files, changed_instead


def _distance(one: Lines | None, other: Lines | None) -> int:
    return len(set(one or ()) ^ set(other or ()))


def _as_linked_now(lines: Lines, live: Note | None) -> Lines:
    """Spell vaultdream's own lines as the note has them now, since the pages that they link to may have new names."""
    now = {LINKED_PAGE.sub("[[", line): line for line in (live.shown if live else ()) if status_lines.is_ours(line)}
    return tuple(now.get(LINKED_PAGE.sub("[[", line), line) for line in lines)


def _unforgotten(lines: Lines, live: Note | None) -> Lines:
    """A gap in the record is not written into memory."""
    return (
        lines
        if live and secrets.FORGOTTEN in live.shown
        else tuple(line for line in lines if line != secrets.FORGOTTEN)
    )
