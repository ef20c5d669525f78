"""One page: our properties and our marked part inside whatever the user has added."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from vaultdream.model import Form, Lines
from vaultdream.text import forms, header
from vaultdream.text.disarm import JOINER
from vaultdream.text.words import digest, nfc

START = re.compile(r"<!-- vaultdream:start (?P<id>\S+) (?P<seal>\w+) -->\s*$")
END = "<!-- vaultdream:end -->"
TEXT_START, TEXT_END = "<!-- vaultdream:text -->", "<!-- vaultdream:/text -->"
LINK_TARGET = re.compile(r"\[\[[^\[\]|\n]{0,600}+")
# What a formatter may change: space, escapes, the style of quotes, bullets and emphasis, and the width of rules.
LAYOUT = re.compile(r"[\s\\*_+\"'“”‘’…]++|\.{3}|-{2,}+|^[>\s]*+(?:-|\d++[.)])(?=\s)", re.M)

Value = str | int | bool | date


@dataclass(frozen=True, eq=False)
class Page:
    path: Path
    data: bytes | None = None  # None for a page that does not exist yet.
    lines: Lines = ()
    form: Form = Form()
    own: bool = True  # It lies in vaultdream's folder, so it may be written.

    @classmethod
    def read(cls, path: Path, own: bool, known: "Page | None" = None) -> "Page":
        """`known` is the page as last read, whose parts need not be worked out again if its bytes are the same."""
        data = path.read_bytes()
        return known if known and (known.data, known.own) == (data, own) else cls(path, data, *forms.decode(data), own)

    @property
    def name(self) -> str:
        return nfc(self.path.stem)

    @cached_property
    def properties(self) -> dict[str, str]:
        return header.properties(self.lines)

    @cached_property
    def id(self) -> str:
        """Such as `log/2026-06-11`. The start mark repeats it, in case the properties are cleared."""
        return self.properties.get("vd_id") or (self._marks[0]["id"].replace("_", " ") if self._marks else "")

    @property
    def kind(self) -> str:
        return self.id.partition("/")[0]

    @property
    def key(self) -> str:
        return [*self.id.split("/"), ""][1]

    @cached_property
    def _marks(self) -> tuple[re.Match[str], int, int] | None:
        for start, line in enumerate(self.lines):
            if mark := START.match(line):
                ends = (at for at in range(start, len(self.lines)) if self.lines[at].strip() == END)
                end = next(ends, None)
                return None if end is None else (mark, start, end)
        return None

    @property
    def generated(self) -> Lines:
        return self.lines[self._marks[1] + 1 : self._marks[2]] if self._marks else ()

    @property
    def edited(self) -> bool:
        """Whether the user has typed inside the generated part, or removed its marks."""
        if self._marks:
            return _seal(self.generated) != self._marks[0]["seal"]
        return any(line.strip() for line in self.lines)

    @property
    def is_only_ours(self) -> bool:
        """The user has added nothing to it, anywhere."""
        if not self._marks or self.edited or not all(key.startswith("vd_") for key in self.properties):
            return False
        around = self.lines[header.find(self.lines).stop : self._marks[1]] + self.lines[self._marks[2] + 1 :]
        return not any(map(str.strip, around))

    @property
    def text(self) -> Lines:
        """On a topic page, the note's current text."""
        return _split(self.generated)[1]

    @property
    def text_edit(self) -> str:
        """An id for the user's edit of that text, if there is one."""
        now = fingerprint(self.text)
        changed = self._marks and self.text and now != self._marks[0]["seal"][len(now) :]
        return digest(self.id, self.properties.get("vd_revision", ""), now) if changed else ""

    @property
    def edited_around_text(self) -> bool:
        return not self._marks or not self._marks[0]["seal"].startswith(fingerprint(_split(self.generated)[0]))

    def regenerated(self, page_id: str, properties: Mapping[str, Value], body: Lines, force: bool = False) -> Lines:
        part = (f"<!-- vaultdream:start {page_id.replace(' ', '_')} {_seal(body)} -->", "", *body, "", END)
        if not self._marks:
            return with_properties(part, {"vd_id": page_id, **properties})
        _, start, end = self._marks
        same = not force and self._marks[0]["seal"] == _seal(body) and _targets(self.generated) == _targets(body)
        lines = self.lines if same else (*self.lines[:start], *part, *self.lines[end + 1 :])
        return with_properties(lines, {"vd_id": page_id, **properties})

    def encode(self, lines: Lines) -> bytes:
        form = self.form if self.form.encoding == "utf-8" else Form()
        return forms.encode(lines, form)


def fingerprint(lines: Lines) -> str:
    """Blind to layout and to where links point, because formatters and Obsidian change those by themselves."""
    return digest(LAYOUT.sub("", LINK_TARGET.sub("[[", nfc("\n".join(lines)))), length=10)


def _split(generated: Lines) -> tuple[Lines, Lines]:
    marks = [at for at, line in enumerate(generated) if line.strip() in (TEXT_START, TEXT_END)]
    return (
        (generated[: marks[0]] + generated[marks[1] :], generated[marks[0] + 1 : marks[1]])
        if len(marks) == 2
        else (generated, ())
    )


def _seal(generated: Lines) -> str:
    """A note's text is sealed apart from the rest, because edits to it are welcome."""
    around, text = _split(generated)
    return fingerprint(around) + (fingerprint(text) if text else "")


def with_properties(lines: Lines, properties: Mapping[str, Value]) -> Lines:
    """Our keys set and the user's kept. If ours already have these values, in whatever spelling, no byte changes."""
    span = header.find(lines)
    found = {key: value for key, value in header.properties(lines).items() if key.startswith("vd_")}
    if found == {key: _text(value) for key, value in properties.items()}:
        return lines
    theirs, is_ours = [], False
    for line in lines[span.start + 1 : span.stop - 1] if span else ():
        is_ours = line.startswith("vd_") or (is_ours and line[:1] in " -")
        theirs += [] if is_ours else [line]
    ours = [
        f"{key}: {json.dumps(_text(value), ensure_ascii=False) if isinstance(value, str) else _text(value)}"
        for key, value in properties.items()
    ]
    return (*lines[: span.start], "---", *theirs, *ours, "---", *lines[span.stop :])


def _text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    printable = "".join(letter if letter.isprintable() else " " for letter in str(value).replace(JOINER, ""))
    return " ".join(re.sub(r"<(?=\\*%)|\[(?=\[)|\](?=\()", r"\g<0> ", printable).split())


def _targets(lines: Lines) -> list[str]:
    """Obsidian may spell a link as a path, and that is the same link."""
    return [target[2:].rstrip("\\").rpartition("/")[2].lower() for target in LINK_TARGET.findall("\n".join(lines))]
