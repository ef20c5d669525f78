"""One quick look at each block of a note, to tell which are worth reading. Where it sees no phrase, there is none."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from functools import cache

from vaultdream.text import languages
from vaultdream.text.languages import Phrase
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.meaning import relative
from vaultdream.text.words import words

RELATIVE_DAY = "relative_day"
NONE = frozenset[str]()
# The lists that are rare enough for it to pay.
LOOKED_FOR = (
    *("done", "shelved", "reopened", "state_open", "success", "dead_end", "past", "teller"),
    *("open_label", "next_label", "status_label", "date_label", "ledger_label"),
)


class Glance:
    """Its kinds are those of `LOOKED_FOR`, in any language, and `RELATIVE_DAY`.

    The `header` is the note's name and frontmatter. It counts for the whole note, and for no block.
    """

    __slots__ = ("_at", "_starts", "kinds", "sizes", "spoken")

    def __init__(self, header: str, root: Block) -> None:
        every = words(header)
        starts: dict[str, list[int]] = defaultdict(list)
        in_header = _kinds(every)
        self._at: dict[int, frozenset[str]] = {}
        self.sizes = array("I", [0]) * (root.end + 1)  # The number of each block's own words, at its first line.
        for block in root.walk():
            every += (found := words(block.text))
            self.sizes[block.start] = len(found)
            if kinds := _kinds(found):
                self._at[block.start] = _shared(frozenset(kinds))
                for kind in kinds:
                    starts[kind].append(block.start)
        self._starts = {kind: tuple(lines) for kind, lines in starts.items()}
        self.spoken, self.kinds = _shared(languages.spoken_in(every)), _shared(frozenset((*starts, *in_header)))

    def at(self, block: Block, *kinds: str) -> bool:
        """In its own text."""
        return not self._at.get(block.start, NONE).isdisjoint(kinds)

    def within(self, block: Block, kind: str) -> int:
        """How many times such a phrase may stand in it or its children."""
        starts = self._starts.get(kind)
        return bisect_left(starts, block.end) - bisect_left(starts, block.start) if starts else 0


@cache
def _shared(kinds: frozenset[str]) -> frozenset[str]:
    """One copy for all that have it."""
    return kinds


def _kinds(found: list[str]) -> list[str]:
    """One for each phrase that is made of these words alone."""
    table, has = _by_longest_word(), (found if len(found) < 100 else set(found)).__contains__
    return [
        kind
        for word in filter(table.__contains__, found)
        for kind, phrase in table[word]
        if len(phrase) == 1 or all(map(has, phrase))
    ]


@cache
def _by_longest_word() -> dict[str, list[tuple[str, Phrase]]]:
    listed = [(kind, phrase) for kind in LOOKED_FOR for phrase in languages.phrases(kind, languages.ALL)]
    table = defaultdict(list)
    for kind, phrase in dict.fromkeys((*listed, *((RELATIVE_DAY, each) for each in relative.fixed_words()))):
        table[max(phrase, key=len)].append((kind, phrase))
    return dict(table)
