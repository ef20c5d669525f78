"""A cache of what has been worked out about each text, kept by its content from one sync to the next.

A fact is the result of a function that reads nothing but the text and its own arguments. To lose one costs only time.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache
from typing import Any, TypeVar

from vaultdream.language.words import digest
from vaultdream.model import Lines

T = TypeVar("T")
Facts = dict[Hashable, Any]
Keyed = tuple[Lines, str]

GENERAL = "general"  # The key of the facts that are about no text of the user's.
VERSIONS = 3  # So many versions of one note have their keys kept at hand.

_known: dict[str, Facts] = defaultdict(dict)
_new: set[str] = set()
_keys: dict[str, tuple[Keyed, ...]] = {}


class Knowing:
    """A text whose facts are cached under its `content_key`."""

    def __init__(self, content_key: str = GENERAL, context: tuple[Hashable, ...] = ()) -> None:
        """`context` is whatever else changes how the text is read. A fact holds only in the context that it is from."""
        self.content_key, self.facts, self._context = content_key, _known[content_key], context

    def fact(self, work: Callable[..., T], *given: Hashable) -> T:
        """Return `work(self, *given)`, which is called only if its result is not known yet."""
        name = self._fact_name(work, given)
        if name not in self.facts:
            self.learn(name, work(self, *given))
        found: T = self.facts[name]
        return found

    def knows(self, work: Callable[..., object], *given: Hashable) -> bool:
        return self._fact_name(work, given) in self.facts

    def learn(self, name: Hashable, value: object) -> None:
        """Store a fact under a name. If the name is a function, the value is what that function would return."""
        self.facts[self._fact_name(name, ()) if callable(name) else name] = value
        _new.add(self.content_key)

    def _fact_name(self, work: Callable[..., object], given: tuple[Hashable, ...]) -> Hashable:
        return (_name(work), self._context, *given) if given or self._context else _name(work)


def key_of(path: str, lines: Lines) -> str:
    """Return the key under which the facts about this version of a note are kept."""
    versions = _keys.get(path, ())
    for text, key in versions:
        if text is lines or text == lines:
            return key
    key = digest(path, *lines, length=24)
    _keys[path] = ((lines, key), *versions)[:VERSIONS]
    return key


def one_copy(path: str, lines: Lines) -> Lines:
    """Return equal lines that are loaded already, if there are any, so that a text takes up room only once."""
    return next((text for text, _ in _keys.get(path, ()) if text == lines), lines)


def start_from(
    stored: Mapping[str, Facts], recent: Mapping[str, Facts], keys: Iterable[tuple[str, Lines, str]]
) -> None:
    """Replace all that is known by the facts that an earlier sync stored, and by the keys of its texts."""
    for table in (_keys, _known, _new):
        table.clear()
    _known.update(stored)
    _known.update(recent)
    _new.update(recent)
    for path, lines, key in keys:
        _keys[path] = ((lines, key), *_keys.get(path, ()))


def about(keys: Iterable[str], with_secrets: Iterable[str]) -> tuple[dict[str, Facts], dict[str, Facts]]:
    """Return the facts to store about these texts, and the recent ones among them.

    Any fact may quote its text, so there are none about the texts `with_secrets`.
    """
    withheld = set(with_secrets)
    found = {key: _known[key] for key in (GENERAL, *keys) if key in _known and key not in withheld}
    return found, {key: found[key] for key in _new if key in found}


@cache
def _name(work: Callable[..., Any]) -> str:
    if "<" in work.__qualname__:
        raise TypeError(f"{work.__qualname__} has no name of its own. Define it at the top of its module.")
    return f"{work.__module__}.{work.__qualname__}"
