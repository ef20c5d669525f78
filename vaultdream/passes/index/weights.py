"""What each block of the index is: a pointer, a rule, open work or bulk."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from vaultdream.language import cues
from vaultdream.language.words import ends_in_a_colon, flat, sentences, words
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.markdown.links import Link
from vaultdream.notes import status_lines
from vaultdream.notes.note import KIND_IN_NAME, Note
from vaultdream.passes.index import homes
from vaultdream.passes.memory import Memory

LONG = 200  # From here the agent itself is told to shorten a line.
INTRODUCTION = 10  # So many blocks above the first section say what the project is.
OPENING = 45  # Lines.
SHORT_SECTION = 1500  # Characters.
LONGEST_GROUP = 30  # A longer list is a record, and no procedure.
BULLETS = ("- ", "* ", "+ ")


class Weight(IntEnum):
    """How much a block needs to be in the index itself."""

    BULK = 0
    POINTER = 1
    LONG_RULE = 2  # A long passage that opens with a rule, shouts one or links to one.
    OPEN = 3  # What the project is, and the work in hand.
    RULE = 4
    FIXED = 5  # Not ours to move.


class Pointer(NamedTuple):
    link: Link
    target: str | None  # None if the note is missing.


class Part(NamedTuple):
    block: Block
    section: Block
    weight: Weight
    pointer: Pointer | None
    group: int = 0  # The parts with one number stay or go together.


def pointer(memory: Memory, note: Note, block: Block) -> Pointer | None:
    """Return the link that a block leads with, if it is one to a note."""
    text = block.text if block.kind in ("item", "paragraph") else ""
    link = next(links.find(text), None) if "[" in text else None
    if not link or link.anchor.startswith("^") or len(words(text[: link.start])) > 4:
        return None
    target = memory.resolver.resolve(link, note.path)
    return (
        Pointer(link, target) if target or links.local_path(link, note.path) or (link.wiki and not link.start) else None
    )


def leads_to_a_home(memory: Memory, found: Pointer | None) -> bool:
    """Tell whether a pointer leads to a note that was made for text from the index."""
    target = memory.notes.get(found.target or "") if found else None
    return bool(target and homes.is_home(target))


def rule_links(memory: Memory, text: str) -> list[Link]:
    """Return the links to `feedback` and `user` notes. A missing note is judged by its name."""
    found = []
    for link in links.find(text):
        note = memory.notes.get(memory.resolver.resolve(link, memory.index_path) or "")
        named = KIND_IN_NAME.match(links.stem(link.target).lower())
        if note.is_rule if note else named and named[1] != "reference":
            found.append(link)
    return found


def marks_a_rule(memory: Memory, text: str) -> bool:
    """Tell whether a text shouts a rule, or links to one."""
    return bool(cues.SHOUTED_RULE.search(text) or rule_links(memory, text))


def is_order(text: str, note: Note) -> bool:
    """Tell whether a sentence is plainly a rule, and not a fact that has "must" in it."""
    label, rest = cues.lead_in(text)
    if cues.SHOUTED_RULE.search(text) or cues.read(label, note.spoken).has("rule_label"):
        return True
    opens = any(cues.read(part, note.spoken).starts("rule", "order") for part in (text, rest))
    return opens or (
        len(text) <= LONG and cues.in_force(text, note.spoken) == "rule" and cues.read(text, note.spoken).has("command")
    )


def parts(memory: Memory, index: Note) -> list[Part]:
    main = {section.start for section in (*index.root.sections, *index.top.sections) if section != index.top}

    # Agents open the index with what the project is, and add at the end.
    opening = {
        section.start
        for section in index.top.sections
        if section.end <= index.top.start + OPENING
        and sum(map(len, index.whole(section))) <= SHORT_SECTION
        and not any(map(str.isdigit, section.title))
    }

    def is_an_overview(section: Block, heading: cues.Reading) -> bool:
        is_named_so = heading.starts("overview_label") or (heading.has("overview_label") and len(heading.words) <= 3)
        return is_named_so or section.start in opening

    def walk(section: Block, floor: Weight) -> Iterator[Part]:
        """Yield the parts of a section.

        Only main headings set a least weight: "Lessons" under a feature belongs to it.
        """
        heading = cues.read(section.title.partition("(")[0], index.spoken)
        if section.level and section.start in main and len(heading.words) <= 6:
            if heading.has("rule_label"):
                floor = Weight.RULE
            elif heading.has("open", "open_label", "next_label") or is_an_overview(section, heading):
                floor = Weight.OPEN
        is_introduction = section == index.top and 0 < len(section.blocks) <= INTRODUCTION and section.sections
        for block in section.blocks:
            leads = pointer(memory, index, block)
            least = Weight.OPEN if is_introduction and not leads else floor
            yield Part(block, section, max(least, _weight(memory, index, block, leads)), leads)
        for child in section.sections:
            yield from walk(child, floor)

    return _with_their_leads(index, list(walk(index.root, Weight.BULK)))


def _weight(memory: Memory, index: Note, block: Block, leads: Pointer | None) -> Weight:
    lines = index.whole(block)
    if memory.held(index, block.start, block.end) or (block.kind == "html" and lines[0].startswith("<!--")):
        return Weight.FIXED
    texts = [inner.text for inner in block.walk() if inner.kind != "code"]
    said = [part.strip() for text in texts for part in sentences(text)]
    if (
        marks_a_rule(memory, flat(lines))
        or any(_forbids(text, index) for text in texts)
        or _is_labelled_a_rule(block, index)
    ):
        return Weight.RULE
    if leads_to_a_home(memory, leads):
        return Weight.OPEN  # Moving it would only put a pointer behind a pointer.
    if status_lines.is_ours(lines[0]) and len(lines) == 1:
        return Weight.POINTER
    is_open = any(cues.in_force(sentence, index.spoken, plainly=True) == "open" for sentence in said)
    is_next = any(cues.read(cues.lead_in(text)[0], index.spoken).starts("next_label") for text in texts)
    if is_next or (is_open and len(flat(lines)) <= 2 * LONG):
        return Weight.OPEN
    names_a_note = len(flat(lines)) <= 2 * LONG and any(memory.resolver.mentioned(links.references(lines, index.path)))
    return Weight.POINTER if leads or names_a_note else Weight.BULK


def _forbids(text: str, index: Note) -> bool:
    """Tell whether a text opens with "Never" or "Always". Advice such as "Use X" belongs to its topic."""
    return any(cues.read(part[:60], index.spoken).starts("command") for part in (text, cues.lead_in(text)[1]))


def _is_labelled_a_rule(block: Block, index: Note) -> bool:
    """Tell whether a block opens with "Rule:", or is a status line with a lesson under it."""
    is_a_lesson = bool(block.children) and status_lines.is_ours(index.lines[block.start])
    return is_a_lesson or cues.read(cues.lead_in(block.text)[0], index.spoken).is_just("rule_label")


def _with_their_leads(index: Note, found: list[Part]) -> list[Part]:
    """Tie a line that ends in a colon to what it introduces, and a numbered list's items to one another.

    They then stay or go together.
    """
    groups: list[list[Part]] = []
    for part in found:
        last = groups[-1] if groups and groups[-1][0].section is part.section else []
        numbered = all(index.lines[step.block.start].lstrip()[:1].isdigit() for step in (*last[-1:], part))
        introduced = last and last[0].block.kind == "paragraph" and ends_in_a_colon(last[0].block.text)
        if last and len(last) < LONGEST_GROUP and (numbered or (introduced and part.block.kind != "paragraph")):
            last.append(part)
        else:
            groups.append([part])
    return [
        part._replace(weight=max(other.weight for other in group), group=number)
        for number, group in enumerate(groups)
        for part in group
    ]
