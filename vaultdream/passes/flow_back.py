"""Carry what the user changed on a topic page into the memory note. Only lines whose words changed count."""

import re
from collections.abc import Iterable, Iterator

from vaultdream.model import Change, Edit, Event, Lines, Notice, PageEdit, Passage
from vaultdream.passes import titles
from vaultdream.passes.memory import Memory, When
from vaultdream.text import diff, forms, secrets
from vaultdream.text.markdown import header, links
from vaultdream.text.markdown.disarm import JOINER
from vaultdream.text.note import Note
from vaultdream.text.patterns import lazily
from vaultdream.text.words import blank_code, flat, plain, words

MASKS = (secrets.REDACTED, secrets.PRIVATE, secrets.FORGOTTEN)
IN_PART = "-part"
SIGN = lazily(r"[<>=≤≥≠+/%$&]|-(?=\d)")
ADDED_ESCAPE = lazily(r"\\(?=[\[<$%&:^#!`])")


def carry(memory: Memory, edits: Iterable[PageEdit]) -> Iterator[Change | Notice | Event]:
    paths = {revision.note: path for path, revision in memory.tracker.current.items()}
    for edit in edits:
        note = memory.notes.get(paths.get(edit.base.note, ""))
        base = edit.base.lines or ()
        theirs = _as_note(memory, edit) if note and not note.file.read_only else base
        if not note or theirs == base:
            continue
        asked, theirs = theirs, _without_masked_changes(base, theirs)
        merged = diff.merge(base, theirs, note.shown)
        if _masks(merged) != _masks(note.shown) or not forms.can_hold(note.file.form, merged):
            theirs, merged = base, note.shown
        if asked != theirs:
            yield Notice(
                "edited-secret",
                note.path,
                "did not get an edit on its topic page that touches a line with a ⟨mark⟩, or that its encoding "
                "cannot hold. Edit the note itself",
            )
        # A page with an edit that has nowhere to go is not written over, but the rest of it flows only once.
        yield Event("flowed", edit.id + IN_PART * (asked != theirs))
        yield from _conflicts(edit, theirs, note)
        if merged != note.shown:
            yield _change(memory, note, merged)


def _as_note(memory: Memory, edit: PageEdit) -> Lines:
    """The page's text in the note's own terms: a line that says the same is the note's line, byte for byte."""
    base = edit.base.lines or ()
    span = header.find(base)
    places = [*range(span.start), *range(span.stop, len(base))]
    shown = [(at, line) for at, line in zip(places, edit.rendered, strict=False) if _words(line)]
    typed = [(at, line) for at, line in enumerate(edit.edited) if _words(line)]
    result = list(base)
    for hunk in reversed(diff.hunks([_words(line) for _, line in shown], [_words(line) for _, line in typed])):
        old, new = shown[hunk.start : hunk.end], typed[hunk.new_start : hunk.new_end]
        if " ".join(_words(line) for _, line in old) == " ".join(_words(line) for _, line in new):
            continue
        if len(old) == len(new):
            for (at, rendered), (_, line) in zip(old, new, strict=True):
                result[at] = _reworded(
                    base[at],
                    _rearmed(memory, rendered, base[at : at + 1]),
                    _rearmed(memory, line, base[at : at + 1] + base),
                )
            continue
        lines = [_rearmed(memory, line, base) for line in edit.edited[new[0][0] : new[-1][0] + 1]] if new else []
        start = old[0][0] if old else shown[hunk.start - 1][0] + 1 if hunk.start else span.stop
        if not old:
            above = edit.edited[typed[hunk.new_start - 1][0] + 1 : new[0][0]] if hunk.new_start else ()
            start += sum(bool(line.strip()) for line in above)  # A closing fence or a table's rule.
            lines = [""] * bool(above and not above[-1].strip()) + lines
            lines += [""] * bool(
                not hunk.start and result[start : start + 1] != [""] and not edit.edited[new[-1][0] + 1].strip()
            )
        result[start : old[-1][0] + 1 if old else start] = lines
    return tuple(result)


