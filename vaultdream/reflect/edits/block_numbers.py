"""Turn the block numbers of an edit into the text that it replaces and the text that it puts there."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from vaultdream.language.words import shorten
from vaultdream.model import Entry, Lines, ModelEdit
from vaultdream.notes import secrets
from vaultdream.notes.note import Note
from vaultdream.notes.splice import ITEM
from vaultdream.passes.dream import rows
from vaultdream.passes.dream.changes import KINDS
from vaultdream.passes.dream.rows import Row
from vaultdream.passes.memory import Memory
from vaultdream.passes.signals import entries as signals
from vaultdream.passes.stale.facts import Finding
from vaultdream.passes.stories import replacement
from vaultdream.reflect.edits.contract import Asked

KEPT = re.compile(r"\s*(?:[-*+] +)?\{(\d{1,7})(?:\}? ?[-–] ?\{?(\d{1,7}))?\}\s*")
OPENING = re.compile(r"#+ +|(?:[-*+]|\d{1,9}[.)]) +")
LONGEST_REASON = 200


class Dropped(Exception):
    """An edit cannot be used. The message ends the sentence "It was dropped, because"."""


class Shown(NamedTuple):
    """What a batch showed of the notes that have not changed since."""

    rows: Mapping[str, Mapping[int, Row]]  # By note and first line.
    said: Mapping[str, Entry]  # What the user told the agent, by id.
    findings: Mapping[str, Finding]  # What git shows, by id.


def resolve(memory: Memory, shown: Shown, asked: Asked, group: str) -> ModelEdit:
    if asked.note not in shown.rows:
        raise Dropped("that note was not in the batch, or has changed since")
    note = memory.notes[asked.note]
    found = _covered(note, shown.rows[note.path], asked)
    start, end = found[0].start, found[-1].end
    is_finished = asked.kind == "finished"
    rewords = len(found) == 1 and bool(asked.text.strip() or asked.find) and not is_finished
    if not rewords:
        end = _with_dividers(note, found)
    if fault := rows.fault(memory, note, start, end, rewords):
        raise Dropped(fault)
    if any(start <= at < end and at not in shown.rows[note.path] for at in rows.of(memory, note)):
        raise Dropped("it covers text that the batch did not show")
    if found[0].block.kind == "description" and not rewords:
        raise Dropped("a description can only be reworded")
    new, written = _corrected(note, found, asked) if asked.find else _composed(note, found, asked.text)
    if rewords:
        new = _in_its_form(note, found[0], new)
    by_path, by = _named(memory, shown, asked.by)
    why = shorten(" ".join(" ".join(secrets.redact(tuple(asked.why.splitlines()))).split()).rstrip("."), LONGEST_REASON)
    edit = ModelEdit(
        asked.kind, note.path, start, note.lines[start:end], new, written, why or asked.kind, group, by_path, by
    )
    if asked.unsure:
        edit = edit._replace(doubt="your model is not sure")
    if not is_finished:
        return edit
    marker = asked.marker.strip().upper() or KINDS["finished"].marker
    return edit._replace(marker=marker, day=_day(asked.date), title=" ".join(asked.title.split()).rstrip("."))


def _covered(note: Note, shown: Mapping[int, Row], asked: Asked) -> list[Row]:
    """A note's title always stays, and so does a heading of which the edit covers only the first part."""
    first, last = asked.first - 1, asked.last - 1
    if first not in shown or last not in shown or last < first:
        raise Dropped(f"the batch has no blocks {asked.first} to {asked.last} in that note")
    if asked.kind == "finished" or not (asked.text.strip() or asked.find):
        # To name a heading or a list item as the last block is to name what stands under it.
        is_whole = shown[last].block.kind == "item" or first == last
        last = max(at for at in shown if at < shown[last].block.end) if is_whole else last
    found = [row for at, row in shown.items() if first <= at <= last]
    while len(found) > 1 and (found[0].block.kind == "description" or _heads_more(note, found)):
        found.pop(0)
    return found


def _heads_more(note: Note, found: Sequence[Row]) -> bool:
    section = found[0].block
    return section.kind == "section" and (section == note.top or section.end > _with_dividers(note, found))


