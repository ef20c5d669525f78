"""Propose tier 3 for one short note, so that a fresh session starts from it.

Each principle is offered once: a line that has been in memory and is gone does not come back.
"""

from collections.abc import Iterator
from itertools import count

from vaultdream.language.words import plain, words
from vaultdream.model import Change, Edit, Reflection
from vaultdream.notes import principle_lines
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory, proposal_id

MOST = 10
NAME = "Principles"
ABOUT = "What past work on this project has taught, most important first. Read it before starting."
HEADER = ("---", f"name: {NAME}", f"description: {ABOUT}", "type: feedback", "---")


def propose(memory: Memory) -> Iterator[Change]:
    record = memory.record
    known = {each.id: each for each in record.reflections.values() if each.tier == 3}
    path = _home(memory) if known else ""
    note = memory.notes.get(path)
    if not known or path in memory.skipped or (note and not memory.may_edit(note)):
        return
    listed = {at: known[found.id] for at, found in _principles(note).items() if found.id in known}
    if note and listed:
        yield from _upkeep(memory, note, listed)
    # A line that someone has reworded is theirs, and keeps its place.
    ours = {at: each for at, each in listed.items() if note and _is_untouched(memory, note, at, each)}
    room = max(0, MOST - len(listed) + len(ours))
    for at in sorted(ours, key=lambda at: _rank(ours[at]))[room:]:
        why = f"taken out: the note keeps its {MOST} most important, and the Reflections pages have them all"
        yield Change("promote", path, _title(ours[at]), why, (Edit(path, at, at + 1),), keys=(f"room:{ours[at].id}",))
    new = _never_offered(memory, path, known)
    for each in sorted([*ours.values(), *new], key=_rank)[:room]:
        if each in new:
            below = (at for at, other in listed.items() if _rank(other) > _rank(each))
            at = next(below, _end_of_list(note, listed))
            yield _proposal(each, Edit(path, at, at, (_line(memory, each),)), is_full=len(listed) >= MOST)


def _upkeep(memory: Memory, note: Note, listed: dict[int, Reflection]) -> Iterator[Change]:
    """The description comes after the first lines, so that each of those can be accepted by itself."""
    if len(listed) == sum(bool(line.strip()) for line in note.lines):
        edit, why = Edit(note.path, 0, 0, HEADER), "added, so that the agent opens the note"
        yield Change("promote", note.path, "a description", why, (edit,), keys=("principles",))
    for at, found in _principles(note).items():
        page = memory.pages.reflections.get(listed[at].month) if at in listed else None
        if page and page != found.page.rpartition("/")[2] and not memory.held(note, at, at + 1):
            edit = Edit(note.path, at, at + 1, (note.lines[at].replace(f"[[{found.page}#", f"[[{page}#"),), exact=True)
            yield Change("promote", note.path, "a principle's link", f"its page is now called {page}", (edit,))


def _home(memory: Memory) -> str:
    """The note may have been renamed, and the agent may have a principles.md of its own."""
    for path, note in sorted(memory.notes.items()):
        if note.description == ABOUT:
            return path
    taken = {path.lower() for path in memory.notes if not _principles(memory.notes[path])}
    home = memory.layout.notes_folder + "principles"
    paths = (f"{home}.md" if number == 1 else f"{home}-{number}.md" for number in count(1))
    return next(path for path in paths if path not in taken)


def _principles(note: Note | None) -> dict[int, principle_lines.Principle]:
    return {at: found for at, line in enumerate(note.lines if note else ()) if (found := principle_lines.parse(line))}


def _end_of_list(note: Note | None, listed: dict[int, Reflection]) -> int:
    """Below the last principle, and whatever has been written under it."""
    ends = [block.end for block in note.root.walk() if block.kind == "item" and block.start in listed] if note else []
    return max(ends, default=len(note.lines) if note else 0)


def _is_untouched(memory: Memory, note: Note, at: int, reflection: Reflection) -> bool:
    has_remark = any(line.startswith((" ", "\t")) for line in note.lines[at + 1 : at + 2])
    is_same = _principles(note)[at].text == plain(reflection.text)
    return is_same and not has_remark and not memory.held(note, at, at + 1)


def _never_offered(memory: Memory, path: str, known: dict[str, Reflection]) -> list[Reflection]:
    """A model may well write the same principle twice, so one is known by its words."""
    record, rejected = memory.record, memory.record.rejected | memory.verdicts.rejected
    texts = [each.lines or () for cycle in record.cycles if cycle.id not in record.undone for each in cycle.changed]
    texts += [note.lines for note in memory.notes.values()]
    done = {_key(found.id) for lines in texts for found in map(principle_lines.parse, lines) if found} | record.declined
    settled = {
        _said(each)
        for each in known.values()
        if _key(each.id) in done or proposal_id(path, _line(memory, each)) in rejected
    }
    standing = (each for each in known.values() if record.state(each.id) != "forgotten")
    return list({_said(each): each for each in standing if _said(each) not in settled}.values())


def _proposal(reflection: Reflection, edit: Edit, is_full: bool) -> Change:
    """Its title has no word of the text, which `forget` could not take out of the record again."""
    sources = "one reflection" if len(reflection.sources) == 1 else f"{len(reflection.sources)} reflections"
    why = f"a model drew it from {sources}" + ("; the least important line makes room" if is_full else "")
    doubt = (11 - reflection.importance) / 20
    return Change("promote", edit.path, _title(reflection), why, (edit,), keys=(_key(reflection.id),), doubt=doubt)


def _line(memory: Memory, reflection: Reflection) -> str:
    return str(principle_lines.Principle(plain(reflection.text), memory.pages.reflection(reflection), reflection.id))


def _title(reflection: Reflection) -> str:
    return f"a principle of importance {reflection.importance}"


def _rank(reflection: Reflection) -> tuple[int, int, str]:
    return -reflection.importance, -reflection.until.toordinal(), reflection.id


def _key(reflection: str) -> str:
    return f"principle:{reflection}"


def _said(reflection: Reflection) -> str:
    return " ".join(words(reflection.text))
