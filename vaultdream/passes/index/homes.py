"""The notes that take in what leaves the index, and the pointers that lead to them."""

import itertools
import re

from vaultdream.language.words import CODE_SPAN, flat, nfc, plain, sentences, triples, whole_clauses
from vaultdream.markdown import links
from vaultdream.model import Edit, Lines
from vaultdream.notes import file_names, secrets
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory

FROM_INDEX = "From the index"
POINTER_LENGTH = 150
LARGEST = 20_000  # Characters. A longer note takes in no more.


class Homes:
    """Hands out file names for one step, so that two of its changes never create the same note."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._sizes: dict[str, int] = {}  # Of the notes that this step writes to.
        self._headings: dict[str, str] = {}  # The first lines of those that it creates.
        dangling = [
            links.local_path(link, "")
            for line in (memory.index.lines if memory.index else ())
            for link in links.find(line)
        ]
        # A missing note may only be late in syncing, so its name is not free.
        self._taken = {
            nfc(path).lower() for path in (*memory.notes, *memory.skipped, *dangling, memory.index_path) if path
        }

    def of(self, title: str, description: str, lines: Lines, kind: str = "project") -> tuple[str, list[Edit]]:
        """Return the path of a note that holds `lines`, and the edits to make it so.

        An earlier home with room is used again.
        """
        slug = "-".join(re.findall(r"[^\W_]+", nfc(title).lower()))
        slug = (slug if len(slug) <= 70 else slug[:70].rpartition("-")[0] or slug[:70]) or "notes"
        slug = "moved-notes" if secrets.holds_credentials(slug) else slug
        slug = f"{slug}-notes" if file_names.is_reserved(slug) else slug
        size = sum(map(len, lines))
        for number in itertools.count(1):
            path = f"{slug}.md" if number == 1 else f"{slug}-{number}.md"
            note = self._memory.notes.get(path)
            if path in self._sizes and self._sizes[path] + size <= LARGEST:
                self._sizes[path] += size
                end = len(note.lines) if note else 0
                return path, [Edit(path, end, end, _without_heading(lines, self._headings.get(path)))]
            if note and path not in self._sizes and is_home(note) and self._has_room(note, lines):
                self._sizes[path] = size + sum(map(len, note.lines))
                return path, append(note, lines)
            if path not in self._taken:
                break
        self._taken.add(path)
        self._sizes[path], self._headings[path] = size, lines[0]
        described = f"{FROM_INDEX}: {description}"
        quoted = (whole_clauses(described, 250) or described).replace("\\", "\\\\").replace('"', '\\"')
        head = ("---", f"name: {path[:-3]}", f'description: "{quoted}"', "metadata:", f"  type: {kind}", "---", "")
        return path, [Edit(path, 0, 0, (*head, *lines), exact=True)]

    def _has_room(self, note: Note, lines: Lines) -> bool:
        """Tell whether a note has room for these lines, or has them already. It never takes the pointer to itself."""
        if not may_take(self._memory, note) or f"({note.path})" in "".join(lines):
            return False
        return not append(note, lines) or sum(map(len, (*note.lines, *lines))) <= LARGEST


def is_home(note: Note) -> bool:
    return note.description.startswith(FROM_INDEX)


def _without_heading(lines: Lines, heading: str | None) -> Lines:
    """Return text without its heading, if the text that it is to follow stands under the same one."""
    return lines[2:] if heading and heading.startswith("#") and lines[:2] == (heading, "") else lines


def append(note: Note, lines: Lines, under: str = "") -> list[Edit]:
    """Return the edits that add text to a note. Nothing is added twice, so an interrupted move can be made again."""
    have = {line.strip() for line in note.lines}
    if all(line.strip() in have for line in lines if line.strip()):
        return []
    if not under and note.root.sections and lines[0] == note.lines[note.root.sections[-1].start]:
        lines = lines[1:]
    heading = "" if under in have else under
    return [
        Edit(
            note.path,
            len(note.lines),
            len(note.lines),
            lines[next(at for at, line in enumerate(lines) if line.strip()) :],
            under=heading,
        )
    ]


def may_take(memory: Memory, note: Note | None) -> bool:
    """Tell whether text may be added to a note. An open fence or comment would swallow it."""
    if not note or note.is_index or not memory.may_edit(note) or len(note.lines) - 1 in note.hidden:
        return False
    return sum(line.lstrip().startswith(("```", "~~~")) for line in note.lines) % 2 == 0


def lacks_a_fact(note: Note, text: str) -> bool:
    """Tell whether `text` has a number, a code span, a link or a statement that the note has not."""
    whole = flat(note.lines)
    facts = [span[2] for span in CODE_SPAN.finditer(text)] + re.findall(r"\d++(?:[.,:-]\d++)*+", plain(text))
    facts += [link.target for link in links.find(text)]
    if any(fact not in whole for fact in facts):
        return True
    known = triples(whole)
    return any(len(own & known) < 0.7 * len(own) for own in map(triples, sentences(text)))


def pointer_line(path: str, title: str, hook: str = "", source: str = "") -> str:
    line = f"- {links.to(path, title, source)}"
    hook = whole_clauses(hook, max(80, POINTER_LENGTH - len(line))) or whole_clauses(hook, 2 * POINTER_LENGTH)
    return f"{line} — {hook}" if hook else line
