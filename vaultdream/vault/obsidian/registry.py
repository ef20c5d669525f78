"""Obsidian's own list of vaults. It is only ever read."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from vaultdream.storage import listing, wsl
from vaultdream.vault.folder import is_vault

# Below the home folder: Linux, Flatpak, Snap, macOS and Windows.
PLACES = (
    ".config",
    ".var/app/md.obsidian.Obsidian/config",
    "snap/obsidian/current/.config",
    "Library/Application Support",
    "AppData/Roaming",
)


def vaults() -> list[Path]:
    """List the vaults that still exist, the last opened first. Obsidian resets its sandbox, so that is left out."""
    moved = [Path(folder) for name in ("XDG_CONFIG_HOME", "APPDATA") if (folder := os.environ.get(name))]
    folders = [*moved, *(Path.home() / place for place in PLACES)]
    listed = [vault for folder in folders for vault in _listed(folder / "obsidian", Path)]
    if of_windows := wsl.app_data():
        listed += _listed(of_windows / "obsidian", wsl.linux_path)
    return list(dict.fromkeys(path.resolve() for _, path in sorted(listed, reverse=True) if _may_be_vault(path)))


def _listed(folder: Path, local: Callable[[str], Path | None]) -> list[tuple[float, Path]]:
    try:
        stored = json.loads((folder / "obsidian.json").read_bytes())["vaults"].values()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return []
    return [
        (vault["ts"] if isinstance(vault.get("ts"), int | float) else 0, path)
        for vault in stored
        if isinstance(vault, dict) and isinstance(vault.get("path"), str)
        if (path := local(vault["path"])) and path.parent != folder
    ]


def _may_be_vault(path: Path) -> bool:
    """One that cannot be read stays on the list, so that the user is told why, and no other is taken in its place."""
    try:
        return path.is_absolute() and bool(listing.refusal(path) or is_vault(path))
    except (OSError, ValueError):
        return False
