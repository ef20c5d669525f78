"""Propose tier 3 for one short note."""

from collections.abc import Iterator

from vaultdream.model import Change
from vaultdream.passes.memory import Memory


def propose(memory: Memory) -> Iterator[Change]:
    yield from ()
