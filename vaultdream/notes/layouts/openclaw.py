"""OpenClaw's layout and markers: which files are memory, and which lines OpenClaw itself generated."""

import re
from datetime import date

from vaultdream.markdown import links
from vaultdream.model import INDEX, Lines
from vaultdream.notes.layouts.layout import FolderView, Layout

NOTES = "memory/"
REPORTS = "memory/dreaming/"
IMPORTS = "memory/imports/"  # Copies of other agents' memory, from any number of projects.
PROFILE = "user.md"
PERSONA = "SOUL.md"
BESIDE_PERSONA = frozenset({"AGENTS.md", "IDENTITY.md", "HEARTBEAT.md", "TOOLS.md"})
DAILY = re.compile(r"memory/(?:[^/]++/)*+(\d{4}-\d\d-\d\d)(?!\d)[^/]*\.(?i:md)$")
BLOCK = re.compile(r"\s*+<!--\s*+openclaw:dreaming:(?P<phase>[\w-]++):(?P<edge>start|end)\s*+-->")
PHASE_HEADING = re.compile(r"(?i)#{1,6} (?:light|rem|deep) sleep\s*+$")
# All that a generated block is made of: items, their children, and two subheadings.
GENERATED = re.compile(r"(?i)\s|$|- |### (?:reflections|possible lasting truths)\s*+$")
PROMOTION = re.compile(r"<!--\s*+(?:openclaw-memory-promotion:|trigger:|importance:)|\bSource: \S+\.md#L\d")
SCOPE = re.compile(r"<!--\s*+project:")  # The entry holds only in the repository that is named there.


def is_workspace(folder: FolderView) -> bool:
    """A workspace has `MEMORY.md` beside daily notes. A young one lacks one of the two, but has its persona files."""
    names = folder.names()
    is_dated = any(day_of(NOTES + name) for name in folder.names(NOTES))
    if PERSONA in names and (is_dated or names & BESIDE_PERSONA):
        return True
    index = min((name for name in names if name.lower() == INDEX.lower()), default="")
    return bool(is_dated and index) and not _is_claude_codes(folder, index, names)


def _is_claude_codes(folder: FolderView, index: str, names: set[str]) -> bool:
    """Claude Code, when told to write to `memory/`, may make a second such folder inside its own."""
    if folder.parts[-1:] == ("memory",) and folder.parts[-3:-2] == ("projects",):
        return True
    if any(part.startswith("agent-memory") for part in folder.parts[-2:-1]):
        return True
    items = [line for line in folder.start_of(index).splitlines() if line.strip() and not line.startswith("#")]
    firsts = (next(links.find(line), None) for line in items)
    pointers = sum(bool(link and link.start < 5 and links.local_path(link, index) in names) for link in firsts)
    return 2 * pointers >= len(items) > 0


def is_memory(path: str) -> bool:
    """Everything else in a workspace is the agent's persona, OpenClaw's reports, or the user's own work."""
    return path.lower() in ("memory.md", PROFILE) or (path.startswith(NOTES) and not path.startswith(REPORTS))


def may_be_edited(path: str, lines: Lines) -> bool:
    """Daily notes are referred to by line number, and OpenClaw keeps the user's profile and the imports itself.

    In `MEMORY.md` an entry with a project scope is held by itself. Any other note that has one is held whole.
    """
    if path.lower() == "memory.md":
        return True
    is_plain_note = path.startswith(NOTES) and not path.startswith((REPORTS, IMPORTS)) and not day_of(path)
    return is_plain_note and not is_scoped(lines)


def is_scoped(lines: Lines) -> bool:
    return any(map(SCOPE.search, lines))


def day_of(path: str) -> date | None:
    """The day of a daily note."""
    match = DAILY.match(path) if is_memory(path) and not path.startswith(IMPORTS) else None
    try:
        return date.fromisoformat(match[1]) if match else None
    except ValueError:
        return None


def generated(lines: Lines) -> set[int]:
    """The lines of dreaming blocks, with their headings. One that lacks its end marker ends where other text begins."""
    marks = [(at, match) for at, line in enumerate(lines) if "openclaw:" in line and (match := BLOCK.match(line))]
    found = {at for at, _ in marks}
    for (start, mark), (end, following) in zip(marks, [*marks[1:], (len(lines), None)], strict=False):
        if mark["edge"] == "start":
            if not (following and following["edge"] == "end" and following["phase"] == mark["phase"]):
                end = next((at for at in range(start + 1, end) if not GENERATED.match(lines[at])), end)
            above = next((at for at in range(start - 1, -1, -1) if lines[at].strip()), start)
            found.update(range(above if PHASE_HEADING.match(lines[above]) else start, end))
    return found


def without_generated(lines: Lines) -> Lines:
    """Line for line."""
    blank = generated(lines)
    return tuple("" if at in blank else line for at, line in enumerate(lines)) if blank else lines


def marked(lines: Lines) -> set[int]:
    """The lines that OpenClaw finds again by a marker: what it generated, promoted, or scoped to a project."""
    found = generated(lines)
    for at, line in enumerate(lines):
        if PROMOTION.search(line) or SCOPE.search(line):
            # A marker on a line of its own belongs to the entry below it, or to the one above.
            alone = line.lstrip().startswith(("<!--", "Source: "))
            below = "openclaw-memory-promotion:" in line
            side = range(at + 1, len(lines)) if below else range(at - 1, -1, -1)
            found |= {at, next((each for each in side if lines[each].strip()), at) if alone else at}
    return found


LAYOUT = Layout(
    "",  # The record has had no key for this layout since it was the only one to be recorded.
    "OpenClaw",
    recognises=is_workspace,
    is_memory=is_memory,
    may_be_edited=may_be_edited,
    day_of=day_of,
    has_index=False,
    notes_folder=NOTES,
)
