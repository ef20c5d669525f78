"""Obsidian's own list of vaults. It is only ever read."""

import json
import os
from pathlib import Path

from vaultdream.errors import VaultdreamError
from vaultdream.vault.folder import require_vault

# Below the home folder: Linux, Flatpak, Snap, macOS and Windows.
PLACES = (
    ".config",
    ".var/app/md.obsidian.Obsidian/config",
    "snap/obsidian/current/.config",
    "Library/Application Support",
    "AppData/Roaming",
)


def vaults() -> list[Path]:
    """Those that still exist, the one opened last first. Obsidian's sandbox, which it resets, is left out."""
    moved = [Path(folder) for name in ("XDG_CONFIG_HOME", "APPDATA") if (folder := os.environ.get(name))]
    folders = [*moved, *(Path.home() / place for place in PLACES)]
    listed = sorted((each for folder in folders for each in _listed(folder / "obsidian")), reverse=True)
    return list(dict.fromkeys(path.resolve() for _, path in listed if _is_vault(path)))


def _listed(folder: Path) -> list[tuple[float, Path]]:
    try:
        stored = json.loads((folder / "obsidian.json").read_bytes())["vaults"].values()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return []
    return [
        (each["ts"] if isinstance(each.get("ts"), int | float) else 0, Path(each["path"]))
        for each in stored
        if isinstance(each, dict) and isinstance(each.get("path"), str) and Path(each["path"]).parent != folder
    ]


def _is_vault(path: Path) -> bool:
    try:
        require_vault(path)
    except (VaultdreamError, OSError):
        return False
    return path.is_absolute()
