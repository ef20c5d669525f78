"""The phrases by which a sentence shows how it speaks of a name. They are listed in `wording.toml`."""

import re
import tomllib
from importlib.resources import files

from vaultdream.language.words import words


class Phrases:
    def __init__(self, listed: str) -> None:
        self._phrases = frozenset(tuple(words(phrase)) for phrase in listed.split(","))
        self._lengths = sorted({len(phrase) for phrase in self._phrases})

    def occur_in(self, text: str) -> bool:
        found = tuple(words(text))
        runs = (found[start : start + length] for length in self._lengths for start in range(len(found)))
        return not self._phrases.isdisjoint(runs)

    def begin(self, text: str) -> bool:
        found = tuple(words(text))
        return any(found[:length] in self._phrases for length in self._lengths)

    def end(self, text: str) -> bool:
        found = tuple(words(text))
        return any(found[-length:] in self._phrases for length in self._lengths)


_LISTS = tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))
GONE = Phrases(_LISTS["gone"])
FORMER = Phrases(_LISTS["former"])
SUCCESSOR = Phrases(_LISTS["successor"])
WHEREABOUTS = re.compile(
    rf"(?i)\b(?:{'|'.join(words(_LISTS['whereabouts']))})(?= (?:in|at|by|on|as|from|with|under|for|via)\b|\W*:)"
)
LASTING = Phrases(_LISTS["lasting"])
NOT_THERE = Phrases(_LISTS["not_there"])
WAITING = Phrases(_LISTS["waiting"])
STATE = frozenset(words(_LISTS["state"]))
AFTER_A_STATE = Phrases(_LISTS["after_a_state"])
ONLY_A_STATE = frozenset(words(_LISTS["only_a_state"]))
SETTLED = Phrases(_LISTS["settled"])
ELSEWHERE = Phrases(_LISTS["elsewhere"])
BEFORE_A_PACKAGE = Phrases(_LISTS["before_a_package"])
AFTER_A_PACKAGE = Phrases(_LISTS["after_a_package"])
ORDINARY = frozenset(_LISTS["ordinary"].replace(",", " ").split())
