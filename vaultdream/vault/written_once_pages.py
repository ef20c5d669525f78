"""Tell our lines from the user's on the pages that are written once, where the user may type between the parts."""

import re
from collections.abc import Callable

from vaultdream.markdown import links
from vaultdream.markdown.links import Link
from vaultdream.model import Lines
from vaultdream.vault.folder import Vault
from vaultdream.vault.page import Page
from vaultdream.vault.pages import log, registry
from vaultdream.vault.record import blocks

LINKING = re.compile(r"> \[!quote\]|- \*\*\w+\*\*|Written by others|\d{4}-\d\d-\d\d: “")
HEADING = re.compile(r"## [^a-z:]{2,40}+: ")


def pages(vault: Vault) -> list[Page]:
    return [page for kind in registry.written_once_kinds() for page in vault.of_kind(kind)]


def our_lines(page: Page) -> set[int]:
    """Return the numbers of the lines that vaultdream wrote."""
    ours, is_record = {*page.generated, *_quoted(page)}, any(blocks.find(page.lines))
    return {
        at
        for at, line in enumerate(page.lines)
        if line in ours or LINKING.match(line) or HEADING.match(line) or (is_record and line.startswith(">"))
    }


def relinked(page: Page, right_name: Callable[[Link], str | None]) -> Lines:
    """Point our links to the pages' present names, as Obsidian would. Seals still hold, and patches stay exact."""
    lines, quoted = list(page.lines), _quoted(page)
    for at, line in enumerate(page.lines):
        for link in reversed(list(links.find(line))) if line in quoted or LINKING.match(line) else ():
            if link.wiki and (name := right_name(link)):
                lines[at] = lines[at][: link.start] + lines[at][link.start :].replace(link.target, name, 1)
    return tuple(lines)


def _quoted(page: Page) -> set[str]:
    return {line for _, at in page.card.entries for line in log.callout(page.lines, at)}
