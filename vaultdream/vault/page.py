"""A page has our properties and our generated part, inside whatever the user has added."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vaultdream import ids
from vaultdream.language.words import beyond_ascii, digest, nfc
from vaultdream.markdown import encoding, frontmatter, page_properties
from vaultdream.markdown.page_properties import Value
from vaultdream.model import Form, Lines
from vaultdream.notes import fact_cache
from vaultdream.storage import disk
from vaultdream.vault import task_boxes
from vaultdream.vault.page_id import PageId

START = re.compile(r"<!-- vaultdream:start (?P<id>\S+) (?P<seal>\w+) -->\s*$")
END = "<!-- vaultdream:end -->"
TEXT_START, TEXT_END = "<!-- vaultdream:text -->", "<!-- vaultdream:/text -->"
LINK_TARGET = re.compile(r"\[\[[^\[\]|\n]{0,600}+")
# A formatter may change space, escapes, the style of quotes, bullets and emphasis, and the width of rules.
BULLET, RULE = re.compile(r"\n(?!\s)[>\s]*+(?:-|\d++[.)])(?=\s)"), re.compile("---*+")
STYLE, ASCII_LAYOUT = "“”‘’…", b"\\*_+\"' \t\n\r\v\f\x1c\x1d\x1e\x1f"
FORMATTERS_ADD = re.compile(r"^>[> ]*+|<br ?/?>$")  # They add these to wrap a callout, or to keep a line break.
ENTRY_ID = re.compile(rf"\^({ids.ENTRY.pattern})\s*$")


class Page(fact_cache.Knowing):
    """A Markdown file in the vault, which need not exist yet. Then it has no `content_key`.

    Its bytes are read again when they are needed, since thousands of pages would fill memory and a cycle needs few.
    A page is `own` if it lies in the project's folder, and only then is it ever written.
    """

    def __init__(self, path: Path | str, content_key: str = "", own: bool = True) -> None:
        super().__init__(content_key)
        self.file, self.own = str(path), own
        if isinstance(path, Path):
            self.path = path
        self.name = nfc(self.file.rpartition(os.sep)[2].removesuffix(".md"))

    @classmethod
    def holding(cls, path: Path | str, data: bytes, own: bool = True) -> "Page":
        page = cls(path, key_of(data), own)
        page.data = data
        return page

    @classmethod
    def read(cls, path: Path | str, own: bool) -> "Page":
        """Open a page that exists. One that is no longer text raises `Unreadable` here, and not at some later use."""
        page = cls.holding(path, disk.contents(path), own)
        return page if page.card.text_edit else cls(path, page.content_key, own)

    @cached_property
    def path(self) -> Path:
        return Path(self.file)

    @cached_property
    def data(self) -> bytes | None:
        return disk.read(self.path) if self.content_key else None

    @cached_property
    def _decoded(self) -> tuple[Lines, Form]:
        return ((), Form()) if self.data is None else encoding.decode(self.data)

    @property
    def lines(self) -> Lines:
        return self._decoded[0]

    @cached_property
    def card(self) -> "Card":
        return self.fact(_card)

    @cached_property
    def properties(self) -> dict[str, str]:
        """The properties that are vaultdream's, without the user's."""
        return page_properties.read(self.lines)

    @property
    def id(self) -> str:
        """The page's `PageId` as text. It is empty if the page has neither our properties nor our marks."""
        return self.card.id

    @property
    def kind(self) -> str:
        return PageId.parse(self.id).kind

    @property
    def key(self) -> str:
        return PageId.parse(self.id).key

    @cached_property
    def _marks(self) -> tuple[re.Match[str], int, int] | None:
        for start, line in enumerate(self.lines):
            if line.startswith("<!--") and (mark := START.match(line)):
                ends = (at for at in range(start, len(self.lines)) if self.lines[at].strip() == END)
                end = next(ends, None)
                return None if end is None else (mark, start, end)
        return None

    @property
    def generated(self) -> Lines:
        """The lines between the start mark and the end mark."""
        return self.lines[self._marks[1] + 1 : self._marks[2]] if self._marks else ()

    @property
    def edited(self) -> bool:
        """Whether the generated part is not as it was written, or has lost its marks."""
        if self._marks:
            return self._marks[0]["seal"] not in _seals(self.generated)
        return any(line.strip() for line in self.lines)

    @property
    def is_only_ours(self) -> bool:
        """Whether the user has added nothing to the page, anywhere."""
        if not self._marks or self.edited or page_properties.has_users_lines(self.lines):
            return False
        around = self.lines[frontmatter.find(self.lines).stop : self._marks[1]] + self.lines[self._marks[2] + 1 :]
        return not any(map(str.strip, around))

    @property
    def text(self) -> Lines | None:
        """The note's text that a topic page shows. It is None on any other page."""
        return _split(self.generated)[1]

    @property
    def around_text(self) -> Lines:
        """The generated part without the note's text."""
        return _split(self.generated)[0]

    @property
    def edited_around_text(self) -> bool:
        return not self._marks or not self._marks[0]["seal"].startswith(tuple(_seals(self.around_text)))

    def regenerated(self, page_id: str, properties: Mapping[str, Value], body: Lines, force: bool = False) -> Lines:
        """Return the page's lines with this generated part. Unless forced, one that differs only in layout stays."""
        seal = next(_seals(body))
        if ticks := task_boxes.ticked(self.around_text):  # They stay until a sync has closed their work.
            body = task_boxes.with_ticks(body, ticks)
        part = (f"<!-- vaultdream:start {page_id.replace(' ', '_')} {seal} -->", "", *body, "", END)
        if not self._marks:
            return page_properties.replace(
                (*self.lines[: frontmatter.find(self.lines).stop], *part), {"vd_id": page_id, **properties}
            )
        _, start, end = self._marks
        same = not force and self._marks[0]["seal"] in _seals(body) and _targets(self.generated) == _targets(body)
        lines = self.lines if same else (*self.lines[:start], *part, *self.lines[end + 1 :])
        return page_properties.replace(lines, {"vd_id": page_id, **properties})

    def encode(self, lines: Lines) -> bytes:
        form = self._decoded[1]
        return encoding.encode(lines, form if form.encoding == "utf-8" else Form())


