"""Archive the sentences that the user's model has labelled as story, with one status line for a section or a note."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import chain, count
from typing import NamedTuple

from vaultdream.model import Change, Edit, Lines
from vaultdream.passes import naming, placing, recalled, titles
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.stories import labels, retiring
from vaultdream.passes.stories.cutting import Cuts
from vaultdream.passes.stories.finding import UNMARKED, WORTH_A_LINE, Sign, Story
from vaultdream.passes.stories.sifting import Sifted
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.meaning import cues, dates
from vaultdream.text.note import Note
from vaultdream.text.ours import status
from vaultdream.text.words import words

REASON = "your model read it as history"
ANY_DAY = date(2000, 12, 31)  # To tell that a heading has a day, its year need not be right.
SHORT = 4  # Words. So few make no title.
WORTH_ITS_OWN_LINE = 800  # Bytes. Less than this, from a section with no date, shares the line of the section above.


class Cut(NamedTuple):
    """What leaves a section: all of it, or sentences of the text before its first subsection."""

    section: Block
    whole: bool
    size: int

    @property
    def blocks(self) -> list[Block]:
        return [self.section] if self.whole else self.section.blocks


class Group(NamedTuple):
    """Cuts that share an entry, and the section that it is named after."""

    section: Block
    above: tuple[Block, ...]
    cuts: list[Cut]

    @property
    def is_whole(self) -> bool:
        return self.cuts[0].whole and self.cuts[0].section is self.section


def archive(memory: Memory) -> Iterator[Change]:
    for note in memory.editable if memory.verdicts.rulings else ():
        if cuts := memory.per_note(_cuts, note):
            retired = _retire(memory, cuts)
            yield from [retired] if retired else (_change(memory, cuts, group) for group in _groups(memory, cuts))


def _cuts(memory: Memory, note: Note) -> Cuts | None:
    every = labels.of(memory, note)
    if not any(one.label == "story" for each in every.values() for one in each.sentences):
        return None
    return Cuts(note, {at: each for at, each in every.items() if not recalled.stays(memory, note, at, each.block.end)})


def _retire(memory: Memory, cuts: Cuts) -> Change | None:
    """Status lines alone are no reason for a note to stay."""
    note, top = cuts.note, cuts.note.top

    def is_left(block: Block) -> bool:
        if cuts.is_gone(block):
            return False
        if block.kind == "section":
            return cuts.is_needed(block) or not block.children or any(map(is_left, block.children))
        return not status.is_ours(note.lines[block.start]) or any(map(is_left, block.children))

    if is_left(top) or not cuts.size(top):
        return None
    heading = naming.heading(note, top)
    own = cues.marker(heading, note.spoken)
    marker = own or naming.status_marker(note, top)
    title, when = naming.title(memory, note, top, heading, own), naming.when(memory, note, top, heading, ())
    story = Story(top, top, Sign(REASON, 0), marker.word if marker else UNMARKED, title, when, Sifted((), False, 0))
    return retiring.retire_note(memory, note, story)


def _groups(memory: Memory, cuts: Cuts) -> list[Group]:
    """A section has an entry of its own if much leaves it, or its heading has a day or a marker."""
    note, groups = cuts.note, list[Group]()

    def loose(section: Block, above: tuple[Block, ...]) -> list[Cut]:
        is_top = section == note.top
        if not is_top and cuts.is_gone(section) and not any(_is_an_event(note, each) for each in section.sections):
            found = [Cut(section, True, cuts.size(section))]
        else:
            own = sum(map(cuts.size, section.blocks))
            found = [Cut(section, False, own)] if own else []
            found += [cut for child in section.sections for cut in loose(child, (*above, section))]
        least = WORTH_A_LINE if is_top else 1 if _is_an_event(note, section) else WORTH_ITS_OWN_LINE
        if sum(cut.size for cut in found) < (least if found and found[0].whole else max(least, WORTH_A_LINE)):
            return found
        groups.append(Group(section, above, found))
        return []

    loose(note.top, ())
    return sorted(groups, key=lambda group: group.section.start)


def _is_an_event(note: Note, section: Block) -> bool:
    return bool(dates.in_heading(section.title, ANY_DAY, note.days) or cues.marker(section.title, note.spoken))


def _change(memory: Memory, cuts: Cuts, group: Group) -> Change:
    note, section = cuts.note, group.section
    spans = [_span(cuts, cut) for cut in group.cuts]
    marker = cues.marker(naming.heading(note, section), note.spoken)
    entry = memory.entry(
        "story",
        tuple(passage for span in spans for passage in memory.passage(note, *span)),
        marker=marker.word if marker else UNMARKED,
        title=_title(memory, cuts, group),
        reason=REASON,
        when=_when(memory, note, group, spans),
    )
    edits = [
        edit
        for cut in group.cuts
        for edit in (
            [Edit(note.path, cut.section.start, cut.section.end)] if cut.whole else cuts.edits(cut.section.blocks)
        )
    ]
    # A stale writer can bring a story back beside its own status line.
    if not any(f"#^{entry.id}" in line for line in note.lines):
        edits.append(_placed(note, group, (memory.status_line(entry),)))
    return Change("stories", note.path, entry.title, REASON, tuple(edits), (entry,))


def _span(cuts: Cuts, cut: Cut) -> tuple[int, int]:
    """From the first block that loses text to the last, with the live text between, so that the entry reads well."""
    section = cut.section
    if cut.whole:
        return section.start, section.end
    touched = [block for block in section.blocks if cuts.size(block)]
    return section.start if section.level and touched[0] is section.blocks[0] else touched[0].start, touched[-1].end


def _when(memory: Memory, note: Note, group: Group, spans: list[tuple[int, int]]) -> When:
    """Recent text stays, so a recent day is that of the text around the story."""
    when = naming.when(memory, note, group.section, naming.heading(note, group.section), group.above)
    return min(memory.written(note, *span) for span in spans) if memory.is_recent(when.day) else when


def _title(memory: Memory, cuts: Cuts, group: Group) -> str:
    """A heading that stays, or is as short as "Results", does not tell what has left. The first words of that do.

    A sentence from the middle of a paragraph makes no sense alone, so it is never the title.
    """
    note, section = cuts.note, group.section
    openings = (text for cut in group.cuts for block in cut.blocks for text in cuts.openings(block))
    first = titles.tidy(next((text for text in openings if len(words(text)) > SHORT), ""))
    title = own = _name(memory, note, section)
    if not (group.is_whole or section == note.top or _is_an_event(note, section)):
        title = first or titles.tidy(f"{_name(memory, note, note.top)} (under {own})")
    elif first and len(words(own)) <= 2 and not _is_an_event(note, section):
        title = titles.tidy(f"{own}: {first}")
    taken = {found.title for line in note.lines if (found := status.parse(line))}
    return next(each for each in chain([title], (f"{title}, part {n}" for n in count(2))) if each not in taken)


def _name(memory: Memory, note: Note, section: Block) -> str:
    """From the redacted note, since a section that holds a secret can still lose other sentences."""
    if note.hidden:
        same = (each for each in note.public.top.walk() if each.level and each.start == section.start)
        note, section = note.public, next(same, note.public.top)
    heading = naming.heading(note, section)
    return re.sub(
        r"^\d+(?:\.\d*)+ ", "", naming.title(memory, note, section, heading, cues.marker(heading, note.spoken))
    )


def _placed(note: Note, group: Group, line: Lines) -> Edit:
    """After the section's own text. For one that is gone, after that of the section above, or with earlier work."""
    section = group.section
    if group.is_whole:
        parent = group.above[-1]
        section = next((each for each in parent.sections if each.title == status.FINISHED_HEADING), parent)
    last = next((block for block in reversed(section.blocks) if block.kind != "rule"), None)
    # After an open fence, comment or private span, the line would not count.
    is_open = last and last.end >= note.root.end and (last.end - 1 in note.hidden or _ends_in_code(last))
    is_marked = placing.end_of_own_text(section) - 1 in note.kept
    at = last.end if last and not (is_open or is_marked) else section.body
    return Edit(note.path, at, at, line)


def _ends_in_code(block: Block) -> bool:
    return list(block.walk())[-1].kind in ("code", "html")
