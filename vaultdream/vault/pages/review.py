"""The Review page: proposals as checkboxes, and the user's answers read back from it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from vaultdream import ids
from vaultdream.language.words import flat, sentences, shorten
from vaultdream.markdown import disarm
from vaultdream.model import Change, Lines, Verdicts
from vaultdream.notes import principle_lines, status_lines
from vaultdream.notes.record import Record
from vaultdream.passes import registry, titles
from vaultdream.prompts import signals
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import END, Page, fingerprint
from vaultdream.vault.page_id import PageId
from vaultdream.vault.pages.page_type import Content, PageType, Values, Write
from vaultdream.vault.record.escapes import fence_for

FEW = 15
QUOTE = 500
# The page says what it listed, so that a deleted line can be told from one that was never there.
LISTED = re.compile(r"<!-- vaultdream:listed (?P<ids>[\w -]*) / (?P<lines>[\w ]*)-->")
BOX = re.compile(r"^\s*[-*+] \[(.)\]")
ID = re.compile(rf"\^({ids.PROPOSAL.pattern})\b")
# This is the form in which a signal stands in memory.
SAID = re.compile(r"The user said [^“]*+“(.*)”")


class ReviewPage(PageType):
    """The user answers inside this page's generated part, so it is written directly, whether it was edited or not."""

    kind = "review"
    template = "review.md.j2"
    is_on_overview = False

    def ids(self) -> Iterable[PageId]:
        return ()

    def page(self, page_id: PageId) -> Page:
        return page(self.vault)

    def direct_writes(self) -> Iterable[Write]:
        return [(page(self.vault), self._new_lines)] if self._new_lines else []

    @cached_property
    def waiting(self) -> int | None:
        """How many proposals the page tells of after this publication. It is None if there is no page."""
        if self._new_lines:
            return len(self.view.proposals or ())
        stored = page(self.vault).properties.get("vd_proposals", "")
        return int(stored) if stored.isdecimal() else None

    def content(self, page_id: PageId) -> Content:
        proposals, ticked = self.view.proposals or {}, verdicts(self.page(page_id)).accepted
        values: Values = {
            "proposals": [self._item(proposal, change, proposal in ticked) for proposal, change in self._shown.items()],
            "more": len(proposals) - len(self._shown),
            "conflicts": list(_conflicts(self.record, self.linker)),
            "overview": self.view.overview_link,
        }
        return Content(values, {"vd_proposals": len(proposals)})

    @cached_property
    def _shown(self) -> Mapping[str, Change]:
        limit = 4 * FEW if self.view.settings.review_all else FEW
        return dict(list((self.view.proposals or {}).items())[:limit])

    def _item(self, proposal: str, change: Change, is_ticked: bool) -> Values:
        leaves, writes = effect(change)
        return {
            "id": proposal,
            "ticked": is_ticked,
            "action": registry.action_of(change),
            "topic": self.linker.path(change.path),
            "title": disarm.inline(_title(change)),
            "reason": disarm.inline(change.reason),
            "leaves": disarm.inline(leaves),
            "writes": disarm.inline(writes),
            "diff": _diff(change) if change.rule == "edits" else (),
        }

    @cached_property
    def _new_lines(self) -> Lines | None:
        """The lines that the page should have, or None if it is to stay as it is."""
        review = page(self.vault)
        has_lost_its_marks = review.edited and not review.generated
        if self.view.proposals is None or has_lost_its_marks or review.path in self.vault.unavailable:
            return None
        content = self.content(PageId(self.kind))
        if review.data is None and not self.view.proposals and not content.values["conflicts"]:
            return None
        body = self.render(content.values)
        line_keys = dict.fromkeys(_line_key(line) for line in body if line)
        body += ("", f"<!-- vaultdream:listed {' '.join(self._shown)} / {' '.join(line_keys)} -->")
        properties = {"vd_type": self.kind, "vd_project": self.vault.project, **content.properties}
        lines = review.regenerated(self.kind, properties, body, force=review.edited)
        if remarks := _remarks(review):
            end = lines.index(END) + 1
            return (*lines[:end], "", *remarks, *lines[end:])
        return lines


