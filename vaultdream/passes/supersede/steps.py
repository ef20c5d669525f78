"""The steps of the supersede pass."""

from vaultdream.passes.pair_verdicts import ruled
from vaultdream.passes.supersede import conflicts, next_steps, removals

STEPS = (
    next_steps.labelled,
    next_steps.in_prose,
    ruled(conflicts.conflicts),
    ruled(conflicts.disproved),
    removals.propose,
)
