"""The newer of two statements on one subject wins: by date, never by position."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from vaultdream.language import cues, dates, similarity, supersession
from vaultdream.model import Change, Entry, Relation
from vaultdream.passes import pointer_updates, similar_pairs, statements, titles
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.statements import MAX_WORDS, Statement


def conflicts(memory: Memory) -> Iterator[Change]:
    """Retire the statements that newer ones replace. Only narrow rules do so unasked, and the others propose it."""
    rivals: dict[Statement, list[Statement]] = defaultdict(list)
    for older, newer in similar_pairs.in_order(memory):
        if not (newer.day and newer.day > memory.today) and not older.next_label and not older.is_a_record:
            rivals[older].append(newer)
    contested = {
        older: verdicts
        for older, later in rivals.items()
        if (verdicts := {newer: verdict for newer in later if (verdict := _conflict(newer, older))})
    }
    back = {step for older in contested for step in _flipped_back(memory, older, rivals[older], contested[older])}
    for older, verdicts in contested.items():
        if older.may_leave(memory):
            newer, (doubt, why) = min(
                verdicts.items(), key=lambda pair: (pair[1][0], -(pair[0].day or pair[0].written).toordinal())
            )
            sequence = _sequence(memory, older, rivals[older]) if older in back or newer in back else ""
            careful = older.subject != newer.subject or older.note.is_timeless or older.note is not newer.note
            doubt = doubt or (0.2 if sequence or (careful and not _may_cross(older, newer)) else 0.0)
            reason, evidence = ("the value has come back", sequence) if sequence else (why, _quoted(newer))
            yield retire(memory, older, newer, older.when(memory), reason, evidence)._replace(doubt=doubt)


def _quoted(statement: Statement) -> str:
    return f"{statement.note.path} says “{titles.opening(statement.lines)}”"


def _conflict(newer: Statement, older: Statement) -> tuple[float, str] | None:
    """Return the doubt and the reason, if the newer statement seems to replace the older."""
    new, old = newer.said, older.said
    if len(set(old.content).difference(new.content)) <= 1 and (
        supersession.new_value(new, old) or supersession.is_corrected(new, old)
    ):
        return 0.0, "a newer value"
    if supersession.is_negated(new, old):
        return 0.0, "the opposite holds now"
    if supersession.is_done_now(new, old):
        return 0.0, "it is done now"
    alike = similarity.similarity(new, old)
    if older.session and newer.session:
        return None  # Each session reports on its own day.
    if supersession.differs_in_one_word(new, old):
        return 0.9, "it may have a newer value"
    same_subject = set(old.content[:2]) <= set(new.content) and len(set(old.content) - set(new.content)) <= 2
    if alike >= 0.3 and same_subject and new.of("change") and not similarity.says_all_of(new, old):
        return 1.6 - alike, "it may no longer hold"
    if alike >= 0.25 and older.says("state_open") and newer.says("done"):
        return 1.6 - alike, "it may be done now"
    return None


def disproved(memory: Memory) -> Iterator[Change]:
    """Propose to retire each dead end that a later success with the same named thing calls into question."""
    working: dict[str, list[Statement]] = defaultdict(list)
    for statement in statements.saying(memory, "success"):
        if statement.size <= MAX_WORDS and statement.named and _tells_of_success(statement):
            working[statement.named].append(statement)
    notes = (note for note in memory.in_order if not note.private and note.blocks_with("dead_end"))
    for older in statements.of(memory, notes):
        if older.size > MAX_WORDS or not _is_a_dead_end(older):
            continue
        newer = next((success for success in working.get(older.named, ()) if older.is_before(success)), None)
        if newer and older.may_leave(memory):
            reason = "a dead end that may be disproved"
            yield retire(memory, older, newer, older.when(memory), reason, _quoted(newer))._replace(doubt=0.6)


def _tells_of_success(statement: Statement) -> bool:
    is_negated = statement.said.clauses({0}).of("negation")
    return _says(statement, "success") and not is_negated and not _says(statement, "failure", "dead_end")


def _is_a_dead_end(statement: Statement) -> bool:
    in_its_text = statement.says("dead_end") and _says(statement, "dead_end")
    return in_its_text or statement.note.says(statement.section, "dead_end")


def _says(statement: Statement, *kinds: str) -> bool:
    """Tell whether a statement has a cue of these kinds before its first bracket or semicolon."""
    return cues.read(re.split(r"[(;]", statement.text)[0], statement.note.spoken).has(*kinds)


def _may_cross(older: Statement, newer: Statement) -> bool:
    """Tell whether another note may retire a statement unasked, which takes one that names its subject in full."""
    return (
        not older.note.is_timeless
        and older.subject == newer.subject
        and len(older.said.content) >= 4
        and not cues.lead_in(older.text)[0]
    )


def _flipped_back(
    memory: Memory, older: Statement, later: list[Statement], against: Collection[Statement]
) -> list[Statement]:
    """Return the statements of a sequence in which a value comes back, whether from memory or from the log."""
    same = [
        other
        for other in later
        if other.said.content == older.said.content and other.said.of("negation") == older.said.of("negation")
    ]
    between = [other for other in against if other not in same and any(other.is_before(last) for last in same)]
    return [older, *between, *same] if between else [other for other in against if _retired_before(memory, other)]


def _retired_before(memory: Memory, statement: Statement) -> list[Entry]:
    note, said = memory.id(statement.note), statement.said
    entries = (
        entry
        for entry in (*memory.record.entries.values(), *memory.archived)
        if entry.kind == "superseded" and entry.passages[0].note == note
    )
    return [
        entry
        for entry in entries
        if entry.day < (statement.day or statement.written)
        and said.content == similarity.said(dates.without(entry.title, entry.day), said.spoken).content
        and said.of("negation") == similarity.said(entry.title, said.spoken).of("negation")
    ]


def _sequence(memory: Memory, older: Statement, later: list[Statement]) -> str:
    peers = {
        other
        for other in similar_pairs.partners(memory, older)
        if _conflict(other, older) or other.said.content == older.said.content
    }
    steps = {(other.day or other.written, titles.opening(other.lines)) for other in (older, *peers)}
    steps |= {(entry.day, entry.title) for other in later for entry in _retired_before(memory, other)}
    return " → ".join(f"“{title}” ({day})" for day, title in sorted(steps))


def retire(memory: Memory, older: Statement, newer: Statement, when: When, reason: str, evidence: str = "") -> Change:
    """Return the change that archives the older statement. The entry keeps the reason, but not the evidence."""
    title = titles.opening(older.lines)
    relation = Relation("superseded by", memory.id(newer.note), titles.opening(newer.lines))
    values = supersession.new_value(newer.said, older.said)
    followed = (
        pointer_updates.follow(memory, older.note, lambda text: _with_value(text, older, *values))
        if values
        else pointer_updates.Followed()
    )
    passages = older.passage(memory) + followed.passages
    entry = memory.entry(
        "superseded",
        passages,
        marker="SUPERSEDED",
        title=title,
        reason=reason,
        when=when,
        relations=(relation,),
    )
    explanation = f"{reason}: {evidence}" if evidence else reason
    return Change("supersede", older.note.path, title, explanation, (older.removal, *followed.edits), (entry,))


def _with_value(text: str, older: Statement, old: str, new: str) -> str:
    """Put the new value into a description or index line that gives the old value for the same thing."""
    shared = set(similarity.said(text, older.note.spoken).content) & set(older.said.content)
    return (
        re.sub(rf"(?<![\w.]){re.escape(old)}(?![\w]|\.\d)", lambda _: new, text, count=1)
        if old in shared and len(shared) > 2
        else text
    )