def _with_dividers(note: Note, found: Sequence[Row]) -> int:
    """Return the end of the rows. A divider that ends one of their sections or items goes with it."""
    end = found[-1].end
    for row in reversed(found):
        rest = [block for block in row.block.walk() if block.start >= end]
        end = max(end, row.block.end) if all(block.kind == "rule" for block in rest) else end
    return end


def _corrected(note: Note, found: Sequence[Row], asked: Asked) -> tuple[Lines, Lines]:
    old = "\n".join(_dedented(note, found[0].start, found[-1].end))
    matches = list(re.finditer(r"\s+".join(map(re.escape, asked.find.split())), old))
    if len(matches) != 1 or asked.kind == "finished":
        raise Dropped("its `find` does not stand exactly once in a passage to correct")
    before, after, text = old[: matches[0].start()], old[matches[0].end() :], " ".join(asked.text.split())
    new = before + text + after if text else before.rstrip(" ") + after
    return tuple(new.split("\n")), (text,) if text else ()


def _composed(note: Note, found: Sequence[Row], text: str) -> tuple[Lines, Lines]:
    """Return the new lines, with kept blocks in place of their numbers, and those of them that the model wrote."""
    parts: list[Lines] = []
    own: list[str] = []
    written: list[str] = []
    kept_until = 0
    for line in text.strip("\n").splitlines():
        if not (numbers := KEPT.fullmatch(line)):
            own.append(line.rstrip())
            written.append(line.rstrip())
            continue
        parts.append(tuple(own))
        own = []
        first, last = int(numbers[1]) - 1, int(numbers[2] or numbers[1]) - 1
        if not {first, last} <= {row.start for row in found}:
            raise Dropped(f"it keeps {line.strip()}, which is not in its passage")
        for row in (row for row in found if first <= row.start <= last):
            # A child that follows its parent has been kept with it.
            if not any(parent.kind == "item" and parent.end == kept_until for parent in row.parents):
                kept_until = row.end if row.block.kind == "section" else row.block.end
                parts.append(_dedented(note, row.start, kept_until))
    return tuple(_joined([*parts, tuple(own)])), tuple(line for line in written if line.strip())


def _joined(parts: Sequence[Lines]) -> Iterator[str]:
    """Blocks stand apart, except for the items of a list and the line that introduces them."""
    texts = [text for part in parts if (text := "\n".join(part).strip("\n")).strip()]
    for above, text in pairwise(["", *texts]):
        last_block = above.rpartition("\n\n")[2]
        is_close = ITEM.match(text) and (
            ITEM.match(last_block) or (above.rstrip("*").endswith(":") and text[0] in "-*+")
        )
        yield from [""] if above and not is_close else []
        yield from text.split("\n")


def _dedented(note: Note, start: int, end: int) -> Lines:
    indent = replacement.indent_of(note.lines[start])
    return tuple(line.removeprefix(indent) for line in note.lines[start:end])


def _in_its_form(note: Note, row: Row, new: Lines) -> Lines:
    """A reworded heading, list item or description stays one, whether or not the model wrote its opening marks."""
    old = note.lines[row.start].strip()
    if not any(map(str.strip, new)):
        raise Dropped("its correction leaves nothing")
    if row.block.kind == "description":
        text = re.sub(r"(?i)^description:\s*", "", " ".join(" ".join(new).split()))
        text = text[1:-1].replace('\\"', '"') if text[:1] in "\"'" and text[-1:] == text[:1] else text
        needs_quotes = old.endswith(('"', "'")) or re.search(r": | #|:$|^\W", text)
        return (f"description: {json.dumps(text, ensure_ascii=False) if needs_quotes else text}",)
    opening = OPENING.match(old)
    first = new[0].lstrip()
    return (opening[0] + first if opening and not OPENING.match(first) else first, *new[1:])


def _named(memory: Memory, shown: Shown, name: str) -> tuple[str, Lines]:
    """Return the note, entry or finding that an edit's `by` names, and the text there."""
    if name in shown.said:
        return name, (signals.quote(shown.said[name]),)
    if name in shown.findings:
        return name, (shown.findings[name].sentence,)
    found = re.fullmatch(r"(.+?):\{?(\d{1,7})\}?(?:[-–,].*)?", name.strip())
    row = shown.rows.get(found[1], {}).get(int(found[2]) - 1) if found else None
    if not found or not row or row.locked == "pinned":
        return "", ()
    return found[1], memory.notes[found[1]].shown[row.start : row.block.end]


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        return None
