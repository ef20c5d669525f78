"""What each block of the index is: a pointer, a rule, open work or bulk."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from vaultdream.passes.memory import Memory
from vaultdream.text.markdown import links
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.markdown.links import Link
from vaultdream.text.meaning import cues
from vaultdream.text.note import KIND_IN_NAME, Note
from vaultdream.text.ours import status
from vaultdream.text.words import ends_in_a_colon, flat, sentences, words

LONG = 200  # From here the agent itself is told to shorten a line.
BULLETS = ("- ", "* ", "+ ")


class Weight(IntEnum):
    """How much a block needs to be in the index itself."""

    BULK = 0
    POINTER = 1
    OPEN = 2
    MUST = 3  # A short fact with a rule word in it.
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


def pointer(memory: Memory, note: Note, block: Block) -> Pointer | None:
    """The link that a block leads with, if it is one to a note."""
    text = block.text if block.kind in ("item", "paragraph") else ""
    link = next(links.find(text), None) if "[" in text else None
    if not link or link.anchor.startswith("^") or len(words(text[: link.start])) > 4:
        return None
    target = memory.resolver.resolve(link, note.path)
    return (
        Pointer(link, target) if target or links.local_path(link, note.path) or (link.wiki and not link.start) else None
    )


def rule_links(memory: Memory, text: str) -> list[Link]:
    """Links to `feedback` and `user` notes. A missing note is judged by its name."""
    found = []
    for link in links.find(text):
        note = memory.notes.get(memory.resolver.resolve(link, memory.index_path) or "")
        named = KIND_IN_NAME.match(links.stem(link.target).lower())
        if note.is_rule if note else named and named[1] != "reference":
            found.append(link)
    return found


def marks_a_rule(memory: Memory, text: str) -> bool:
    """It shouts one, or links to one."""
    return bool(cues.SHOUTED_RULE.search(text) or rule_links(memory, text))


def is_order(text: str, note: Note) -> bool:
    """Whether a sentence is plainly a rule, and not a fact that has "must" in it."""
    label, rest = cues.lead_in(text)
    if cues.SHOUTED_RULE.search(text) or cues.read(label, note.spoken).has("rule_label"):
        return True
    opens = any(cues.read(part, note.spoken).starts("rule", "order") for part in (text, rest))
    return opens or (
        len(text) <= LONG and cues.in_force(text, note.spoken) == "rule" and cues.read(text, note.spoken).has("command")
    )


def parts(memory: Memory, index: Note) -> list[Part]:
    def walk(section: Block, floor: Weight) -> Iterator[Part]:
        if section != index.top and len(words(section.title)) <= 6:
            heading = cues.read(section.title, index.spoken)
            if heading.has("rule_label"):
                floor = Weight.RULE
            elif heading.has("open", "open_label", "next_label"):
                floor = Weight.OPEN
        for block in section.blocks:
            leads = pointer(memory, index, block)
            yield Part(block, section, max(floor, _weight(memory, index, block, leads)), leads)
        for child in section.sections:
            yield from walk(child, floor)

    return _with_their_leads(index, list(walk(index.root, Weight.BULK)))


def _weight(memory: Memory, index: Note, block: Block, leads: Pointer | None) -> Weight:
    lines = index.whole(block)
    if memory.held(index, block.start, block.end) or (block.kind == "html" and lines[0].startswith("<!--")):
        return Weight.FIXED
    texts = [each.text for each in block.walk() if each.kind != "code"]
    said = [part.strip() for text in texts for part in sentences(text)]
    if marks_a_rule(memory, flat(lines)) or any(is_order(text, index) for text in (texts if leads else said)):
        return Weight.RULE
    if status.is_ours(lines[0]) and len(lines) == 1:
        return Weight.POINTER
    kinds = {cues.in_force(sentence, index.spoken) for sentence in said}
    is_next = any(cues.read(cues.lead_in(text)[0], index.spoken).starts("next_label") for text in texts)
    if is_next or ("open" in kinds and len(flat(lines)) <= 2 * LONG):
        return Weight.OPEN
    if leads:
        return Weight.POINTER
    return Weight.MUST if "rule" in kinds and len(flat(lines)) <= LONG else Weight.BULK


def _with_their_leads(index: Note, found: list[Part]) -> list[Part]:
    """A line that ends in a colon and what it introduces stay or go together, and so does a numbered list."""
    groups: list[list[Part]] = []
    for part in found:
        last = groups[-1] if groups and groups[-1][0].section is part.section else []
        numbered = all(index.lines[each.block.start].lstrip()[:1].isdigit() for each in (*last[-1:], part))
        introduced = last and last[0].block.kind == "paragraph" and ends_in_a_colon(last[0].block.text)
        if last and len(last) < 12 and (numbered or (introduced and part.block.kind != "paragraph")):
            last.append(part)
        else:
            groups.append([part])
    return [part._replace(weight=max(each.weight for each in group)) for group in groups for part in group]
