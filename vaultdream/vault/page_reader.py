"""Read entries and notes back from the pages that show them, for when the record has lost their exact text.

A page is made for reading, so this is as close as it allows. A line that is known from elsewhere comes back exactly.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from itertools import dropwhile

from vaultdream import ids
from vaultdream.language.words import outside_code, plain
from vaultdream.markdown import links
from vaultdream.markdown.disarm import JOINER
from vaultdream.model import Entry, EntryKind, Lines, Passage
from vaultdream.vault.page import Page
from vaultdream.vault.pages import log

HEADING = re.compile(r"## (?:(?P<marker>[^:]{1,40}): )?(?P<title>.*)")
SOURCE = re.compile(r"archived (?P<day>\d{4}-\d\d-\d\d): (?P<reason>.*)")
# The lines with which the entry template begins a further passage, or what replaced one.
NEXT_PASSAGE = re.compile(r"> \[!note\]- What stood for it in |\*\*In .*, before:\*\*$")
REPLACEMENT = re.compile(r"> \[!note\]- Replaced by$|\*\*After:\*\*$")
NOTHING = "*(nothing)*"
ESCAPE = re.compile(r"\\(?=[\[<$%&:.^#`!])")
BOLD_LINE = re.compile(r"\*\*([^*]+)\*\*$")
KINDS: Mapping[str, EntryKind] = {
    "DUPLICATE": "duplicate",
    "SUPERSEDED": "superseded",
    "SHORTENED": "pointer",
    "REMOVED": "removed",
    "NOTED": "daily",
}


class Reader:
    """Turns what a page shows back into the lines of a note.

    `known` are lines whose exact text is at hand. `paths` gives the note of each topic page, by the page's name.
    """

    def __init__(self, known: Iterable[str], paths: Mapping[str, str]) -> None:
        self._paths = paths
        self._exact = {_as_read(line): line for line in known if line.strip()}
        self._headings = {_as_read(line.lstrip("# ")): line for line in self._exact.values() if line.startswith("#")}

    def text(self, shown: Lines) -> Lines:
        lines, is_code = [], False
        for line in shown:
            lines.append(self._line(line, is_code))
            is_code ^= line.lstrip().startswith(("```", "~~~"))
        return _trimmed(lines)

    def entry(self, entry_id: str, page: Page, id_line: int, note_of: Callable[[str], str], today: date) -> Entry:
        """Rebuild an entry from its page. `note_of` gives a topic page's note id, or the index's for no page."""
        head, *body = [_unquoted(line) for line in log.callout(page.lines, id_line)] or [""]
        above = (line for line in reversed(page.lines[:id_line]) if line.startswith(("## ", ids.ENTRY_ANCHOR)))
        heading, source = HEADING.match(next(above, "")), SOURCE.search(head)
        marker = self._line(heading["marker"] or "") if heading else ""
        kind = KINDS.get(marker, "story")
        if head.startswith("[!quote]-"):
            kind = "reworded"
        elif head.startswith("[!quote] From a session"):
            kind = "signal"
        archived = _day(source["day"], today) if source else today
        return Entry(
            entry_id,
            kind,
            marker,
            self._line(heading["title"]) if heading else entry_id,
            self._line(source["reason"]) if source else "",
            _day(page.key[-10:], archived),
            page.key or str(archived),
            archived,
            tuple(self._passages(head, body, note_of)),
            exact=log.is_dated(page.key),
            seal=log.seal(page.lines, id_line),
        )

    def _passages(self, head: str, body: list[str], note_of: Callable[[str], str]) -> Iterator[Passage]:
        parts: list[tuple[str, list[str], list[str]]] = [(head, [], [])]
        filling, is_nested = parts[0][1], False
        for line in body:
            if NEXT_PASSAGE.match(line):
                parts.append((line, [], []))
                filling, is_nested = parts[-1][1], True
            elif REPLACEMENT.match(line):
                filling, is_nested = parts[-1][2], True
            else:
                filling.append(_unquoted(line) if is_nested else line)
        for opening, quoted, replacement in parts:
            if lines := self._passage(quoted):
                topic = next((link.target for link in links.find(opening) if link.wiki), "")
                replaced_by = self._passage([line for line in replacement if line != NOTHING])
                yield Passage(note_of(topic), lines, replaced_by)

    def _passage(self, quoted: list[str]) -> Lines:
        """Rebuild a passage, whose headings the callout made bold. A bold first line is taken for a heading."""
        lines = list(self.text(tuple(quoted)))
        for at, line in enumerate(lines):
            if (bold := BOLD_LINE.match(line)) and self._exact.get(_as_read(line)) != line:
                lines[at] = self._headings.get(_as_read(line), line if at else f"## {bold[1]}")
        return tuple(lines)

    def _line(self, shown: str, is_code: bool = False) -> str:
        if exact := self._exact.get(_as_read(shown)):
            return exact
        line = shown.replace(JOINER, "")
        if is_code:
            return line
        for link in reversed(list(links.find(line))):
            if link.wiki and link.target in self._paths and link.label != "history":
                line = line[: link.start] + links.to(self._paths[link.target], link.label) + line[link.end :]
        return outside_code(line, ESCAPE, "")


def _as_read(line: str) -> tuple[int, str]:
    """What a line of a note and its form on a page have in common: the indentation, and the text that a reader sees."""
    spaced = line.expandtabs(4)
    return len(spaced) - len(spaced.lstrip()), plain(spaced.replace("\\", "").replace(JOINER, ""))


def _unquoted(line: str) -> str:
    return line.removeprefix(">").removeprefix(" ")


def _trimmed(lines: list[str]) -> Lines:
    from_the_end = dropwhile(lambda line: not line.strip(), reversed(lines))
    return tuple(dropwhile(lambda line: not line.strip(), reversed(list(from_the_end))))


def _day(text: str, otherwise: date) -> date:
    with suppress(ValueError):
        return date.fromisoformat(text)
    return otherwise
