"""Look for a line among all the lines of memory, without working out the form of each for the sake of a few."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from vaultdream.lazy import cached_property
from vaultdream.model import Lines
from vaultdream.text.patterns import lazily
from vaultdream.text.words import nfc

LETTERS = lazily(r"[^\W\d_]+")
SEARCHES = 12  # After so many, an index is quicker.


class LineFinder:
    """`form` is how lines are compared. It may drop marks and space, but it keeps each word whole."""

    def __init__(self, texts: Iterable[Lines], form: Callable[[str], str]) -> None:
        self._source, self._form, self._searches = texts, form, 0

    def places(self, wanted: str) -> list[tuple[int, int]]:
        """The number of each text that has a line of this form, and of that line."""
        self._searches += 1
        if self._searches > SEARCHES:
            return self._index.get(wanted, [])
        longest = sorted(LETTERS.findall(wanted), key=len)[-4:]
        # Such a word is spelt alike in every normal form. A K may have been the sign for kelvin.
        plain = next((word for word in reversed(longest) if word.isascii() and "K" not in word), "")
        return [
            (number, at)
            for number, text in enumerate(self._texts)
            if plain in "\n".join(text)
            for at, line in enumerate(text)
            if plain in line and all(map(nfc(line).__contains__, longest)) and self._form(line) == wanted
        ]

    @cached_property
    def _texts(self) -> list[Lines]:
        return list(self._source)

    @cached_property
    def _index(self) -> dict[str, list[tuple[int, int]]]:
        found = defaultdict(list)
        for number, text in enumerate(self._texts):
            for at, line in enumerate(text):
                found[self._form(line)].append((number, at))
        return found
