"""What one text says has happened: its dated headings and sentences, finished work, decisions and lessons.

Every line of the history is quoted from the text. Nothing is made up.
"""

import re
from collections.abc import Iterator
from datetime import date
from itertools import dropwhile
from typing import Literal, NamedTuple

from vaultdream.language import cues, dates, figures, numbered_titles
from vaultdream.language.words import flat, nfc, outside_code, plain, sentences, shorten, words
from vaultdream.markdown.blocks import Block
from vaultdream.model import Lines
from vaultdream.notes import sections, status_lines
from vaultdream.notes.note import Note
from vaultdream.passes import titles
from vaultdream.passes.history import causes, event_days
from vaultdream.passes.stories import markers

Kind = Literal["finished", "decided", "learned", "broke", "noted"]

LENGTH = 220
SHORT = 70  # A sentence of fewer characters is followed by the next, which often gives the reason.
OPENING = 8  # So many first words of a text say what kind of event it is.
EMPTY_WORDS = (*numbered_titles.PADDING, "story_label", "ledger_label", "next_label")
FINDINGS = 3  # A session that names no subject is known by so many of the things that it did.
PART_OF_THE_INDEX = re.compile(r", \d{4}-\d\d-\d\d to \d{4}-\d\d-\d\d")  # As `index/contents.py` names one.
TIME_OF_DAY = re.compile(r" \d\d?:\d\d(?: [A-Z]{2,4}\b)?")
LIST_NUMBER = re.compile(r"^\d++[.)] ")
UNCLOSED_BRACKET = re.compile(r" \([^()]*+$")


class Happening(NamedTuple):
    """Something that a text tells of in the lines `start` to `end`."""

    start: int
    end: int
    day: date | None  # It is None if the text does not say.
    kind: Kind
    text: str
    marker: str = ""
    why: str = ""
    is_a_mention: bool = False  # The day stands within a sentence, and does not head the text.
    # The line of the dated heading above a step. The step counts only if it was ticked after that was written.
    step_of: int | None = None


class _Around(NamedTuple):
    """What the headings above a block have said."""

    day: date | None = None
    is_told: bool = False  # One of them is a happening already, so this is only a detail of it.
    is_finished: bool = False
    is_a_checklist: bool = False  # A tick here is a feature or a small step, and no piece of work.
    lists: Kind | None = None  # Each block here is a happening, and of this kind unless it says otherwise.
    heading: int | None = None  # The line of the dated heading right above, if that is a happening.


def in_note(note: Note, written: date) -> list[Happening]:
    """List the happenings inside a note. `written` is the day of its last change, which settles a missing year."""
    reader = _Reader(note, written)
    whole = of_whole_note(note, written)
    is_told = bool(whole and (whole.day or whole.kind != "noted"))
    day = sections.day_of(note, note.root, written)
    found = reader.inside(note.root, _Around(day, is_told, lists="noted" if day and not is_told else None))
    return [happening for happening in found if not PART_OF_THE_INDEX.search(happening.text)]


def of_whole_note(note: Note, written: date) -> Happening | None:
    """Return what a note as a whole tells of, if its description or its opening fields say."""
    if note.is_index:
        return None
    is_one_session = sections.day_of(note, note.root, written) or sections.session_of(note, note.title) is not None
    text = note.description or (_subject(note, note.top) or _work_done(note, note.top) if is_one_session else "")
    if not text:
        return None
    is_a_retro = cues.read(re.sub(r"[/_]", " ", note.path), note.spoken).has("retro")
    in_text = (found.day for place in (note.title, text) for found in event_days.find(note, plain(place), written))
    day = sections.day_of(note, note.root, written)
    day = day or (event_days.last_of_retro(note, text, written) if is_a_retro else next(in_text, None))
    otherwise: Kind = "finished" if is_a_retro or (is_one_session and shows_work(note.whole(note.top))) else "noted"
    kind = kind_of(text, note.spoken, otherwise)
    if note.is_rule and kind != "decided":
        kind = "learned"
    elif is_a_retro:
        kind = "finished"
    # A name in words says what the description is about.
    name = note.properties.get("name", "")
    is_named = " " in name and len(set(words(name)) - set(words(_tidy(text, written)))) > 1
    text = _tidy(f"{name}: {text}" if is_named else text, written)
    return Happening(0, len(note.lines), day, kind, text, why=causes.of(note, note.top))


def shows_work(lines: Lines) -> bool:
    """Tell whether the account of a session shows finished work, by a tick or a commit near its start."""
    return any(cues.TICK.search(line) or figures.has_a_hash(line) for line in lines[:40])


