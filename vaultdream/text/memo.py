"""What has been worked out about a text, kept by its content, so that the next sync need not parse it again.

A fact depends on nothing but the text and its own arguments. So this is a cache, and never changes a result.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache, cached_property
from typing import Any, TypeVar

from vaultdream.model import Lines
from vaultdream.text.words import digest

T = TypeVar("T")
Facts = dict[Hashable, Any]

_known: dict[str, Facts] = {}
_new: set[str] = set()
_keys: dict[tuple[str, Lines], str] = {}


class Knowing:
    """A text with facts."""

    content_key: str

    @cached_property
    def facts(self) -> Facts:
        return _known.setdefault(self.content_key, {})

    def fact(self, work: Callable[..., T], *given: Hashable) -> T:
        name = (_name(work), *given) if given else _name(work)
        try:
            found: T = self.facts[name]
        except KeyError:
            found = work(self, *given)
            self.learn(name, found)
        return found

    def knows(self, work: Callable[..., object]) -> bool:
        return _name(work) in self.facts

    def learn(self, name: Hashable, value: object) -> None:
        self.facts[name] = value
        _new.add(self.content_key)


def key_of(path: str, lines: Lines) -> str:
    if not (key := _keys.get((path, lines))):
        key = _keys[path, lines] = digest(path, *lines, length=24)
    return key


def start_from(stored: Mapping[str, Facts], recent: Mapping[str, Facts] = {}) -> None:
    for each in (_keys, _known, _new):
        each.clear()
    _known.update({**stored, **recent})
    _new.update(recent)


def about(keys: Iterable[str]) -> tuple[dict[str, Facts], dict[str, Facts]]:
    """All that is known about these texts, and the part that is recent."""
    found = {key: _known[key] for key in keys if key in _known}
    return found, {key: found[key] for key in _new if key in found}


@cache
def _name(work: Callable[..., Any]) -> str:
    return f"{work.__module__}.{work.__name__}"
