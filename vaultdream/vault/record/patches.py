"""A revision is stored as a header line and a patch. It names the revision that it builds on, so a gap is noticed."""

import json
import re
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from vaultdream.markdown import diff
from vaultdream.model import Lines, Revision
from vaultdream.notes import fact_cache
from vaultdream.notes.secrets import PRIVATE, line_key
from vaultdream.vault.record import format
from vaultdream.vault.record.format import Base, Known

HUNK = re.compile(r"@@ -(\d+),(\d+) \+\d+,\d+ @@")
HEADER = "note "


class MissingBase(NamedTuple):
    """Stands for a patch that cannot be applied, because the record lacks the text that it builds on."""

    path: str


def write(new: Revision, base: Base | None, hidden: Set[str]) -> list[str]:
    """Write the patch from `base` to `new`.

    A removed line is there for the human reader alone, so one whose key is in `hidden` is not written again.
    """
    before = (base.revision.lines or ()) if base else ()
    patch = [HEADER + json.dumps(format.write_note(new, base.tag if base else ""), ensure_ascii=False)]
    if new.lines is None:
        return patch
    for start, end, new_start, new_end in diff.hunks(before, new.lines):
        patch.append(f"@@ -{start + 1},{end - start} +{new_start + 1},{new_end - new_start} @@")
        patch += ["-" + (PRIVATE if hidden and line_key(line) in hidden else line) for line in before[start:end]]
        patch += ["+" + line for line in new.lines[new_start:new_end]]
    return patch


def read(lines: Iterable[str], known: Known) -> Iterator[Revision | MissingBase]:
    """Apply each patch among the lines to its base, and yield the revision that results."""
    for header, *patch in _by_note(lines):
        revision, base_tag = format.read_note(json.loads(header.removeprefix(HEADER)))
        base = known.get((revision.note, base_tag))
        if revision.lines is None:
            yield revision
        elif base_tag and not base:
            yield MissingBase(revision.path)
        else:
            text = _patched((base.lines or ()) if base else (), patch)
            yield revision._replace(lines=fact_cache.one_copy(revision.path, text))


def _by_note(lines: Iterable[str]) -> Iterator[list[str]]:
    """Group the lines into patches, each of which starts with its header."""
    patch: list[str] = []
    for line in lines:
        if line.startswith(HEADER):
            if patch:
                yield patch
            patch = [line]
        elif patch:
            patch.append(line)
    if patch:
        yield patch


def _patched(old: Lines, patch: list[str]) -> Lines:
    new: list[str] = []
    at = 0
    for line in patch:
        if line.startswith("+"):
            new.append(line[1:])
        elif hunk := HUNK.match(line):
            new += old[at : int(hunk[1]) - 1]
            at = int(hunk[1]) - 1 + int(hunk[2])
    return (*new, *old[at:])
