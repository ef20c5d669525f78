"""The notes that take in what leaves the index, and the pointers that lead to them."""

import re

from vaultdream.model import Edit, Lines
from vaultdream.passes.memory import Memory
from vaultdream.text import secrets
from vaultdream.text.markdown import links
from vaultdream.text.note import Note
from vaultdream.text.words import CODE_SPAN, flat, nfc, plain, sentences, shorten, triples

FROM_INDEX = "From the index"
POINTER_LENGTH = 150


class Homes:
    """Hands out file names for one step, so that two of its changes never create the same note."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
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
        """The path of a note that holds `lines`, and the edits to make it so. An earlier home is used again."""
        slug = "-".join(re.findall(r"[^\W_]+", nfc(title).lower()))
        slug = (slug if len(slug) <= 70 else slug[:70].rpartition("-")[0] or slug[:70]) or "notes"
        slug = "moved-notes" if secrets.holds_credentials(slug) else slug
        for number in range(1, len(self._taken) + 2):
            path = f"{slug}.md" if number == 1 else f"{slug}-{number}.md"
            note = self._memory.notes.get(path)
            if note and note.description.startswith(FROM_INDEX) and self._memory.may_edit(note):
                return path, append(note, lines)
            if path not in self._taken:
                break
        self._taken.add(path)
        quoted = shorten(f"{FROM_INDEX}: {description}", 200).replace("\\", "\\\\").replace('"', '\\"')
        head = ("---", f"name: {path[:-3]}", f'description: "{quoted}"', "metadata:", f"  type: {kind}", "---", "")
        return path, [Edit(path, 0, 0, (*head, *lines), exact=True)]


def beside(target: str) -> str:
    """The title of a home for text whose own note is missing or may not be written."""
    return f"{links.stem(target)} summary"


def append(note: Note, lines: Lines, under: str = "") -> list[Edit]:
    """Nothing is added twice, so a move that was interrupted can be made again."""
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
    """Text added after an open fence or comment would be swallowed by it."""
    if not note or note.is_index or not memory.may_edit(note) or len(note.lines) - 1 in note.hidden:
        return False
    return sum(line.lstrip().startswith(("```", "~~~")) for line in note.lines) % 2 == 0


def lacks_a_fact(note: Note, text: str) -> bool:
    """Whether `text` has a number, a code span, a link or a statement that the note has not."""
    whole = flat(note.lines)
    facts = [span[2] for span in CODE_SPAN.finditer(text)] + re.findall(r"\d++(?:[.,:-]\d++)*+", plain(text))
    facts += [link.target for link in links.find(text)]
    if any(fact not in whole for fact in facts):
        return True
    known = triples(whole)
    return any(len(own & known) < 0.7 * len(own) for own in map(triples, sentences(text)))


def pointer_line(path: str, title: str, hook: str = "", source: str = "") -> str:
    line = f"- {links.to(path, title, source)}"
    return f"{line} — {shorten(hook, max(60, POINTER_LENGTH - len(line)))}" if hook else line
