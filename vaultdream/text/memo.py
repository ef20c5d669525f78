"""What has been worked out about a text, kept by its content, so that the next sync need not parse it again.

A fact depends on nothing but the text and its own arguments. So this is a cache, and never changes a result.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache
from typing import Any, TypeVar

from vaultdream.model import Lines
from vaultdream.text.words import digest

T = TypeVar("T")
Work = TypeVar("Work", bound=Callable[..., object])
Facts = dict[Hashable, Any]
Keyed = tuple[Lines, str]

GENERAL = "general"  # The key of the facts that are about no text of the user's.
VERSIONS = 3  # Of one note, whose keys are kept at hand.

_known: dict[str, Facts] = defaultdict(dict)
_new: set[str] = set()
_discreet: set[str] = set()
_keys: dict[str, tuple[Keyed, ...]] = {}


class Knowing:
    """A text with facts."""

    def __init__(self, content_key: str = GENERAL) -> None:
        self.content_key, self.facts = content_key, _known[content_key]

    def fact(self, work: Callable[..., T], *given: Hashable) -> T:
        name = (_name(work), *given) if given else _name(work)
        try:
            found: T = self.facts[name]
        except KeyError:
            found = work(self, *given)
            self.learn(name, found)
        return found

    def knows(self, work: Callable[..., object], *given: Hashable) -> bool:
        return ((_name(work), *given) if given else _name(work)) in self.facts

    def learn(self, name: Hashable, value: object) -> None:
        """A function for a name says what that function would find."""
        self.facts[_name(name) if callable(name) else name] = value
        _new.add(self.content_key)


def discreet(work: Work) -> Work:
    """Marks work whose result has no word of a note's hidden lines, and may be kept even if there are some.

    Which lines are hidden can change, so work that depends on that takes them as an argument, if only as its key.
    """
    _discreet.add(_name(work))
    return work


def key_of(path: str, lines: Lines) -> str:
    versions = _keys.get(path, ())
    for text, key in versions:
        if text is lines or text == lines:
            return key
    key = digest(path, *lines, length=24)
    _keys[path] = ((lines, key), *versions)[:VERSIONS]
    return key


def one_copy(path: str, lines: Lines) -> Lines:
    """The same text as it is in memory already, if it is."""
    return next((text for text, _ in _keys.get(path, ()) if text == lines), lines)


def start_from(
    stored: Mapping[str, Facts], recent: Mapping[str, Facts], keys: Iterable[tuple[str, Lines, str]]
) -> None:
    for each in (_keys, _known, _new):
        each.clear()
    _known.update(stored)
    _known.update(recent)
    _new.update(recent)
    for path, lines, key in keys:
        _keys[path] = ((lines, key), *_keys.get(path, ()))


def about(keys: Iterable[str], with_secrets: Iterable[str]) -> tuple[dict[str, Facts], dict[str, Facts]]:
    """All that may be kept of what is known about these texts, and the part that is recent."""
    found = {key: _known[key] for key in (GENERAL, *keys) if key in _known}
    for key in _known.keys() & with_secrets:
        facts = _known[key].items()
        found[key] = {name: fact for name, fact in facts if (name[0] if isinstance(name, tuple) else name) in _discreet}
    return found, {key: found[key] for key in _new if key in found}


@cache
def _name(work: Callable[..., Any]) -> str:
    return f"{work.__module__}.{work.__name__}"
