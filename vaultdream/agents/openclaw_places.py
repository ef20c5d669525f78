"""Where OpenClaw keeps its workspaces."""

import os
import re
from pathlib import Path

from vaultdream.agents import folder_layout
from vaultdream.notes.layouts import openclaw

# Its settings are JSON5. Strings and comments are matched too, so that nothing inside them is taken for a key.
STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
WORKSPACE = re.compile(
    rf"""(?:\bworkspace|"workspace"|'workspace')\s*:\s*({STRING})|{STRING}|//[^\n]*|/\*.*?\*/""", re.S
)


def workspaces() -> list[Path]:
    """Those of every profile and agent."""
    homes = [*_absolute(os.environ.get("OPENCLAW_HOME", ""), [Path.home()]), Path.home()]

    def from_environment(variable: str) -> list[Path]:
        return _absolute(os.environ.get(variable, ""), homes)

    states = from_environment("OPENCLAW_STATE_DIR")
    states += [state for home in homes for state in sorted(home.glob(".openclaw*"))]
    places = from_environment("OPENCLAW_WORKSPACE_DIR")
    for file in (*from_environment("OPENCLAW_CONFIG_PATH"), *(state / "openclaw.json" for state in states)):
        places += _configured(file, homes)
    places += [workspace for state in states for workspace in sorted(state.glob("workspace*"))]
    if not places:
        return []

    return [place for place in places if folder_layout.of(place) is openclaw.LAYOUT]


def name(workspace: Path) -> str:
    """`openclaw`, with the profile or agent if it has one."""
    if workspace.name == "workspace" and workspace.parent.name.startswith(".openclaw"):
        return workspace.parent.name.lstrip(".")
    return re.sub(r"^workspace(?=-|$)", "openclaw", workspace.name)


def _configured(file: Path, homes: list[Path]) -> list[Path]:
    try:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return []
    values = (re.sub(r"""\\([\\/'"])""", r"\1", value[1:-1]) for value in WORKSPACE.findall(text) if value)
    return [path for value in values for path in _absolute(value, homes)]


def _absolute(text: str, homes: list[Path]) -> list[Path]:
    """With `OPENCLAW_HOME` set, a tilde may stand for that folder or for the user's own home."""
    paths = [home / text[2:] for home in homes] if text.startswith(("~/", "~\\")) else [Path(text)]
    return [path for path in paths if path.is_absolute()]
