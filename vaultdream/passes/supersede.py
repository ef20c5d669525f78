"""The newer of two statements on one subject wins: by date, never by position."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from vaultdream.model import Change, Relation
from vaultdream.passes import statements, titles
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.statements import Statement
from vaultdream.text import cues, dates, languages
from vaultdream.text.words import words


def next_pointers(memory: Memory) -> Iterator[Change]:
    """An older dated `Next` under a newer one for the same work: in one note, with one label, on one subject."""
    pointers: dict[tuple[object, ...], list[tuple[date, Statement]]] = defaultdict(list)
    for statement in statements.of(memory):
        label = _next_label(statement)
        if label and not statement.note.is_timeless:
            found = dates.find(label, statement.written, statement.note.days)
            work = tuple(words(dates.without(label, statement.written)))
            parent = statement.note.text(statement.parent) if statement.parent.kind == "item" else ""
            if day := found[0].day if found else statement.day:
                pointers[statement.note.path, work, statement.subject, parent].append((day, statement))
    for group in pointers.values():
        newest, successor = max(group, key=lambda pair: pair[0])
        for day, older in group:
            if day < newest <= memory.today and older.may_leave(memory) and not _says_more(older):
                yield retire(memory, older, successor, When(day), f"overtaken by the Next of {newest}")


def retire(memory: Memory, older: Statement, newer: Statement, when: When, reason: str) -> Change:
    title = titles.opening(older.lines)
    relation = Relation("superseded by", memory.id(newer.note), titles.opening(newer.lines))
    entry = memory.entry(
        "superseded",
        older.passage(memory),
        marker="SUPERSEDED",
        title=title,
        reason=reason,
        when=when,
        relations=(relation,),
    )
    return Change("supersede", older.note.path, title, reason, (older.removal,), (entry,))


def _next_label(statement: Statement) -> str:
    """The label of a `Next` pointer, with its date if it has one: "Next", "Next batch (2026-06-01)"."""
    label, colon, _ = statement.text.replace("**", "").replace("：", ":").partition(":")
    bare = dates.without(label, statement.written) if colon and len(label) < 60 else ""
    found = words(bare)
    starts = any(
        tuple(found[: len(phrase)]) == phrase for phrase in languages.phrases("next_label", statement.note.spoken)
    )
    return label if starts and len(found) <= 4 and not cues.read(bare, statement.note.spoken).has("rule") else ""


def _says_more(pointer: Statement) -> bool:
    """A pointer that carries a rule or a dead end is more than a pointer."""
    reading = cues.read(pointer.text, pointer.note.spoken)
    return reading.has("rule", "dead_end") or bool(cues.SHOUTED_RULE.search(pointer.text))
