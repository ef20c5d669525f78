"""Write the day beside "yesterday", where it means a calendar day and the day of writing is known."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from itertools import accumulate, groupby

from vaultdream.language import cues, dates, relative_days
from vaultdream.language.relative_days import Phrase
from vaultdream.language.words import LINK_TARGET, WIKILINK_MARKS, blank_code, digest, sentences
from vaultdream.markdown.blocks import Block
from vaultdream.model import Change, Edit, Notice
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory

NOT_PROSE = re.compile(
    r"\"[^\"]{0,400}+\"|“[^”]{0,400}+”|«[^»]{0,400}+»|「[^」]{0,400}+」|(?<!\w)['‘][^'’\n]{1,80}+['’](?!\w)|(?<!\S)\S{0,200}?[/=]\S{0,200}+"
)
HAS_ITS_DAY = re.compile(r"\W{0,3}(?:week of )?\d{4}-\d\d")
PART_OF_A_NOUN = re.compile(r"(?i)\b(?:the|than) $")
# "Today's date" and "defaulted to today" tell what a program does on whichever day it runs.
THE_CLOCK = re.compile(r"(?i)\s(?:date|datetime|day|weekday|month|year|time|timestamp)s?(?![\w-])|的?日期|の日付")
READS_THE_CLOCK = re.compile(
    r"(?i)\b(?:default\w* to|compar\w+ .{0,40}(?:with|to|against)|date (?:of|d['’])|(?:fecha|data) de) ?$"
)


def anchor(memory: Memory) -> Iterator[Change | Notice]:
    for note in memory.editable:
        yield from memory.per_note(_anchor, note)


def _anchor(memory: Memory, note: Note) -> list[Change | Notice]:
    results: list[Change | Notice] = []
    unknown = []
    for block, sections in _with_relative_days(note):
        text = "\n".join(note.lines[block.start : block.body])
        starts = [0, *accumulate(len(line) + 1 for line in note.lines[block.start : block.body])]
        phrases_in_order = sorted(_meant_as_days(text, note), key=lambda phrase: phrase.end)
        for number, phrases in groupby(phrases_in_order, partial(_line_of, starts)):
            at = block.start + number
            if memory.held(note, at, at + 1):
                continue
            in_line = [phrase._replace(end=phrase.end - starts[number]) for phrase in phrases]
            if not (written := _day_of_writing(memory, note, block, sections, at)):
                unknown += [f'"{phrase.text}" in line {at + 1}' for phrase in in_line]
            elif days := [(phrase, day) for phrase in in_line if (day := phrase.resolved(written))]:
                results.append(_change(note, at, days, written))
    if unknown:
        more = f" and {len(unknown) - 1} more" if len(unknown) > 1 else ""
        results.append(
            Notice("undated", note.path, f"has {unknown[0]}{more}, and nothing says on which day that was written")
        )
    return results


def _line_of(starts: list[int], phrase: Phrase) -> int:
    return bisect(starts, phrase.end) - 1


def _change(note: Note, at: int, days: Sequence[tuple[Phrase, object]], written: date) -> Change:
    """Write each day after its phrase, in one line."""
    line = note.lines[at]
    ends = [0, *(phrase.end for phrase, _ in days)]
    dated = "".join(f"{line[start : phrase.end]} ({day})" for start, (phrase, day) in zip(ends, days, strict=False))
    edit = Edit(note.path, at, at + 1, (dated + line[ends[-1] :],), exact=True)
    key = "date:" + digest(dates.without_added_days(line).strip())
    title = f"{days[0][0].text} ({days[0][1]})"
    return Change("dates", note.path, title, f"the line was written on {written}", (edit,), keys=(key,))


def _with_relative_days(note: Note) -> Iterator[tuple[Block, tuple[Block, ...]]]:
    """Yield the prose that has a phrase such as "yesterday", each block with the sections that it stands in."""
    if starts := note.fact(_starts_of_relative_days):
        yield from ((block, sections) for block, sections in _prose(note, note.root, ()) if block.start in starts)


def _starts_of_relative_days(note: Note) -> tuple[int, ...]:
    return tuple(block.start for block, _ in _prose(note, note.root, ()) if any(relative_days.find(block.text)))


def _prose(note: Note, parent: Block, sections: tuple[Block, ...]) -> Iterator[tuple[Block, tuple[Block, ...]]]:
    for block in parent.children:
        if block.kind in ("paragraph", "item") and not status_lines.is_ours(note.lines[block.start]):
            yield block, sections
        if block.children:
            yield from _prose(note, block, (*sections, block) if block.level else sections)


def _meant_as_days(text: str, note: Note) -> Iterator[Phrase]:
    masked = blank_code(text, "x")
    for pattern in (LINK_TARGET, WIKILINK_MARKS, NOT_PROSE):
        masked = pattern.sub(lambda match: re.sub(r"[^\n]", "x", match[0]), masked)
    start = 0
    for sentence in sentences(masked):
        for phrase in relative_days.find(sentence):
            if (phrase.text.lower() != "hier" or "fr" in note.spoken) and _is_a_day(
                sentence, phrase, note.spoken | {phrase.language}
            ):
                yield phrase._replace(end=start + phrase.end)
        start += len(sentence)


def _is_a_day(sentence: str, phrase: Phrase, spoken: frozenset[str]) -> bool:
    """Tell whether a phrase means a calendar day, and not a habit, a length of time or "at present"."""
    reading = cues.read(sentence, spoken)
    past, present = cues.tenses(sentence, spoken)
    if (
        reading.has("habit", "command", "general")
        or HAS_ITS_DAY.match(sentence, phrase.end)
        or PART_OF_A_NOUN.search(sentence[: phrase.start][-8:])
        or _is_the_clock(sentence, phrase)
    ):
        return False
    if phrase.kind in ("in_days", "in_weeks"):
        return reading.has("plan") and not past and not re.search(r"\w+s (?:expire|are)\b", sentence)
    if phrase.kind in ("tomorrow", "in_two_days", "next_week", "next_month"):
        return not reading.has("modal") and not phrase.text.endswith("s")
    strict = phrase.kind in ("today", "last_weekday") or phrase.text.endswith(("'s", "’s"))
    return (
        not reading.has("modal")
        and not (present and (strict or phrase.kind.endswith("ago")))
        and (past > 0 or not (strict or present))
    )


def _is_the_clock(sentence: str, phrase: Phrase) -> bool:
    owns = phrase.text.endswith(("'s", "’s")) or not phrase.text.isascii()
    return bool(
        (owns and THE_CLOCK.match(sentence, phrase.end))
        or (
            phrase.kind == "today"
            and not phrase.text.endswith("s")
            and READS_THE_CLOCK.search(sentence[: phrase.start][-60:])
        )
    )


def _day_of_writing(memory: Memory, note: Note, block: Block, sections: tuple[Block, ...], at: int) -> date | None:
    """Return the day that a line's entry leads with, or else the day on which a cycle or a commit saw it arrive."""
    written = memory.tracker.revision(note).written[at]
    for place in (block.text[:14], *(section.title for section in reversed(sections))):
        found = dates.find(place, written.day, note.days)
        if (
            len(found) == 1
            and found[0].exact
            and found[0].day <= written.day
            and not cues.read(dates.without(place, written.day), note.spoken).has("plan")
        ):
            return found[0].day
    return written.day if written.sure else None


STEPS = (anchor,)