def kind_of(text: str, spoken: cues.Spoken, otherwise: Kind = "noted") -> Kind:
    """Tell by its words what kind of event a text is. The first sign counts, but a mended fault is finished work."""
    reading = cues.read(text, spoken)
    negated = {hit.end for hit in reading.hits if hit.kind in ("negation", "qualifier")}
    signs = [hit for hit in reading.hits if negated.isdisjoint((hit.start, hit.start - 1))]
    for hit in signs:
        if hit.start >= 2 * OPENING:
            break
        if hit.kind == "decided":
            return "decided"
        if hit.kind == "learned":
            return "learned"
        if hit.kind in ("done", "made") and hit.start < OPENING and not reading.has("unsolved"):
            return "finished"
    is_a_fault = any(hit.kind in ("broke", "unsolved") and hit.start < OPENING for hit in signs)
    return "broke" if is_a_fault and otherwise == "noted" else otherwise


class _Reader(NamedTuple):
    note: Note
    written: date

    def inside(self, parent: Block, around: _Around) -> Iterator[Happening]:
        for block in parent.children:
            if status_lines.is_ours(self.note.lines[block.start]) and block.kind != "section":
                status = status_lines.parse(self.note.lines[block.start])  # A lesson under it is of the same day.
                yield from self.inside(block, _Around(status.day if status and status.exact else None, is_told=True))
            elif block.kind == "section":
                yield from self._section(block, around)
            elif block.kind in ("paragraph", "item", "quote"):
                yield from self._block(block, around)
            elif block.kind == "table":
                yield from self._rows(block, around)

    def _section(self, section: Block, around: _Around) -> Iterator[Happening]:
        note, title = self.note, nfc(section.title)
        reading = cues.read(title, note.spoken)
        is_a_snapshot = reading.has("freshness")
        own_day = None if is_a_snapshot else sections.day_of(note, section, self.written)
        day = own_day or around.day
        marker = markers.of_block(note, section) if not around.is_told or own_day else None
        if marker and marker.shelved:  # The work was set aside at some later time, so the heading keeps that word.
            marker = None
        is_a_session = reading.has("session") and bool(own_day or sections.session_of(note, title) is not None)
        labelled = _labelled_kind(note, title)
        is_finished = around.is_finished or bool(marker)
        is_a_fault = not (is_a_session or section.sections) and bool(sections.field(note, section, "fault_label"))
        is_a_happening = own_day or is_finished or is_a_session or labelled or around.lists or is_a_fault
        name = self._name(title, marker) if is_a_happening else ""
        if labelled and not re.search(r"[:：—]", title):  # "Lessons from the pilot" heads a list, and is no lesson.
            name = ""
        text = self._of_session(section, name) if is_a_session else name
        if own_day and not text:
            text = _subject(note, section)
        if text and (own_day or is_a_session or labelled or not around.is_told):
            if marker:
                kind: Kind = "finished"
            else:
                is_work = is_finished or (is_a_session and shows_work(note.whole(section)))
                otherwise: Kind = "finished" if is_work else "broke" if is_a_fault else around.lists or "noted"
                kind = labelled or kind_of(text, note.spoken, otherwise)
            word = marker.word if marker else ""
            yield Happening(
                section.start, section.end, day, kind, _tidy(text, self.written), word, causes.of(note, section)
            )
            heading = section.start if own_day else None
            yield from self.inside(section, _Around(day, is_told=True, is_finished=bool(marker), heading=heading))
            return
        is_a_shelf = not around.is_told and bool(marker or markers.of_shelf(note, section))
        lists = labelled or ("noted" if own_day else None)
        if is_a_shelf and day:
            lists = "finished"
        is_told, is_a_checklist = around.is_told and not own_day, around.is_a_checklist or reading.has("checklist")
        yield from self.inside(section, _Around(day, is_told, is_a_shelf, is_a_checklist, lists))

    def _of_session(self, section: Block, name: str) -> str:
        """Return what a session was about: its focus, or the end of its heading, or the first things that it did."""
        before, _, after = name.partition(" — ")
        if after and not cues.read(before, self.note.spoken).has("session"):
            return name  # The heading has a subject of its own, and only says in which session that came up.
        after_a_dash = self._name(after, None)
        subject = _subject(self.note, section) or (after_a_dash if len(words(after_a_dash)) > 2 else "")
        return subject or _work_done(self.note, section) or (name if section.children else "")

    def _name(self, title: str, marker: cues.Marker | None) -> str:
        """Return a heading without its marker, or nothing if it names no subject, as "Session 4" and "Lessons" do."""
        if marker and title[marker.start : marker.end].upper() == marker.word and marker.is_alone:
            title = title[: marker.start] + title[marker.end :]
        bare = cues.read(re.sub(r"\([^()]*+\)", "", dates.without(title, self.written)), self.note.spoken)
        empty = bare.covered_by(*EMPTY_WORDS, "live_label", "lesson_label", "decided", "learned")
        return title if any(at not in empty and not word[0].isdigit() for at, word in enumerate(bare.words)) else ""

    def _block(self, block: Block, around: _Around) -> Iterator[Happening]:
        note = self.note
        label, rest = cues.lead_in(block.text)
        reading = cues.read(label, note.spoken)
        is_a_count = reading.is_just("ledger_label") or (reading.starts("ledger_label") and reading.has("status_label"))
        if is_a_count or reading.has("next_label", "open_label") or cues.OPEN_BOX.match(rest):
            return
        if around.is_told and reading.is_just("cause_label"):
            return  # It is told with the happening that it explains.
        found = list(self._dated_sentences(block, around))
        labelled = _labelled_kind(note, label) if len(words(rest)) > 3 else None
        marker = None if around.is_told or not cues.may_be_marked(label or block.text[:LENGTH]) else self._marker(block)
        is_listed = around.lists and len(words(block.text)) > 3 and not _is_a_field(note, label, rest)
        is_committed = _tells_of_work(note, block) and figures.has_a_hash(block.text)
        is_ticked = not around.is_a_checklist and _is_ticked_off(note, block)
        is_done = marker or (not around.is_told and (is_committed or is_ticked))
        if not found and (labelled or is_done or is_listed):
            kind = labelled or ("finished" if is_done else kind_of(block.text, note.spoken, around.lists or "noted"))
            if around.lists in ("learned", "decided"):
                kind = around.lists
            is_only_a_label = len(reading.words) - len(reading.covered_by("filler")) == 1
            text = rest if labelled and is_only_a_label else block.text
            found.append(Happening(block.start, block.end, around.day, kind, _tidy(text, self.written)))
        elif not found and around.heading is not None and _is_a_finished_step(note, block):
            plan = titles.subject(flat([note.lines[around.heading]]))
            text = f"{plan}: {_tidy(rest if reading.starts('done') and rest else block.text, self.written)}"
            text = _tidy(text, self.written)
            found.append(Happening(block.start, block.end, None, "finished", text, step_of=around.heading))
        yield from found
        is_a_list_head = around.lists and not found and not rest
        below = _Around(around.day, around.is_told or bool(found), is_a_checklist=True)
        yield from self.inside(block, around if is_a_list_head else below)

    def _marker(self, block: Block) -> cues.Marker | None:
        """Return the marker of a block that calls one named piece of work finished."""
        heading = nfc(markers.heading(self.note, block))
        found = cues.marker(heading, self.note.spoken)
        is_plain = found and found.is_alone and not found.shelved and found.word in heading
        return found if is_plain and self._name(heading, found) else None

    def _dated_sentences(self, block: Block, around: _Around) -> Iterator[Happening]:
        """Yield the first sentence for each day that a block names, but for the day of the happening it is part of."""
        if not dates.may_be_in(block.text):
            return
        known = {around.day} if around.is_told else set()
        parts = sentences(plain(block.text))
        for number, sentence in enumerate(parts):
            days = event_days.find(self.note, sentence, self.written)
            is_bare = len(words(dates.without(sentence, self.written))) < 4
            if not days or (last := max(days)).day in known or names_a_period(sentence, self.written):
                continue
            if event_days.is_in_a_tally(self.note, sentence, last):
                continue
            known.add(last.day)
            # A sentence such as "Shipped 2026-05-01." is about what the block began with.
            text = parts[0] + sentence if is_bare and number else sentence
            if len(text) < SHORT:
                text += "".join(parts[number + 1 : number + 2])
            label, rest = cues.lead_in(text)
            if cues.read(label, self.note.spoken).is_just("live_label") and len(words(label)) == 1:
                text = rest  # A label such as "Why" makes sense only in its note.
            if len(words(dates.without(text, self.written))) > 2 and not _is_a_date_field(self.note, label):
                heads = not number and event_days.heads(sentence, last)
                is_work = around.is_finished or (heads and bool(block.children) and shows_work(self.note.whole(block)))
                kind = kind_of(sentence, self.note.spoken, "finished" if is_work else "noted")
                text = _tidy(text, self.written)
                yield Happening(block.start, block.end, last.day, kind, text, is_a_mention=not heads)

    def _rows(self, table: Block, around: _Around) -> Iterator[Happening]:
        for at in range(table.start + 2, table.end):
            row = plain(self.note.lines[at])
            for found in event_days.find(self.note, row, self.written)[:1]:
                cells = (cell.strip() for cell in dates.without(row, self.written).split("|"))
                text = " · ".join(dropwhile(str.isdigit, filter(words, cells)))  # A row's number says nothing.
                if len(words(text)) > 2:
                    kind = "finished" if around.is_finished else kind_of(text, self.note.spoken)
                    yield Happening(at, at + 1, found.day, kind, _tidy(text, self.written))


