"""What keeps coming back in daily notes rises into long-term memory."""

from vaultdream.passes.memory import Step

STEPS: tuple[Step, ...] = ()