def page(vault: Vault) -> Page:
    return vault.page(ReviewPage.kind, vault.folder / f"Review ({vault.project}).md")


def listed(review: Page) -> list[str]:
    """Return the ids of the proposals that the page had when it was written."""
    found = _listing(review)
    return found["ids"].split() if found else []


def verdicts(review: Page) -> Verdicts:
    """Read the answers: `[x]` accepts, and `[-]` or a deleted line rejects. Deleting the page decides nothing."""
    boxes, box = dict[str, str](), " "
    for line in review.lines:
        box = found[1] if (found := BOX.match(line)) else box  # A formatter may have wrapped the line.
        boxes |= dict.fromkeys(ID.findall(line), box)
    proposals = listed(review)
    return Verdicts(
        frozenset(proposal for proposal in proposals if boxes.get(proposal, " ") in "xX"),
        frozenset(proposal for proposal in proposals if boxes.get(proposal, "-") == "-"),
    )


def _without_our_link(line: str) -> str:
    if found := status_lines.parse(line):
        return f"{found.marker} {found.day}: {found.title}"
    return rule.text if (rule := principle_lines.parse(line)) else flat([line])


def effect(change: Change) -> tuple[str, str]:
    """Return the words that would leave memory, and those that would be written."""
    old = " ".join(flat(edit.old) for edit in change.edits)
    new = " ".join(flat(edit.lines) for edit in change.edits)
    is_reworded = any(entry.passages[0].replaced_by for entry in change.entries)
    written = [
        line
        for edit in change.edits
        for line in edit.lines
        if flat([line]) not in old and (status_lines.is_ours(line) or change.rule != "stories" or is_reworded)
    ]
    # A signal is shown by its own line, without the frontmatter and pointer of a new note.
    told = [said[0]] if (said := _said(change)) else map(_without_our_link, written)
    leaves = " ".join(
        part.strip() for edit in change.edits for part in sentences(flat(edit.old)) if part.strip() not in new
    )
    return shorten(leaves, QUOTE) if change.entries else "", shorten(" ".join(told), QUOTE)


def _remarks(review: Page) -> list[str]:
    """Return what the user typed among the proposals, without the boxes and ids that would make answers of it."""
    if not review.edited:
        return []
    ours = set(found["lines"].split()) if (found := _listing(review)) else set()
    typed = [line for line in review.generated if line.strip() and _line_key(line) not in ours]
    return [ID.sub("", BOX.sub("-", line)).strip() for line in typed if not LISTED.match(line)]


def _diff(change: Change) -> Lines:
    """Show the exact lines of the user's own edit, where a single sign may be all that differs."""
    lines = [
        sign + line for edit in change.edits for sign, side in (("-", edit.old), ("+", edit.lines)) for line in side
    ]
    fence = fence_for("\n".join(lines))
    return disarm.disarm((f"{fence}diff", *lines, fence))


def _said(change: Change) -> re.Match[str] | None:
    lines = (line for edit in change.edits for line in edit.lines) if change.rule == "signals" else ()
    return next(filter(None, map(SAID.search, lines)), None)


def _title(change: Change) -> str:
    return titles.tidy(signals.claim(said[1]) or said[1]) if (said := _said(change)) else change.title


def _conflicts(record: Record, linker: Linker) -> Iterator[dict[str, str]]:
    """Yield each conflict between the user and the agent of which the note still has both versions."""
    for cycle, event in record.events("conflict"):
        now = (record.notes[event.id].lines or ()) if event.id in record.notes else ()
        if all(line in now for line in event.lines + event.replaced_by):
            yours, agents = (disarm.inline(shorten(flat(lines), QUOTE)) for lines in (event.lines, event.replaced_by))
            yield {"day": str(cycle.time.date()), "topic": linker.topic(event.id), "yours": yours, "agents": agents}


def _listing(review: Page) -> re.Match[str] | None:
    return next(filter(None, map(LISTED.match, review.generated)), None)


def _line_key(line: str) -> str:
    return fingerprint((BOX.sub("-", line),))[:5]
