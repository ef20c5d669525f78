"""What the kinds of work for a model have in common."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from vaultdream.errors import VaultdreamError

if TYPE_CHECKING:
    from vaultdream.cycle.session import Session


class Item(NamedTuple):
    key: str  # The model never sees it. It changes when the text does.
    date: str | None
    text: str  # Redacted.


class Refused(VaultdreamError):
    """An answer cannot be trusted. None of it was kept, and the batch can be answered again."""


class Task(NamedTuple):
    contract: dict[str, Any]  # Its `version`, `task`, `instructions` and the answer's JSON `schema`.
    # All that waits, oldest first.
    backlog: Callable[["Session"], Sequence[Item]]
    # Checks a batch's answer, keeps it and returns the new ids.
    # An item is None if it has left the backlog since the checkout, as a forgotten one does.
    store: Callable[["Session", str, Sequence[Item | None], Any], list[str]]
    most_items: int = 40
    most_characters: int = 24_000
    fewest_items: int = 1  # With fewer it is not due, unless it is asked for by name.
