"""The edits that the user's model has handed in, and the hashes of the lines that it has read."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

from vaultdream.model import ModelEdit
from vaultdream.storage import json_files
from vaultdream.storage.json_files import Stored

FILE = "model-edits.json"


class Handed(NamedTuple):
    edits: tuple[ModelEdit, ...] = ()
    read: frozenset[str] = frozenset()


def load(folder: Path) -> Handed:
    return json_files.load(folder / FILE, _from_json) or Handed()


def save(folder: Path, handed: Handed) -> None:
    json_files.save(folder / FILE, {"edits": [edit._asdict() for edit in handed.edits], "read": sorted(handed.read)})


def drop_edits(folder: Path) -> None:
    """Edits quote notes, so `forget` drops them all."""
    if (handed := load(folder)).edits:
        save(folder, handed._replace(edits=()))


def _from_json(stored: Stored) -> Handed:
    return Handed(tuple(map(_edit, stored["edits"])), frozenset(stored["read"]))


def _edit(stored: Stored) -> ModelEdit:
    lines = {key: tuple(stored[key]) for key in ("old", "new", "written", "by")}
    values: Stored = stored | lines | {"day": stored["day"] and date.fromisoformat(stored["day"])}
    return ModelEdit(**values)
