"""Stacks: like entries that pile up, in one note or as one note each. Their order comes from numbers and dates."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from vaultdream.passes import naming
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories.sifting import DIARY, FINISHED, REPORT
from vaultdream.text import cues, dates, links, status
from vaultdream.text.blocks import Block
from vaultdream.text.note import Note
from vaultdream.text.words import words

MIN_ENTRIES = 3
LONG_AGO = 30  # Days behind the newest entry, from which a dated one needs no evidence of its own.
RETROSPECTIVE = "a retrospective"


class Stack(NamedTuple):
    """Entries by their first line."""

    old: dict[int, float]
    newest: set[int]
    overtaken: set[int]


class Member(NamedTuple):
    order: int
    block: Block
    prior: float


def in_note(memory: Memory, note: Note) -> Stack:
    written = memory.written(note, 0, len(note.lines)).day
    groups: dict[object, list[Member]] = defaultdict(list)
    for key, member in _members(note, note.top, written):
        groups[key].append(member)
    stack = Stack({}, set(), set())
    for members in groups.values():
        if len({member.order for member in members}) >= MIN_ENTRIES:
            top = max(member.order for member in members)
            last_next = max((member.order for member in members if _has_next(note, member.block)), default=0)
            stack.newest.update(member.block.start for member in members if member.order == top)
            stack.old.update(
                {
                    member.block.start: max(member.prior, REPORT * (top - member.order >= LONG_AGO))
                    for member in members
                    if member.order < top
                }
            )
            stack.overtaken.update(member.block.start for member in members if member.order < last_next)
    return stack


def series(memory: Memory) -> dict[str, str]:
    """Notes that are one finished piece of work each, with the reason for saying so."""
    found: dict[str, str] = {}
    diaries: dict[object, list[tuple[int, str]]] = defaultdict(list)
    for path, note in memory.notes.items():
        folder, name = path.rpartition("/")[0], re.sub(r"(?<=[a-zA-Z])(?=\d)|[_-]", " ", links.stem(path))
        named = cues.read(name, note.spoken)
        placed = cues.read(folder.replace("/", " ").replace("_", " "), note.spoken)
        number, days = naming.session_number(name, note), dates.full_dates(path)
        if named.has("retro") or (placed.has("retro") and name.lower() not in ("index", "readme")):
            found[path] = RETROSPECTIVE
        elif number:
            diaries[folder, words(number[0])[0]].append((number[1], path))
        elif days and (named.has("diary") or placed.has("diary") or not any(word.isalpha() for word in named.words)):
            diaries[folder].append((max(days).toordinal(), path))
    for members in diaries.values():
        newest = max(members)[0]
        found |= {path: "an older note of a series" for order, path in members if order < newest}
    return found


def _members(note: Note, parent: Block, written: date) -> Iterator[tuple[object, Member]]:
    for block in parent.children:
        if block.kind == "section":
            yield from _members(note, block, written)
        first = block.children[0] if block.kind == "section" and block.children else block
        if block.kind not in ("section", "item", "paragraph") or status.is_ours(note.lines[first.start]):
            continue
        text = note.text(block)
        head = block.title or cues.lead_in(text)[0] or naming.opening(text) or text[:11]
        days = dates.in_heading(head, written, note.days) if any(map(str.isdigit, head)) else []
        rest = cues.read(head[: days[0].start] if days else "", note.spoken)
        if number := naming.session_number(head, note):
            word = words(number[0])[0]
            sure = cues.read(word, note.spoken).has("diary")
            yield (word, block.kind == "section"), Member(number[1], block, DIARY if sure else REPORT)
        elif days and (len(rest.words) == 0 or (len(rest.words) <= 2 and rest.has("filler", "diary"))):
            sure = rest.has("diary") or cues.read(f"{parent.title} {head[days[0].end :][:12]}", note.spoken).has(
                "diary"
            )
            yield (parent.start, block.kind), Member(days[0].day.toordinal(), block, DIARY if sure else FINISHED)


def _has_next(note: Note, entry: Block) -> bool:
    labels = (block.title or cues.lead_in(note.text(block))[0] for block in entry.walk())
    return any(cues.read(label, note.spoken).has("next_label") for label in labels if label)
