"""The Review page: proposals as checkboxes, and the user's answers read back from it."""

import re
from collections.abc import Iterator, Mapping

from vaultdream.model import Change, Lines, Verdicts
from vaultdream.passes import titles
from vaultdream.record import Record
from vaultdream.text import actions
from vaultdream.text.markdown import disarm
from vaultdream.text.ours import principle, status
from vaultdream.text.patterns import lazily
from vaultdream.text.prompts import signals
from vaultdream.text.words import flat, sentences, shorten
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import END, Page, fingerprint
from vaultdream.vault.record.fenced import fence_for
from vaultdream.vault.templates import Templates

FEW = 15
QUOTE = 500
# The page says what it listed, so that a deleted line can be told from one that was never there.
LISTED = lazily(r"<!-- vaultdream:listed (?P<ids>[\w -]*) / (?P<lines>[\w ]*)-->")
BOX = lazily(r"^\s*[-*+] \[(.)\]")
ID = lazily(r"\^(p-[0-9a-f]{10})\b")
SAID = lazily(r"The user said [^“]*+“(.*)”")


def page(vault: Vault) -> Page:
    return vault.page("review", vault.folder / f"Review ({vault.project}).md")


def listed(review: Page) -> list[str]:
    found = _listing(review)
    return found["ids"].split() if found else []


def verdicts(review: Page) -> Verdicts:
    """`[x]` accepts. `[-]`, or deleting the line, rejects. Deleting the page decides nothing."""
    boxes, box = dict[str, str](), " "
    for line in review.lines:
        box = found[1] if (found := BOX.match(line)) else box  # A formatter may have wrapped the line.
        boxes |= dict.fromkeys(ID.findall(line), box)
    ids = listed(review)
    return Verdicts(
        frozenset(each for each in ids if boxes.get(each, " ") in "xX"),
        frozenset(each for each in ids if boxes.get(each, "-") == "-"),
    )


def _without_our_link(line: str) -> str:
    if found := status.parse(line):
        return f"{found.marker} {found.day}: {found.title}"
    return rule.text if (rule := principle.parse(line)) else flat([line])


def effect(change: Change) -> tuple[str, str]:
    """The words that would leave memory, and those that would be written."""
    old, new = (" ".join(flat(getattr(edit, side)) for edit in change.edits) for side in ("old", "lines"))
    is_reworded = any(entry.passages[0].replaced_by for entry in change.entries)
    written = [
        line
        for edit in change.edits
        for line in edit.lines
        if flat([line]) not in old and (status.is_ours(line) or change.rule != "stories" or is_reworded)
    ]
    # Of a signal only its own line, without the frontmatter and pointer of a new note.
    told = [said[0]] if (said := _said(change)) else map(_without_our_link, written)
    leaves = " ".join(
        part.strip() for edit in change.edits for part in sentences(flat(edit.old)) if part.strip() not in new
    )
    return shorten(leaves, QUOTE) if change.entries else "", shorten(" ".join(told), QUOTE)


def rewritten(
    vault: Vault, record: Record, templates: Templates, proposals: Mapping[str, Change], limit: int
) -> Lines | None:
    """The page's new lines. Remarks that the user typed among the proposals move below the generated part."""
    review, linker = page(vault), Linker(record, vault.names)
    conflicts = list(_conflicts(record, linker))
    if review.data is None and not proposals and not conflicts:
        return None
    ticked, shown = verdicts(review).accepted, dict(list(proposals.items())[:limit])
    items = [
        {
            "id": proposal,
            "ticked": proposal in ticked,
            "action": actions.name(change),
            "topic": linker.path(change.path),
            "title": disarm.inline(_title(change)),
            "reason": disarm.inline(change.reason),
            **dict(zip(("leaves", "writes"), map(disarm.inline, effect(change)), strict=True)),
            "diff": _diff(change) if change.rule == "edits" else (),
        }
        for proposal, change in shown.items()
    ]
    overview = vault.overview.name
    body = templates.render(
        "review.md.j2",
        proposals=items,
        more=len(proposals) - len(shown),
        conflicts=conflicts,
        overview=f"[[{overview}]]",
    )
    body += (
        "",
        f"<!-- vaultdream:listed {' '.join(shown)} / "
        f"{' '.join(dict.fromkeys(_line_key(line) for line in body if line))} -->",
    )
    ours = set(found["lines"].split()) if (found := _listing(review)) else set()
    remarks = (
        [line for line in review.generated if line.strip() and _line_key(line) not in ours and not LISTED.match(line)]
        if review.edited
        else []
    )
    lines = review.regenerated(
        "review",
        {"vd_type": "review", "vd_project": vault.project, "vd_proposals": len(proposals)},
        body,
        force=review.edited,
    )
    end = lines.index(END) + 1 if remarks else 0
    return (
        *lines[:end],
        *[""] * bool(remarks),
        *(ID.sub("", BOX.sub("-", line)).strip() for line in remarks),
        *lines[end:],
    )


def _diff(change: Change) -> Lines:
    """The exact lines of the user's own edit, where a single sign may be all that differs."""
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
    """For as long as the note has both versions."""
    for cycle, event in record.events("conflict"):
        now = (record.notes[event.id].lines or ()) if event.id in record.notes else ()
        if all(line in now for line in event.lines + event.replaced_by):
            yours, agents = (disarm.inline(shorten(flat(lines), QUOTE)) for lines in (event.lines, event.replaced_by))
            yield {"day": str(cycle.time.date()), "topic": linker.topic(event.id), "yours": yours, "agents": agents}


def _listing(review: Page) -> re.Match[str] | None:
    return next(filter(None, map(LISTED.match, review.generated)), None)


def _line_key(line: str) -> str:
    return fingerprint((BOX.sub("-", line),))[:5]
