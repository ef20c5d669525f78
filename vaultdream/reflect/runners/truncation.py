"""Notice that a server dropped part of a prompt. Ollama does so silently, and only its count of tokens shows it."""

import re

# A count below this is no context's size. It comes from a server that leaves out cached tokens, or does not count.
SMALLEST_CONTEXT = 256
# Tokenizers split text at about these places before they look words up, so nearly every piece costs a token or more.
PIECE = re.compile(r"[A-Za-z\u00c0-\u024f]+|[0-9]{1,3}|[!-/:-@\[-`{-~]++(?![A-Za-z])|[^\x00-\u024f]{1,6}")
MARGIN = 0.9


def was_cut(prompt: str, counted: int) -> bool:
    """Return whether the server counted fewer tokens than the whole prompt could have had."""
    return SMALLEST_CONTEXT <= counted < MARGIN * len(PIECE.findall(prompt))
