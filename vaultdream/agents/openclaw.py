"""Tell an OpenClaw workspace from any other folder of notes."""

from pathlib import Path

from vaultdream.model import INDEX
from vaultdream.text import openclaw
from vaultdream.text.markdown import links

PERSONA = "SOUL.md"
BESIDE_PERSONA = frozenset({"AGENTS.md", "IDENTITY.md", "HEARTBEAT.md", "TOOLS.md"})
HEAD = 25_000


def is_workspace(root: Path) -> bool:
    """`MEMORY.md` beside `memory/YYYY-MM-DD*.md`. A young workspace lacks one of them, but has its persona files."""
    names = _names(root)
    is_dated = any(openclaw.day_of(openclaw.NOTES + name) for name in _names(root / openclaw.NOTES))
    if PERSONA in names and (is_dated or names & BESIDE_PERSONA):
        return True
    index = min((name for name in names if name.lower() == INDEX.lower()), default="")
    return bool(is_dated and index) and not _is_claude_codes(root, index, names)


def _is_claude_codes(root: Path, index: str, names: set[str]) -> bool:
    """An agent that is told to write to `memory/` may make a second one inside its folder."""
    if root.name == "memory" and root.parent.parent.name == "projects":
        return True
    if any(part.startswith("agent-memory") for part in root.parts[-2:-1]):
        return True
    try:
        with (root / index).open(encoding="utf-8-sig", errors="replace") as file:
            items = [line for line in file.read(HEAD).splitlines() if line.strip() and not line.startswith("#")]
    except OSError:
        return False
    firsts = (next(links.find(line), None) for line in items)
    pointers = sum(bool(link and link.start < 5 and links.local_path(link, index) in names) for link in firsts)
    return 2 * pointers >= len(items) > 0


def _names(folder: Path) -> set[str]:
    try:
        return {each.name for each in folder.iterdir()}
    except OSError:
        return set()
