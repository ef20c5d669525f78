"""Find the statements that are alike enough to compare, in time that grows with their number and not its square."""

from array import array
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import accumulate, chain, compress, count, repeat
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
STRETCH = 256  # Words that are passed over at once.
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
    """Each statement with its closest partners, in both orders, where one of the two is in an awake note.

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
    sketches = statements.sketches(memory) if memory.awake else {}
    compared = [sketch.compared for sketch in sketches.values()]
    notes, places = list(chain.from_iterable(map(repeat, sketches, map(len, compared)))), list(chain(*compared))
    is_awake = list(map(set(memory.awake).__contains__, notes))
    awake, index = list(compress(count(), is_awake)), _Index(words := _Words(sketches.values()))
    index.enter(awake)
    near = [] if all(is_awake) else [number for number in index.drawn_to(awake) if not is_awake[number]]
    pairs: dict[int, array[int]] = defaultdict(lambda: array("I"))
    for number in (*awake, *near):
        closest = index.closest(number)
        for other in closest + _neighbours(notes, number) if is_awake[number] else closest:
            if is_awake[number] or is_awake[other]:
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

    def having(self, wanted: set[int]) -> dict[int, "array[int]"]:
        """The statements with each. A word that is too common is looked for no further, and has none."""
        found, row, ends = {word: array("I") for word in wanted}, self._row, self._ends
        for start in range(0, len(row), STRETCH) if wanted else ():
            if wanted.isdisjoint(stretch := row[start : start + STRETCH]):
                continue
            number = bisect(ends, start)
            for at in compress(count(start), map(wanted.__contains__, stretch)):
                while ends[number] <= at:
                    number += 1
                (having := found[row[at]]).append(number)
                if len(having) > TOO_COMMON:
                    wanted.remove(row[at])
                    del having[:]
        return found


class _Index:
    """Statements by their rarer words. A word is entered only once it is needed."""

    def __init__(self, words: _Words) -> None:
        self._words = words
        self._having: dict[int, array[int]] = {}

    def enter(self, numbers: Iterable[int]) -> None:
        """The words of these statements."""
        words = set(chain.from_iterable(map(self._words.of, numbers)))
        self._having |= self._words.having(words.difference(self._having))

    def drawn_to(self, numbers: Iterable[int]) -> list[int]:
        """The statements that may have one of these among their closest."""
        most: dict[int, int] = {}
        for number in numbers:
            shared = dict[int, int]()
            for having in self._lists(number):
                shared |= {other: shared.get(other, 0) + WEIGHTS[len(having)] for other in having}
            most |= {other: weight for other, weight in shared.items() if weight > most.get(other, 0)}
        self.enter(most)
        return sorted(
            other for other, weight in most.items() if weight >= FAIR_SHARE * sum(_weights(self._lists(other)))
        )

    def closest(self, number: int) -> list[int]:
        """Those that share its rarest words, for a fair share of what all its words weigh."""
        lists = sorted(self._lists(number), key=len)
        weights = list(_weights(lists))
        left, least = sum(weights), FAIR_SHARE * sum(weights)
        shared: dict[int, int] = {}
        for having, weight in zip(lists, weights, strict=True):
            # The commonest words weigh too little to bring in a statement by themselves.
            for other in having if left >= least else filter(shared.__contains__, having):
                shared[other] = shared.get(other, 0) + weight
            left -= weight
        best = [other for other, weight in shared.items() if weight >= least and other != number]
        return sorted(best, key=shared.__getitem__, reverse=True)[:PARTNERS]

    def _lists(self, number: int) -> Iterator[Sequence[int]]:
        """For each of its rarer words, the statements that have it."""
        return filter(None, map(self._having.__getitem__, self._words.of(number)))


def _weights(lists: Iterable[Sequence[int]]) -> Iterator[int]:
    return map(WEIGHTS.__getitem__, map(len, lists))
