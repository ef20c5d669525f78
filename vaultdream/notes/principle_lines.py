"""The line that a principle has in memory, written and recognised in one place."""

import re
from typing import NamedTuple

from vaultdream import ids

LINE = re.compile(
    r"\s*+[-*+] (?P<text>.{1,1000}?) ?\[\[(?P<page>[^\[\]|#]{1,300}+)#"
    rf"\^(?P<id>{ids.ENTRY.pattern})\|principle\]\]\s*+$"
)


class Principle(NamedTuple):
    text: str
    page: str
    id: str

    def __str__(self) -> str:
        return f"- {self.text} [[{self.page}#^{self.id}|principle]]"


def parse(line: str) -> Principle | None:
    match = LINE.match(line) if "|principle]]" in line else None
    return Principle(*match.groups()) if match else None
