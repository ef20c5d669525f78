"""Say each thing once. Exactly one copy stays, whatever the order of the files."""

from collections import defaultdict
from collections.abc import Iterator

from vaultdream.model import Change, Relation
from vaultdream.passes import statements, titles
from vaultdream.passes.memory import Memory
from vaultdream.passes.statements import Statement
from vaultdream.text import cues

MIN_WORDS = 4


def exact_repeats(memory: Memory) -> Iterator[Change]:
    copies: dict[str, list[Statement]] = defaultdict(list)
    for statement in statements.of(memory):
        if len(statement.words) >= MIN_WORDS:
            copies[statement.text.lower().rstrip(".")].append(statement)
    for group in copies.values():
        kept: list[Statement] = []
        for copy in sorted(group, key=rank) if len(group) > 1 else ():
            survivor = next((other for other in kept[:20] if may_merge(copy, other)), None)
            if survivor and copy.may_leave(memory):
                yield merge(memory, copy, survivor, "an exact repeat")
            else:
                kept.append(copy)


def rank(statement: Statement) -> tuple[bool, bool, bool, int, str, int]:
    """Best first: the copy that the agent is sure to see, then one that is there to stay, then the newest."""
    note = statement.note
    newest = -statement.day.toordinal() if statement.day else 0
    return not note.is_index, not note.is_timeless, not note.pinned, newest, note.path, statement.block.start


def may_merge(copy: Statement, survivor: Statement) -> bool:
    """The same words under two headings can be two facts: "No migration needed" under each of two versions."""
    same_note = copy.note is survivor.note
    if same_note and copy.section is survivor.section:
        return copy.parent is survivor.parent and copy.lead == survivor.lead
    if copy.note.is_timeless or not (copy.stands_alone and survivor.stands_alone):
        return False
    if cues.in_force(copy.text, copy.note.spoken) == "rule" and len(copy.words) > MIN_WORDS:
        return not (copy.subject and survivor.subject and copy.subject != survivor.subject and same_note)
    return (
        copy.subject == survivor.subject
        and not cues.lead_in(copy.text)[0]
        and cues.storyness(copy.text, copy.note.spoken) <= 0
    )


def merge(memory: Memory, copy: Statement, survivor: Statement, why: str) -> Change:
    note, title = copy.note, titles.opening(copy.lines)
    reason = f"{why}; one copy stays in {survivor.note.path}"
    relation = Relation("merged into", memory.id(survivor.note), titles.opening(survivor.lines))
    entry = memory.entry(
        "duplicate",
        copy.passage(memory),
        marker="DUPLICATE",
        title=title,
        reason=why,
        when=copy.when(memory),
        relations=(relation,),
    )
    return Change("duplicates", note.path, title, reason, (copy.removal,), (entry,))
