"""Write a cycle as blocks of the record."""

from collections.abc import Collection, Iterator
from itertools import chain

from vaultdream.model import Cycle
from vaultdream.vault.record import blocks, format, patches
from vaultdream.vault.record.blocks import Fenced
from vaultdream.vault.record.format import Base
from vaultdream.vault.record.reader import Replay


def write(cycle: Cycle, replay: Replay) -> Iterator[Fenced]:
    """Yield a cycle's blocks, but for its end mark. The events come last, so once they are stored the rest is too."""
    seen = {revision.note: Base(format.seen_tag(cycle.id), revision) for revision in cycle.seen}
    sides = ((blocks.CHANGED, cycle.changed, replay.last | seen), (blocks.SEEN, cycle.seen, replay.last))
    hidden = {key for event in cycle.events if event.kind == "hidden" for key in event.lines}
    for kind, revisions, bases in sides:
        written = (patches.write(revision, bases.get(revision.note), hidden) for revision in revisions)
        yield from blocks.split(cycle.id, kind, chain.from_iterable(written))
    patch_kinds = [kind for kind, revisions, _ in sides if revisions]
    events = format.write_events(cycle, patch_kinds, bases=(seen, replay.last))
    yield from blocks.split(cycle.id, blocks.EVENTS, map(format.as_line, events))


def end(cycle: str, left: Collection[str]) -> Fenced:
    """Make the mark that a cycle has finished, with the notes that it had to leave as they were."""
    return next(blocks.split(cycle, blocks.END, [format.as_line(format.write_end(left))]))
