"""Find the statements that are alike enough to compare, in time that grows with their number and not its square."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import accumulate, chain, repeat
from math import log
from typing import NamedTuple

from vaultdream.passes import statements
from vaultdream.passes.memory import Memory
from vaultdream.passes.statements import Sketch, Statement
from vaultdream.text.note import Note

TOO_COMMON = 40
PARTNERS = 4
FAIR_SHARE = 0.25
SMALL_NOTE = 4
# Of a word, by the number of statements that have it.
WEIGHTS = [0, *(round(100 * log(1 + TOO_COMMON / times)) for times in range(1, TOO_COMMON + 1))]


class _Pairs(NamedTuple):
    """Statements are numbered through all notes, and are made only if a pair is worth a look."""

    notes: list[Note]
    places: list[int]  # In its note.
    words: "_Words"
    partners: Mapping[int, Iterable[int]]

    def each(self) -> Iterator[tuple[int, list[int]]]:
        return ((one, sorted(set(self.partners[one]))) for one in sorted(self.partners))

    def statement(self, memory: Memory, number: int) -> Statement:
        return statements.in_note(memory, self.notes[number])[self.places[number]]


def alike(memory: Memory, least: float = 0.0) -> Iterator[tuple[Statement, Statement]]:
    """Each statement with its closest partners, in both orders.

    The second has to have all of the first one's content words, or the two `least` of theirs in common.
    """
    found = memory.per_state(_pairs)
    for one, others in found.each():
        own = set(found.words.of(one))
        for other in others:
            shared = len(own.intersection(theirs := found.words.of(other)))
            if shared == len(own) or shared >= least * (len(own) + len(theirs) - shared):
                yield found.statement(memory, one), found.statement(memory, other)


def in_order(memory: Memory) -> Iterator[tuple[Statement, Statement]]:
    """Those of the pairs of which the first is the older."""
    found = memory.per_state(_pairs)
    span = cache(partial(statements.span_of_days, memory))
    for one, others in found.each():
        first = span(found.notes[one])[0]
        for other in others:
            last = span(found.notes[other])[1]
            if not (first and last) or first < last:
                older, newer = found.statement(memory, one), found.statement(memory, other)
                if older.is_before(newer):
                    yield older, newer


def partners(memory: Memory, statement: Statement) -> list[Statement]:
    return memory.per_state(_partners).get(statement, [])


def _partners(memory: Memory) -> dict[Statement, list[Statement]]:
    found: dict[Statement, list[Statement]] = {}
    for one, other in alike(memory):
        found.setdefault(one, []).append(other)
    return found


def _pairs(memory: Memory) -> _Pairs:
    sketches = statements.sketches(memory)
    compared = [sketch.compared for sketch in sketches.values()]
    notes, places = list(chain.from_iterable(map(repeat, sketches, map(len, compared)))), list(chain(*compared))
    words = _Words(sketches.values())
    having = words.rare()
    pairs: dict[int, array[int]] = defaultdict(lambda: array("I"))
    for number in range(len(notes)):
        lists = [having[word] for word in words.of(number) if word in having]
        for other in _closest(number, lists) + _neighbours(notes, number):
            pairs[number].append(other)
            pairs[other].append(number)
    return _Pairs(notes, places, words, pairs)


def _neighbours(notes: list[Note], number: int) -> list[int]:
    """In a small note, every statement is compared with every other."""
    start = max(0, number - SMALL_NOTE)
    around = notes[start : number + SMALL_NOTE + 1]
    if around.count(notes[number]) > SMALL_NOTE:
        return []
    return [other for other, note in enumerate(around, start) if note is notes[number] and other != number]


class _Words:
    """The content words of all statements, in one row. Two words with one checksum only add a pair to look at."""

    def __init__(self, sketches: Collection[Sketch]) -> None:
        self._row = array("I", b"".join([sketch.content for sketch in sketches]))
        self._ends = array("I", accumulate(chain.from_iterable([sketch.sizes for sketch in sketches])))

    def of(self, number: int) -> Sequence[int]:
        return self._row[self._ends[number - 1] if number else 0 : self._ends[number]]

    def rare(self) -> dict[int, "array[int]"]:
        """The statements that have each word, for the words that are rare enough to tell statements apart."""
        found: dict[int, array[int]] = defaultdict(lambda: array("I"))
        for number in range(len(self._ends)):
            for word in self.of(number):
                found[word].append(number)
        return {word: having for word, having in found.items() if len(having) <= TOO_COMMON}


def _closest(number: int, lists: Iterable[Sequence[int]]) -> list[int]:
    """The statements that share its rarest words. `lists` holds the statements that have each of its rare words."""
    lists = sorted(lists, key=len)
    weights = [WEIGHTS[len(having)] for having in lists]
    left, least = sum(weights), FAIR_SHARE * sum(weights)
    shared: dict[int, int] = {}
    for having, weight in zip(lists, weights, strict=True):
        # The commonest words weigh too little to bring in a statement by themselves.
        for other in having if left >= least else filter(shared.__contains__, having):
            shared[other] = shared.get(other, 0) + weight
        left -= weight
    best = [other for other, weight in shared.items() if weight >= least and other != number]
    return sorted(best, key=shared.__getitem__, reverse=True)[:PARTNERS]
