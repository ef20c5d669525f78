"""Where a project's code is, and what git showed when a sync last asked. It holds no text of a note."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

from vaultdream.model import Departure
from vaultdream.storage import json_files
from vaultdream.storage.json_files import Stored

FILE = "repository.json"


class RepositoryCheck(NamedTuple):
    repository: Path | None = None
    searched: str = ""  # The day on which the repository was last looked for.
    stamp: str = ""  # The state of its branches just before git was asked.
    departures: Mapping[str, Departure] = {}  # By the hash of each name.
    has_failed: bool = False


def load(folder: Path) -> RepositoryCheck:
    return json_files.load(folder / FILE, _from_json) or RepositoryCheck()


def save(folder: Path, check: RepositoryCheck) -> None:
    json_files.save(folder / FILE, check._asdict())


def _from_json(stored: Stored) -> RepositoryCheck:
    departures = {
        key: Departure(str(commit), date.fromisoformat(day), str(place), str(new_place))
        for key, (commit, day, place, new_place) in stored["departures"].items()
    }
    repository = Path(stored["repository"]) if stored["repository"] else None
    return RepositoryCheck(repository, stored["searched"], stored["stamp"], departures, bool(stored["has_failed"]))
