"""The steps of the supersede pass."""

from vaultdream.passes import next_steps, removals
from vaultdream.passes.dream.yielding import to_the_model
from vaultdream.passes.ruled_pairs import ruled
from vaultdream.passes.supersede import conflicts

STEPS = (
    to_the_model(next_steps.labelled),
    next_steps.in_prose,
    to_the_model(ruled(conflicts.conflicts)),
    ruled(conflicts.disproved),
    removals.propose,
)
