"""Find the words that announce a secret, such as "password" or `API_KEY`. They are all listed in `labels.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from typing import Literal, NamedTuple

from vaultdream.language.words import is_unspaced

Kind = Literal["password", "key", "code", "login", "vague", "unrelated"]
KINDS: tuple[Kind, ...] = ("vague", "login", "code", "key", "password", "unrelated")  # Of two, the later one holds.

SHORTEST_IN_A_COMPOUND = 5  # "dbpassword" has a label in it, but "bypass" and "monkey" have none.
START_OF_NAME = re.compile(r"[A-Za-z0-9_-]*+")
REST_OF_NAME = re.compile(r"(?:[_-]?[A-Za-z0-9]){0,40}+")
PART_OF_NAME = re.compile(r"[A-Z]?[a-z]++|[A-Z]++")


class Label(NamedTuple):
    kind: Kind
    word: str  # The label as it is spelt, such as `PASSWORD`.
    name: str  # The whole name that it is part of, such as `DB_PASSWORD_PROD`.
    start: int
    end: int  # Where the name ends.
    is_plural: bool


@cache
def listed(name: str) -> frozenset[str]:
    """Return the list of that name, of all languages together, with accents both composed and apart."""
    entries = (entry.strip() for lists in _languages().values() for entry in lists.get(name, "").split(","))
    return frozenset(unicodedata.normalize(form, entry) for entry in entries if entry for form in ("NFC", "NFD"))


def find(text: str) -> Iterator[Label]:
    """Yield the labels in a text, except in names such as `password_file`, whose value is something else."""
    folded, at = _folded(text), 0
    while match := _pattern().search(folded, at):
        start, end = match.span()
        is_plural = text[end : end + 1] in ("s", "S") and _is_boundary(text, end + 1)
        kind = _kind_of(match[0])
        may_be_joined = kind in ("password", "key") and (len(match[0]) >= SHORTEST_IN_A_COMPOUND or match[0] == "pwd")
        is_whole = (may_be_joined or _is_boundary(text, start)) and (is_plural or _is_boundary(text, end))
        at = end if is_whole else start + 1  # The "otp" in "rootPassword" must not hide the label that overlaps it.
        if kind == "unrelated" or not is_whole:
            continue
        before = _matched(START_OF_NAME, text[max(0, start - 40) : start][::-1], 0)[::-1]
        after = "" if is_unspaced(text[end - 1]) else _matched(REST_OF_NAME, text, end)
        if listed("about").isdisjoint(parts(after)):
            yield Label(kind, text[start:end], before + text[start:end] + after, start, end + len(after), is_plural)


def names_a_secret(word: str) -> bool:
    """Tell whether a word is itself a label such as "password", and so only stands in for one."""
    match = _pattern().fullmatch(_folded(word))
    return bool(match and _kind_of(match[0]) in ("password", "key"))


def parts(name: str) -> list[str]:
    """Split a name such as `clientId` or `CLIENT_ID` into its words, in lower case."""
    return [part.lower() for part in PART_OF_NAME.findall(name)]


@cache
def _languages() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("vaultdream.notes.secrets").joinpath("labels.toml").read_text(encoding="utf-8"))


@cache
def _pattern() -> re.Pattern[str]:
    """Match the longest label at a place. Only the labels in the script of the letter at that place are tried."""
    labels = sorted({label for kind in KINDS for label in listed(kind)}, key=lambda label: (label[0], -len(label)))
    latin = _any_of(label for label in labels if label[0].isascii())
    others = _any_of(label for label in labels if not label[0].isascii())
    return re.compile(rf"{latin}|(?=[^\0-\x7f])(?:{others})")


def _any_of(labels: Iterable[str]) -> str:
    """Return a pattern for any of these sorted labels, grouped by their first letters."""
    return "|".join(
        f"{re.escape(first)}(?:{'|'.join(_as_pattern(label[1:]) for label in group)})"
        for first, group in groupby(labels, lambda label: label[0])
    )


def _as_pattern(label: str) -> str:
    return re.escape(label).replace(r"\ ", "[ ._-]?").replace(r"\*", r"[^\W\d_]{0,6}")


@cache
def _kinds() -> dict[str, Kind]:
    return {re.sub("[ .]", "", label): kind for kind in KINDS for label in listed(kind)}


@lru_cache(maxsize=1024)
def _kind_of(label: str) -> Kind:
    joined = re.sub("[ ._-]", "", label)
    stems = (f"{joined[:length]}*" for length in range(len(joined), 0, -1))
    return _kinds().get(joined) or next(_kinds()[stem] for stem in stems if stem in _kinds())


def _folded(text: str) -> str:
    """Return the text in lower case, with every character at its old offset."""
    return text.replace("İ", "i").replace("ı", "i").lower()


def _is_boundary(text: str, at: int) -> bool:
    """Tell whether a word may begin or end here, as it does between `api` and `Key`."""
    left, right = text[max(0, at - 1) : at], text[at : at + 1]
    if not (left.isalpha() and right.isalpha()) or is_unspaced(left) or is_unspaced(right):
        return True
    return right.isupper() and (left.islower() or (text[at + 1 : at + 3].islower() and text[at + 1 : at + 3].isalpha()))


def _matched(pattern: re.Pattern[str], text: str, at: int) -> str:
    match = pattern.match(text, at)
    return match[0] if match else ""
