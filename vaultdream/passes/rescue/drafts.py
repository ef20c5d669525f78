"""Archive what the agent wrote and removed between two cycles. What a cycle has seen is left to `rescue`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from vaultdream.language.words import count
from vaultdream.model import Change, File, Lines, Passage
from vaultdream.notes import secrets
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.passes import titles
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.rescue.losses import Haystack, Loss, losses

STAMP = re.compile(r"\s*+(?:modified|originSessionId|node_type):")
REASON = "written and removed between two syncs"


def rescue(memory: Memory) -> Iterator[Change]:
    """Rewordings are logged only from the day after the first sync: before it, they are how the notes came about."""
    first_sync = memory.record.cycles[0].time.date() if memory.record.cycles else memory.today
    rewordings: dict[tuple[date, str], list[Passage]] = defaultdict(list)
    for day, path, lines, loss in _losses(memory) if memory.evidence.drafts else ():
        if loss.reworded and day <= first_sync:
            continue
        passage = Passage(memory.tracker.former(path, lines).note, loss.lines, loss.replaced_by)
        if loss.reworded:
            rewordings[day, path].append(passage)
            continue
        title = titles.opening(loss.lines)
        entry = memory.entry("removed", (passage,), marker="REMOVED", title=title, reason=REASON, when=When(day))
        if entry.id not in memory.record.entries:
            yield Change("rescue", path, title, REASON, entries=(entry,))
    for (day, path), passages in rewordings.items():
        title, reason = f"{count(len(passages), 'passage')} in {path}", "reworded between two syncs"
        entry = memory.entry("reworded", tuple(passages), marker="REWORDED", title=title, reason=reason, when=When(day))
        if entry.id not in memory.record.entries:
            yield Change("rescue", path, title, reason, entries=(entry,))


def seen(record: Record, path: str) -> set[str]:
    """Every line that the record has of a note."""
    return {line for _, revision, _ in record.revisions() if revision.path == path for line in revision.lines or ()}


def matters(line: str) -> bool:
    return bool(line.strip()) and not STAMP.match(line)


def _losses(memory: Memory) -> Iterator[tuple[date, str, Lines, Loss]]:
    record = memory.record
    logged = [passage.lines for entry in record.entries.values() for passage in entry.passages]
    known = Haystack(
        (text for note in memory.notes.values() for text in {note.lines, note.shown}),
        (*logged, tuple({line for _, revision, _ in record.revisions() for line in revision.lines or ()})),
    )
    taken: set[Lines] = set()
    # The latest first, so that text which moved before it went is archived once, from its last place.
    for draft in reversed(memory.evidence.drafts):
        for path, texts in draft.notes.items():
            before, after = (secrets.redact(text, record.forgotten) for text in texts)
            if Note(File(path, before), memory.settings).private:
                continue
            for loss in losses(before, after or None, Haystack((after,), (), known)):
                if loss.lines not in taken:
                    taken.add(loss.lines)
                    yield draft.day, path, before, loss
