"""A revision as a header line and a patch. It names the revision that it builds on, so a gap cannot go unnoticed."""

import json
from collections.abc import Iterable, Iterator, Mapping, Set
from datetime import date
from functools import cache, lru_cache
from itertools import chain, groupby
from typing import Any

from vaultdream.model import Form, Lines, Revision, Written
from vaultdream.text import diff, memo
from vaultdream.text.patterns import lazily
from vaultdream.text.secrets import PRIVATE, line_key

HUNK = lazily(r"@@ -(\d+),(\d+) \+\d+,\d+ @@")
NOTE = "note "
FORM = set(Form._fields)
_form = cache(Form)
as_json = json.JSONEncoder(ensure_ascii=False).encode
USUAL: dict[str, Any] = {**Form()._asdict(), "base": "", "gone": False, "private": False, "days": [], "encoding": None}


def write(new: Revision, base: tuple[str, Revision] | None, hidden: Set[str]) -> list[str]:
    """A removed line is there for the reader alone, so one whose key is in `hidden` is not written again."""
    tag, old = base or ("", None)
    before, lines = (old.lines or () if old else ()), new.lines or ()
    hunks = diff.hunks(before, lines) if new.lines is not None else []
    head: dict[str, Any] = {"path": new.path, "id": new.note, "topic": new.topic, **new.form._asdict()}
    head |= {"base": tag, "gone": new.lines is None, "private": new.private}
    head["days"] = [
        [len(list(run)), f"{day.day}{'?' * day.vague}{'!' * day.sure}"] for day, run in groupby(new.written)
    ]
    patch = [NOTE + as_json({key: value for key, value in head.items() if key not in USUAL or value != USUAL[key]})]
    for start, end, new_start, new_end in hunks:
        patch.append(f"@@ -{start + 1},{end - start} +{new_start + 1},{new_end - new_start} @@")
        patch += ["-" + (PRIVATE if hidden and line_key(line) in hidden else line) for line in before[start:end]]
        patch += ["+" + line for line in lines[new_start:new_end]]
    return patch


def read(lines: Iterable[str], known: Mapping[tuple[str, str], Revision]) -> Iterator[Revision | str]:
    """`known` is by note id and tag. Yields just the path of a note whose base is missing."""
    for first, *patch in _by_note(lines):
        head = json.loads(first.removeprefix(NOTE))
        base = known.get((head["id"], head.get("base", "")))
        if "base" in head and not base and not head.get("gone"):
            yield head["path"]
            continue
        text = None if head.get("gone") else _patched((base.lines or ()) if base else (), patch)
        text = text and memo.one_copy(head["path"], text)
        written = _days(*map(tuple, head.get("days", ())))
        form = _form(**{key: head[key] for key in head.keys() & FORM})
        yield Revision(head["id"], head["path"], head["topic"], text, written, form, head.get("private", False))


def _by_note(lines: Iterable[str]) -> Iterator[list[str]]:
    found: list[str] = []
    for line in chain(lines, [NOTE]):
        if line.startswith(NOTE):
            yield from [found] if found else ()
            found = [line]
        elif found:
            found.append(line)


@lru_cache(maxsize=256)
def _days(*runs: tuple[int, str]) -> tuple[Written, ...]:
    return tuple(chain.from_iterable([(_day(stamp),) * number for number, stamp in runs]))


@cache
def _day(stamp: str) -> Written:
    return Written(date.fromisoformat(stamp[:10]), "?" in stamp, "!" in stamp)


def _patched(old: Lines, patch: list[str]) -> Lines:
    if not old:
        return tuple([line[1:] for line in patch if line[:1] == "+"])
    new: list[str] = []
    at = 0
    for line in patch:
        if line.startswith("+"):
            new.append(line[1:])
        elif hunk := HUNK.match(line):
            new += old[at : int(hunk[1]) - 1]
            at = int(hunk[1]) - 1 + int(hunk[2])
    return (*new, *old[at:])
