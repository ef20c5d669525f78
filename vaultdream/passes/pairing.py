"""Find the statements that are alike enough to compare, in time that grows with their number and not its square."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from math import log

from vaultdream.passes import statements
from vaultdream.passes.memory import Memory
from vaultdream.passes.statements import Statement
from vaultdream.text.note import Note

TOO_COMMON = 40
PARTNERS = 4
SMALL_NOTE = 4


def alike(memory: Memory, least: float = 0.0) -> Iterator[tuple[Statement, Statement]]:
    """Each statement with its closest partners, in both orders, where one of the two is in an awake note.

    The second has to have all of the first one's content words, or the two `least` of theirs in common.
    """
    places, texts, pairs = memory.per_state(_pairs)
    for one in sorted(pairs):
        own = set(texts[one])
        for other in sorted(set(pairs[one])):
            shared = len(own.intersection(texts[other]))
            if shared == len(own) or shared >= least * (len(own) + len(texts[other]) - shared):
                yield _at(memory, *places[one]), _at(memory, *places[other])


def in_order(memory: Memory) -> Iterator[tuple[Statement, Statement]]:
    """Those of the pairs of which the first is the older."""
    places, _, pairs = memory.per_state(_pairs)
    for one in sorted(pairs):
        for other in sorted(set(pairs[one])):
            if statements.may_be_in_order(memory, places[one][0], places[other][0]):
                older, newer = _at(memory, *places[one]), _at(memory, *places[other])
                if older.is_before(newer):
                    yield older, newer


def _at(memory: Memory, note: Note, number: int) -> Statement:
    return statements.in_note(memory, note)[number]


def partners(memory: Memory, statement: Statement) -> list[Statement]:
    return memory.per_state(_partners).get(statement, [])


def _partners(memory: Memory) -> dict[Statement, list[Statement]]:
    found: dict[Statement, list[Statement]] = {}
    for one, other in alike(memory):
        found.setdefault(one, []).append(other)
    return found


def _pairs(memory: Memory) -> tuple[list[tuple[Note, int]], list[tuple[str, ...]], Mapping[int, Iterable[int]]]:
    sketches = statements.sketches(memory) if memory.awake else {}
    places = [(note, at) for note, sketch in sketches.items() for at, words in enumerate(sketch.content) if words]
    texts = [words for sketch in sketches.values() for words in sketch.content if words]
    awake = {number for number, (note, _) in enumerate(places) if note.path not in memory.asleep}
    index = _Index(texts)
    near = index.sharing_a_word_with(awake)
    index.sharing_a_word_with(near)
    pairs: dict[int, array[int]] = defaultdict(lambda: array("I"))
    for number in near | awake:
        others = [other for other in index.closest(number) if number in awake or other in awake]
        for other in (*others, *_neighbours(places, number)) if number in awake else others:
            pairs[number].append(other)
            pairs[other].append(number)
    return places, texts, pairs


def _neighbours(places: list[tuple[Note, int]], number: int) -> list[int]:
    """In a small note, every statement is compared with every other."""
    note = places[number][0]
    around = range(max(0, number - SMALL_NOTE), min(len(places), number + SMALL_NOTE + 1))
    found = [other for other in around if places[other][0] is note and other != number]
    return found if len(found) < SMALL_NOTE else []


class _Index:
    """Statements by their rarer words. A word is entered only once it is asked for."""

    def __init__(self, texts: list[tuple[str, ...]]) -> None:
        self._texts = texts
        self._unlisted = {word for word, times in Counter(chain.from_iterable(texts)).items() if times <= TOO_COMMON}
        self._having: dict[str, list[int]] = {}

    def sharing_a_word_with(self, numbers: Iterable[int]) -> set[int]:
        words = {word for number in numbers for word in self._texts[number]}
        new = words & self._unlisted
        self._unlisted -= new
        for number, text in enumerate(self._texts) if new else ():
            for word in () if new.isdisjoint(text) else new.intersection(text):
                self._having.setdefault(word, []).append(number)
        return {number for word in words for number in self._having.get(word, ())}

    def closest(self, number: int) -> Iterator[int]:
        shared: dict[int, int] = {}
        for having in filter(None, map(self._having.get, self._texts[number])):
            weight = round(100 * log(1 + TOO_COMMON / len(having)))
            for other in having:
                shared[other] = shared.get(other, 0) + weight
        best = sorted(shared, key=shared.__getitem__, reverse=True)[: PARTNERS + 1]
        return (other for other in best if other != number and shared[other] >= 0.25 * shared[number])
