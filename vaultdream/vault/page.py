"""One page: our properties and our marked part inside whatever the user has added."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from vaultdream.lazy import cached_property
from vaultdream.model import Form, Lines
from vaultdream.storage import disk
from vaultdream.text import forms, memo
from vaultdream.text.markdown import header
from vaultdream.text.markdown.disarm import JOINER
from vaultdream.text.patterns import lazily
from vaultdream.text.words import beyond_ascii, digest, nfc
from vaultdream.vault.record import blocks, patches

START = lazily(r"<!-- vaultdream:start (?P<id>\S+) (?P<seal>\w+) -->\s*$")
END = "<!-- vaultdream:end -->"
TEXT_START, TEXT_END = "<!-- vaultdream:text -->", "<!-- vaultdream:/text -->"
LINK_TARGET = lazily(r"\[\[[^\[\]|\n]{0,600}+")
# What a formatter may change: space, escapes, the style of quotes, bullets and emphasis, and the width of rules.
BULLET, RULE = lazily(r"\n(?!\s)[>\s]*+(?:-|\d++[.)])(?=\s)"), lazily("---*+")
STYLE, ASCII_LAYOUT = "“”‘’…", b"\\*_+\"' \t\n\r\v\f\x1c\x1d\x1e\x1f"
FORMATTERS_ADD = lazily(r"^>[> ]*+|<br ?/?>$")  # When they wrap a callout, or keep a line break.
ACTS_IN_A_PROPERTY = lazily(r"<(?=\\*%)|\[(?=\[)|\](?=\()")
ENTRY_ID = lazily(r"\^(vd-[0-9a-f]{12})\s*$")

Value = str | int | bool | date


class Page(memo.Knowing):
    """Its bytes are read when they are first needed. Thousands of pages would fill memory, and a cycle needs few.

    It has no `content_key` if it does not exist yet. It is `own` if it lies in vaultdream's folder, and may be written.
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
        """A page that is no text fails here, and not later."""
        page = cls.holding(path, disk.contents(path), own)
        return page if page.card.text_edit else cls(path, page.content_key, own)

    def becoming(self, lines: Lines, page_id: str, project: str | None) -> "Page":
        """With these lines from `regenerated`. A new page is all ours, so reading it back will need no parsing."""
        page = Page.holding(self.file, data := self.encode(lines))
        if not self.content_key and b"^vd-" not in data.replace(b"#^vd-", b""):
            page.learn(_card, Card(page_id, project, (), len(data), ""))
        return page

    @cached_property
    def path(self) -> Path:
        return Path(self.file)

    @cached_property
    def data(self) -> bytes | None:
        return disk.read(self.path) if self.content_key else None

    @cached_property
    def _decoded(self) -> tuple[Lines, Form]:
        return ((), Form()) if self.data is None else forms.decode(self.data)

    @property
    def lines(self) -> Lines:
        return self._decoded[0]

    @cached_property
    def card(self) -> "Card":
        return self.fact(_card)

    def blocks(self, known: int = 0) -> list[blocks.Fenced]:
        """Those that end within the first `known` bytes may be left out."""
        data = disk.read(self.path) or b""
        return list(blocks.find(forms.decode(data[max(0, data.rfind(b"\n\n", 0, known)) :])[0]))

    @cached_property
    def properties(self) -> dict[str, str]:
        return header.properties(self.lines)

    @property
    def id(self) -> str:
        """Such as `log/2026-06-11`."""
        return self.card.id

    @property
    def kind(self) -> str:
        return self.card.id.partition("/")[0]

    @property
    def key(self) -> str:
        return self.card.id.partition("/")[2].partition("/")[0]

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
        return self.lines[self._marks[1] + 1 : self._marks[2]] if self._marks else ()

    @property
    def edited(self) -> bool:
        """Whether the generated part is not as it was written, or has lost its marks."""
        if self._marks:
            return self._marks[0]["seal"] not in _seals(self.generated)
        return any(line.strip() for line in self.lines)

    @property
    def is_only_ours(self) -> bool:
        """The user has added nothing to it, anywhere."""
        if not self._marks or self.edited or not all(key.startswith("vd_") for key in self.properties):
            return False
        around = self.lines[header.find(self.lines).stop : self._marks[1]] + self.lines[self._marks[2] + 1 :]
        return not any(map(str.strip, around))

    @property
    def text(self) -> Lines | None:
        """On a topic page, the note's current text."""
        return _split(self.generated)[1]

    @property
    def around_text(self) -> Lines:
        return _split(self.generated)[0]

    @property
    def edited_around_text(self) -> bool:
        return not self._marks or not self._marks[0]["seal"].startswith(tuple(_seals(self.around_text)))

    def regenerated(self, page_id: str, properties: Mapping[str, Value], body: Lines, force: bool = False) -> Lines:
        seal = next(_seals(body))
        part = (f"<!-- vaultdream:start {page_id.replace(' ', '_')} {seal} -->", "", *body, "", END)
        if not self._marks:
            return with_properties(
                (*self.lines[: header.find(self.lines).stop], *part), {"vd_id": page_id, **properties}
            )
        _, start, end = self._marks
        same = not force and self._marks[0]["seal"] in _seals(body) and _targets(self.generated) == _targets(body)
        lines = self.lines if same else (*self.lines[:start], *part, *self.lines[end + 1 :])
        return with_properties(lines, {"vd_id": page_id, **properties})

    def encode(self, lines: Lines) -> bytes:
        form = self._decoded[1]
        return forms.encode(lines, form if form.encoding == "utf-8" else Form())


