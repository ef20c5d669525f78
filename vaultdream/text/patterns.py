"""Patterns that are compiled when first used. There are hundreds, and a command needs few of them."""

import re
from typing import Any, cast


class _Waiting:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, found)
        return found


def lazily(source: str, flags: int = 0) -> re.Pattern[str]:
    return cast("re.Pattern[str]", _Waiting(source, flags))
