"""Archive what the agent wrote and removed between two cycles."""

from collections.abc import Iterator

from vaultdream.model import Change
from vaultdream.passes.memory import Memory


def rescue(memory: Memory) -> Iterator[Change]:
    yield from ()
