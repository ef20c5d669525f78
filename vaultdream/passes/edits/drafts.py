"""Turn a topic page's edited text into drafts of its note, and find out which of them is sure to be what was typed."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from vaultdream.markdown import diff, disarm, formatting, frontmatter, rearm
from vaultdream.markdown.formatting import Region
from vaultdream.model import Lines, PageEdit
from vaultdream.notes import secrets

MASKS = (secrets.REDACTED, secrets.PRIVATE, secrets.FORGOTTEN)

Doubt = Literal["", "code", "formatter", "inexact", "unwritable"]


class Draft(NamedTuple):
    """The note with some of the page's edits in it."""

    lines: Lines
    regions: Sequence[Region]
    doubt: Doubt = ""


class Rewrite(NamedTuple):
    """One region, with its new lines for the note."""

    region: Region
    lines: Lines


def of(edit: PageEdit) -> list[Draft]:
    """What may be a formatter's work, or touches hidden text, is drafted apart. All else stands or falls together."""
    base, source = edit.base.lines or (), body(edit.base.lines or ())
    regions = formatting.edits(edit.rendered, edit.edited)
    drafts, together = [], []
    for region in regions:
        rewrite = _rewrite(edit, region)
        old = source[region.lines.start : region.lines.end]
        if rewrite.lines == old:
            continue
        if masked(rewrite.lines) != masked(old):
            drafts.append(Draft(_note(base, [rewrite]), [region], "inexact"))
        elif region.may_be_a_formatters and not _follows_from_another(region, regions):
            drafts.append(Draft(_note(base, [rewrite]), [region], "code" if region.old[0].is_code else "formatter"))
        else:
            together.append(rewrite)
    if not together:
        return drafts
    return [Draft(_note(base, together), [rewrite.region for rewrite in together], _doubt(edit, together)), *drafts]


def body(lines: Lines) -> Lines:
    """A note less its frontmatter, which a topic page does not show."""
    span = frontmatter.find(lines)
    return lines[: span.start] + lines[span.stop :]


def masked(lines: Lines) -> list[str]:
    return [line for line in lines if any(mark in line for mark in MASKS)]


def _follows_from_another(region: Region, regions: Sequence[Region]) -> bool:
    """A block can change its kind or place because of what was put in or taken out beside it."""
    return not region.is_one_for_one and any(
        region.touches(other) and not other.is_one_for_one and not other.may_be_a_formatters for other in regions
    )


def _doubt(edit: PageEdit, rewrites: Sequence[Rewrite]) -> Doubt:
    regions = [rewrite.region for rewrite in rewrites]
    if any(piece.is_code for region in regions for piece in region.old):
        return "code"
    if any(region.may_be_a_formatters or region.has_respaced_words for region in regions):
        return "formatter"
    return "" if _renders_back(edit, rewrites) else "inexact"


def _rewrite(edit: PageEdit, region: Region) -> Rewrite:
    """The note's own formatting is kept, as long as that leaves the meaning that was typed."""
    source, lines = body(edit.base.lines or ()), region.lines
    typed = edit.edited[lines.new_start : lines.new_end]
    if region.is_one_for_one and not region.old[0].is_code:
        keep_breaks = not formatting.is_reformatted(edit.rendered, edit.edited)
        plain = rearm.restyled(edit.rendered[lines.start : lines.end], typed, keep_breaks)
    else:
        plain = rearm.rebulleted(edit.rendered, edit.edited, lines)
    first, second = (Rewrite(region, rearm.rearmed(source, edit.rendered, text, lines)) for text in (plain, typed))
    return first if first == second or _renders_back(edit, [first]) else second


def _renders_back(edit: PageEdit, rewrites: Sequence[Rewrite]) -> bool:
    """Whether a page of the new note would say what was typed in these regions, and what it said before in the rest."""
    base = edit.base.lines or ()
    draft = body(_note(base, rewrites))
    before, typed, after = (disarm.disarm(lines) for lines in (body(base), edit.edited, draft))
    if len(after) - len(draft) > len(before) - len(body(base)):
        return False  # A fence has been left open, and the page would close it.
    old, new = formatting.pieces(before), formatting.pieces(typed)
    expected, at = [], 0
    for start, end, new_start, new_end in (rewrite.region.lines for rewrite in rewrites):
        expected += [piece for piece in old if at <= piece.start < start]
        expected += [piece for piece in new if new_start <= piece.start < new_end]
        at = end
    expected += [piece for piece in old if at <= piece.start]
    return formatting.meanings(expected) == formatting.meanings(formatting.pieces(after))


def _note(base: Lines, rewrites: Sequence[Rewrite]) -> Lines:
    span, lines = frontmatter.find(base), list(body(base))
    above = span.start  # A title may stand above the frontmatter.
    for region, new in reversed(rewrites):
        start, end = region.lines.start, region.lines.end
        lines[start:end] = new
        if start < span.start:
            above = above + len(new) - (end - start) if end <= span.start else start
    return (*lines[:above], *base[span.start : span.stop], *lines[above:])


def typed_lines(edit: PageEdit, regions: Sequence[Region]) -> list[int]:
    """The numbers of the page's lines from the first to the last that was changed, in each of these regions."""
    found: list[int] = []
    for start, end, new_start, new_end in (region.lines for region in regions):
        if hunks := diff.hunks(edit.rendered[start:end], edit.edited[new_start:new_end]):
            found += range(new_start + hunks[0].new_start, new_start + hunks[-1].new_end)
    return found
