"""Find the statements that are alike enough to compare, in time that grows with their number and not its square."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, permutations
from math import log
from operator import attrgetter

from vaultdream.passes import statements
from vaultdream.passes.memory import Memory
from vaultdream.passes.statements import Statement

TOO_COMMON = 40  # A word in more statements than this does not tell them apart.
PARTNERS = 4  # A statement picks at most so many others.
FAIR_SHARE = 0.25  # A partner has at least this share of the weight of a statement's rare words.
SMALL_NOTE = 4  # In a note with no more statements than this, every two are compared.
# The weight of a word, by the number of statements that have it.
WEIGHTS = [0, *(round(100 * log(1 + TOO_COMMON / times)) for times in range(1, TOO_COMMON + 1))]


def alike(memory: Memory, least: float = 0.0) -> Iterator[tuple[Statement, Statement]]:
    """Yield each statement with each of its closest partners, so that a pair may come in both orders.

    The second has all of the first one's content words, or the two have the share `least` of theirs in common.
    """
    for statement, others in memory.per_state(_partners).items():
        own = set(statement.content)
        for other in others:
            shared = len(own.intersection(other.content))
            if shared == len(own) or shared >= least * (len(own) + len(other.content) - shared):
                yield statement, other


def in_order(memory: Memory) -> Iterator[tuple[Statement, Statement]]:
    """Yield the pairs of partners in which the first is the older."""
    for statement, others in memory.per_state(_partners).items():
        yield from ((statement, other) for other in others if statement.is_before(other))


def partners(memory: Memory, statement: Statement) -> list[Statement]:
    """Return the statements that are most like this one, and those that it is most like."""
    return memory.per_state(_partners).get(statement, [])


def _partners(memory: Memory) -> dict[Statement, list[Statement]]:
    compared = [statement for statement in statements.of(memory) if statement.content]
    pairs: dict[Statement, list[Statement]] = defaultdict(list)
    for statement, other in chain(_sharing_rare_words(compared), _in_small_notes(compared)):
        pairs[statement].append(other)
        pairs[other].append(statement)
    position = {statement: number for number, statement in enumerate(compared) if statement in pairs}
    return {statement: sorted(set(pairs[statement]), key=position.__getitem__) for statement in position}


def _in_small_notes(compared: Sequence[Statement]) -> Iterator[tuple[Statement, Statement]]:
    for _, group in groupby(compared, attrgetter("note")):
        if len(in_note := list(group)) <= SMALL_NOTE:
            yield from permutations(in_note, 2)


def _sharing_rare_words(compared: Sequence[Statement]) -> Iterator[tuple[Statement, Statement]]:
    having: dict[str, list[Statement]] = defaultdict(list)
    for statement in compared:
        for word in statement.content:
            having[word].append(statement)
    rare = {word: holders for word, holders in having.items() if len(holders) <= TOO_COMMON}
    for statement in compared:
        for other in _closest(statement, (rare[word] for word in statement.content if word in rare)):
            yield statement, other


def _closest(statement: Statement, holders_by_word: Iterable[Sequence[Statement]]) -> list[Statement]:
    """Return the statements that share most of this one's rare words, given the statements that have each of them."""
    shared: dict[Statement, int] = {}
    for holders in sorted(holders_by_word, key=len):
        weight = WEIGHTS[len(holders)]
        for holder in holders:
            shared[holder] = shared.get(holder, 0) + weight
    least = FAIR_SHARE * shared.pop(statement, 0)
    best = [other for other, weight in shared.items() if weight >= least]
    return sorted(best, key=shared.__getitem__, reverse=True)[:PARTNERS]
