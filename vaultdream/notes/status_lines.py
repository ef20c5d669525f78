"""The lines that vaultdream itself leaves in memory, written and recognised in one place."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from vaultdream import ids
from vaultdream.language.words import count, plain
from vaultdream.model import Entry
from vaultdream.notes import principle_lines

STATUS = re.compile(
    r"(?P<indent>\s*+)[-*+] (?P<marker>[^\s:][^:]{0,40}?) (?P<by>by )?(?P<day>\d{4}-\d\d-\d\d): (?P<title>.{0,400}?) ?"
    rf"\[\[(?P<page>[^\[\]|#]{{1,300}}+)#\^(?P<id>{ids.ENTRY.pattern})\|story\]\]\s*+$"
)
EARLIER = re.compile(r"\s*+[-*+] (?P<count>\d[\d,]{0,9}) earlier items?: \[\[[^\[\]|]{1,300}+\|history\]\]\s*+$")
BEFORE = re.compile(r"\s*+[-*+] Happened before: (?:\[\[[^\[\]]{1,400}+\]\](?:, )?)++\s*+$")
FINISHED_HEADING = "Earlier work"
SIGNPOST = "- Finished work is archived: ask vaultdream's `search` tool, or `read` the `vd-` id in a status line."


class Status(NamedTuple):
    marker: str
    day: date
    exact: bool
    title: str
    page: str
    id: str

    def __str__(self) -> str:
        return f"- {self.marker} {'' if self.exact else 'by '}{self.day}: {self.title} [[{self.page}#^{self.id}|story]]"


def parse(line: str) -> Status | None:
    return _parse(line) if "#^vd-" in line else None


@lru_cache(maxsize=2048)
def _parse(line: str) -> Status | None:
    match = STATUS.match(line)
    if not match:
        return None
    try:
        day = date.fromisoformat(match["day"])
    except ValueError:
        return None
    return Status(match["marker"], day, not match["by"], match["title"], match["page"], match["id"])


def without_page(line: str) -> str:
    """A status line without the name of its log page, which changes when the user renames that page."""
    return line.replace(f"[[{found.page}#", "[[#") if (found := parse(line)) else line


def earlier_line(number: int, topic: str) -> str:
    return f"- {count(number, 'earlier item')}: [[{topic}|history]]"


def before_line(entries: Iterable[tuple[str, str, date]]) -> str:
    """From each earlier entry's page, id and day."""
    return "- Happened before: " + ", ".join(f"[[{page}#^{entry}|{day}]]" for page, entry, day in entries)


def earlier_count(line: str) -> int:
    match = EARLIER.match(line)
    return int(match["count"].replace(",", "")) if match else 0


def is_unedited(line: str, entries: Mapping[str, Entry]) -> bool:
    """Whether a line is one of ours, as we wrote it. A status line that someone has edited is their text."""
    found = parse(line)
    if not found:
        return is_ours(line)
    return found.id in entries and stands_for(line, entries[found.id])


def stands_for(line: str, entry: Entry) -> bool:
    """Whether this is the entry's status line as it was written, but for what a formatter changes."""
    found = parse(line)
    if not found or (found.id, found.day) != (entry.id, entry.day):
        return False
    return plain(f"{found.marker} {found.title}") == plain(f"{entry.marker} {entry.title}")


def is_ours(line: str) -> bool:
    """Whether a line has the form of one of ours, edited or not."""
    if "[[" in line:
        return "|" in line and bool(
            parse(line) or principle_lines.parse(line) or earlier_count(line) or BEFORE.match(line)
        )
    return line.strip() == SIGNPOST or (line.startswith("#") and line.strip("# \r") == FINISHED_HEADING)
