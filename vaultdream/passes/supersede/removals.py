"""A statement that relies on something which later text says was removed or replaced. It is only ever proposed."""

import re
from collections import defaultdict
from collections.abc import Iterator

from vaultdream.language import cues, dates, vocabulary
from vaultdream.language.words import plain, sentences, whole_clauses, words
from vaultdream.model import Change, Edit, Relation
from vaultdream.passes import statements, titles
from vaultdream.passes.memory import Memory
from vaultdream.passes.statements import MAX_WORDS, Statement

DOUBT = 0.25
MOST_MENTIONS = 6  # A name in more statements than this is a part of the project, and was only removed in one place.
NAME = r"(?:the )?(`[^`\s]{3,40}`|[A-Za-z][\w.+-]{1,30}\w)"
# What may follow the name. In "removed Redis caching", only one use of Redis has gone.
ENDS = (
    r"(?=$|[.,;:(]| [(—–-]| (?:and|with|for|to|by|in favou?r|entirely|completely|altogether|on \d|because|since|as)\b)"
)


def propose(memory: Memory) -> Iterator[Change]:
    """Propose, for each note and each removed name, to retire the statements that rely on that name."""
    removals = {
        name: statement
        for statement in statements.saying(memory, "removal", "removed")
        if statement.size <= 2 * MAX_WORDS
        for name in _removed_names(statement)
    }
    spelt = {name: f" {' '.join(words(name))} " for name in removals}
    relying: dict[tuple[str, str], list[Statement]] = defaultdict(list)
    for statement in statements.saying(memory, "usage"):
        text = f" {' '.join(statement.words)} "
        for name, removal in removals.items():
            if spelt[name] in text and _is_older_use(statement, removal) and statement.may_leave(memory):
                relying[name, statement.note.path].append(statement)
    for (name, _), older in relying.items():
        if sum(len(found) for (other, _), found in relying.items() if other == name) <= MOST_MENTIONS:
            yield _change(memory, name, older, removals[name])


def _removed_names(statement: Statement) -> Iterator[str]:
    spoken = statement.note.spoken
    before, after = ("|".join(map(" ".join, vocabulary.phrases(kind, spoken))) for kind in ("removal", "removed"))
    for sentence in sentences(plain(statement.undated)):
        if not cues.read(sentence, spoken).has("modal", "general", "plan", "open"):
            for pattern in (rf"(?:^|\b(?:we|I|and|have|then) |: )(?:{before}) {NAME}{ENDS}", rf"^{NAME} (?:{after})\b"):
                for found in re.finditer(pattern, sentence.strip(), re.I):
                    if not cues.read(found[1], spoken).has("pronoun", "filler", "refers_back", "story_label"):
                        yield found[1].strip("`")


def _is_older_use(statement: Statement, removal: Statement) -> bool:
    """Tell whether a statement about using something is in the present, and is older than the removal or undated."""
    spoken = statement.note.spoken
    if statement is removal or statement.size > MAX_WORDS or statement.says("removal", "removed", "negation"):
        return False
    if cues.storyness(statement.undated, spoken) >= cues.PLAINLY_PAST:
        return False
    day = statement.day or max(dates.full_dates("\n".join(statement.note.whole(statement.section))), default=None)
    if day and removal.day:
        return day < removal.day
    return statement.is_before(removal) or bool(removal.day and not day and statement.since.vague)


def _change(memory: Memory, name: str, older: list[Statement], removal: Statement) -> Change:
    note, said = older[0].note, titles.opening(removal.lines)
    passages = tuple(passage for statement in older for passage in statement.passage(memory))
    told = whole_clauses(titles.without_scars(sentences(plain(removal.undated))[0]), 160) or f"{name} is no longer used"
    starts = {statement.block.start for statement in older}
    section = older[0].section
    empties = all(block.start in starts for block in section.children) and older[0].span != section
    entry = memory.entry(
        "superseded",
        passages,
        marker="SUPERSEDED",
        title=told if empties else titles.opening(older[0].lines),
        reason=f"{name} has been removed",
        when=removal.when(memory) if empties else older[0].when(memory),
        relations=(Relation("superseded by", memory.id(removal.note), said),),
    )
    edits = [statement.removal for statement in older]
    if empties:  # A status line says what became of the text, so that no note or heading is left bare.
        edits[0] = Edit(note.path, edits[0].start, edits[0].end, (memory.status_line(entry),))
    reason = f"{name} has been removed: {removal.note.path} says “{said}”"
    return Change("supersede", note.path, titles.opening(older[0].lines), reason, tuple(edits), (entry,), doubt=DOUBT)
