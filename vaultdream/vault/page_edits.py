"""What the user has typed in the generated part of topic pages, and how a page is written anew without losing it."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from vaultdream.markdown import disarm, formatting, frontmatter, rearm
from vaultdream.model import Lines, PageEdit
from vaultdream.notes import secrets
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.passes.edits import drafts
from vaultdream.passes.edits.unanswered import revision_id
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import END, LINK_TARGET, START, Page
from vaultdream.vault.page_id import TOPIC
from vaultdream.vault.pages import derived, topic
from vaultdream.vault.pages.derived import Derived
from vaultdream.vault.record.escapes import fence_for

# A formatter that runs after the merge makes a heading of the first marker, and a quote of the last.
CONFLICT_MARKER = re.compile(r"[\s#]*+(?:(?:\\?<){7}(?: |$)|\|{7}(?: |$)|={7}\s*+$|(?:> ?){7})")
OUR_LINE = re.compile(r"\s*+<!-- vaultdream:|vd_\w++:")
KEPT = "You typed this above, and it did not go straight into memory. Delete it when you no longer need it."


def find(vault: Vault, record: Record) -> Iterator[PageEdit]:
    """Yield the edits on topic pages that no cycle has dealt with yet."""
    linker = Linker(record, vault.names)
    for page in vault.of_kind(TOPIC):
        was_found_right = derived.made_from(page).inputs
        if page.card.text_edit and not was_found_right and page.key in record.notes:
            typing = Typing(page, linker)
            if typing.is_pending:
                yield typing.edit


class Typing:
    """A topic page that is not as it was written."""

    def __init__(self, page: Page, linker: Linker) -> None:
        self._page, self._linker, self._record = page, linker, linker.record
        named, revisions = page.properties.get("vd_revision"), linker.revisions[page.key]
        shown = next((found for found in reversed(revisions) if revision_id(found[1]) == named), None)
        # If the record lacks the revision that the page names, its text is compared with the last one, and only kept.
        self._is_base_known = shown is not None
        self._since, self._base = shown or revisions[-1]
        self._link_to = linker.from_note(self._base.path)
        self._rendered = topic.text_of(self._base, self._link_to)

    @cached_property
    def edit(self) -> PageEdit:
        """The text as written and as it is now. Links are spelt as in the note, so a respelt one is no edit."""
        rendered, edited = (
            rearm.relinked(lines, self._base.lines or (), self._link_to, self._linker.topic_paths)
            for lines in (self._rendered, self._page.text or ())
        )
        return PageEdit(self._page.card.text_edit, self._base, rendered, edited)

    @property
    def is_pending(self) -> bool:
        """Whether the page has an edit that could go into memory, and that no cycle has dealt with."""
        return bool(self._regions) and self._is_base_known and not self.has_conflict and self._left is None

    @cached_property
    def has_conflict(self) -> bool:
        """Whether a merge has left its markers. A note may well quote some, and those do not count."""
        markers, quoted = ([*filter(CONFLICT_MARKER.match, lines)] for lines in (self._inside, self._rendered))
        return len(markers) > len(quoted)

    def rewritten(self, made: Derived) -> tuple[Lines, bool]:
        """Return the page's new lines, and whether typed text has been moved below the generated part."""
        kept = self._kept(made.body)
        is_stale = bool(kept or self._regions or self.has_conflict)
        page = self._without_markers() if self.has_conflict else self._page
        lines = page.regenerated(made.id, made.properties, made.body, force=is_stale)
        end = next(at for at, line in enumerate(lines) if line.strip() == END) + 1
        text = "\n".join(kept).strip("\n")
        if not text.strip() or f"\n{text}\n" in "\n".join(lines[end:]):
            return lines, False
        fence = fence_for(text)
        return (*lines[:end], "", KEPT, "", f"{fence}text", *text.split("\n"), fence, *lines[end:]), True

    @cached_property
    def _regions(self) -> list[formatting.Region]:
        typed, rendered = ("\n".join(lines).strip("\n") for lines in (self._page.text or (), self._rendered))
        if not self._page.card.text_edit or typed == rendered:
            return []
        return formatting.edits(self.edit.rendered, self.edit.edited)

    @cached_property
    def _left(self) -> list[int] | None:
        """The lines that did not reach memory, once a cycle has dealt with the edit."""
        for cycle, event in reversed(list(self._record.events("flowed"))):
            if event.id == self._page.card.text_edit and cycle.number >= self._since:
                return [int(number) for number in event.lines if number.isdecimal()]
        return None

    @property
    def _inside(self) -> Lines:
        """The generated part, or all below the frontmatter if the page has lost its marks."""
        return self._page.generated or self._page.lines[frontmatter.find(self._page.lines).stop :]

    def _kept(self, body: Lines) -> list[str]:
        kept = _runs(self._page.text or (), self._typed()) if self._regions else []
        if self._page.edited_around_text:
            around = self._page.around_text if self._page.generated else self._inside
            kept += _runs(around, self._unknown(around, body))
        return [
            # Behind a space, a marker no longer tells git that the page is still in conflict.
            f" {line}" if CONFLICT_MARKER.match(line) else line
            for line in kept
            if not OUR_LINE.match(line) and secrets.line_key(line.replace("\\", "")) not in self._record.forgotten
        ]

    def _typed(self) -> list[int]:
        """List the typed lines to keep, by number. A line that the record has since hidden is left out."""
        if self._left is not None:
            return self._left
        regions = [
            region
            for region in self._regions
            if self._is_base_known or not drafts.masked(self._rendered[region.lines.start : region.lines.end])
        ]
        return drafts.typed_lines(self.edit, regions)

    def _unknown(self, lines: Lines, body: Lines) -> Iterator[int]:
        """Yield the numbers of the lines that say what neither the new page nor the old revision says."""
        description = f"> {disarm.inline(Note.of(self._base).description, self._link_to)}"
        ours = _unlinked((*body, "", description, "", *self._rendered))
        known, lines = {piece.bare for piece in formatting.pieces(ours)}, _unlinked(lines)
        for piece in formatting.pieces(lines):
            if piece.bare not in known:
                yield from (at for at in range(piece.start, piece.end) if lines[at] not in ours or piece.is_code)

    def _without_markers(self) -> Page:
        """Return the page without conflict markers and our lines above its start mark. Ours are written anew."""
        lines = self._page.lines
        start = next((at for at, line in enumerate(lines) if START.match(line)), 0)
        above = [line for line in lines[:start] if not CONFLICT_MARKER.match(line) and not OUR_LINE.match(line)]
        return Page.holding(self._page.file, self._page.encode((*above, *lines[start:])))


def _unlinked(lines: Lines) -> Lines:
    """Blank out our marks, and the names of pages, which change when the user renames one."""
    return tuple("" if OUR_LINE.match(line) else LINK_TARGET.sub("[[", line) for line in lines)


def _runs(lines: Lines, numbers: Iterable[int]) -> list[str]:
    """Pick the lines with those numbers, and put a blank one wherever some are left out."""
    found: list[str] = []
    last = None
    for at in numbers:
        found += (lines[at],) if last == at - 1 else ("", lines[at])
        last = at
    return found