def _is_ticked_off(note: Note, block: Block) -> bool:
    """Tell whether a block is a ticked box, or a numbered step with a tick, as "Milestone 3: Exports ✅" is."""
    if not (tick := cues.TICK.search(block.text, 0, LENGTH)):
        return False
    reading = cues.read(block.text[:LENGTH].removeprefix(tick[0]), note.spoken)
    is_a_step = reading.starts("step") and "".join(reading.words[1:2])[:1].isdigit()
    is_named = len(reading.words) > (2 if is_a_step else 1)
    return (is_a_step or tick[0].startswith("[")) and is_named and not reading.has("state_open")


def _is_a_finished_step(note: Note, block: Block) -> bool:
    """Tell whether an item opens with a ticked box, or with a tick and a word such as "done"."""
    if block.kind != "item" or not (tick := cues.TICK.search(block.text, 0, 6)):
        return False
    reading = cues.read(block.text[:LENGTH], note.spoken)
    return len(reading.words) > 3 and (tick[0].startswith("[") or reading.starts("done"))


def _tells_of_work(note: Note, block: Block) -> bool:
    """Tell whether a block opens as "Added a retry" and "Fixed the export" do."""
    if not note.says(block, "made", "done"):
        return False
    reading = cues.read(block.text, note.spoken)
    return reading.starts("made", "done") and len(reading.words) > 3


