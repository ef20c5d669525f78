"""What has been worked out about a text, kept by its content, so that the next sync need not parse it again.

A fact depends on nothing but the text and its own arguments. So this is a cache, and never changes a result.
"""

import pickle
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from vaultdream.model import Lines
from vaultdream.text.words import digest

T = TypeVar("T")
Facts = dict[Hashable, Any]

_known: dict[str, Facts] = {}
_keys: dict[tuple[str, Lines], str] = {}


class Knowing:
    """A text with facts."""

    @cached_property
    def content_key(self) -> str:
        raise NotImplementedError

    @cached_property
    def facts(self) -> Facts:
        return _known.setdefault(self.content_key, {})

    def fact(self, work: Callable[..., T], *given: Hashable) -> T:
        name = (_name(work), *given) if given else _name(work)
        try:
            found: T = self.facts[name]
        except KeyError:
            found = self.facts[name] = work(self, *given)
        return found


class Packed(Generic[T]):
    """A large fact that is seldom needed. Once stored, it is unpacked only when it is asked for."""

    def __init__(self, value: T | bytes) -> None:
        self._value = value

    @property
    def value(self) -> T:
        found: T = pickle.loads(self._value) if isinstance(self._value, bytes) else self._value
        return found

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Packed, (self._value if isinstance(self._value, bytes) else pickle.dumps(self._value),)


def key_of(path: str, lines: Lines) -> str:
    if not (key := _keys.get((path, lines))):
        key = _keys[path, lines] = digest(path, *lines, length=24)
    return key


def start_from(stored: Mapping[str, Facts]) -> None:
    _keys.clear()
    _known.clear()
    _known.update(stored)


def about(keys: Iterable[str]) -> dict[str, Facts]:
    return {key: _known[key] for key in keys if key in _known}


@cache
def _name(work: Callable[..., Any]) -> str:
    return f"{work.__module__}.{work.__name__}"
