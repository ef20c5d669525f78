"""What keeps coming back in daily notes rises into long-term memory, and what keeps being looked up may return."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vaultdream.language.words import count
from vaultdream.model import Change, Notice
from vaultdream.notes import budget
from vaultdream.passes.memory import Memory
from vaultdream.passes.promote import principles

if TYPE_CHECKING:
    from vaultdream.passes.promote.candidates import Asked, Candidate

DOUBT = 0.5


def judged(memory: Memory, asked: "Asked | None" = None) -> "list[Candidate]":
    """Every verdict comes from here. What has no chance is left out, unless it is `asked` for."""
    if memory.layout.has_index and not memory.evidence.recalls:
        return []
    from vaultdream.passes.promote import daily_themes, returned_entries

    return [*daily_themes.judged(memory, asked), *returned_entries.judged(memory)]


def promote(memory: Memory) -> Iterator[Change | Notice]:
    found = judged(memory)
    for each in found:
        if each.verdict != "hold":
            yield each.change._replace(doubt=DOUBT if each.verdict == "propose" else 0.0)
    if not memory.layout.has_index and (index := memory.index):
        size = budget.Content.of(index.lines, index.file.form, memory.settings.content_budget)
        waiting = sum([gate.name for gate in each.failed if gate.firm] == ["budget"] for each in found)
        if waiting or not size.loads:
            fault = f"no room for {count(waiting, 'promotion')}" if size.loads else "OpenClaw cuts off the rest"
            advice = "Shorten it, or raise `content_budget` with OpenClaw's own limit"
            yield Notice(
                "over-budget", index.path, f"has {size.characters:,} of {size.budget:,} characters: {fault}. {advice}"
            )


STEPS = (promote, principles.propose)
