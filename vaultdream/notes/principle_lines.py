"""The line that a principle has in memory, written and recognised in one place."""

import re
from typing import NamedTuple

LINE = re.compile(
    r"\s*+[-*+] (?P<text>.{1,1000}?) ?\[\[(?P<page>[^\[\]|#]{1,300}+)#\^(?P<id>vd-[0-9a-f]{12})\|principle\]\]\s*+$"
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
