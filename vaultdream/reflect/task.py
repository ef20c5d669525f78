"""What the kinds of work for a model have in common."""

from collections.abc import Callable, Iterator, Sequence, Set
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from vaultdream.errors import VaultdreamError

if TYPE_CHECKING:
    from vaultdream.cycle.session import Session


class Item(NamedTuple):
    key: str  # The model never sees it. It changes when the text does.
    date: str | None
    text: str  # Redacted.


class Refused(VaultdreamError):
    """An answer cannot be trusted. None of it was kept, and the batch can be answered again."""


class Kept(NamedTuple):
    ids: list[str]
    dropped: list[str] | None = None  # Why each part that failed its check was left out, where parts can be.

    def to_json(self) -> dict[str, list[str]]:
        return {"ids": self.ids} | ({"dropped": self.dropped} if self.dropped else {})


class Task(Protocol):
    @property
    def contract(self) -> dict[str, Any]:
        """Its `version`, `task`, `instructions` and the answer's JSON `schema`."""

    def waiting(self, session: "Session", held: Set[str], by_name: bool) -> Iterator[list[Item]]:
        """Yield the batches that are due, without the items whose keys other batches hold."""

    def is_current(self, session: "Session", keys: Sequence[str]) -> bool:
        """Whether a batch may be sent again. It may not if something in it was forgotten or made private."""

    def keep(self, session: "Session", batch: str, keys: Sequence[str], answer: Any) -> Kept:
        """Check a batch's answer and keep it."""


class Queue(NamedTuple):
    """A task whose items stand alone, and are answered in order."""

    contract: dict[str, Any]
    # All that waits, oldest first.
    backlog: Callable[["Session"], Sequence[Item]]
    # Checks a batch's answer, keeps it and returns the new ids.
    # An item is None if it has left the backlog since the checkout, as a forgotten one does.
    store: Callable[["Session", str, Sequence[Item | None], Any], list[str]]
    most_items: int = 40
    most_characters: int = 24_000
    fewest_items: int = 1  # With fewer it is not due, unless it is asked for by name.

    def waiting(self, session: "Session", held: Set[str], by_name: bool) -> Iterator[list[Item]]:
        batch: list[Item] = []
        size = 0
        for item in (item for item in self.backlog(session) if item.key not in held):
            if batch and (len(batch) == self.most_items or size + len(item.text) > self.most_characters):
                yield batch
                batch, size = [], 0
            batch.append(item)
            size += len(item.text)
        if len(batch) >= (1 if by_name else self.fewest_items):
            yield batch

    def is_current(self, session: "Session", keys: Sequence[str]) -> bool:
        return {item.key for item in self.backlog(session)}.issuperset(keys)

    def keep(self, session: "Session", batch: str, keys: Sequence[str], answer: Any) -> Kept:
        items = {item.key: item for item in self.backlog(session)}
        return Kept(self.store(session, batch, [items.get(key) for key in keys], answer))
