"""The line that a promotion leaves in MEMORY.md, written and recognised in one place."""

import re
from collections.abc import Iterable
from datetime import date

HEADING = "Promoted from daily notes"
LABEL = "promoted from"
SOURCES = re.compile(rf" \({LABEL} (?:\[\[[^\[\]]{{1,400}}+\]\](?:, )?)++\)\s*+$")
DAY = re.compile(r"\s*+[-*+] (?:\d{4}-\d\d-\d\d: )?")


def line(day: date, text: str, sources: Iterable[tuple[str, str, date]]) -> str:
    """From each source entry's page, id and day."""
    links = ", ".join(f"[[{page}#^{entry}|{when}]]" for page, entry, when in sources)
    return f"- {day}: {text} ({LABEL} {links})"


def text_of(line: str) -> str:
    """What a promoted line says. Empty for any other line."""
    sources = SOURCES.search(line) if LABEL in line else None
    day = DAY.match(line) if sources else None
    return line[day.end() : sources.start()] if day and sources else ""
