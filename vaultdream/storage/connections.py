"""What the agent's settings had before `connect` added to them, so that removal takes out only what was added."""

import json
from pathlib import Path

from vaultdream.model import FORMAT
from vaultdream.storage import disk

FILE = "connections.json"


def load(folder: Path) -> dict[str, list[str]]:
    try:
        stored = json.loads(disk.read(folder / FILE) or b"{}")
        return (
            {key: [*map(str, each)] for key, each in stored["receipts"].items()} if stored["format"] == FORMAT else {}
        )
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}


def save(folder: Path, receipts: dict[str, list[str]]) -> None:
    if receipts != load(folder):
        disk.write_private(folder / FILE, json.dumps({"format": FORMAT, "receipts": receipts}, indent=2).encode())
