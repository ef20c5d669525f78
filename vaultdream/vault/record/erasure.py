"""Take forgotten text out of the record. In patches, lines are replaced one for one, so that they still apply."""

import json
import re
from collections.abc import Set
from typing import Any

from vaultdream import ids
from vaultdream.model import Entry, Lines, Passage
from vaultdream.notes.secrets import FORGOTTEN, line_key
from vaultdream.planner.forget import GAP
from vaultdream.vault.record import blocks, format
from vaultdream.vault.record.blocks import Fenced

ENTRY_LINK = re.compile(rf"(#\^({ids.ENTRY.pattern}))\|[^\[\]\n]*+\]\]")


def erased(lines: Lines, entries: Set[str], keys: Set[str]) -> Lines:
    """Return a page of the record without the titles of those entries, and without the lines that have those keys."""

    def text(line: str) -> str:
        return FORGOTTEN if line_key(line) in keys else line

    def event(found: dict[str, Any]) -> dict[str, Any]:
        if found["event"] == "forgotten":
            return found
        found = found | {key: [text(line) for line in found[key]] for key in ("lines", "replaced_by") if key in found}
        if entries.isdisjoint((found.get("id"), found.get("entry"))):
            return found
        return found | {key: GAP for key in ("title", "text") if key in found} | {"relations": [], "replaced_by": []}

    def block(old: Fenced) -> Lines:
        if old.kind != blocks.EVENTS:
            return tuple(line[0] + text(line[1:]) if line[:1] in ("+", "-") else line for line in old.lines)
        try:
            return tuple(format.as_line(event(json.loads(line))) for line in old.lines)
        except (ValueError, KeyError, TypeError):
            return old.lines

    def link(match: re.Match[str]) -> str:
        return f"{match[1]}|{GAP}]]" if match[2] in entries else match[0]

    return tuple(line if line.startswith(">") else ENTRY_LINK.sub(link, line) for line in blocks.rewrite(lines, block))


def masked(entry: Entry, keys: Set[str]) -> Entry:
    """Return an entry with a placeholder for each line that has one of the keys."""

    def mask(lines: Lines) -> Lines:
        return tuple(FORGOTTEN if line_key(line) in keys else line for line in lines)

    return entry._replace(
        passages=tuple(
            Passage(passage.note, mask(passage.lines), mask(passage.replaced_by)) for passage in entry.passages
        )
    )
