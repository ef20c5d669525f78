"""Where a model edits, the rules do not get to a passage first, and do not overrule a model that left it in place."""

from collections.abc import Iterator
from functools import wraps

from vaultdream.model import Change, Notice, Question
from vaultdream.passes.dream import read_lines
from vaultdream.passes.memory import Memory, Step

DOUBT = 0.2


def to_the_model(step: Step) -> Step:
    """Return the step, with what it would archive from a model's notes turned into proposals."""

    @wraps(step)
    def yielding(memory: Memory) -> Iterator[Change | Notice | Question]:
        settings = memory.settings
        will_be_read = settings.dream_edits == "apply" and bool(settings.runner)
        may_have_edited = settings.dream_edits == "apply" or not (settings.dream_edits or settings.runner)
        for found in step(memory):
            if not (isinstance(found, Change) and found.entries and may_have_edited):
                yield found
                continue
            was_read = bool(memory.verdicts.read) and not memory.per_note(read_lines.has_news, memory.notes[found.path])
            is_a_guess = found.doubt and found.rule == "stories"
            if not (was_read and is_a_guess):
                yield found._replace(doubt=found.doubt or DOUBT) if was_read or will_be_read else found

    return yielding
