"""Gather the mentions that say one thing, in the same words or in others, and keep routine output apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from vaultdream.passes.promote import sentence_kinds
from vaultdream.passes.promote.mentions import Mention

# On this many days in a row in the same words, it is part of a template and no longer being said.
STREAK = {"decision": 7, "choice": 4, "statement": 4, "event": 2, "terse": 3}
TERSE = 5  # Words, as in "Server load is low".
CHANGING = 3  # With this many different sets of numbers, a line is a measurement.
NEAREST = 20  # How many of the latest sentences with a term are compared through it.


@dataclass(frozen=True, eq=False)
class Theme:
    mentions: tuple[Mention, ...]  # Oldest first.
    routine: str = ""  # Why it is routine output, if it is.
    rival: Mention | None = None  # A later decision on much the same subject.

    @cached_property
    def lead(self) -> Mention:
        """The wording that would be promoted: the latest decision, since minds change."""
        return min(reversed(self.mentions), key=lambda each: sentence_kinds.KINDS.index(each.kind))

    @property
    def days_in_full(self) -> int:
        """The days on which all of that wording's content was said."""
        return _days(each for each in self.mentions if self.lead.gist.is_in(each.gist))


def of(mentions: list[Mention], enough_days: int) -> list[Theme]:
    found, rest = [], []
    for same in _grouped(mentions, lambda each: sentence_kinds.shape(each.text)):
        if why := _routine(same):
            found.append(Theme(tuple(same), why))
        else:
            rest += same
    rest.sort(key=_order)
    # What has come up often enough by itself is not blurred by what merely resembles it.
    sayings = _grouped(rest, lambda each: each.gist)
    firm = [same for same in sayings if _days(same) >= max(enough_days, 2)]
    loose = [same for same in sayings if _days(same) < max(enough_days, 2)]
    decisions = [each for each in rest if each.kind == "decision"]
    for group in (*firm, *_alike(loose)):
        theme = Theme(tuple(sorted(group, key=_order)))
        kinds = Counter(each.kind for each in group)
        lasts = kinds["decision"] or 2 * (kinds["choice"] + kinds["statement"]) > len(group) or _days(group) == 1
        why = "" if lasts else "it only tells what happened"
        found.append(Theme(theme.mentions, why, _rival(theme, decisions) if len(group) > 1 else None))
    return found


def _routine(same: list[Mention]) -> str:
    kind = min((each.kind for each in same), key=sentence_kinds.KINDS.index)
    if kind == "output":
        return "it reads like the report of a job"
    values = Counter(each.gist.values for each in same)
    if len(values) >= CHANGING and not (kind == "decision" and values[same[-1].gist.values] >= CHANGING):
        return "only its numbers change"
    if kind == "event" and _days(same) > 1:
        return "the same thing happened again"
    days = {each.day.toordinal() for each in same}
    streak = STREAK["terse" if kind == "statement" and len(sentence_kinds.shape(same[0].text)) <= TERSE else kind]
    is_daily = any(days.issuperset(range(day, day + streak)) for day in days)
    return "it is written every day in the same words" if is_daily else ""


def _alike(sayings: list[list[Mention]]) -> Iterator[list[Mention]]:
    """Each saying joins the group that it is most like. It has to be like half of it, so that subjects do not drift."""
    groups: list[list[Mention]] = []
    having: dict[str, list[int]] = defaultdict(list)
    for same in sayings:
        gist = same[0].gist
        shared = Counter(number for term in sorted(gist.terms) for number in set(having[term][-NEAREST:]))
        fitting = (
            number
            for number, terms in shared.most_common(NEAREST)
            if terms > 1 and 2 * sum(gist.is_like(each.gist) for each in groups[number]) >= len(groups[number])
        )
        number = next(fitting, len(groups))
        if number == len(groups):
            groups.append([])
        groups[number] += same
        for term in gist.terms:
            having[term].append(number)
    yield from groups


def _rival(theme: Theme, decisions: list[Mention]) -> Mention | None:
    lead = theme.lead
    for other in reversed(decisions):
        if _order(other) <= _order(lead):
            break
        if other.gist.is_like(lead.gist) and not lead.gist.is_in(other.gist):
            return other
    return None


def _grouped(mentions: list[Mention], key: Callable[[Mention], Hashable]) -> list[list[Mention]]:
    groups = defaultdict(list)
    for mention in mentions:
        groups[key(mention)].append(mention)
    return list(groups.values())


def _days(mentions: Iterable[Mention]) -> int:
    return len({each.day for each in mentions})


def _order(mention: Mention) -> tuple[object, ...]:
    return mention.day, mention.path, mention.line
