"""The line that a promotion leaves in MEMORY.md, written and recognised in one place."""

from collections.abc import Iterable
from datetime import date

from vaultdream.text.patterns import lazily

HEADING = "Promoted from daily notes"
LABEL = "promoted from"
SOURCES = lazily(rf" \({LABEL} (?:\[\[[^\[\]]{{1,400}}+\]\](?:, )?)++\)\s*+$")
DAY = lazily(r"\s*+[-*+] (?:\d{4}-\d\d-\d\d: )?")


def line(day: date, text: str, sources: Iterable[tuple[str, str, date]]) -> str:
    """From each source entry's page, id and day."""
    links = ", ".join(f"[[{page}#^{entry}|{when}]]" for page, entry, when in sources)
    return f"- {day}: {text} ({LABEL} {links})"


def text_of(line: str) -> str:
    """What a promoted line says. Empty for any other line."""
    sources = SOURCES.search(line) if LABEL in line else None
    day = DAY.match(line) if sources else None
    return line[day.end() : sources.start()] if day and sources else ""
