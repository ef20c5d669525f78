"""Recognise a text in other wordings, so that what is hidden or forgotten does not live on in an earlier form."""

from collections.abc import Iterable
from itertools import pairwise

from vaultdream.language.words import words
from vaultdream.notes import secrets, status_lines
from vaultdream.notes.note import Note
from vaultdream.notes.secrets import private

FEWEST_PAIRS = 4  # A shorter line says too little to be known again by its likeness alone.


class Wording:
    """A text, known by its words and by its pairs of neighbouring words, however it is wrapped."""

    def __init__(self, lines: Iterable[str]) -> None:
        found = words(" ".join(lines))
        self._words, self._pairs = set(found), set(pairwise(found))

    def is_repeated_by(self, line: str) -> bool:
        """Tell whether a line from anywhere is mostly made of this text's phrases."""
        pairs = set(pairwise(words(line)))
        return (
            len(pairs) >= FEWEST_PAIRS
            and 5 * len(pairs & self._pairs) >= 3 * len(pairs)
            and not status_lines.is_ours(line)
        )

    def may_come_from(self, line: str) -> bool:
        """Tell whether this text is a rewriting of a line in whose place it stands. Less likeness is needed there."""
        found = words(line)
        shared = len(self._words.intersection(found))
        shares_phrases = len(self._pairs.intersection(pairwise(found))) >= FEWEST_PAIRS
        return shared > 0 and (2 * shared >= min(len(set(found)), len(self._words)) or shares_phrases)


class HiddenText:
    """What a note keeps from the vault in some of its lines."""

    def __init__(self, note: Note, numbers: Iterable[int]) -> None:
        hidden = sorted(at for at in note.hidden.intersection(numbers) if note.shown[at] != secrets.FORGOTTEN)
        texts = [private.TAG.sub(" ", note.lines[at]) for at in hidden]
        in_sight = set(words(" ".join(note.shown))) if hidden else set()
        pieces = [set(words(text)) - set(words(note.shown[at])) for at, text in zip(hidden, texts, strict=True)]
        self._pieces = [piece for piece in pieces if len(piece) > FEWEST_PAIRS or piece - in_sight]
        self._words, self._wording = set[str]().union(*pieces), Wording(texts)

    def __bool__(self) -> bool:
        return bool(self._words)

    def is_in(self, line: str) -> bool:
        """Tell whether a line has all the hidden words of one line, or some of them in much the same wording."""
        found = set(words(line))
        if found.isdisjoint(self._words):
            return False
        return any(piece <= found for piece in self._pieces) or self._wording.is_repeated_by(line)
