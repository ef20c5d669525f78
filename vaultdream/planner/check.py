"""Hold every plan to the promises at run time, whichever pass made it. This file trusts none of them."""

from collections.abc import Callable, Mapping
from functools import cache

from vaultdream.errors import UnsafePlan
from vaultdream.language import dates
from vaultdream.language.words import words
from vaultdream.model import Entry, Plan
from vaultdream.notes import secrets, status_lines
from vaultdream.notes.note import Note


def check(before: Mapping[str, Note], after: Mapping[str, Note], plan: Plan, entries: Mapping[str, Entry]) -> None:
    """`entries` are those in the record, by which a status line that someone has edited is told from one of ours."""
    archived = {_key(line) for entry in plan.entries for passage in entry.passages for line in passage.lines}
    in_memory = {_key(line) for path in plan.files if path in after for line in after[path].lines}
    elsewhere = cache(lambda: {_key(line) for note in after.values() for line in note.lines})

    logged_before = cache(
        lambda: {_key(line) for entry in entries.values() for passage in entry.passages for line in passage.lines}
    )
    # The log has what replaced an entry's text too, and that gives way when the text comes back.
    returning = (passage for change in plan.changes for entry in change.returns for passage in entry.passages)
    archived |= {_key(line) for passage in returning for line in passage.replaced_by}

    def is_safe(line: str) -> bool:
        if status_lines.is_unedited(line, entries):
            return True
        return (key := _key(line)) in in_memory or key in archived or key in elsewhere() or key in logged_before()

    replaced: dict[str, set[str]] = {}
    for edit in (edit for change in plan.changes for edit in change.edits):
        replaced.setdefault(edit.path, set()).update(edit.old)
    for path in plan.files:
        if path not in replaced:
            raise UnsafePlan(path, "it changes with no reason given")
        if path in before:
            rules = (
                {change.rule for change in plan.changes if any(edit.path == path for edit in change.edits)}
                if before[path].pinned or before[path].kept
                else set()
            )
            _check_note(before[path], after.get(path), is_safe, by_the_user="edits" in rules)
            _check_the_rest(before[path], after.get(path), replaced[path])
    for change in plan.changes:
        if change.path in before and before[change.path].hidden:
            _check_titles(before[change.path], [entry.title for entry in change.entries if entry.kind == "story"])
    hidden = {note.lines[at] for note in before.values() if not note.private for at in note.hidden}
    for entry in plan.entries:
        for line in (line for passage in entry.passages for line in passage.lines + passage.replaced_by):
            if line in hidden and secrets.redact((line,)) != (line,):
                raise UnsafePlan(entry.id, "a secret would reach the vault")


def _check_note(old: Note, new: Note | None, is_safe: Callable[[str], bool], by_the_user: bool) -> None:
    """A pin keeps vaultdream away, but not the user's own edit from a topic page."""
    if old.private or (old.pinned and not by_the_user):
        raise UnsafePlan(old.path, "the note is pinned or private")
    if new and (new.private or new.file.form != old.file.form):
        raise UnsafePlan(old.path, "the note's encoding or privacy would change")
    rest = iter(new.lines if new else ())
    if not all(
        old.lines[at] in rest
        for at in sorted(old.hidden if by_the_user else old.hidden | old.kept)
        if old.lines[at].strip()
    ):
        raise UnsafePlan(old.path, "pinned or private text would be touched")
    for number, line in enumerate(old.lines, start=1):
        if line.strip() and not is_safe(line):
            raise UnsafePlan(old.path, f"line {number} would be in neither memory nor the log")


def _check_titles(note: Note, titles: list[str]) -> None:
    """A title is made of the note's words, and of a few short ones of ours."""
    secret = set(words(" ".join(note.lines[at] for at in note.hidden))) - set(words(" ".join((note.path, *note.shown))))
    if any(word in secret and len(word) > 5 for title in titles for word in words(title)):
        raise UnsafePlan(note.path, "a secret would reach the vault in a title")


def _check_the_rest(old: Note, new: Note | None, replaced: set[str]) -> None:
    rest = iter(new.lines if new else ())
    if not all(line in rest for line in old.lines if line.strip() and line not in replaced):
        raise UnsafePlan(old.path, "a line outside the planned edits would change")


def _key(line: str) -> str:
    """A paragraph that has become a list item is the same text, and so is a status line whose log page was renamed."""
    return dates.without_added_days(status_lines.without_page(line)).strip().removeprefix("- ")
