"""Plan a merge cycle, which brings the notes, entries and decisions of other machines into this one's record."""

import re
from collections.abc import Iterator

from vaultdream.markdown import encoding
from vaultdream.model import Change, Cycle, Entry, Event, File, Lines, Notice, Passage, Plan, Revision, Written
from vaultdream.notes import file_names, secrets
from vaultdream.notes.note import Note
from vaultdream.passes import titles
from vaultdream.passes.memory import When
from vaultdream.passes.rescue import losses
from vaultdream.planner.forget import GAP, MARKS
from vaultdream.planner.machines import news, texts, versions
from vaultdream.planner.machines.texts import Merged
from vaultdream.planner.machines.versions import Chains, Version, Versions
from vaultdream.planner.plan import Situation, conclude, observations

RULE = "merge"
# A path from the vault must not lead out of the memory folder or into a hidden one, on any system.
OUTSIDE = re.compile(r"^[/\\]|^\w:|(?:^|[/\\])\.")
CLASH = "was changed in the same place on two machines, and has both versions. Delete the one that is wrong"


class Merge:
    """One merge into the memory of the machine that writes the chain `own`."""

    def __init__(self, situation: Situation, own: str, others: Chains) -> None:
        self._situation, self._record, self._own, self._others = situation, situation.record, own, others
        self._memory = situation.memory()
        number = max((cycle.number for cycle in self._record.cycles), default=0) + 1
        this_cycle = Cycle("", number, "sync", situation.now, "", self._memory.tracker.seen)
        self._chains = {**others, own: (*self._record.cycles, this_cycle)}
        forgets = news.events(self._chains, "forgotten")
        self._forgotten_ids = {event.id for event in forgets}
        self._forgotten = {key for event in forgets for key in event.lines}
        hidden = {key for event in news.events(self._chains, "hidden") for key in event.lines}
        self._local_keys = self._forgotten | hidden
        self._known = self._record.notes | {revision.note: revision for revision in this_cycle.seen}
        self._files: dict[str, File | None] = {}
        self._changed: dict[str, Revision] = {}
        self._found: list[Change | Notice | Event] = []
        self._arriving: list[Lines] = []  # These texts come in once the notes that they replace are gone.

    def plan(self, explicit: bool) -> Plan:
        """Return the plan. It has only notices if there is nothing to take in."""
        behind = [
            (path, note, note.text(note.whole))
            for path, note in sorted(versions.by_path(self._chains, self._travelling).items())
            if note.reached[self._own] != note.whole
        ]
        for path, note, merged in sorted(behind, key=lambda item: item[2].lines is not None):
            self._take_in(path, note, merged)
        unread = news.unread(self._record, self._others)
        entries = self._new_entries(unread)
        decisions = list(news.decisions(self._record, unread))
        reflections = {
            reflection.id: reflection._replace(text=GAP) if reflection.id in self._forgotten_ids else reflection
            for cycle in unread
            for reflection in cycle.reflections
            if reflection.id not in self._record.reflections
        }
        if not (entries or decisions or reflections or any(isinstance(item, Event) for item in self._found)):
            return Plan(notices=tuple(item for item in self._found if isinstance(item, Notice)))
        observed = list(observations(self._situation, self._memory, explicit))
        archived = [Change(RULE, "", entry.title, "archived on another machine", entries=(entry,)) for entry in entries]
        plan = conclude(self._memory, self._memory, [*observed, *archived, *self._found])
        plan = plan._replace(changes=(*plan.changes, *self._unlogged_losses(plan.entries)))
        met = list(self._notes_to_meet(entries))
        return plan._replace(
            seen=(*plan.seen, *met),
            files=self._files,
            changed=tuple(self._changed.values()),
            events=(
                *plan.events,
                *decisions,
                *dict.fromkeys(Event("met", revision.note) for revision in met),
                *news.read_events(self._others),
            ),
            reflections=tuple(reflections.values()),
        )

    def _stays_here(self, line: str) -> bool:
        """Whether a line has a mark in the place of its text, or has been hidden or forgotten on any machine."""
        has_mark = "⟨" in line and any(mark in line for mark in MARKS)
        return has_mark or bool(self._local_keys and line.strip() and secrets.line_key(line) in self._local_keys)

    def _travelling(self, lines: Lines) -> Lines:
        return tuple(line for line in lines if not self._stays_here(line))

    def _take_in(self, path: str, note: Versions, merged: Merged) -> None:
        live = self._memory.notes.get(path)
        if live and live.private:
            return
        if live:
            is_there = merged.lines == self._travelling(live.shown) and self._unforgotten(live, note)[0] == live.lines
        else:
            is_there = merged.lines is None and path not in self._memory.skipped
        if is_there:
            self._found.append(versions.merged_event(path, note.whole))
        elif obstacle := self._obstacle(path, live) or self._write(path, live, note, merged):
            self._found.append(Notice("other-machine", path, f"has changed on another machine, but {obstacle}"))

    def _obstacle(self, path: str, live: Note | None) -> str:
        if path in self._memory.skipped or (live and live.file.read_only):
            return "cannot be written here"
        if live:
            return ""
        if OUTSIDE.search(path) or not (file_names.is_note(path) and self._memory.layout.is_memory(path)):
            return "is no note of this memory folder"
        rivals = (other for other in self._memory.notes if other.casefold() == path.casefold())
        if any(self._files.get(other, True) for other in rivals):
            return "a note here has the same name in other capitals. Rename one"
        return ""

    def _write(self, path: str, live: Note | None, note: Versions, merged: Merged) -> str:
        """Plan to give the note its merged text, or else return why that cannot be done."""
        heads = [head.revision for head in note.heads(note.whole) if head.revision.lines is not None]
        if merged.lines is None:
            assert live
            if any(self._stays_here(line) for line in self._unforgotten(live, note)[1]):
                return "is not deleted here, where it has private text. Delete it, or edit it to keep it everywhere"
            self._files[path] = None
            self._changed[path] = self._memory.tracker.current[path]._replace(lines=None, written=())
            self._found += [
                Change(RULE, path, path, "deleted on another machine"),
                versions.merged_event(path, note.whole),
            ]
            return ""
        theirs = heads[0] if heads else Revision("", path, "", ())
        if live:
            file = live.file._replace(lines=texts.woven(*self._unforgotten(live, note), merged.lines, self._stays_here))
        else:
            file = File(path, merged.lines, theirs.form, max(theirs.written, default=Written(self._memory.today)).day)
        new = Note(file, self._memory.settings, self._record.forgotten)
        if new.private or self._travelling(new.shown) != merged.lines:
            return "the change would alter what is private here. Make it by hand"
        if not encoding.can_hold(file.form, file.lines):
            return f"{file.form.encoding} cannot hold the new text. Save the note as UTF-8"
        if not live and any(_takes_the_place(theirs, planned) for planned in self._changed.values()):
            self._arriving.append(merged.lines)
            return ""
        like = self._memory.tracker.current[path] if live else self._identity(theirs, new)
        days = {line: day for old in (*heads, like) for line, day in zip(old.lines or (), old.written, strict=True)}
        written = tuple(days.get(line, Written(self._memory.today)) for line in new.shown)
        self._files[path] = file
        self._changed[path] = Revision(like.note, path, like.topic, new.shown, written, file.form)
        self._found += [Change(RULE, path, path, "written on another machine"), versions.merged_event(path, note.whole)]
        recorded = {event for _, event in self._record.events("conflict")}
        for clash in merged.clashes:
            if (event := Event("conflict", like.note, *clash)) not in recorded:
                self._found += [event, Notice("conflict", path, CLASH)]
        return ""

    def _unforgotten(self, live: Note, note: Versions) -> tuple[Lines, Lines]:
        """Return a note's real and shown lines, without those that another machine has both removed and forgotten."""
        keys = self._forgotten - self._record.forgotten

        def has_them(version: Version) -> bool:
            lines = version.revision.lines or ()
            return any(line == secrets.FORGOTTEN or secrets.line_key(line) in keys for line in lines)

        theirs = [past for chain, past in note.by_chain.items() if chain != self._own]
        heads = [head for head in note.heads(note.whole) if head.chain != self._own]
        if not (keys and any(any(map(has_them, past)) for past in theirs)) or any(map(has_them, heads)):
            return live.lines, live.shown
        kept = [at for at, line in enumerate(live.lines) if at in live.hidden or secrets.line_key(line) not in keys]
        return tuple(live.lines[at] for at in kept), tuple(live.shown[at] for at in kept)

    def _identity(self, theirs: Revision, new: Note) -> Revision:
        """Give a new note the id and the topic page that it has elsewhere, unless another note here has that id."""
        taken = {revision.note for revision in (*self._memory.tracker.current.values(), *self._changed.values())}
        if theirs.note and theirs.note not in taken:
            return theirs
        return self._memory.tracker.revision(new)

    def _new_entries(self, unread: list[Cycle]) -> list[Entry]:
        found: dict[str, Entry] = {}
        for entry in (entry for cycle in unread for entry in cycle.entries if entry.id not in self._record.entries):
            found.setdefault(entry.id, self._masked(entry))
        return [entry for entry in found.values() if all(passage.lines for passage in entry.passages)]

    def _masked(self, entry: Entry) -> Entry:
        """Take forgotten text out of an entry, since the machine that it comes from may not have heard of that."""

        def mask(lines: Lines) -> Lines:
            return tuple(secrets.FORGOTTEN if secrets.line_key(line) in self._forgotten else line for line in lines)

        passages = tuple(Passage(old.note, mask(old.lines), mask(old.replaced_by)) for old in entry.passages)
        if entry.id in self._forgotten_ids:
            return entry._replace(passages=passages, title=GAP, relations=())
        return entry._replace(passages=passages)

    def _notes_to_meet(self, entries: list[Entry]) -> Iterator[Revision]:
        """Enter the notes that these entries tell of and that were never here as gone, after their last text."""
        wanted = {passage.note for entry in entries for passage in entry.passages}
        wanted |= {relation.target for entry in entries for relation in entry.relations}
        last: dict[str, Revision] = {}
        for cycle in (cycle for cycles in self._others.values() for cycle in cycles):
            for revision in (*cycle.seen, *cycle.changed):
                if revision.note in wanted and (revision.lines or revision.note not in last):
                    last[revision.note] = revision
        created = {revision.note for revision in self._changed.values()}
        for note in sorted(last.keys() - self._known.keys()):
            if last[note].lines and note not in created:
                yield last[note]._replace(lines=secrets.redact(last[note].lines or (), self._forgotten))
            yield last[note]._replace(lines=None, written=())

    def _unlogged_losses(self, new_entries: tuple[Entry, ...]) -> Iterator[Change]:
        """Archive what would leave this memory with no entry to show for it, whatever the other machines did."""
        entries = (*self._record.entries.values(), *new_entries)
        logged = [passage.lines for entry in entries for passage in entry.passages]
        logged += [event.lines for event in news.events(self._chains, "reworded")]
        current = self._memory.tracker.current
        still = losses.Haystack(
            [*(revision.lines or () for revision in self._changed.values()), *self._arriving, *logged],
            (revision.lines or () for path, revision in current.items() if path not in self._changed),
        )
        for path in sorted(self._changed.keys() & current.keys()):
            old, new = current[path], self._changed[path].lines
            for loss in losses.losses(self._travelling(old.lines or ()), new, still, path):
                title, reason = titles.opening(loss.lines), "removed on another machine"
                entry = self._memory.entry(
                    "removed",
                    (Passage(old.note, loss.lines),),
                    marker="REMOVED",
                    title=title,
                    reason=reason,
                    when=When(self._memory.today),
                )
                yield Change("rescue", path, title, reason, entries=(entry,))


def _takes_the_place(new: Revision, planned: Revision) -> bool:
    """Whether a new note is one that this cycle deletes, under another name. It then comes in with the next cycle."""
    return planned.lines is None and (planned.note == new.note or planned.path.casefold() == new.path.casefold())
