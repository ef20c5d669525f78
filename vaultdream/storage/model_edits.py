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
    json_files.save(folder / FILE, {"edits": [*map(_to_json, handed.edits)], "read": sorted(handed.read)})


def drop_edits(folder: Path) -> None:
    """Edits quote notes, so `forget` drops them all."""
    if (handed := load(folder)).edits:
        save(folder, handed._replace(edits=()))


def _from_json(stored: Stored) -> Handed:
    return Handed(tuple(map(_edit, stored["edits"])), frozenset(stored["read"]))


def _to_json(edit: ModelEdit) -> Stored:
    return {
        "kind": edit.kind,
        "path": edit.path,
        "start": edit.start,
        "old": edit.old,
        "new": edit.new,
        "written": edit.written,
        "why": edit.why,
        "group": edit.group,
        "by_path": edit.by_path,
        "by": edit.by,
        "marker": edit.marker,
        "title": edit.title,
        "day": edit.day,
        "doubt": edit.doubt,
        "was_invited": edit.was_invited,
    }


def _edit(stored: Stored) -> ModelEdit:
    return ModelEdit(
        kind=stored["kind"],
        path=stored["path"],
        start=stored["start"],
        old=tuple(stored["old"]),
        new=tuple(stored["new"]),
        written=tuple(stored["written"]),
        why=stored["why"],
        group=stored["group"],
        by_path=stored["by_path"],
        by=tuple(stored["by"]),
        marker=stored["marker"],
        title=stored["title"],
        day=date.fromisoformat(stored["day"]) if stored["day"] else None,
        doubt=stored["doubt"],
        was_invited=stored["was_invited"],
    )
