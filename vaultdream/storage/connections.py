"""What the agent's settings had before `connect` added to them, so that removal takes out only what was added."""

from pathlib import Path

from vaultdream.storage import json_files
from vaultdream.storage.json_files import Stored

FILE = "connections.json"


def load(folder: Path) -> dict[str, list[str]]:
    try:
        return json_files.load(folder / FILE, _receipts) or {}
    except OSError:
        return {}


def save(folder: Path, receipts: dict[str, list[str]]) -> None:
    if receipts != load(folder):
        json_files.save(folder / FILE, {"receipts": receipts}, indent=2)


def _receipts(stored: Stored) -> dict[str, list[str]]:
    return {key: [*map(str, receipt)] for key, receipt in stored["receipts"].items()}
