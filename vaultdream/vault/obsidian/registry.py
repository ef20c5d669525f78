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
    """List the vaults that still exist, the last opened first. Obsidian resets its sandbox, so that is left out."""
    moved = [Path(folder) for name in ("XDG_CONFIG_HOME", "APPDATA") if (folder := os.environ.get(name))]
    folders = [*moved, *(Path.home() / place for place in PLACES)]
    listed = sorted((vault for folder in folders for vault in _listed(folder / "obsidian")), reverse=True)
    return list(dict.fromkeys(path.resolve() for _, path in listed if _is_vault(path)))


def _listed(folder: Path) -> list[tuple[float, Path]]:
    try:
        stored = json.loads((folder / "obsidian.json").read_bytes())["vaults"].values()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return []
    return [
        (vault["ts"] if isinstance(vault.get("ts"), int | float) else 0, Path(vault["path"]))
        for vault in stored
        if isinstance(vault, dict) and isinstance(vault.get("path"), str) and Path(vault["path"]).parent != folder
    ]


def _is_vault(path: Path) -> bool:
    try:
        require_vault(path)
    except (VaultdreamError, OSError):
        return False
    return path.is_absolute()
