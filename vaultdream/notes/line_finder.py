"""Find a line among all the lines of memory, however it is indented or marked."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from vaultdream.model import Lines


class LineFinder:
    """An index of the lines of some texts. Two lines are the same if `form` returns the same for both."""

    def __init__(self, texts: Iterable[Lines], form: Callable[[str], str]) -> None:
        self._texts, self._form = texts, form

    def places(self, wanted: str) -> list[tuple[int, int]]:
        """Return where the lines of this form stand, each as the number of its text and the number of its line."""
        return self._index.get(wanted, [])

    @cached_property
    def _index(self) -> dict[str, list[tuple[int, int]]]:
        found = defaultdict(list)
        for number, text in enumerate(self._texts):
            for at, line in enumerate(text):
                found[self._form(line)].append((number, at))
        return found
