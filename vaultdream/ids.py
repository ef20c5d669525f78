"""The ids that users see and that pages store: a prefix that tells the kind, then a fixed number of hex digits."""

import re
from typing import NamedTuple


class IdKind(NamedTuple):
    """The form that the ids of one kind of thing have."""

    prefix: str
    digits: int

    @property
    def pattern(self) -> str:
        """The source of a regular expression that matches one id. It has no groups, so it fits into any other."""
        return f"{self.prefix}[0-9a-f]{{{self.digits}}}"

    def from_hex(self, hex_digits: str) -> str:
        """Make an id from the start of a hash, or of random hex digits."""
        made = self.prefix + hex_digits[: self.digits]
        if not self.matches(made):
            raise ValueError(f"An id needs {self.digits} hex digits, and {hex_digits!r} does not start with so many.")
        return made

    def matches(self, text: str) -> bool:
        """Whether the whole text is an id of this kind."""
        return re.fullmatch(self.pattern, text) is not None


ENTRY = IdKind("vd-", 12)
"""Entries and reflections have ids of this kind."""

PROPOSAL = IdKind("p-", 10)
CYCLE = IdKind("c", 7)
BATCH = IdKind("b-", 12)

ENTRY_ANCHOR = f"^{ENTRY.prefix}"
"""The start of an entry's block id, both on its page and after the `#` of a link to it."""
