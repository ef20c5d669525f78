"""Offer signals to memory. They come from the record, so a proposal outlives both its transcript and the state."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from vaultdream.language.words import words
from vaultdream.model import Change, Edit, Entry, Relation
from vaultdream.passes import placement, statements, titles
from vaultdream.passes.index import homes
from vaultdream.passes.memory import Memory, proposal_id
from vaultdream.passes.signals import entries
from vaultdream.passes.statements import Statement
from vaultdream.prompts import contradictions, signals
from vaultdream.prompts.contradictions import Stance

FEW = 5
LATEST = 200
NEAREST = 40
LONGEST_STATEMENT = 40  # Words. A longer one says more than a correction replaces.
DOUBTS = {"REMEMBER": 0.3, "RULE": 0.4, "RECURRING": 0.5, "DECISION": 0.6, "CORRECTION": 0.4}
AGAINST_A_NOTE = 0.25
HOME, TITLE, ABOUT = "feedback_from_the_user.md", "From the user", "rules and decisions in the user's own words"
HEAD = ("---", "name: feedback-from-the-user", f"description: {ABOUT.capitalize()}", "type: feedback", "---", "")


class Offer(NamedTuple):
    id: str
    entry: Entry  # The last time that it was said.
    days: int
    stance: Stance


def propose(memory: Memory) -> Iterator[Change]:
    offers = _offers(memory)
    noted = _by_word(memory, offers) if offers else {}
    waiting, is_starting = [], False
    for offer in offers:
        shared = Counter(chain.from_iterable(noted.get(word, ()) for word in sorted(offer.stance.about)))
        change = _change(memory, offer, [each for each, _ in shared.most_common(NEAREST)])
        if not change:
            continue
        if change.keys[0] not in memory.verdicts.accepted:
            waiting.append(change)
        elif not is_starting:  # Only one may start the note, and the others follow in the next round.
            is_starting = any(edit.path not in memory.notes for edit in change.edits)
            yield change
    yield from sorted(waiting, key=lambda change: change.doubt)[:FEW]


def _offers(memory: Memory) -> list[Offer]:
    """Newest first, less what has been decided and what the user has since taken back."""
    said: dict[str, list[Entry]] = defaultdict(list)
    every = sorted((*entries.logged(memory.record), *entries.new_entries(memory)), key=lambda entry: entry.day)
    for entry in reversed(every[-LATEST:]):
        said[proposal_id("signal", signals.key(entries.quote(entry)))].append(entry)
    if not said:
        return []
    decided = {event.id for _, event in memory.record.events("decided")} | memory.record.rejected
    linked = "\n".join(line for note in memory.notes.values() for line in note.lines if "|source]]" in line)
    offers, later = [], list[Stance]()
    for key, found in said.items():
        stance = contradictions.stance(signals.claim(entries.quote(found[0])))
        is_open = key not in decided and key not in memory.verdicts.rejected and found[0].id not in linked
        if is_open and not any(contradictions.opposition(each, stance) for each in later):
            offers.append(Offer(key, found[0], len({entry.day for entry in found}), stance))
        later.append(stance)
    return offers


def _by_word(memory: Memory, offers: list[Offer]) -> dict[str, list[Statement]]:
    found = defaultdict(list)
    stems = tuple({part for offer in offers for word in offer.stance.about for part in words(word)[:1]})
    for statement in statements.of(memory):
        # Most statements share no word with any signal, and need no closer reading.
        if any(word.startswith(stems) for word in statement.words):
            for word in contradictions.stance(_text(statement)).about:
                found[word].append(statement)
    return found


def _text(statement: Statement) -> str:
    """Of a line that was once a signal, only the quotation."""
    text = statement.text
    return signals.claim(text.partition("“")[2].rpartition("”")[0]) if text.endswith("|source]]") else text


def _change(memory: Memory, offer: Offer, near: list[Statement]) -> Change | None:
    entry, quote = offer.entry, entries.quote(offer.entry)
    if "⟨" in quote:
        return None
    quote = quote.replace("<!--", "<! --")  # It would hide the lines below from the agent.
    line = f"- The user said ({entry.day}): “{quote}” [[{memory.pages.entry(entry)}#^{entry.id}|source]]"
    stances = {each: contradictions.stance(_text(each)) for each in near}
    opposed = {
        each: strength
        for each, stance in stances.items()
        if (strength := contradictions.opposition(offer.stance, stance)) and each.size <= LONGEST_STATEMENT
    }
    # A note that was written since, and says otherwise, knows better.
    if any(each.since.sure and each.written > entry.day for each in opposed):
        return None
    if older := max((each for each in opposed if each.may_leave(memory)), key=opposed.__getitem__, default=None):
        return _in_place_of(memory, offer, older, line)
    is_known = any(contradictions.agrees(offer.stance, stance) for stance in stances.values())
    is_passing = offer.days == 1 and not signals.stands_alone(entry.marker.lower(), quote)
    edits = () if is_known or is_passing else _added(memory, line)
    reason = entry.reason + (f", and said it on {offer.days} days" if offer.days > 1 else "")
    doubt = DOUBTS.get(entry.marker, 1.0) / offer.days
    return Change("signals", HOME, _title(entry), reason, edits, keys=(offer.id,), doubt=doubt) if edits else None


def _in_place_of(memory: Memory, offer: Offer, older: Statement, line: str) -> Change | None:
    """Its id depends on the note's words too, so that a tick never retires text that the user has not seen."""
    own = proposal_id(offer.id, older.text)
    if own in memory.record.rejected | memory.verdicts.rejected:
        return None
    note, block, said = older.note, older.block, offer.entry
    entry = memory.entry(
        "superseded",
        memory.passage(note, block.start, block.end),
        marker="SUPERSEDED",
        title=titles.opening(older.lines),
        reason="you said otherwise",
        when=older.when(memory),
        relations=(Relation("superseded by", said.id),),
    )
    indent = older.lines[0][: len(older.lines[0]) - len(older.lines[0].lstrip())]
    edit = Edit(note.path, block.start, block.end, (indent + line,), exact=True)
    reason = "you contradicted the note"
    return Change("signals", note.path, _title(said), reason, (edit,), (entry,), (own, offer.id), AGAINST_A_NOTE)


def _title(said: Entry) -> str:
    """Not its words: the record keeps a change's title where `forget` could not find them."""
    return f"what you said on {said.day}"


def _added(memory: Memory, line: str) -> tuple[Edit, ...]:
    home, index = memory.notes.get(HOME), memory.index
    if HOME in memory.skipped or (home and not memory.may_edit(home)):
        return ()
    edit = placement.add_under(home, "", (line,))._replace(under="") if home else Edit(HOME, 0, 0, (*HEAD, line))
    if home or memory.index_path in memory.skipped or (index and not memory.may_edit(index)):
        return (edit,)
    pointer = (homes.pointer_line(HOME, TITLE, ABOUT),)
    if not index:
        return edit, Edit(memory.index_path, 0, 0, pointer)
    # The end of a long index may not be loaded.
    at = placement.end_of_own_text(index.top) if len(index.lines) < 100 else index.top.body
    return (edit,) if any(f"({HOME})" in each for each in index.lines) else (edit, Edit(index.path, at, at, pointer))
