"""Daily notes go into the log on their days."""

from collections.abc import Iterator

from vaultdream.model import Change
from vaultdream.passes.memory import Memory


def log(memory: Memory) -> Iterator[Change]:
    yield from ()
