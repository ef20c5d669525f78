"""How another program starts this very vaultdream, with the same settings and state."""

import os
import sys
import sysconfig
from pathlib import Path

from vaultdream.settings import FOLDER_VARIABLES


def command() -> list[str]:
    """The path is not resolved: a link such as ~/.local/bin/vaultdream outlives an upgrade, and its target may not."""
    name = "vaultdream.exe" if sys.platform == "win32" else "vaultdream"
    for script in (Path(sys.argv[0]).absolute(), Path(sysconfig.get_path("scripts")) / name):
        if script.name == name and script.is_file() and os.access(script, os.X_OK):
            return [str(script)]
    # -P, or a folder called vaultdream in the agent's project would be run in its place.
    return [sys.executable, "-P", "-m", "vaultdream"]


def environment() -> dict[str, str]:
    return {
        name: str(Path(value).expanduser().absolute()) for name in FOLDER_VARIABLES if (value := os.environ.get(name))
    }


def is_temporary() -> bool:
    """Whether this runs from the cache of `uvx` or `pipx run`, which may be cleared at any time."""
    return any(part.lower() in (".cache", "cache", "caches") for part in Path(sys.prefix).parts)
