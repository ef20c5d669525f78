"""A story that comes again is a pattern. It stays, and is linked to its earlier entries."""

from collections import defaultdict
from collections.abc import Iterator

from vaultdream.model import Change, Edit, Entry
from vaultdream.passes import naming
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories import closing
from vaultdream.passes.stories.finding import UNMARKED, is_settled
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.meaning import cues, dates
from vaultdream.text.note import Note
from vaultdream.text.ours import status
from vaultdream.text.words import count


def link(memory: Memory) -> Iterator[Change]:
    if not memory.archived and not memory.record.entries:
        return
    for note in memory.editable:
        if not note.is_timeless and note.may_say("done", "shelved"):
            for section in note.root.walk():
                if _is_finished(memory, note, section):
                    yield from _link(memory, note, section)


def _is_finished(memory: Memory, note: Note, section: Block) -> bool:
    if not section.level or not cues.marker(section.title, note.spoken):
        return False
    return not is_settled(note, section) and not memory.held(note, section.start, section.end)


def _link(memory: Memory, note: Note, section: Block) -> Iterator[Change]:
    name = _name(section.title, note, memory)
    entries = memory.per_state(_earlier).get(name, []) if len(name) > 1 else []
    if not entries:
        return
    when = naming.when(memory, note, section, section.title, ())
    if when.exact and all(entry.day < when.day for entry in entries):
        by_day = sorted(entries, key=lambda entry: entry.day)
        line = status.before_line((memory.pages.entry(entry), entry.id, entry.day) for entry in by_day)
        reason = f"it has happened {count(len(entries), 'time')} before, so it stays"
        edit, last = Edit(note.path, section.body, section.body, (line,)), entries[-1]
        yield Change("stories", note.path, last.title, reason, (edit,), keys=(f"again:{last.id}:{when.day}",))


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
