"""Work out the whole texts that a note went through, from the writes that the transcripts record."""

from collections.abc import Sequence
from datetime import date

from vaultdream.agents.transcripts import patches
from vaultdream.agents.transcripts.tools import Wrote
from vaultdream.model import Lines


def of_note(writes: Sequence[tuple[date, Wrote]], present: Lines | None) -> list[tuple[date, Lines]]:
    """Return the text before and after each write, oldest first.

    An edit of a large note is recorded as a patch alone, which does not show whether its lines were private. So it
    counts only where it fits the whole text that came before it or after it.
    """
    texts = {at: (wrote.before, wrote.after) for at, (_, wrote) in enumerate(writes) if wrote.whole}
    for at, (_, wrote) in reversed(list(enumerate(writes))):
        after = texts[at + 1][0] if at + 1 in texts else present if at + 1 == len(writes) else None
        if at not in texts and after is not None and (before := patches.reverted(wrote.patch, after)) is not None:
            texts[at] = before, after
    for at, (_, wrote) in enumerate(writes):
        before = texts[at - 1][1] if at - 1 in texts else None
        if at not in texts and before is not None and (after := patches.applied(wrote.patch, before)) is not None:
            texts[at] = before, after
    return [(writes[at][0], text) for at in sorted(texts) for text in texts[at]]
