"""What the user's model has ruled, under hashes of the text, so that nothing is asked twice."""

from collections.abc import Mapping
from pathlib import Path

from vaultdream.storage import json_files
from vaultdream.storage.json_files import Stored

FILE = "rulings.json"


def load(folder: Path) -> dict[str, str]:
    return json_files.load(folder / FILE, _from_json) or {}


def add(folder: Path, rulings: Mapping[str, str]) -> None:
    json_files.save(folder / FILE, {"rulings": load(folder) | dict(rulings)})


def _from_json(stored: Stored) -> dict[str, str]:
    return {key: str(ruling) for key, ruling in stored["rulings"].items()}
