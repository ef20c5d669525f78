"""When moving bulk is not enough: shorten long pointers, close up blank lines, and at the last put rules first."""

import re
from collections.abc import Iterator
from itertools import pairwise

from vaultdream.language.words import count, flat, sentences, whole_clauses, words
from vaultdream.markdown import links
from vaultdream.model import Change, Edit, Notice, Relation
from vaultdream.notes import budget
from vaultdream.notes.note import Note
from vaultdream.passes import titles
from vaultdream.passes.index import homes, weights
from vaultdream.passes.index.excess import KEY, Excess
from vaultdream.passes.index.weights import LONG, Part, Weight
from vaultdream.passes.memory import Memory, proposal_id

LENGTHS = (160, 130, 100)
MIN_HOOK = 70
WORTH_IT = 60  # Characters. A pointer that would lose fewer stays as it is.
FULL_POINTERS = "Pointers in full"
OTHER = "Other"
MORE = re.compile(r" \(\[more\]\([^()]++\)\)$")


def long_pointers(memory: Memory) -> Iterator[Change]:
    """Shorten long pointers, the longest first and those to rules last.

    The full text goes to the log, and to a target that lacks it.
    """
    excess = Excess.of(memory)
    if not excess or excess.units <= 0:
        return
    index = excess.index
    long = [
        part
        for part in weights.parts(memory, index)
        if part.pointer
        and part.weight < Weight.FIXED
        and _length(index, part) > LONG
        and not _has_short_rule(memory, index, part)
        and not weights.leads_to_a_home(memory, part.pointer)
    ]
    length = next(
        (length for length in LENGTHS if sum(_length(index, part) - length for part in long) >= excess.units),
        LENGTHS[-1],
    )
    new_homes = homes.Homes(memory)
    for part in sorted(long, key=lambda part: (part.weight >= Weight.OPEN, -_length(index, part))):
        line = _shortened(memory, index, part, length)
        # Our link to the rest would come back, so to drop it gains nothing.
        saved = _length(index, part) - len(line) - len("".join(MORE.findall(part.block.text)))
        if excess.units > 0 and saved > WORTH_IT and not line.endswith(flat(index.whole(part.block))):
            excess.take(index.whole(part.block), (line,))
            yield _shorten(memory, index, part, line, new_homes)


def blank_lines(memory: Memory) -> Iterator[Change]:
    """Remove the blank lines beside a heading or between two items. They mean nothing, but count towards the limit."""
    excess = Excess.of(memory, lines_only=True)
    if not excess:
        return
    index = excess.index
    blocks = [
        block for section in index.root.walk() if section.kind == "section" for block in (section, *section.blocks)
    ][1:]
    edits = []
    for above, below in pairwise(blocks):
        start = above.body if above.level else above.end
        is_heading = [bool(block.level) and index.lines[block.start].startswith("#") for block in (above, below)]
        needless = (any(is_heading) and above.kind != "html") or above.kind == below.kind == "item"
        if below.start > start + (not needless) and not memory.held(index, start, below.start):
            edits.append(Edit(index.path, start + (not needless), below.start, exact=True))
    if edits:
        yield Change(
            "index",
            index.path,
            count(sum(edit.end - edit.start for edit in edits), "blank line"),
            "they count towards the limit",
            tuple(edits),
            keys=(KEY,),
        )


def rules_first(memory: Memory) -> Iterator[Change]:
    """Move other text behind the rules, if the index does not load whole. Its end is what gets cut."""
    excess = Excess.of(memory)
    if not excess or budget.size(excess.index.lines, excess.index.file.form).loads:
        return
    index = excess.index
    parts = weights.parts(memory, index)
    last_rule = max((part.block.end for part in parts if part.weight >= Weight.RULE), default=0)
    others = [part.block for part in parts if part.weight < Weight.RULE and part.block.start < last_rule]
    if others:
        spaced = (index.whole(block) if block.kind == "item" else (*index.whole(block), "") for block in others)
        moved = tuple(line for lines in spaced for line in lines)
        edits = [Edit(index.path, block.start, block.end) for block in others]
        is_there = [section.title for section in index.top.sections[-1:]] == [OTHER]
        edits.append(Edit(index.path, len(index.lines), len(index.lines), moved, "" if is_there else f"## {OTHER}"))
        yield Change(
            "index",
            index.path,
            count(len(others), "passage"),
            "moved below the rules, which have to load first",
            tuple(edits),
            keys=(KEY,),
        )


