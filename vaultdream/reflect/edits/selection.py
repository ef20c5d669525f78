"""Which passages go into a batch: those that the model has not read, and those of the rest that bear on them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import groupby

from vaultdream.language.words import stem, words
from vaultdream.passes.memory import Memory
from vaultdream.reflect.edits.passages import Passage

OWN_SHARE = 0.7  # Of a batch that cannot hold the whole folder. The rest is for context.
SHORT_NOTE = 4_000  # Bytes. A note up to this size is shown whole if anything in it is new.
LEAST_CONTEXT = 6_000  # Bytes of context that even a small change may bring along.


def parts(every: Sequence[Passage], held: Set[str], budget: int) -> Iterator[list[Passage]]:
    """Yield the unread passages, in parts that fit the budget. A note is cut only if it does not fit a part alone."""
    room = budget if sum(passage.size for passage in every) <= budget else int(budget * OWN_SHARE)
    part: list[Passage] = []
    used = 0
    for note, group in groupby(every, lambda passage: passage.note):
        free = [passage for passage in group if passage.key() not in held]
        due = [passage for passage in free if passage.is_unread]
        if due and not note.is_index and _size(free) <= SHORT_NOTE:
            due = free
        for unit in [due] if _size(due) <= room else [[passage] for passage in due]:
            if part and unit and used + _size(unit) > room:
                yield part
                part, used = [], 0
            part += unit
            used += _size(unit)
    if part:
        yield part


def context(memory: Memory, every: Sequence[Passage], own: Sequence[Passage], said: str, budget: int) -> list[Passage]:
    """Return the index and the passages most like the batch's own. A small change brings only a little along."""
    keys, size = {passage.key() for passage in own}, _size(own)
    others = [passage for passage in every if passage.key() not in keys]
    room = min(budget - size, max(LEAST_CONTEXT, 2 * size))
    index = [passage for passage in others if passage.note.is_index]
    if _size(index) > room * 0.7:
        lines = {at for passage in own for note, at in memory.mentioned_in.get(passage.note.path, ()) if note.is_index}
        index = [passage for passage in index if any(row.start in lines for row in passage.rows)]
    chosen: dict[str, Passage] = {}
    for passage in (*index, *_most_alike(others, [*(passage.text for passage in own), said])):
        if passage.key() not in chosen and passage.size <= room:
            chosen[passage.key()] = passage
            room -= passage.size
    return list(chosen.values())


def _most_alike(candidates: Sequence[Passage], texts: Sequence[str]) -> list[Passage]:
    ranked = ranking([passage.text for passage in candidates], texts)
    return [candidates[at] for at in ranked]


def ranking(candidates: Sequence[str], texts: Sequence[str]) -> list[int]:
    """Return the positions of the candidates that share a rare word with the texts, the most alike first."""
    stems, wanted = [_stems(text) for text in candidates], [_stems(text) for text in texts]
    counts = Counter(word for each in (*stems, *wanted) for word in each)
    rare = max(4, (len(stems) + len(wanted)) // 10)
    weights = {word: 1 / counts[word] for word in set().union(*wanted) if counts[word] <= rare}
    scores = [sum(weights.get(word, 0) for word in each) / math.sqrt(len(each) + 10) for each in stems]
    return sorted((at for at, score in enumerate(scores) if score), key=lambda at: -scores[at])


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words(text) if not word.isdigit()}


def _size(passages: Sequence[Passage]) -> int:
    return sum(passage.size for passage in passages)
