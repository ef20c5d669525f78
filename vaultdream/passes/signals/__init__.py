"""What the user typed goes into the log, and into memory only as a proposal."""

from vaultdream.passes.signals.entries import is_new, log
from vaultdream.passes.signals.proposals import propose

__all__ = ["is_new", "log", "propose"]


STEPS = (propose,)
