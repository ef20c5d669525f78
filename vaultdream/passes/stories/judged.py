"""Archive the sentences that the user's model has labelled as story."""

from collections.abc import Iterator

from vaultdream.model import Change
from vaultdream.passes.memory import Memory


def archive(memory: Memory) -> Iterator[Change]:
    yield from ()
