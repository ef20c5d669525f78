"""The steps of the supersede pass."""

from vaultdream.passes.dream.precedence import to_the_model
from vaultdream.passes.pair_verdicts import ruled
from vaultdream.passes.supersede import conflicts, next_steps, removals

STEPS = (
    to_the_model(next_steps.labelled),
    next_steps.in_prose,
    to_the_model(ruled(conflicts.conflicts)),
    ruled(conflicts.disproved),
    removals.propose,
)
