"""`functools.cached_property` without the lock that makes it slow in Python 3.11."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        def __init__(self, work: Callable[[Any], Any]) -> None:
            self._work, self.__doc__ = work, work.__doc__

        def __get__(self, instance: object, owner: type | None = None) -> Any:
            if instance is None:
                return self
            # Not through `__dict__`, which would give every instance a dictionary of its own.
            object.__setattr__(instance, self._work.__name__, found := self._work(instance))
            return found


__all__ = ["cached_property"]
