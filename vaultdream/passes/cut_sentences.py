"""Put back an entry from which an earlier version cut single sentences, without doubling those that stayed."""

from vaultdream.language.words import words
from vaultdream.markdown import diff
from vaultdream.model import Edit, Lines
from vaultdream.notes import status_lines
from vaultdream.notes.splice import splice

REASON = "your model read it as history"
"""The reason that such an entry has in the record."""


def put_back(live: Lines, was: Lines, text: Lines, entry: str) -> Lines:
    """`text` in place of what is left of it in `live`. It stood in `was`, and what has been written since stays."""
    marks = [at for at, line in enumerate(live) if (found := status_lines.parse(line)) and found.id == entry]
    live = splice(live, [Edit("", at, at + 1) for at in marks])
    start = next((at for at in range(len(was)) if was[at : at + len(text)] == text), len(was))
    first, last = _between(was, live, start, start + len(text))
    others = {*was[:start], *was[start + len(text) :]} - set(text)
    said = words("\n".join(text))
    left = [at for at in range(first, last) if live[at].strip() and live[at] not in others and _is_from(live[at], said)]
    place = left[0] if left else first
    if text[0].startswith("#") and text[0] not in live[first:last]:
        # A section goes before a heading, so that it swallows nothing.
        place = next((at for at in range(place, len(live)) if live[at].startswith("#")), len(live))
    return splice(live, [Edit("", place, place, text), *(Edit("", at, at + 1) for at in left)])


def _between(was: Lines, live: Lines, start: int, end: int) -> tuple[int, int]:
    """The lines of `live` between the nearest ones that have not changed on either side of a passage."""
    old, new = ([at for at, line in enumerate(lines) if line.strip()] for lines in (was, live))
    hunks = diff.hunks(tuple(was[at] for at in old), tuple(live[at] for at in new))
    changed = {at for hunk in hunks for at in range(hunk.start, hunk.end)}
    added = {at for hunk in hunks for at in range(hunk.new_start, hunk.new_end)}
    same = list(
        zip(
            (line for at, line in enumerate(old) if at not in changed),
            (line for at, line in enumerate(new) if at not in added),
            strict=True,
        )
    )
    first = max((now + 1 for then, now in same if then < start), default=0)
    return first, min((now for then, now in same if then >= end), default=len(live))


def _is_from(line: str, said: list[str]) -> bool:
    rest = iter(said)
    return all(word in rest for word in words(line))
