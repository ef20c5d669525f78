"""Find the statements that are alike enough to compare, in time that grows with their number and not its square."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log

from vaultdream.passes import statements
from vaultdream.passes.memory import Memory
from vaultdream.passes.statements import Statement

MAX_WORDS = 60  # Rules about single statements say nothing about paragraphs.
TOO_COMMON = 40
PARTNERS = 4
SMALL_NOTE = 4


def alike(memory: Memory) -> list[tuple[Statement, Statement]]:
    """Each statement with its closest partners, in both orders."""
    return memory.per_state(_alike)


def _alike(memory: Memory) -> list[tuple[Statement, Statement]]:
    short = [each for each in statements.of(memory) if 2 <= len(each.words) <= MAX_WORDS and each.stands_alone]
    having: dict[str, list[int]] = defaultdict(list)
    by_note: dict[str, list[int]] = defaultdict(list)
    for number, statement in enumerate(short):
        by_note[statement.note.path].append(number)
        for word in dict.fromkeys(statement.said.content):
            having[word].append(number)
    pairs: set[tuple[int, int]] = set()
    for number, statement in enumerate(short):
        neighbours = by_note[statement.note.path]
        for other in (*_closest(number, statement, having), *(neighbours if len(neighbours) <= SMALL_NOTE else ())):
            pairs |= {(number, other), (other, number)} if other != number else set()
    return [(short[a], short[b]) for a, b in sorted(pairs)]


def _closest(number: int, statement: Statement, having: dict[str, list[int]]) -> Iterator[int]:
    shared: Counter[int] = Counter()
    own = dict.fromkeys(statement.said.content)
    total = 0
    for word in own:
        if len(having[word]) <= TOO_COMMON:
            weight = round(100 * log(1 + TOO_COMMON / len(having[word])))
            total += weight
            shared.update(dict.fromkeys(having[word], weight))
    return (other for other, weight in shared.most_common(PARTNERS + 1) if other != number and weight >= 0.25 * total)
