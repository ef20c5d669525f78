"""Say each thing once. Exactly one copy stays, whatever the order of the files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from vaultdream.language import cues, similarity, supersession, vocabulary
from vaultdream.language.similarity import Said
from vaultdream.language.words import plain
from vaultdream.model import Change, Question, Relation
from vaultdream.passes import similar_pairs, statements, titles
from vaultdream.passes.memory import Memory, proposal_id
from vaultdream.passes.pair_verdicts import ruled
from vaultdream.passes.statements import MAX_WORDS, MIN_WORDS, Statement

LIKELY = 0.55
ALIKE_IN_ANY_LANGUAGE = 0.3
ENTAILED = 0.975
RARE_REMEDY = 4  # A code span in more warnings than this is a topic, and not the remedy for one fault.
SHARED_WORDS, SHARED_PART = 3, 0.25


def exact_repeats(memory: Memory) -> Iterator[Change]:
    for group in _copies(memory):
        kept: list[Statement] = []
        for copy in sorted(group, key=rank):
            survivor = next((other for other in kept[:20] if may_merge(copy, other)), None)
            if survivor and copy.may_leave(memory) and not _came_back(memory, copy, survivor):
                yield merge(memory, copy, survivor, "an exact repeat")
            else:
                kept.append(copy)


def _copies(memory: Memory) -> list[list[Statement]]:
    """Return the groups of statements that repeat one another exactly."""
    copies: dict[str, list[Statement]] = defaultdict(list)
    for statement in statements.of(memory):
        if statement.size >= MIN_WORDS:
            copies[statement.comparable].append(statement)
    return [group for group in copies.values() if len(group) > 1]


def in_other_words(memory: Memory) -> Iterator[Change | Question]:
    """Merge the statements that say the same in other words.

    The copy that stays is never the older, and has every number and code span of the one that goes.
    """
    leaving: set[Statement] = set()
    staying: set[Statement] = set()
    # With no model, only shared words can tell.
    for copy, survivor in similar_pairs.alike(memory, least=LIKELY if memory.verdicts.entails is None else 0):
        if copy in leaving or copy in staying or survivor in leaving or not _may_give_way(memory, copy, survivor):
            continue
        same_subject = copy.subject == survivor.subject or (
            cues.in_force(copy.text, copy.note.spoken) == "rule" and copy.note is not survivor.note
        )
        question, answers = Question(plain(survivor.text), plain(copy.text)), memory.verdicts.entails
        if similarity.says_all_of(survivor.said, copy.said):
            if (
                similarity.says_all_of(copy.said, survivor.said)
                and not copy.is_before(survivor)
                and rank(copy) < rank(survivor)
            ):
                continue
            why, doubt = "said again in other words", 0.0 if same_subject else 0.3
        elif answers is not None and _model_may_judge(copy, survivor):
            if question not in answers:
                yield question
            if answers.get(question, 0) < ENTAILED:
                continue
            why, doubt = "said again in other words, by the entailment model", 0.0 if same_subject else 0.3
        elif answers is None and _is_likely(copy, survivor):
            why, doubt = "it may say the same", 1.5 - similarity.similarity(copy.said, survivor.said)
        else:
            continue
        change = merge(memory, copy, survivor, why)._replace(doubt=doubt)
        if memory.goes_ahead(proposal_id(change.entries[0].id), doubt):
            leaving.add(copy)
            staying.add(survivor)
        yield change


def learned_twice(memory: Memory) -> Iterator[Change]:
    """Propose to merge two warnings that name the same remedy in code, since they are likely one lesson."""
    by_remedy: dict[str, list[Statement]] = defaultdict(list)
    for statement in statements.of(memory):
        if "`" in statement.text and statement.size <= MAX_WORDS and _is_a_warning(statement):
            for remedy in set(statement.said.of("code")):
                by_remedy[remedy].append(statement)
    taken: set[Statement] = set()
    for alike in (found for found in by_remedy.values() if len(found) <= RARE_REMEDY):
        for survivor, copy in permutations(sorted(alike, key=rank), 2):
            if copy in taken or survivor in taken or not _is_the_same_lesson(memory, copy, survivor):
                continue
            taken |= {copy, survivor}
            doubt = 0.9 - similarity.similarity(copy.said, survivor.said)
            yield merge(memory, copy, survivor, "it may be the same lesson")._replace(doubt=max(doubt, 0.5))


def _is_a_warning(statement: Statement) -> bool:
    return statement.stands_alone and cues.in_force(statement.text, statement.note.spoken, plainly=True) == "rule"


def _is_the_same_lesson(memory: Memory, copy: Statement, survivor: Statement) -> bool:
    """Tell whether the survivor has every number and code span of the copy, and some of its other words too."""
    a, b = copy.said, survivor.said
    shared = set(a.of("word")) & set(b.of("word"))
    is_alike = len(shared) >= SHARED_WORDS and len(shared) >= SHARED_PART * len(set(a.of("word")))
    outranks = (copy.note.is_index or copy.note.is_timeless) and copy.note is not survivor.note
    is_opposite = a.signs != b.signs or _forbidden(a) != _forbidden(b) & set(a.of("code"))
    has_a_link = "](" in copy.text or "[[" in copy.text
    return (
        is_alike
        and copy.text != survivor.text
        and a.facts <= b.facts
        and not (outranks or is_opposite or has_a_link)
        and copy.may_leave(memory)
    )


def _forbidden(said: Said) -> set[str]:
    """Return the code spans that follow a "not" or "never"."""
    return {token.text for token in said.tokens if token.kind == "code" and token.negated}


def _may_give_way(memory: Memory, copy: Statement, survivor: Statement) -> bool:
    if copy.text == survivor.text:
        return False
    a, b = copy.said, survivor.said
    if copy.size < MIN_WORDS or not (a.tokens and b.tokens) or not a.facts <= b.facts or survivor.is_before(copy):
        return False
    if a.signs != b.signs or copy.is_a_record:
        return False
    outranks = (copy.note.is_index or copy.note.is_timeless) and copy.note is not survivor.note
    is_event = cues.storyness(copy.text, copy.note.spoken) >= cues.PLAINLY_PAST
    is_field = cues.is_story_label(cues.lead_in(copy.text)[0], copy.note.spoken)
    clauses, more = (len({token.clause for token in said.tokens}) for said in (a, b))
    is_list = more > clauses + 2 or clauses > 4
    elsewhere = (
        copy.subject
        and survivor.subject
        and copy.subject != survivor.subject
        and not cues.in_force(copy.text, copy.note.spoken)
    )
    return (
        not (outranks or is_event or is_field or is_list or elsewhere or _leans_on_its_note(copy, survivor))
        and "](" not in copy.text
        and "[[" not in copy.text
        and copy.may_leave(memory)
    )


def _model_may_judge(copy: Statement, survivor: Statement) -> bool:
    """Tell whether the entailment model can be trusted with this pair.

    It takes a narrower rule for the wider one, is weak on who does what to whom, and was trained on English.
    """
    a, b = copy.said, survivor.said
    english = all(vocabulary.looks_english(statement.words) for statement in (copy, survivor))
    in_order = copy.is_before(survivor) or len(copy.text) <= len(survivor.text)
    narrower = set(a.content) < set(b.content) and not b.tokens[-1].clause
    turned = bool(a.of("negation")) != bool(b.of("negation")) or (b.of("change") and not a.of("change"))
    supported = english or similarity.similarity(a, b) >= ALIKE_IN_ANY_LANGUAGE
    return supported and in_order and len(a.of("word")) >= 3 and not (narrower or turned or similarity.is_swapped(a, b))


def _is_likely(copy: Statement, survivor: Statement) -> bool:
    a, b = copy.said, survivor.said
    alike = (
        similarity.similarity(a, b) >= LIKELY
        and len(a.content) <= len(b.content) + 1
        and bool(a.of("negation")) == bool(b.of("negation"))
    )
    return (
        alike
        and bool(cues.in_force(copy.text, copy.note.spoken) or copy.is_before(survivor))
        and not similarity.is_swapped(a, b)
        and (copy.is_before(survivor) or rank(copy) > rank(survivor))
    )


def _leans_on_its_note(copy: Statement, survivor: Statement) -> bool:
    """Tell whether the copy needs its own note to be understood, as "Never restart it" does."""
    titled = copy.note.top.title and survivor.note.top.title and copy.note.top.title != survivor.note.top.title
    first_clause = cues.read(re.split(r"[,;:]| or ", copy.text)[0], copy.note.spoken)
    return copy.note is not survivor.note and (
        first_clause.has("pronoun") or bool(titled and len(copy.said.content) <= 3)
    )


def rank(statement: Statement) -> tuple[bool, bool, bool, int, str, int]:
    """Return a key that sorts the best copy first: one that the agent is sure to see, one that stays, the newest."""
    note = statement.note
    newest = -statement.day.toordinal() if statement.day else 0
    return not note.is_index, not note.is_timeless, not note.pinned, newest, note.path, statement.block.start


def may_merge(copy: Statement, survivor: Statement) -> bool:
    """Tell whether two exact copies state one fact. "No migration needed" under each of two versions states two."""
    same_note = copy.note is survivor.note
    if same_note and copy.section is survivor.section:
        return copy.parent is survivor.parent and copy.lead == survivor.lead
    if copy.note.is_timeless or _leans_on_its_note(copy, survivor) or not (copy.stands_alone and survivor.stands_alone):
        return False
    if cues.in_force(copy.text, copy.note.spoken) == "rule" and copy.size > MIN_WORDS:
        return not (copy.subject and survivor.subject and copy.subject != survivor.subject and same_note)
    return (
        copy.subject == survivor.subject
        and not cues.lead_in(copy.text)[0]
        and cues.storyness(copy.text, copy.note.spoken) <= 0
    )


def _came_back(memory: Memory, copy: Statement, survivor: Statement) -> bool:
    """Tell whether another value held between the two copies, so that the later one starts a new period."""
    return copy.is_before(survivor) and any(
        copy.is_before(other)
        and other.is_before(survivor)
        and any(
            test(other.said, copy.said)
            for test in (supersession.differs_in_one_word, supersession.new_value, supersession.is_negated)
        )
        for other in similar_pairs.partners(memory, copy)
    )


def merge(memory: Memory, copy: Statement, survivor: Statement, why: str) -> Change:
    note, title = copy.note, titles.opening(copy.lines)
    reason = (
        f"{why}: {survivor.note.path} keeps “{titles.opening(survivor.lines)}”"
        if survivor.text != copy.text
        else f"{why}: {survivor.note.path} keeps one copy"
    )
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


STEPS = (exact_repeats, ruled(in_other_words), ruled(learned_twice))