def key_of(data: bytes) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()


class Card(NamedTuple):
    """What every cycle needs to know of a page. With this, most pages are never decoded."""

    id: str
    project: str | None
    entries: tuple[tuple[str, int], ...]  # Each block id with its line.
    size: int
    text_edit: str  # An id for a note's text on the page, if that differs in any way from what was written.


def _card(page: Page) -> Card:
    # The start mark repeats the id, in case the properties are cleared.
    marks, properties = page._marks, page.properties
    page_id = properties.get("vd_id") or (marks[0]["id"].replace("_", " ") if marks else "")
    ids = ((ENTRY_ID.match(line), at) for at, line in enumerate(page.lines) if line.startswith("^vd-"))
    text_seal = _text_seal(page.text)
    is_edited = marks and not marks[0]["seal"].endswith(text_seal)
    return Card(
        page_id,
        properties.get("vd_project"),
        tuple((found[1], at) for found, at in ids if found),
        len(page.data or b""),
        digest(page_id, properties.get("vd_revision", ""), text_seal) if is_edited else "",
    )


def fingerprint(lines: Lines) -> str:
    """Seals our own text. It is blind to layout and to where links point, which formatters and Obsidian change."""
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
    """The seal to write, and then the stricter one that older pages have.

    A note's text is sealed apart from the rest, and exactly, because edits to it are welcome.
    """
    around, text = _split(generated)
    loose = (FORMATTERS_ADD.sub("", line.lower() if line.startswith("#") else line) for line in around)
    yield fingerprint(tuple(loose)) + _text_seal(text)
    yield fingerprint(around) + _text_seal(text)


def _text_seal(text: Lines | None) -> str:
    return "" if text is None else digest(*text)


def with_properties(lines: Lines, properties: Mapping[str, Value]) -> Lines:
    """Our keys set and the user's kept. If ours already have these values, in whatever spelling, no byte changes."""
    span = header.find(lines)
    found = {key: value for key, value in header.properties(lines).items() if key.startswith("vd_")}
    if found and found == {key: _text(value) for key, value in properties.items()}:
        return lines
    theirs, is_ours = [], False
    for line in lines[span.start + 1 : span.stop - 1] if span else ():
        is_ours = line.startswith("vd_") or (is_ours and line[:1] in " -")
        if not is_ours:
            theirs.append(line)
    return (*lines[: span.start], "---", *theirs, *_as_lines(properties), "---", *lines[span.stop :])


def _as_lines(properties: Mapping[str, Value]) -> list[str]:
    return [f"{key}: {_yaml(value)}" for key, value in properties.items()]


@lru_cache(maxsize=256, typed=True)
def _yaml(value: Value) -> str:
    return patches.as_json(_text(value)) if isinstance(value, str) else _text(value)


def _text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    text = str(value).replace(JOINER, "")
    printable = text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)
    return " ".join(ACTS_IN_A_PROPERTY.sub(lambda mark: f"{mark[0]} ", printable).split())


def _targets(lines: Lines) -> list[str]:
    """Obsidian may spell a link as a path, and that is the same link."""
    return [target[2:].rstrip("\\").rpartition("/")[2].lower() for target in LINK_TARGET.findall("\n".join(lines))]
