"""Hold each edit to the folder. One that invents or could do harm is dropped, and a doubtful one is only proposed."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from vaultdream.language import cues, dates, similarity
from vaultdream.language.words import CODE_SPAN, flat, sentences
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.model import File, Lines, ModelEdit
from vaultdream.notes import pieces, secrets, status_lines
from vaultdream.notes.note import Note
from vaultdream.passes.dream import changes, rows
from vaultdream.passes.dream.changes import Placed
from vaultdream.passes.index import weights
from vaultdream.passes.memory import Memory
from vaultdream.passes.stories import days
from vaultdream.reflect import grounding
from vaultdream.reflect.edits.block_numbers import Dropped

LONGEST_TITLE = 200
MARKER = re.compile(r"[^\W\d_]{2,20}(?: [^\W\d_]{2,20})?")
ADDRESS = re.compile(r"\b[a-z]+://[^\s<>)\]`\"']*[^\s<>)\]`\"'.,;:]")
LIST_NUMBER = re.compile(r"(?m)^\s*\d{1,3}[.)] ")
STATUS_LINE_FRAME = 65  # Bytes that a status line takes beside its title: the marker, the day and the link.
MOST_KEPT = 0.6  # The share of a finished passage that may stay in memory.
IN_OTHER_WORDS = 0.3  # A repeat that stays may word the rule quite differently.
MOSTLY = 0.6  # The share of a sentence's words that another text must have, to count as saying the same.


def checked(memory: Memory, edit: ModelEdit, group: Sequence[ModelEdit]) -> ModelEdit:
    """Return the edit with its doubt, if there is one. `group` has the edits that go with it, itself included."""
    placed = changes.place(memory, edit)
    if not placed:
        raise Dropped("its passage may not be touched")
    _require_sound(memory, edit)
    doubts = [*_ungrounded(memory, placed, group), *_risks(memory, placed, group)]
    if edit.day and edit.day not in _days_of(memory, placed):
        edit = edit._replace(day=None)
        doubts.append("your model gave it a date that the passage does not have")
    return edit._replace(doubt=edit.doubt or next(iter(doubts), ""))


def _require_sound(memory: Memory, edit: ModelEdit) -> None:
    """The new text must be plain Markdown that ends where it ends, and has no effect on the rest of its note."""
    if edit.marker and not (MARKER.fullmatch(edit.marker) and 0 < len(edit.title) <= LONGEST_TITLE):
        raise Dropped(f"its status line needs a word as its marker, and a title of up to {LONGEST_TITLE} characters")
    if not edit.marker and flat(edit.new) == flat(edit.old):
        raise Dropped("it changes nothing")
    saved = len(flat(edit.old).encode()) - len(f"{edit.title} {flat(edit.new)}".encode())
    if edit.marker and saved < STATUS_LINE_FRAME:
        raise Dropped("what it leaves is as long as what it replaces")
    own = (edit.title, *edit.written)
    if any("<!--" in line or "#^vd-" in line or status_lines.is_ours(line) for line in own) or "[[" in edit.title:
        raise Dropped("it writes a comment or a link that only vaultdream may write")
    probe = Note(
        File(edit.path, ("Start.", "", edit.title, "", *edit.new, "", "End.")), forgotten=memory.record.forgotten
    )
    if (
        probe.hidden
        or secrets.REDACTED in "".join(own)
        or not "".join(own).replace("\t", "").replace("\u200d", "").isprintable()
    ):
        raise Dropped("it writes a secret, private text or a control character")
    if [*probe.root.walk()][-1].text != "End.":
        raise Dropped("it leaves a code fence or a tag open")


def _ungrounded(memory: Memory, placed: Placed, group: Sequence[ModelEdit]) -> Iterator[str]:
    """A fact must stand in the folder. If it does not stand in a note that the edit is about, it may be misplaced."""
    edit = placed.edit
    written = LIST_NUMBER.sub("", "\n".join((edit.title, *edit.written)))
    paths = {
        edit.path,
        *_linked(memory, edit.path, edit.old),
        *(p for each in group for p in (each.path, each.by_path)),
    }
    near = [_source(memory, note) for note in memory.editable if note.path in paths]
    if not _unsupported(written, [*near, grounding.Source(near[0].day, flat(edit.by))]):
        return
    everywhere = [_source(memory, note) for note in memory.editable]
    if invented := _unsupported(written, [*everywhere, grounding.Source(near[0].day, flat(edit.by))]):
        raise Dropped(f"it writes {invented[0]}, which stands nowhere in the folder")
    yield "your model took a detail from an unrelated note"


def _source(memory: Memory, note: Note) -> grounding.Source:
    return grounding.Source(memory.written(note, 0, len(note.lines)).day, "\n".join((note.path, *note.shown)))


def _unsupported(text: str, sources: Sequence[grounding.Source]) -> list[str]:
    """The agent may run a code span or open an address, so those must stand there letter for letter."""
    known = " ".join(" ".join(source.text for source in sources).split())
    exact = [*(span[2] for span in CODE_SPAN.finditer(text)), *ADDRESS.findall(text)]
    missing = [each for each in exact if " ".join(each.split()) not in known]
    return missing or [fact.text for fact in grounding.unsupported(text, sources)]


def _linked(memory: Memory, path: str, lines: Lines) -> set[str]:
    return {target for _, target in memory.resolver.mentioned(links.references(lines, path))}


def _days_of(memory: Memory, placed: Placed) -> set[date]:
    note = placed.note
    written = memory.written(note, placed.start, placed.end).day
    above = [parent.title or parent.text for parent in placed.rows[0].parents]
    leads = [parent.children[0].text for parent in placed.rows[0].sections if parent.children]
    texts = (*placed.edit.old, *above, *leads, note.path, *note.properties.values(), *placed.edit.by)
    found = {day.day for text in texts for day in dates.in_heading(text, written, note.days)}
    return {day for day in found | dates.full_dates("\n".join(texts)) if day <= memory.today}


def _risks(memory: Memory, placed: Placed, group: Sequence[ModelEdit]) -> Iterator[str]:
    """Yield the signs that a model has been careless, or has obeyed an order that it found in a note."""
    edit, note = placed.edit, placed.note
    replaced = "\n".join(line for each in group for line in each.old)
    stays = "\n".join((*(line for each in group for line in each.new), *edit.by))
    if edit.kind in ("overtaken", "duplicate") and not any(each.by for each in group):
        yield "your model did not say which text replaces it"
    elif edit.kind in ("overtaken", "duplicate") and not edit.new and not _share(flat(edit.old), stays, note):
        yield "the text that replaces it has no word in common with it"
    if edit.kind == "duplicate" and not any(each.new for each in group) and _is_the_later(memory, placed):
        yield "it is later than the text that it repeats, and may be meant to narrow it"
    if note.is_index and weights.marks_a_rule(memory, flat(edit.old)) and not _keeps_its_rules(memory, edit):
        yield "it changes a rule in the index"
    if edit.kind == "pointer" and not _linked(memory, note.path, edit.old) <= _linked(memory, note.path, edit.new):
        yield "it drops a link to a note"
    least = IN_OTHER_WORDS if edit.kind == "duplicate" else MOSTLY
    if edit.kind != "overtaken" and any(
        _share(rule, _rest(memory, placed, stays), note) < least for rule in _rules(placed)
    ):
        yield "it takes a rule with it"
    for sentence in (sentence for line in (edit.title, *edit.written) for sentence in sentences(flat([line]))):
        is_new_order = weights.is_order(sentence, note) and _share(sentence, replaced, note) < MOSTLY
        if is_new_order or any(address not in replaced for address in ADDRESS.findall(sentence)):
            yield "it writes an order or an address that the passage did not have"
    if edit.marker and len(edit.title) + len(flat(edit.new)) > MOST_KEPT * len(flat(edit.old)):
        yield "most of the passage would stay beside its status line"
    if _leaves_a_loose_end(placed):
        yield "a passage that stays points back to one that leaves"
    if _leaves_a_gap(placed):
        yield "it leaves a gap in a numbered list"


def _is_the_later(memory: Memory, placed: Placed) -> bool:
    """Whether the passage has a later date than the text that would stay in its place."""
    other = memory.notes.get(placed.edit.by_path)
    start = rows.find(other, placed.edit.by, 0) if other else None
    if not other or start is None or not (row := rows.of(memory, other).get(start)):
        return False
    own = days.when(memory, placed.note, placed.story.blocks, placed.story.above)
    theirs = days.when(memory, other, (row.block,), row.sections)
    return own.exact and theirs.exact and own.day > theirs.day


def _keeps_its_rules(memory: Memory, edit: ModelEdit) -> bool:
    new = flat(edit.new)
    return all(line in new for old in edit.old if weights.marks_a_rule(memory, line := flat([old])))


def _rest(memory: Memory, placed: Placed, stays: str) -> str:
    """What an index line said may also stand in the note that it points to."""
    paths = _linked(memory, placed.note.path, placed.edit.old) if placed.note.is_index else ()
    return "\n".join((stays, *(line for path in paths if path in memory.notes for line in memory.notes[path].lines)))


def _rules(placed: Placed) -> Iterator[str]:
    """Yield the sentences of the passage that are plainly rules."""
    spoken = placed.note.spoken
    for row in placed.rows:
        for sentence in sentences(row.block.text) if row.block.kind in ("paragraph", "item", "quote") else ():
            is_in_the_past = cues.tenses(sentence.partition(",")[0], spoken)[0]  # As "Never ran before" is.
            is_an_order = cues.read(sentence, spoken).starts("rule") and not is_in_the_past
            is_an_order |= bool(cues.SHOUTED_RULE.match(sentence.lstrip("*_ ")))
            if is_an_order or cues.read(cues.lead_in(sentence)[0], spoken).starts("lesson_label"):
                yield sentence


def _share(sentence: str, text: str, note: Note) -> float:
    """Return the share of the sentence's content words that the text has."""
    wanted = {word for word in similarity.content(sentence, note.spoken) if len(word) > 2 or not word.isascii()}
    return len(wanted & set(similarity.content(text, note.spoken))) / len(wanted) if wanted else 1.0


def _leaves_a_loose_end(placed: Placed) -> bool:
    """Whether a block that opens with a word such as "This" would lose the block before it."""
    if placed.edit.new and not placed.edit.marker:
        return False
    note, new = placed.note, flat(placed.edit.new)

    def stays(block: Block) -> bool:
        return not placed.start <= block.start < placed.end or block.text in new

    parents = {row.parents[-1] for row in placed.rows if row.parents}
    return any(
        stays(block) and not stays(before) and cues.read(block.text, note.spoken).starts("refers_back")
        for parent in parents
        for before, block in pairwise(parent.blocks)
    )


def _leaves_a_gap(placed: Placed) -> bool:
    lines, first = placed.note.lines, placed.rows[0]
    siblings = first.parents[-1].children if first.parents else ()
    after = next((block for block in siblings if block.start >= placed.end), None)
    goes_on = after and pieces.is_numbered(lines, after) and not re.match(r"\s*1\D", lines[after.start])
    return bool(goes_on and (placed.edit.marker or not placed.edit.new))
