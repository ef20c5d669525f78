"""What vaultdream needs to know of an agent's memory folder."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple, Protocol

from vaultdream.model import Lines


class FolderView(Protocol):
    """What a layout may look at to recognise a folder."""

    @property
    def parts(self) -> tuple[str, ...]:
        """The names in the folder's path."""

    def names(self, inner: str = "") -> set[str]:
        """Return the names in the folder, or in one inside it."""

    def start_of(self, name: str) -> str:
        """Return the first part of a file's text, or nothing if it cannot be read."""


class Layout(NamedTuple):
    """Each default is what Claude Code does.

    Paths are relative to the memory folder, and a folder's ends in a slash.
    """

    key: str  # It is stored in the record, so it never changes.
    title: str  # The name that `init` shows.
    recognises: Callable[[FolderView], bool]
    places: tuple[str, ...] = ()  # Glob patterns, below the user's home, for the folders that `init` offers.
    is_memory: Callable[[str], bool] = lambda path: True  # Other files and folders are not even read.
    may_be_edited: Callable[[str, Lines], bool] = lambda path, lines: True  # Other notes are only copied.
    day_of: Callable[[str], date | None] = lambda path: None  # The day of a daily note.
    has_index: bool = True  # Whether `MEMORY.md` is an index of the notes, and not their long-term content.
    notes_folder: str = ""  # Where the notes are, if the rest of the folder is the user's own.
