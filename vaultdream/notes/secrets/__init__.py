"""Keep secrets and private text out of everything that leaves the memory folder.

Redaction keeps the number of lines, so that a line of the vault's copy is the same line of the note.
"""

from collections.abc import Iterable, Set

from vaultdream.language.words import digest, flat
from vaultdream.model import Lines
from vaultdream.notes.secrets import nearby, places, private, tables, tokens
from vaultdream.notes.secrets.stores import holds_credentials
from vaultdream.notes.secrets.tokens import TOKEN
from vaultdream.notes.secrets.values import Span

__all__ = ["FORGOTTEN", "PRIVATE", "REDACTED", "TOKEN", "holds_credentials", "line_key", "redact", "without_private"]

REDACTED, PRIVATE, FORGOTTEN = "⟨redacted⟩", "⟨private⟩", "⟨forgotten⟩"
FINDERS = (places.secrets, tables.secrets, nearby.secrets, nearby.unlabelled)


def redact(lines: Lines, forgotten: Set[str] = frozenset()) -> Lines:
    original = "\n".join(lines)
    text = without_private(original)
    text = _replaced(text, tokens.secrets(text), REDACTED)
    # A mark can be shorter than its secret, and bring another within a label's reach.
    while (redacted := _replaced(text, (span for find in FINDERS for span in find(text)), REDACTED)) != text:
        text = redacted
    shown = lines if text == original else tuple(text.split("\n"))
    if not forgotten:
        return shown
    return tuple(
        FORGOTTEN if _is_forgotten(line, as_shown, forgotten) else as_shown
        for line, as_shown in zip(lines, shown, strict=True)
    )


def without_private(text: str) -> str:
    return _replaced(text, private.spans(text), PRIVATE)


def line_key(line: str) -> str:
    """Return the hash by which a forgotten line is recognised without being kept."""
    return digest(flat([line]), length=16)


def _is_forgotten(line: str, shown: str, forgotten: Set[str]) -> bool:
    """Tell whether a line was forgotten. That may have been before its secret was recognised, so both forms count."""
    return line_key(shown) in forgotten or (shown not in (line, PRIVATE) and line_key(line) in forgotten)


def _replaced(text: str, spans: Iterable[Span], mark: str) -> str:
    """Put a mark in the place of each span, and on each of its lines. Spans that overlap become one."""
    pieces, done = list[str](), 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            lines = text[start:end].split("\n")
            pieces += (text[done:start], "\n".join(mark if line.strip() else line for line in lines))
        done = max(done, end)
    return "".join(pieces) + text[done:]