def key_of(data: bytes) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()


class Card(NamedTuple):
    """What every cycle needs to know of a page. With this, most pages are never decoded."""

    id: str
    project: str | None
    entries: tuple[tuple[str, int], ...]  # Each entry's id comes with the line of its block id.
    size: int
    text_edit: str  # An id for a note's text on the page, if that differs in any way from what was written.


def _card(page: Page) -> Card:
    # The start mark repeats the id, in case the properties are cleared.
    marks, properties = page._marks, page.properties
    page_id = properties.get("vd_id") or (marks[0]["id"].replace("_", " ") if marks else "")
    block_ids = ((ENTRY_ID.match(line), at) for at, line in enumerate(page.lines) if line.startswith(ids.ENTRY_ANCHOR))
    text_seal = _text_seal(page.text)
    is_edited = marks and not marks[0]["seal"].endswith(text_seal)
    return Card(
        page_id,
        properties.get("vd_project"),
        tuple((found[1], at) for found, at in block_ids if found),
        len(page.data or b""),
        digest(page_id, properties.get("vd_revision", ""), text_seal) if is_edited else "",
    )


def fingerprint(lines: Lines) -> str:
    """Hash text for a seal. The hash is blind to layout and to where links point, which other tools change."""
    text = LINK_TARGET.sub("[[", nfc("\n" + "\n".join(lines)))
    text = RULE.sub(" ", BULLET.sub("", text)).replace("...", "")
    for mark in beyond_ascii(text):
        text = text.replace(mark, "") if mark in STYLE or mark.isspace() else text
    return hashlib.sha256(text.encode(errors="surrogatepass").translate(None, ASCII_LAYOUT)).hexdigest()[:10]


def _split(generated: Lines) -> tuple[Lines, Lines | None]:
    marks = [at for at, line in enumerate(generated) if line.strip() in (TEXT_START, TEXT_END)]
    return (
        (generated[: marks[0]] + generated[marks[1] :], generated[marks[0] + 1 : marks[1]])
        if len(marks) == 2
        else (generated, None)
    )


def _seals(generated: Lines) -> Iterator[str]:
    """Yield the seal to write for a generated part, and then the stricter one that older pages have.

    A note's text is sealed apart from the rest, and exactly, because edits to it are welcome.
    """
    around, text = _split(generated)
    around = task_boxes.with_ticks(around)
    loose = (FORMATTERS_ADD.sub("", line.lower() if line.startswith("#") else line) for line in around)
    yield fingerprint(tuple(loose)) + _text_seal(text)
    yield fingerprint(around) + _text_seal(text)


def _text_seal(text: Lines | None) -> str:
    return "" if text is None else digest(*text)


def _targets(lines: Lines) -> list[str]:
    """List the pages that the lines link to. Obsidian may spell a link as a path, and that is the same link."""
    return [target[2:].rstrip("\\").rpartition("/")[2].lower() for target in LINK_TARGET.findall("\n".join(lines))]
