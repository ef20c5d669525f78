"""Where text that leaves the index goes, and the line that stays to say when to open it."""

from typing import NamedTuple

from vaultdream.model import Edit, Lines
from vaultdream.passes.index import homes, reading
from vaultdream.passes.index.reading import LONG, Part
from vaultdream.passes.memory import Memory
from vaultdream.text.markdown import links
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.meaning import cues
from vaultdream.text.note import Note
from vaultdream.text.ours import status
from vaultdream.text.words import CODE_SPAN, count, flat, plain, sentences, shorten


class Move(NamedTuple):
    section: Block
    blocks: tuple[Block, ...]  # Either whole sections, or blocks of `section`.
    lines: Lines
    abstract: Part | None = None  # The pointer that a section leads with, if the section only enlarges on it.

    @property
    def is_whole(self) -> bool:
        return self.blocks[0].kind == "section"


class Rehoused(NamedTuple):
    line: str  # It stays in the index.
    home: str
    edits: list[Edit]  # To that note.


def rehouse(memory: Memory, index: Note, move: Move, new_homes: homes.Homes, is_open: bool) -> Rehoused:
    if move.abstract and move.abstract.pointer:
        return _to_its_note(memory, index, move, move.abstract.pointer, new_homes)
    lines, name, topics = move.lines, _name(move.section), _topics(index, move)
    if move.section.level and not move.is_whole:
        lines = (*index.shown[move.section.start : move.section.body], "", *lines)
    # A section that has given up some of its text before has its pointer already.
    own = [line for line in lines if any(is_home_of(memory, link.target, move.section) for link in links.find(line))]
    home, edits = new_homes.of(name, f"{name}: {topics}", tuple(line for line in lines if line not in own[:1]))
    hook = f"open work; read before starting: {topics}" if is_open else f"open when working on {topics}"
    return Rehoused(own[0] if own else homes.pointer_line(home, title_of(move), hook), home, edits)


def _to_its_note(memory: Memory, index: Note, move: Move, pointer: reading.Pointer, new_homes: homes.Homes) -> Rehoused:
    """A summary joins the note that it sums up. Its first shouted rule and its links to rules stay."""
    title, target = title_of(move), memory.notes.get(pointer.target or "")
    body = flat(index.lines[move.section.body : move.section.end])
    to_rules = reading.rule_links(memory, body)
    if target and homes.may_take(memory, target):
        home, edits = target.path, homes.append(target, move.lines, f"## {homes.FROM_INDEX}")
    else:
        kind = "feedback" if any(link.target == pointer.link.target for link in to_rules) else "project"
        home, edits = new_homes.of(homes.beside(pointer.link.target), title, move.lines, kind)
    shouted = (part.strip() for part in sentences(body) if cues.SHOUTED_RULE.search(part) and len(part) <= LONG)
    rule = "" if cues.SHOUTED_RULE.search(title) else next(shouted, "")
    labels = {
        path: link.label
        for link in to_rules
        if (path := memory.resolver.resolve(link, index.path)) and path != home and not link.wiki
    }
    parts = (homes.pointer_line(home, title), plain(rule), ", ".join(links.to(*each) for each in labels.items()))
    return Rehoused(" — ".join(filter(None, parts)), home, edits)


def is_home_of(memory: Memory, path: str, section: Block) -> bool:
    note = memory.notes.get(path)
    return bool(note and note.description.startswith(f"{homes.FROM_INDEX}: {_name(section)}:"))


def title_of(move: Move) -> str:
    if move.abstract:
        return plain(move.section.title)
    more = f" and {count(len(move.blocks) - 1, 'more section')}" if move.is_whole and len(move.blocks) > 1 else ""
    name = shorten(_name(move.section), 70)
    return name + more if move.is_whole or not move.section.level else f"More on {name}"


def _topics(index: Note, move: Move) -> str:
    """What the text is about, in its own headings, labels and link texts."""
    blocks = move.blocks[0].children if len(move.blocks) == 1 and move.is_whole else move.blocks
    found = []
    for block in [block for block in blocks if block.kind != "code"][:12]:
        text = block.text
        link = next(links.find(text), None)
        ours = status.parse(index.lines[block.start])
        code = CODE_SPAN.search(text[:80])
        named = link.label if link and link.start < 8 else cues.lead_in(text)[0] or (code[2] if code else "")
        found.append(
            shorten(plain(ours.title if ours else block.title or named).replace("`", ""), 50).strip(" .,:;…(-—")
        )
    return ", ".join(dict.fromkeys(filter(None, found))) or "this"


def _name(section: Block) -> str:
    return plain(section.title) or "More notes"
