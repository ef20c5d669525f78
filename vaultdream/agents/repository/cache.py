"""Keep what git has answered, so that the log is read once and afterwards only its new commits."""

from dataclasses import dataclass, field
from pathlib import Path

from vaultdream.agents.repository.history import Event, History
from vaultdream.agents.repository.paths import Renames
from vaultdream.storage import json_files


@dataclass
class Answers:
    tips: tuple[str, ...] = ()
    history: History = field(default_factory=History)
    renames: Renames = field(default_factory=dict)
    # These hold for `tips` only. Their keys are hashes, so that no word of a note is kept here.
    identifiers: dict[str, Event | None] = field(default_factory=dict)


def load(path: Path) -> Answers:
    """A file that is missing or damaged gives no answers."""
    return json_files.load(path, _parse) or Answers()


def save(path: Path, answers: Answers) -> None:
    json_files.save(path, {**vars(answers), "history": vars(answers.history)})


def _parse(stored: json_files.Stored) -> Answers:
    history = stored["history"]
    dropped = {name: _events(by_manifest) for name, by_manifest in history["dropped"].items()}
    return Answers(
        tuple(stored["tips"]),
        History(_events(history["deleted"]), dropped, _events(history["merged"])),
        dict(stored["renames"]),
        {key: event and Event(*event) for key, event in stored["identifiers"].items()},
    )


def _events(stored: json_files.Stored) -> dict[str, Event]:
    return {name: Event(*event) for name, event in stored.items()}
