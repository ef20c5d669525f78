"""The `structuredPatch` of a write. For a large note, it is all that the client records of the earlier text."""

from typing import NamedTuple

from vaultdream.agents.transcripts.stream import Json
from vaultdream.model import Lines


class Side(NamedTuple):
    """The lines of a hunk before or after the change, and the index in the note of the first of them."""

    start: int
    lines: Lines


class Hunk(NamedTuple):
    old: Side
    new: Side


Patch = tuple[Hunk, ...]


def read(result: Json) -> Patch:
    return tuple(
        Hunk(_side(hunk["oldStart"], hunk["lines"], "-"), _side(hunk["newStart"], hunk["lines"], "+"))
        for hunk in result.get("structuredPatch") or ()
    )


def applied(patch: Patch, note: Lines) -> Lines | None:
    """Return the note as the patch left it, or None if the patch was not made on this text."""
    result: list[str] = []
    end = 0
    for old, new in patch:
        result += note[end : old.start]
        end = old.start + len(old.lines)
        found = note[old.start : end]
        if _unindented(found) != _unindented(old.lines):
            return None
        as_in_the_note = dict(zip(old.lines, found, strict=True))
        result += [as_in_the_note.get(line, line) for line in new.lines]
    return (*result, *note[end:])


def reverted(patch: Patch, note: Lines) -> Lines | None:
    """Return the note as it was before the patch, or None if the patch did not lead to this text."""
    return applied(tuple(Hunk(new, old) for old, new in patch), note)


def _side(first_number: int, lines: list[str], sign: str) -> Side:
    own = (line[1:].encode(errors="replace").decode() for line in lines if line.startswith((" ", sign)))
    return Side(max(first_number - 1, 0), tuple(line.removeprefix("\ufeff").removesuffix("\r") for line in own))


def _unindented(lines: Lines) -> list[str]:
    """In a patch, the client turns the tabs that start a line into spaces."""
    return [line.lstrip() for line in lines]
