"""The values that pass between the notes, the repository and the findings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from vaultdream.language.words import digest
from vaultdream.model import Departure, Lines


class Kind(StrEnum):
    PATH = "path"
    PACKAGE = "package"
    SCRIPT = "script"
    IDENTIFIER = "identifier"
    MERGED = "merged"
    CONTRADICTION = "contradiction"
    POINTER = "pointer"
    DATE = "date"
    INSTRUCTION = "instruction"


class Name(NamedTuple):
    """Something that the repository can be asked about, such as `src/cart.py`, `make seed` or `#212`."""

    kind: Kind
    text: str

    @property
    def key(self) -> str:
        """A hash, under which an answer can be stored without any text of a note."""
        return digest(self.kind, self.text, length=16)


@dataclass(frozen=True)
class RepositoryFacts:
    """What a repository shows about the names in memory. It is empty where there is no repository."""

    departures: Mapping[str, Departure] = field(default_factory=dict)  # By `Name.key`.
    existing: frozenset[str] = frozenset()  # The paths in memory that lead to something in the repository.
    instructions: Mapping[str, Lines] = field(default_factory=dict)  # CLAUDE.md and AGENTS.md, by path.


class Finding(NamedTuple):
    """A line of a note that may no longer be true. Lines count from 1, and `subject` is spelled as in the note."""

    note: str
    line: int
    kind: Kind
    subject: str
    evidence: str
    commit: str | None = None
    day: date | None = None
    new_place: str | None = None

    @property
    def sentence(self) -> str:
        """The subject and the evidence together. The subject is left out where the evidence begins with it."""
        is_named = self.evidence.startswith(f"{self.subject} ")
        return self.evidence if is_named else f"{self.subject}: {self.evidence}"
