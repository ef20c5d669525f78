"""A derived page follows from the record. What it was made from is remembered, so that it is made only when needed."""

from collections.abc import Mapping
from typing import NamedTuple

from vaultdream.markdown.page_properties import Value
from vaultdream.model import Lines
from vaultdream.vault.linker import Followed
from vaultdream.vault.page import Page

MADE_FROM = "made from"


class MadeFrom(NamedTuple):
    """A hash of a page's inputs, and where each link in the text that it quotes led at the time."""

    inputs: str = ""
    links: tuple[Followed, ...] = ()


class Derived(NamedTuple):
    """A page on disk, with the properties and the generated part that it should have."""

    page: Page
    id: str
    properties: Mapping[str, Value]
    body: Lines
    made_from: MadeFrom

    def remember_inputs(self, lines: Lines) -> None:
        """Note that a page with exactly these lines is right for these inputs. If the write fails, none has them."""
        Page.holding(self.page.file, self.page.encode(lines)).learn(MADE_FROM, self.made_from)


def made_from(page: Page) -> MadeFrom:
    """Return the inputs that the page's present bytes are known to be right for. They are empty if none are known."""
    found: MadeFrom = page.facts.get(MADE_FROM, MadeFrom()) if page.own and page.content_key else MadeFrom()
    return found
