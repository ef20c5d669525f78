"""What the user typed goes into the log, and into memory only as a proposal."""

from collections.abc import Iterator

from vaultdream.model import Change
from vaultdream.passes.memory import Memory


def log(memory: Memory) -> Iterator[Change]:
    yield from ()


def propose(memory: Memory) -> Iterator[Change]:
    yield from ()