def _words(line: str) -> str:
    """Blind to case, punctuation, bullets, escapes and link targets. A ticked box, a sign and code do count."""
    text = flat([line.replace("\\", "").replace(JOINER, "")])
    return (
        ""
        if text.startswith(("```", "~~~"))
        else " ".join(
            ["ticked"] * bool(re.match(r"\[[xX]\]", text))
            + [piece for word in plain(text).split() for piece in (*SIGN.findall(word), *words(word))]
            + re.findall(r"`[^`]++`", text)
        )
    )


def _rearmed(memory: Memory, line: str, source: Lines) -> str:
    """Without our escapes, and with links as the note wrote them."""
    line = line.replace(JOINER, "")
    topics = {memory.pages.topic(revision): path for path, revision in memory.tracker.current.items()}
    for link in reversed(list(links.find(line))):
        if link.wiki and (path := topics.get(link.target.rpartition("/")[2])):
            own = next(
                (
                    text[each.start : each.end]
                    for text in source
                    for each in links.find(text)
                    if words(each.label) == words(link.label)
                ),
                None,
            )
            label = "" if link.label == link.target else f"|{link.label}"
            line = line[: link.start] + (own or f"[[{links.stem(path)}{label}]]") + line[link.end :]
    escapes = {match.start() for match in ADDED_ESCAPE.finditer(blank_code(line))}
    return "".join(letter for at, letter in enumerate(line) if at not in escapes)


def _reworded(source: str, rendered: str, typed: str) -> str:
    """Carry the change word by word, so that what rendering altered in the rest of the line stays out."""
    base, other, live = (tuple(re.findall(r"\s+|\S+", text)) for text in (rendered, typed, source))
    return typed if rendered == source else "".join(diff.merge(base, other, live))


def _without_masked_changes(base: Lines, theirs: Lines) -> Lines:
    result = list(theirs)
    for hunk in reversed(diff.hunks(base, theirs)):
        old, new = base[hunk.start : hunk.end], theirs[hunk.new_start : hunk.new_end]
        if _masks(old + new):
            line_by_line = [was if _masks((was, now)) else now for was, now in zip(old, new, strict=False)]
            result[hunk.new_start : hunk.new_end] = line_by_line if len(old) == len(new) else old
    return tuple(result)


def _masks(lines: Lines) -> list[str]:
    return [line for line in lines if any(mark in line for mark in MASKS)]


def _conflicts(edit: PageEdit, theirs: Lines, note: Note) -> Iterator[Event | Notice]:
    base = edit.base.lines or ()
    agents = diff.hunks(base, note.shown)
    for hunk in diff.hunks(base, theirs):
        for other in agents:
            typed, written = theirs[hunk.new_start : hunk.new_end], note.shown[other.new_start : other.new_end]
            if hunk.start < other.end and other.start < hunk.end and typed != written and typed and written:
                yield Event("conflict", edit.base.note, secrets.redact(typed), written)
                yield Notice(
                    "conflict",
                    note.path,
                    "was changed in the same place in Obsidian and in memory. Both versions are in the note now",
                )


def _change(memory: Memory, note: Note, merged: Lines) -> Change:
    new = note.reveal(merged)
    hunks = diff.hunks(note.lines, new)
    edits = tuple(
        Edit(note.path, each.start, each.end, new[each.new_start : each.new_end], exact=True) for each in hunks
    )
    shown = secrets.redact(new)
    passages = tuple(
        Passage(memory.id(note), note.shown[each.start : each.end], shown[each.new_start : each.new_end])
        for each in hunks
        if any(map(str.strip, note.lines[each.start : each.end]))
    )
    title = titles.opening(passages[0].lines if passages else secrets.redact(edits[0].lines))
    reason = "edited on its topic page"
    entries = (
        (memory.entry("reworded", passages, marker="EDITED", title=title, reason=reason, when=When(memory.today)),)
        if passages
        else ()
    )
    return Change("edits", note.path, title, reason, edits, entries)
