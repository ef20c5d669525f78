"""Find the statements that are alike enough to compare, in time that grows with their number and not its square."""

from collections import Counter
from collections.abc import Iterable, Iterator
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

    `least` is the share of the first one's content words that the second has to have.
    """
    places, texts, pairs = memory.per_state(_pairs)
    for one, other in pairs:
        if not least or len(set(texts[one]).intersection(texts[other])) >= least * len(texts[one]):
            (note, at), (other_note, other_at) = places[one], places[other]
            yield statements.in_note(memory, note)[at], statements.in_note(memory, other_note)[other_at]


def partners(memory: Memory, statement: Statement) -> list[Statement]:
    return memory.per_state(_partners).get(statement, [])


def _partners(memory: Memory) -> dict[Statement, list[Statement]]:
    found: dict[Statement, list[Statement]] = {}
    for one, other in alike(memory):
        found.setdefault(one, []).append(other)
    return found


def _pairs(memory: Memory) -> tuple[list[tuple[Note, int]], list[tuple[str, ...]], list[tuple[int, int]]]:
    sketches = statements.sketches(memory) if memory.awake else {}
    places = [(note, at) for note, sketch in sketches.items() for at, words in enumerate(sketch.content) if words]
    texts = [words for sketch in sketches.values() for words in sketch.content if words]
    awake = {number for number, (note, _) in enumerate(places) if note.path not in memory.asleep}
    index = _Index(texts)
    near = index.sharing_a_word_with(awake)
    index.sharing_a_word_with(near)
    pairs = {(number, other) for number in near for other in index.closest(number) if number in awake or other in awake}
    for number in awake:
        around = range(max(0, number - SMALL_NOTE), min(len(places), number + SMALL_NOTE + 1))
        neighbours = [other for other in around if places[other][0] is places[number][0]]
        pairs.update((number, other) for other in neighbours if other != number and len(neighbours) <= SMALL_NOTE)
    return places, texts, sorted(pairs | {(b, a) for a, b in pairs})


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
            for word in new.intersection(text):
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
