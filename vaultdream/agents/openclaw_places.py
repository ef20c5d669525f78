"""Where OpenClaw keeps its workspaces."""

import os
import re
from pathlib import Path

from vaultdream.text.patterns import lazily

# Its settings are JSON5. Strings and comments are matched too, so that nothing inside them is taken for a key.
STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
WORKSPACE = lazily(rf"""(?:\bworkspace|"workspace"|'workspace')\s*:\s*({STRING})|{STRING}|//[^\n]*|/\*.*?\*/""", re.S)


def workspaces() -> list[Path]:
    """Those of every profile and agent."""
    homes = [*_from_environment("OPENCLAW_STATE_DIR"), *sorted(Path.home().glob(".openclaw*"))]
    places = _from_environment("OPENCLAW_WORKSPACE_DIR")
    for home in homes:
        places += [*_configured(home / "openclaw.json"), *sorted(home.glob("workspace*"))]
    if not places:
        return []
    from vaultdream.agents import openclaw  # It brings the patterns for Markdown, which most syncs can do without.

    return [*filter(openclaw.is_workspace, places)]


def name(workspace: Path) -> str:
    """`openclaw`, with the profile or agent if it has one."""
    if workspace.name == "workspace" and workspace.parent.name.startswith(".openclaw"):
        return workspace.parent.name.lstrip(".")
    return re.sub(r"^workspace(?=-|$)", "openclaw", workspace.name)


def _from_environment(variable: str) -> list[Path]:
    return _absolute(os.environ.get(variable, ""))


def _configured(file: Path) -> list[Path]:
    try:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return []
    values = (re.sub(r"""\\([\\/'"])""", r"\1", value[1:-1]) for value in WORKSPACE.findall(text) if value)
    return [path for value in values for path in _absolute(value)]


def _absolute(text: str) -> list[Path]:
    path = Path.home() / text[2:] if text.startswith(("~/", "~\\")) else Path(text)
    return [path] if path.is_absolute() else []
