"""A page is known by its id, whatever its file is called. This is the only place that takes an id apart."""

from typing import NamedTuple

# The vault finds its way by these kinds of page. Other kinds are known only to their own page type.
TOPIC, LOG, CHANGES, REFLECTIONS, OVERVIEW, HOME = "topic", "log", "changes", "reflections", "overview", "home"

WRITTEN_ONCE_FOLDERS = {LOG: "Log", CHANGES: "Changes"}
"""These pages cannot be made anew, so one that has lost its id is still known by the folder that it lies in."""


class PageId(NamedTuple):
    """The `vd_id` of a page, such as `overview`, `log/2026-06-11` or `changes/2026-06/2`."""

    kind: str
    key: str = ""  # This tells the pages of one kind apart. It may be a note's id, a day or a month.
    part: str = ""  # Where one key needs several pages, those after the first have a number.

    @classmethod
    def parse(cls, text: str) -> "PageId":
        return cls(*text.split("/", 2))

    @classmethod
    def numbered(cls, kind: str, key: str, number: int) -> "PageId":
        return cls(kind, key, str(number) if number > 1 else "")

    @property
    def number(self) -> int:
        return int(self.part) if self.part.isdecimal() else 1

    def __str__(self) -> str:
        return "/".join(self).rstrip("/")
