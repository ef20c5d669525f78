"""Every pass, listed once and in the order in which they run. Quick commands read this list, so it imports no pass."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from vaultdream.model import Change

if TYPE_CHECKING:
    from vaultdream.passes.memory import Step


class Pass(NamedTuple):
    name: str  # What `--include` takes, and what each of its changes has as its `rule`.
    action: str  # The word for one of its changes, on the Review page and in the terminal.
    module: str = ""  # The module in `passes` that has its `STEPS`.
    yields_to_a_model: bool = False  # Where the user's model edits, what the pass would archive is only proposed.
    is_optional: bool = False  # A sync that leaves it out still counts as a whole consolidation.

    @property
    def steps(self) -> "tuple[Step, ...]":
        return import_module(f"{__package__}.{self.module}").STEPS if self.module else ()


PASSES = (
    # These two take in what others did, so the plan runs them once, before any step. They prune nothing.
    Pass("rescue", "Rescue"),
    Pass("edits", "Edit"),
    Pass("signals", "Remember", "signals"),
    Pass("dates", "Add a date", "relative_dates"),
    # Stories go before the passes that take single lines, so that an entry holds its story whole.
    Pass("stories", "Archive", "stories.steps", yields_to_a_model=True),
    Pass("duplicates", "Merge", "duplicates", yields_to_a_model=True),
    Pass("supersede", "Retire", "supersede.steps", yields_to_a_model=True),
    Pass("promote", "Promote", "promote"),
    Pass("stale", "Update", "stale.proposals", is_optional=True),
    Pass("index", "Index", "index.steps"),
)
NAMES = tuple(listed.name for listed in PASSES)
CAPTURE = tuple(listed.name for listed in PASSES if not listed.module)
"""The passes that may run while the agent works."""
CONSOLIDATION = tuple(listed.name for listed in PASSES if listed.module and not listed.is_optional)
"""The passes that make a sync a whole consolidation."""


def action_of(change: Change) -> str:
    """Return the word for what a change does."""
    if change.returns:
        return "Bring back"
    if change.rule == "signals" and change.entries:
        return "Correct"
    return next(listed.action for listed in PASSES if listed.name == change.rule)
