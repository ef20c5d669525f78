"""The last resort: rules that would be cut off are worse than rules that the agent has to open a list to find."""

from collections.abc import Iterator

from vaultdream.language import cues
from vaultdream.language.words import count
from vaultdream.markdown import links
from vaultdream.model import Change, Edit, Notice
from vaultdream.notes import budget
from vaultdream.notes.note import Note
from vaultdream.passes.index import homes, weights
from vaultdream.passes.index.excess import KEY, Excess
from vaultdream.passes.index.weights import Part, Weight
from vaultdream.passes.memory import Memory

TITLE = "Standing rules"
ABOUT = "pointers to rules that still hold"
HOOK = "ALWAYS read this list before you start: more of the user's rules, which hold like those here"
NEARLY_CUT_OFF = budget.Size(185, 23_000)  # What the agent adds before the next cycle has to load too.


def move_oldest(memory: Memory) -> Iterator[Change]:
    """Move the oldest pointers to rules out of the index. They are at the top, since agents add at the end.

    One that spells out its rule goes after the others.
    """
    excess = Excess.of(memory)
    if not excess or budget.size(excess.index.lines, excess.index.file.form).under(NEARLY_CUT_OFF):
        return
    index, lists = excess.index, _lists(memory)
    candidates = [part for part in weights.parts(memory, index) if _may_move(memory, index, part, lists)]
    excess.take((), ("x" * homes.POINTER_LENGTH,))
    chosen = []
    for part in sorted(candidates, key=lambda part: _spells_it_out(index, part)):
        if excess:
            chosen.append(part)
            excess.take(index.whole(part.block), ())
    if len(chosen) < 2:
        return
    chosen.sort(key=lambda part: part.block.start)
    home, edits = homes.Homes(memory).of(TITLE, ABOUT, tuple(_under_their_headings(index, chosen)), "feedback")
    if home not in memory.mentions(index.path):
        edits.append(Edit(index.path, index.top.body, index.top.body, (f"- {links.to(home, TITLE)} — {HOOK}",)))
    edits += [Edit(index.path, part.block.start, part.block.end) for part in chosen]
    title = f"{count(len(chosen), 'pointer')} to rules"
    reason = f"the index was about to be cut off, so the oldest moved to {home}"
    yield Change("index", index.path, title, reason, tuple(edits), keys=(KEY,), destinations=(home,))


def report(memory: Memory) -> Iterator[Notice]:
    for path in _lists(memory) if memory.crowded else ():
        yield Notice(
            "rules-behind-a-list",
            memory.index_path,
            f"has no room for all its rules, so the agent is told to read {path} for the oldest. "
            "Merge or retire some to make room",
        )


def _lists(memory: Memory) -> list[str]:
    return [path for path, note in memory.notes.items() if note.description == f"{homes.FROM_INDEX}: {ABOUT}"]


def _may_move(memory: Memory, index: Note, part: Part, lists: list[str]) -> bool:
    """Tell whether a list item leads with a link to a `feedback` or `user` note, and is no step of a procedure."""
    return bool(
        part.pointer
        and part.pointer.target
        and part.pointer.target in memory.notes
        and part.pointer.target not in lists
        and memory.notes[part.pointer.target].is_rule
        and part.weight < Weight.FIXED
        and index.lines[part.block.start].startswith(weights.BULLETS)
    )


def _spells_it_out(index: Note, part: Part) -> bool:
    return bool(cues.in_force(part.block.text, index.spoken))


def _under_their_headings(index: Note, parts: list[Part]) -> Iterator[str]:
    """Yield the pointers together with their headings, since a heading may say where its rules apply."""
    for above, part in zip((None, *parts), parts, strict=False):
        if part.section != index.top and (not above or above.section.title != part.section.title):
            if above:
                yield ""
            yield from index.shown[part.section.start : part.section.body]
        yield from index.whole(part.block)
