"""What the user's model has ruled, under hashes of the text, so that nothing is asked twice."""

import json
from collections.abc import Mapping
from pathlib import Path

from vaultdream.model import FORMAT
from vaultdream.storage import disk

FILE = "rulings.json"


def load(folder: Path) -> dict[str, str]:
    try:
        return {key: str(ruling) for key, ruling in json.loads(disk.read(folder / FILE) or b"")["rulings"].items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}


def add(folder: Path, rulings: Mapping[str, str]) -> None:
    disk.write_private(folder / FILE, json.dumps({"format": FORMAT, "rulings": load(folder) | dict(rulings)}).encode())
