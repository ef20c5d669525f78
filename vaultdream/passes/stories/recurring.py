"""A story that comes again is a pattern. It stays, and is linked to its earlier entries."""

from collections import defaultdict
from collections.abc import Iterator

from vaultdream.model import Change, Edit, Entry
from vaultdream.passes import naming
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories import closing
from vaultdream.passes.stories.finding import UNMARKED, is_settled
from vaultdream.text import cues, dates, status
from vaultdream.text.note import Note
from vaultdream.text.words import count


def link(memory: Memory) -> Iterator[Change]:
    # What this plan has archived may have come again in any note.
    for note in memory.editable if memory.archived else memory.editable_and_awake if memory.record.entries else ():
        for section in () if note.is_timeless or not note.may_say("done", "shelved") else note.root.walk():
            if (
                not section.level
                or not cues.marker(section.title, note.spoken)
                or is_settled(note, section)
                or memory.held(note, section.start, section.end)
            ):
                continue
            name = _name(section.title, note, memory)
            entries = memory.per_state(_earlier).get(name, []) if len(name) > 1 else []
            when = naming.when(memory, note, section, section.title, ()) if entries else None
            if when and when.exact and all(entry.day < when.day for entry in entries):
                line = status.before_line(
                    (memory.pages.entry(entry), entry.id, entry.day)
                    for entry in sorted(entries, key=lambda entry: entry.day)
                )
                reason = f"it has happened {count(len(entries), 'time')} before, so it stays"
                yield Change(
                    "stories",
                    note.path,
                    entries[-1].title,
                    reason,
                    (Edit(note.path, section.body, section.body, (line,)),),
                    keys=(f"again:{entries[-1].id}:{when.day}",),
                )


def _earlier(memory: Memory) -> dict[tuple[str, ...], list[Entry]]:
    earlier: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    blank = memory.index or next(iter(memory.notes.values()), None)
    for entry in {each.id: each for each in (*memory.record.entries.values(), *memory.archived)}.values():
        if (
            blank
            and entry.kind == "story"
            and entry.marker != UNMARKED
            and memory.record.state(entry.id) not in ("returned", "forgotten")
        ):
            earlier[_name(entry.title, blank, memory)].append(entry)
    return earlier


def _name(title: str, note: Note, memory: Memory) -> tuple[str, ...]:
    return naming.bare_name(dates.without(closing.TICKET.sub("", title), memory.today), note)
