"""One line in the index tells the agent that the archive exists, once it has the tools to ask it."""

from collections.abc import Iterator

from vaultdream.model import Change, Edit
from vaultdream.notes.status_lines import SIGNPOST
from vaultdream.passes.memory import Memory


def add(memory: Memory) -> Iterator[Change]:
    index = memory.index
    if not index or not memory.may_edit(index):
        return
    at = next((at for at, line in enumerate(index.lines) if line.strip() == SIGNPOST), None)
    title = "the line about the archive"
    if at is not None and not memory.settings.signpost:
        yield Change("index", index.path, title, "taken out, as `signpost` is off", (Edit(index.path, at, at + 1),))
    elif at is None and memory.settings.signpost and (memory.record.entries or memory.archived):
        # At the top, since it is the end of an index that gets cut off.
        edit = Edit(index.path, index.top.body, index.top.body, (SIGNPOST,))
        yield Change("index", index.path, title, "added, so that the agent can ask it", (edit,), keys=("signpost",))
