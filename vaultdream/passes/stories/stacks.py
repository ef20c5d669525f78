"""Stacks: like entries that pile up, in one note or as one note each. Their order comes from numbers and dates."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from vaultdream.passes import naming
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories.sifting import DIARY, FINISHED, REPORT
from vaultdream.text import languages
from vaultdream.text.markdown import links
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.meaning import cues, dates, figures
from vaultdream.text.note import Note
from vaultdream.text.ours import status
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
    prior: float  # Zero for a subject with a date beside it, which is an entry only once it is long past.
    by_day: bool = True


def in_note(memory: Memory, note: Note) -> Stack:
    written = cache(lambda: memory.written(note, 0, len(note.lines)).day)
    groups: dict[object, list[Member]] = defaultdict(list)
    for key, member in _members(note, note.top, written):
        groups[key].append(member)
    stack = Stack({}, set(), set())
    for members in groups.values():
        if len({member.order for member in members}) >= MIN_ENTRIES:
            top = max(member.order for member in members)
            last_next = max((member.order for member in members if _has_next(note, member.block)), default=0)
            for member in members:
                long_ago = member.by_day and member.block.level > 0 and top - member.order >= LONG_AGO
                if not member.prior:
                    if long_ago:
                        stack.old[member.block.start] = FINISHED
                elif member.order == top:
                    stack.newest.add(member.block.start)
                else:
                    stack.old[member.block.start] = max(member.prior, REPORT * long_ago)
                    if member.order < last_next:
                        stack.overtaken.add(member.block.start)
    return stack


def series(memory: Memory) -> dict[str, str]:
    """Notes that are one finished piece of work each, with the reason for saying so."""
    diaries: dict[object, list[tuple[int, str]]] = defaultdict(list)
    for path, note in memory.notes.items():
        if place := note.fact(place_in_series):
            diaries[place[0]].append((place[1], path))
    found = {path: RETROSPECTIVE for _, path in diaries.pop(None, ())}
    for members in diaries.values():
        newest = max(members)[0]
        found |= {path: "an older note of a series" for order, path in members if order < newest}
    return found


def place_in_series(note: Note) -> tuple[object, int] | None:
    """Which series its name puts it in, and how late. Retrospectives are the series None."""
    folder, name = note.path.rpartition("/")[0], re.sub(r"(?<=[a-zA-Z])(?=\d)|[_-]", " ", links.stem(note.path))
    if not dates.full_dates(note.path) and languages.first_words("retro", "session").isdisjoint(
        words(f"{folder} {name}")
    ):
        return None
    named, placed = (cues.read(text, note.spoken) for text in (name, folder.replace("/", " ").replace("_", " ")))
    number, days = naming.session_number(name, note), dates.full_dates(note.path)
    if named.has("retro") or (placed.has("retro") and name.lower() not in ("index", "readme")):
        return None, 0
    if number:
        return (folder, words(number[0])[0]), number[1]
    if days and (named.has("diary") or placed.has("diary") or not any(word.isalpha() for word in named.words)):
        return folder, max(days).toordinal() * 10_000 + _time_of_day(note.path)
    return None


def _time_of_day(path: str) -> int:
    time = re.search(r"\d{4}-\d\d-\d\d[-_T ]([0-2]\d)[-:]?([0-5]\d)?(?!\d)", path)
    return int(time[1] + (time[2] or "00")) if time else 9999


def _members(note: Note, parent: Block, written: Callable[[], date]) -> Iterator[tuple[object, Member]]:
    for block in parent.children:
        if block.kind == "section":
            yield from _members(note, block, written)
        text = block.text
        head = block.title or cues.lead_in(text)[0] or naming.opening(text) or text[:11]
        if not figures.DIGIT.search(head):
            continue
        first = block.children[0] if block.kind == "section" and block.children else block
        if block.kind not in ("section", "item", "paragraph") or status.is_ours(note.lines[first.start]):
            continue
        days = dates.in_heading(head, written(), note.days)
        rest = cues.read(head[: days[0].start] if days else "", note.spoken)
        if number := naming.session_number(head, note):
            word = words(number[0])[0]
            sure = cues.read(word, note.spoken).has("diary")
            # "Week 2" with no date may as well be a plan.
            is_dated = bool(days or naming.field(note, block, "date_label"))
            yield (
                (word, block.kind == "section"),
                Member(number[1], block, DIARY if sure else REPORT if is_dated else FINISHED, by_day=False),
            )
        elif rest.words == ("as", "of"):
            continue  # Such a heading dates facts, which may well still hold.
        elif days and (len(rest.words) == 0 or (len(rest.words) <= 2 and rest.has("filler", "diary"))):
            sure = rest.has("diary") or cues.read(f"{parent.title} {head[days[0].end :][:12]}", note.spoken).has(
                "diary"
            )
            yield (parent.start, block.kind), Member(days[0].day.toordinal(), block, DIARY if sure else FINISHED)

        elif days and block.level and not cues.is_live_label(head, note.spoken):
            yield (parent.start, "titled"), Member(days[-1].day.toordinal(), block, 0)


def _has_next(note: Note, entry: Block) -> bool:
    labels = (block.title or cues.lead_in(block.text)[0] for block in entry.walk())
    return any(cues.read(label, note.spoken).has("next_label") for label in labels if label)