def names_a_period(text: str, written: date) -> bool:
    """Tell whether a text has two days and little else, as a pointer to older entries has."""
    return len(dates.find(text, written)) > 1 and len(words(dates.without(text, written))) < OPENING


def _subject(note: Note, section: Block) -> str:
    """Return what a field such as `**Focus**:` says that a session was about."""
    return markers.field(note, section, "title_label")


def _work_done(note: Note, session: Block) -> str:
    """Return the first things that a session lists as done. One alone would pass for the subject of it all."""
    done = [part.title for shelf in session.sections if markers.of_shelf(note, shelf) for part in shelf.sections]
    done = done or [block.text for block in session.walk() if block.kind == "item" and _tells_of_work(note, block)]
    return "; ".join(LIST_NUMBER.sub("", text).rstrip(".:") for text in done[:FINDINGS])


def _labelled_kind(note: Note, label: str) -> Kind | None:
    """Return the kind that a label such as "Lesson" or "Decision: use one file" gives to its text."""
    reading = cues.read(re.split(r"[:：(—]", label)[0], note.spoken)
    if len(reading.words) > 3:
        return None
    if reading.has("decided"):
        return "decided"
    return "learned" if reading.has("lesson_label") and reading.has("learned") else None


def _is_a_field(note: Note, label: str, rest: str) -> bool:
    """Tell whether a block only gives a value, as "Tests: 112 files" does, or only heads a list."""
    return bool(label) and (len(words(rest)) < 5 or cues.read(label, note.spoken).has("ledger_label", "status_label"))


def _is_a_date_field(note: Note, label: str) -> bool:
    return cues.read(label, note.spoken).is_just("date_label")


def _tidy(text: str, written: date) -> str:
    """Return a text as one line of the history. A day that stands apart from the sentence goes, as the line has it."""
    text = plain(text[:2000])
    for found in reversed(dates.find(text, written)):
        end = time.end() if (time := TIME_OF_DAY.match(text, found.end)) else found.end
        before, after = text[: found.start].rstrip(), text[end:].lstrip()
        opens, closes = not words(before) or before.endswith(tuple("([,—–")), not after or after[0] in ")],:—–-"
        is_inside_a_sentence = before[-1:] + after[:1] in (",,", "(:")
        if found.exact and opens and closes and not is_inside_a_sentence:
            text = text[: found.start] + text[end:]
    return shorten(outside_code(titles.without_scars(text), UNCLOSED_BRACKET, "…"), LENGTH).rstrip(".")
