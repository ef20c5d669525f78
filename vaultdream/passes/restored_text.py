"""Put an entry's text back where it stood, in place of what stands for it."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from vaultdream.language.words import flat, sentences
from vaultdream.markdown import diff, frontmatter
from vaultdream.model import Edit, Entry, Lines, Passage, Revision
from vaultdream.notes import status_lines
from vaultdream.notes.splice import splice
from vaultdream.passes import cut_sentences


def last_with(revisions: Sequence[Revision], passage: Passage) -> Revision | None:
    """Pick, from a note's revisions, the last one that had the passage in it."""
    wanted = set(passage.lines)
    return max(
        reversed(revisions),
        key=lambda revision: sum(line in wanted for line in revision.lines or () if line.strip()),
        default=None,
    )


def put_back(live: Lines, was: Lines, passage: Passage, entry: Entry) -> Lines:
    text = passage.lines
    if entry.reason == cut_sentences.REASON and passage.note == entry.passages[0].note:
        return cut_sentences.put_back(live, was, text, entry.id)
    said = flat(text)
    if text[0].lstrip().startswith("description: "):
        span = frontmatter.find(live)
        return tuple(
            text[0] if at in span and line.lstrip().startswith("description:") else line for at, line in enumerate(live)
        )
    if entry.kind == "story" and passage == entry.passages[0]:
        said += " " + flat(passage.replaced_by)  # A model wrote these lines under the status line.
    elif passage.replaced_by and entry.kind != "removed" and (place := _find(live, passage.replaced_by)) is not None:
        return (*live[:place], *text, *live[place + len(passage.replaced_by) * (entry.kind != "reworded") :])
    at = next((at for at, line in enumerate(live) if status_lines.stands_for(line, entry)), None)
    removals = []
    if at is not None:
        removals = list(left_of(live, at, text, said, passage.replaced_by))
        if not text[0].startswith("#") and len(removals) == 1:
            return (*live[:at], *text, *live[at + 1 :])
    elif entry.kind == "pointer":
        opening = flat(text[:1]).partition(")")[0]
        removals = [Edit("", at, at + 1) for at, line in enumerate(live) if flat([line]).startswith(opening)][:1]
    elif (heading := _emptied_heading(live, text[0])) is not None:
        return splice(live, [Edit("", heading, heading + 1, text)])
    rest = splice(live, removals)
    place = _place(was, rest, text)
    return splice(rest, [Edit("", place, place, text)])


def _emptied_heading(live: Lines, heading: str) -> int | None:
    """Find a story's heading that has stayed, with nothing but lines of ours under it."""
    for at, line in enumerate(live):
        if line == heading and line.startswith("#"):
            body = takewhile(lambda below: not below.startswith("#"), live[at + 1 :])
            if all(status_lines.is_ours(below) for below in body if below.strip()):
                return at
    return None


def _find(lines: Lines, part: Lines) -> int | None:
    return next((at for at, line in enumerate(lines) if line == part[0] and lines[at : at + len(part)] == part), None)


def _is_from(line: str, said: str) -> bool:
    return all(part.strip() in said for part in sentences(flat([line])))


def left_of(live: Lines, at: int, text: Lines, said: str, written: Lines = ()) -> Iterator[Edit]:
    """Remove the status line at `at`, with what was kept from its story and what a model has `written` for it."""
    above = next((line for line in range(at - 1, -1, -1) if live[line].strip()), None)
    below = next(
        (line for line in range(at + 1, len(live)) if live[line].strip() and not live[line].startswith(" ")), len(live)
    )
    under_own_heading = above is not None and (
        live[above] == text[0] or (live[above].startswith("#") and live[above] in written)
    )
    alone = (
        above is not None
        and status_lines.is_ours(live[above])
        and live[above].startswith("#")
        and not "".join(live[below : below + 1]).startswith("- ")
    )
    if above is not None and (under_own_heading or alone):
        yield Edit("", above, above + 1)
    while (
        above is not None
        and not text[0].startswith("#")
        and above >= 0
        and live[above].strip()
        and _is_from(live[above], said)
    ):
        yield Edit("", above, above + 1)
        above -= 1
    yield Edit("", at, at + 1)
    for line in range(at + 1, len(live)):
        kept = _is_from(live[line], said)
        is_of_another_story = status_lines.is_ours(live[line]) and live[line].strip() not in map(str.strip, text)
        is_another_section = _ends_section(live[line], text[0]) and live[line] not in (*text[1:], *written)
        if is_of_another_story or (line >= below and (not kept or is_another_section)):
            break
        if kept and live[line].strip():
            yield Edit("", line, line + 1)


def _ends_section(line: str, heading: str) -> bool:
    level = len(heading) - len(heading.lstrip("#"))
    return bool(level) and 0 < len(line) - len(line.lstrip("#")) <= level


def _place(was: Lines, live: Lines, text: Lines) -> int:
    """Where a passage of `was` belongs in `live`. A section goes before a heading, so it swallows nothing."""
    starts = [at for at, line in enumerate(was) if line == text[0]]
    start = max(reversed(starts), key=lambda at: was[at : at + len(text)] == text, default=len(was))
    shift = 0
    for hunk in diff.hunks(was, live):
        if hunk.start > start:
            break
        shift = hunk.new_end - hunk.end if hunk.end <= start else hunk.new_start - start
    place = min(len(live), start + shift)
    if _ends_section(text[0], text[0]):
        return next((at for at in range(place, len(live)) if live[at].startswith("#")), len(live))
    return next(
        (at for at in range(place, len(live)) if not live[at].startswith(" ") or text[0].startswith(" ")), len(live)
    )