def report(memory: Memory) -> Iterator[Notice]:
    index = memory.index
    if not index or not memory.crowded or budget.size(index.lines, index.file.form).under(budget.TARGET):
        return
    if KEY in memory.record.declined:
        why = "you undid its slimming. `vaultdream sync --redo` does it again"
    elif not memory.goes_ahead(proposal_id(KEY), 0):
        why = "its slimming waits for your review, or you rejected it"
    elif not memory.may_edit(index):
        why = "it is pinned, private or read-only"
    else:
        why = f"{_what_fills(memory, index)}. Merge or retire some to make room"
    yield Notice("over-budget", index.path, f"is still over its budget: {why}")


def _what_fills(memory: Memory, index: Note) -> str:
    staying = [part.block for part in weights.parts(memory, index) if part.weight >= Weight.RULE]
    rules = budget.size(tuple(line for block in staying for line in index.whole(block)), index.file.form)
    size = budget.size(index.lines, index.file.form)
    share = (
        f"{rules.lines} of its {size.lines} lines"
        if size.lines >= budget.TARGET.lines
        else f"{rules.units:,} of its {size.units:,} characters"
    )
    rest = ", and the rest is in pieces too small to move" if rules.under(budget.TARGET) else ""
    return f"{share} are rules, pointers to rules or pinned text{rest}"


def _length(index: Note, part: Part) -> int:
    return sum(map(len, index.whole(part.block)))


def _has_short_rule(memory: Memory, index: Note, part: Part) -> bool:
    lines = index.whole(part.block)
    return any(len(line) <= LONG and weights.marks_a_rule(memory, line) for line in lines) or any(
        weights.is_order(child.text, index) for child in part.block.children
    )


def _shortened(memory: Memory, index: Note, part: Part, length: int) -> str:
    """Return the link and the start of its hook, with any rule in the rest and any link to one."""
    assert part.pointer
    text = part.block.text
    head, hook = text[: part.pointer.link.end], text[part.pointer.link.end :]
    line = f"- {head}{_start_of(hook, max(MIN_HOOK, length - len(head)), index)}"
    whole = flat(index.whole(part.block))
    others = [whole[link.start : link.end] for link in weights.rule_links(memory, whole)]
    return " · ".join([line, *dict.fromkeys(link for link in others if link not in line)])


def _start_of(hook: str, room: int, index: Note) -> str:
    """Return as many whole sentences as fit, or else the first clause, and any short sentence that states a rule."""
    kept, is_full = "", False
    for sentence in sentences(hook):
        is_full = is_full or len(kept + sentence) > room
        if not is_full or (len(sentence) <= LONG and weights.is_order(sentence.strip(" —–-:."), index)):
            kept += sentence
        elif not words(kept):
            kept += (
                next(filter(None, (whole_clauses(sentence, size) for size in (room, 2 * room))), sentence.rstrip())
                + " "
            )
    return kept.rstrip()


def _shorten(memory: Memory, index: Note, part: Part, line: str, new_homes: homes.Homes) -> Change:
    assert part.pointer
    block, lines = part.block, index.whole(part.block)
    target = memory.notes.get(part.pointer.target or "")
    title = titles.tidy(part.pointer.link.label) or titles.opening(lines)
    edits: list[Edit] = []
    if not target or homes.lacks_a_fact(target, flat(lines).split(block.text[: part.pointer.link.end], 1)[-1]):
        if target and homes.may_take(memory, target):
            link = part.pointer.link  # In its own target, it would lead nowhere.
            unlinked = tuple(text.replace(block.text[link.start : link.end], link.label, 1) for text in lines)
            edits = homes.append(target, unlinked, f"## {homes.FROM_INDEX}")
        else:
            home, edits = new_homes.of(FULL_POINTERS, "the full text of pointers that were shortened", lines)
            line += f" ({links.to(home, 'more')})"
    relations = (Relation("about", memory.id(target)),) if target and not target.private else ()
    when = memory.written(index, block.start, block.end)
    entry = memory.entry(
        "pointer",
        memory.passage(index, block.start, block.end),
        marker="SHORTENED",
        title=title,
        reason="a long pointer",
        when=when,
        relations=relations,
    )
    edits.append(Edit(index.path, block.start, block.end, (line,), exact=True))
    return Change("index", index.path, title, "a long pointer, shortened", tuple(edits), (entry,), (KEY,))
