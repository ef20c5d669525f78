"""Hold every plan to the promises at run time, whichever pass made it. This file trusts none of them."""

import re
from collections.abc import Mapping

from vaultdream.errors import UnsafePlan
from vaultdream.model import Plan
from vaultdream.text import secrets, status
from vaultdream.text.note import Note

ADDED_DAY = re.compile(r" ?\((?:week of )?\d{4}-\d\d(?:-\d\d)?\)")


def check(before: Mapping[str, Note], after: Mapping[str, Note], plan: Plan) -> None:
    archived = {_key(line) for entry in plan.entries for passage in entry.passages for line in passage.lines}
    in_memory = {_key(line) for note in after.values() for line in note.lines} if plan.files else set()
    planned = {edit.path for change in plan.changes for edit in change.edits}
    for path in plan.files:
        if path not in planned:
            raise UnsafePlan(path, "it changes with no reason given")
        if path in before:
            _check_note(before[path], after.get(path), (archived, in_memory))
    hidden = {note.lines[at] for note in before.values() if not note.private for at in note.hidden}
    for entry in plan.entries:
        for line in (line for passage in entry.passages for line in passage.lines + passage.replaced_by):
            if line in hidden and secrets.redact((line,)) != (line,):
                raise UnsafePlan(entry.id, "a secret would reach the vault")


def _check_note(old: Note, new: Note | None, safe: tuple[set[str], ...]) -> None:
    if old.pinned or old.private:
        raise UnsafePlan(old.path, "the note is pinned or private")
    if new and (new.private or new.file.form != old.file.form):
        raise UnsafePlan(old.path, "the note's encoding or privacy would change")
    rest = iter(new.lines if new else ())
    if not all(old.lines[at] in rest for at in sorted(old.hidden | old.kept) if old.lines[at].strip()):
        raise UnsafePlan(old.path, "pinned or private text would be touched")
    for number, line in enumerate(old.lines, start=1):
        if line.strip() and not status.is_ours(line) and not any(_key(line) in lines for lines in safe):
            raise UnsafePlan(old.path, f"line {number} would be in neither memory nor the log")


def _key(line: str) -> str:
    return ADDED_DAY.sub("", line).strip() if "(" in line else line.strip()
