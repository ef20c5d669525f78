"""A link to a note that was renamed follows it. The line as it was goes into the log."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple

from vaultdream.markdown import links
from vaultdream.markdown.links import Link
from vaultdream.model import Change, Edit, Passage
from vaultdream.notes import secrets
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory, When

MARKER = "RENAMED"


class Rename(NamedTuple):
    old: str
    new: str
    day: date  # When a cycle first saw it.


def retarget(memory: Memory) -> Iterator[Change]:
    renames = _renames(memory)
    if not renames:
        return
    former = links.Resolver(dict.fromkeys(renames, ""))
    for note in memory.editable:
        for at in sorted({at for at, _ in former.mentioned(note.references)}):
            if not memory.held(note, at, at + 1):
                yield from _retarget(memory, note, at, former, renames)


def _renames(memory: Memory) -> dict[str, Rename]:
    """Return the renames by their old paths. The record has those that a cycle saw without pruning, as hooks do."""
    paths: dict[str, str] = {}
    left: dict[str, tuple[str, date]] = {}
    recorded = ((revision, cycle) for cycle, revision, _ in memory.record.revisions())
    for revision, cycle in (*recorded, *((revision, None) for revision in memory.tracker.seen)):
        if (old := paths.get(revision.note, revision.path)) != revision.path:
            left[old] = revision.note, cycle.time.date() if cycle else memory.today
        paths[revision.note] = revision.path
        left.pop(revision.path, None)
    return {
        old: Rename(old, paths[note], day)
        for old, (note, day) in left.items()
        if paths[note] in memory.notes and old not in memory.notes and old not in memory.skipped
    }


def _retarget(
    memory: Memory, note: Note, at: int, former: links.Resolver, renames: Mapping[str, Rename]
) -> Iterator[Change]:
    old = line = note.lines[at]
    followed = []
    for link in reversed(list(links.find(old)) if note.prose[at] else []):
        rename = renames.get(former.resolve(link, note.path) or "")
        # A wikilink may still hold by the note's `name:`, and a later link may mean a note that is yet to come.
        holds = memory.resolver.is_exact(link, note.path)
        if rename and not holds and memory.written(note, at, at + 1).day <= rename.day:
            line = line[: link.start] + _pointed(old[link.start : link.end], link, rename, note.path) + line[link.end :]
            followed.append(rename)
    if line != old:
        title, reason = f"the link to {followed[-1].old}", f"that note is now called {followed[-1].new}"
        passages = (Passage(memory.id(note), (old,), (line,)),)
        entry = memory.entry("reworded", passages, marker=MARKER, title=title, reason=reason, when=When(memory.today))
        # Once this is undone, no new pointer takes its place.
        keys = tuple(f"pointer:{secrets.line_key(rename.new)}" for rename in followed if note.is_index)
        edit = Edit(note.path, at, at + 1, (line,), exact=True)
        yield Change("index", note.path, title, reason, (edit,), (entry,), keys)


def _pointed(text: str, link: Link, rename: Rename, source: str) -> str:
    """Return the link with its label, anchor and title as they were. A label that is the file's name follows too."""
    if link.wiki:
        return text.replace(link.target, rename.new.removesuffix(".md"), 1)
    label, _, rest = text[1:-1].rpartition("](")
    anchor, title = (found[0] if (found := re.search(part, rest)) else "" for part in (r'#[^\s>"]*', r' ".*'))
    url = links.to(rename.new, "", source)[3:-1]
    url = f"{url[:-1]}{anchor}>" if url.endswith(">") else url + anchor
    return f"[{label.replace(rename.old, rename.new)}]({url}{title})"
