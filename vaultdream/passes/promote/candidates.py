"""A candidate, with its score, its gates and the one verdict that both the pass and its explanation go by."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Literal, NamedTuple

from vaultdream.language.words import count, words
from vaultdream.model import Change, Recall
from vaultdream.notes.budget import Content
from vaultdream.passes.memory import Memory, proposal_id
from vaultdream.passes.promote import score
from vaultdream.passes.promote.score import Sighting

Verdict = Literal["promote", "propose", "hold"]


class Gate(NamedTuple):
    name: str
    passed: bool
    detail: str
    firm: bool = True  # A candidate that fails only gates that are not firm is proposed.


class Source(NamedTuple):
    entry: str
    day: date
    note: str
    line: int | None = None


Asked = Callable[[str, tuple[Source, ...], int], bool]
"""From a passage's text, its sources and how often it came up: whether the user wants to see it judged."""


class Candidate(NamedTuple):
    kind: str  # What its wording is, or "return" for an archived entry.
    text: str
    sources: tuple[Source, ...]
    times: int  # How often it came up.
    parts: dict[str, float]
    gates: tuple[Gate, ...]
    change: Change
    accepted: bool = False

    @property
    def score(self) -> float:
        return score.total(self.parts)

    @property
    def failed(self) -> list[Gate]:
        """The firm ones first."""
        return sorted((gate for gate in self.gates if not gate.passed), key=lambda gate: not gate.firm)

    @property
    def verdict(self) -> Verdict:
        if self.failed and self.failed[0].firm:
            return "hold"
        return "propose" if self.failed and not self.accepted else "promote"

    @property
    def reason(self) -> str:
        if self.verdict == "promote":
            return "you accepted it" if self.failed else "it passes every gate"
        return self.failed[0].detail

    @property
    def proposal(self) -> str:
        return proposal_id(self.change.about)


def looked_up(recalls: Sequence[Recall]) -> list[Sighting]:
    """One session that asks the same thing twice has recalled it once."""
    once = dict.fromkeys((each.day, each.session, " ".join(words(each.query))) for each in recalls)
    return [Sighting(day, score.DELIBERATE, query) for day, _, query in once]


def evidence_gates(memory: Memory, sightings: Sequence[Sighting]) -> list[Gate]:
    wanted, spread, age = memory.settings, score.spread(sightings), score.age(sightings, memory.today)
    return [
        Gate(
            "recalls",
            len(sightings) >= wanted.promote_recalls,
            f"it came up {count(len(sightings), 'time')}, and needs {wanted.promote_recalls}",
        ),
        Gate(
            "days",
            spread >= wanted.promote_days,
            f"its distinct days or queries are {spread}, and it needs {wanted.promote_days}",
        ),
        Gate(
            "age",
            age <= wanted.promote_max_age,
            f"it last came up {count(age, 'day')} ago, and the limit is {wanted.promote_max_age}",
        ),
    ]


def how_often(sightings: Sequence[Sighting]) -> str:
    """For the Review page, which must not change with time alone."""
    return f"{count(len(sightings), 'time')} on {count(len({each.day for each in sightings}), 'day')}"


def fits(path: str, size: Content) -> Gate:
    return Gate("budget", size.loads, f"with it {path} has {size.characters:,} of {size.budget:,} characters")


def either(name: str, fault: str, otherwise: str, firm: bool = True) -> Gate:
    return Gate(name, not fault, fault or otherwise, firm)


def turned_down(memory: Memory, keys: Sequence[str]) -> str:
    if memory.record.declined.intersection(keys):
        return "you undid it. `vaultdream sync --redo` does it again"
    rejected = memory.record.rejected | memory.verdicts.rejected
    return "you rejected it" if rejected and rejected.intersection(map(proposal_id, keys)) else ""


def closed(memory: Memory, path: str) -> str:
    """Why that note cannot be written to, if it cannot."""
    note = memory.notes.get(path)
    if not memory.settings.prune:
        return "memory is only mirrored, by the setting `prune` or `branches`"
    if path in memory.skipped:
        return f"{path} could not be read"
    return f"{path} is pinned, private or read-only" if note and not memory.may_edit(note) else ""
