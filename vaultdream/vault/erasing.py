"""Take forgotten text out of the record's pages. Lines are replaced one for one, so every patch still applies."""

import json
import re
from collections.abc import Set
from typing import Any

from vaultdream.forgetting import GAP
from vaultdream.model import Lines
from vaultdream.text.secrets import FORGOTTEN, line_key
from vaultdream.vault import blocks, changes
from vaultdream.vault.blocks import Fenced

ENTRY_LINK = re.compile(r"(#\^(vd-[0-9a-f]{12}))\|[^\[\]\n]*+\]\]")


def erased(lines: Lines, entries: Set[str], keys: Set[str]) -> Lines:
    def text(line: str) -> str:
        return FORGOTTEN if line_key(line) in keys else line

    def event(found: dict[str, Any]) -> dict[str, Any]:
        if found["event"] == "forgotten":
            return found
        found = found | {key: [text(line) for line in found[key]] for key in ("lines", "replaced_by") if key in found}
        if entries.isdisjoint((found.get("id"), found.get("entry"))):
            return found
        return found | ({"title": GAP} if "title" in found else {}) | {"relations": [], "replaced_by": []}

    def block(old: Fenced) -> Fenced:
        if old.kind != "events":
            return old._replace(
                lines=tuple(line[0] + text(line[1:]) if line[:1] in ("+", "-") else line for line in old.lines)
            )
        try:
            return old._replace(lines=tuple(changes.dumps(event(json.loads(line))) for line in old.lines))
        except (ValueError, KeyError, TypeError):
            return old

    def link(match: re.Match[str]) -> str:
        return f"{match[1]}|{GAP}]]" if match[2] in entries else match[0]

    return tuple(line if line.startswith(">") else ENTRY_LINK.sub(link, line) for line in blocks.rewrite(lines, block))
