"""Find the text between `<private>` and `</private>`."""

import re
from collections.abc import Iterator

from vaultdream.notes.secrets.values import Span

TAG = re.compile(r"(?i)<\s{0,20}+(?P<closing>/\s{0,20}+)?private(?:\s[^<>]{0,300}+)?>")


def spans(text: str) -> Iterator[Span]:
    """Yield each outermost pair of tags with its text. A tag that is never closed hides all the rest."""
    depth = start = 0
    tags = list(TAG.finditer(text))
    last_closing = max((tag.start() for tag in tags if tag["closing"]), default=0)
    for tag in tags:
        is_in_code_span = text.endswith("`", 0, tag.start()) and text.startswith("`", tag.end())
        if tag["closing"]:
            if depth == 1:
                yield start, tag.end()
            depth = max(0, depth - 1)
        elif not is_in_code_span and (tag.start() < last_closing or not _may_be_placeholder(tag[0])):
            start = start if depth else tag.start()
            depth += 1
    if depth:
        yield start, len(text)


def _may_be_placeholder(tag: str) -> bool:
    """Tell whether this is something like `<private key>`, which is a tag only if a closing one follows."""
    attributes = tag.lower().partition("private")[2].strip("> \t\r\n")
    return bool(attributes) and "=" not in attributes
