"""Tell a note that is a list of credentials from one that is about them."""

import re
from functools import cache

from vaultdream.language.words import words
from vaultdream.notes.secrets.labels import listed


def holds_credentials(label: str) -> bool:
    """Tell whether a note's name or description says that it is a store of credentials."""
    store, topic = _patterns()
    clauses = [" ".join(words(clause)) for clause in re.split(r"[—;:(),]|\. ", label)[:2]]
    return any(store.search(clause) and not topic.search(clause) for clause in clauses)


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    store, topic = ("|".join(sorted(listed(name))).replace("*", r"\w*") for name in ("store", "topic"))
    return (
        re.compile(rf"\b(?:{store})(?:$| (?:for|of|to|and|list|used)\b)|^(?:{store}) \w+$"),
        re.compile(rf"\b(?:{topic})\b"),
    )
