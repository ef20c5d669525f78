"""Archive what others removed from memory or rewrote. Text that only moved, or was wrapped anew, is not removed."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple

from vaultdream.language import shell
from vaultdream.language.words import count, flat, words
from vaultdream.markdown import diff, frontmatter
from vaultdream.markdown.blocks import Block
from vaultdream.model import Change, Event, File, Git, Lines, Notice, Passage, Revision
from vaultdream.notes import secrets, status_lines
from vaultdream.notes.note import KEEP, Note
from vaultdream.notes.secrets import private
from vaultdream.notes.wordings import HiddenText
from vaultdream.passes import titles
from vaultdream.passes.memory import Memory, When

MASKS = (secrets.PRIVATE, secrets.FORGOTTEN)
SAME_THOUGHT = 0.6  # The share of its words that a rewording keeps.

Fate = tuple[diff.Hunk | None, bool]
"""The change that took a block away, if one did, and whether it only reworded it."""


class Loss(NamedTuple):
    lines: Lines
    replaced_by: Lines
    reworded: bool


class Haystack:
    """Text that still exists somewhere. Only `changed` texts can have gained a passage in another shape."""

    def __init__(self, changed: Iterable[Lines], others: Iterable[Lines], also: "Haystack | None" = None) -> None:
        self._changed, self._others, self._also = list(changed), others, also

    def has(self, lines: Lines) -> bool:
        text = _comparable(lines)
        each_line = (form in self._lines for line in lines if (form := _comparable((line,))))
        if all(each_line) or (len(lines) > 1 and text in self._lines):
            return True
        if self._also and self._also.has(lines):
            return True
        first = tuple(text.split(" ", 3)[:3])
        return (len(first) < 3 or first in self._openings) and f" {text} " in self._text

    @cached_property
    def _lines(self) -> set[str]:
        return {_comparable((line,)) for text in chain(self._changed, self._others) for line in text}

    @cached_property
    def _text(self) -> str:
        return "\n".join(f" {_comparable(text)} " for text in self._changed)

    @cached_property
    def _openings(self) -> set[tuple[str, ...]]:
        found = self._text.split()
        return set(zip(found, found[1:], found[2:], strict=False))


def rescue(memory: Memory, git: Git, flush: bool) -> Iterator[Change | Notice | Event]:
    """Rewordings wait in the record until their day is over, or until `flush`."""
    record, seen = memory.record, memory.tracker.seen
    changed = {memory.notes[new.path] for new in seen if new.lines is not None}
    private_notes = Haystack((note.lines for note in memory.notes.values() if note.private), ())
    touched = {new.note for new in seen}
    archived = [
        passage.lines for entry in record.entries.values() for passage in entry.passages if passage.note in touched
    ]
    in_sight = Haystack(
        [*(note.shown for note in changed), *archived],
        (note.shown for note in memory.notes.values() if not note.private),
    )
    with_hidden = [note.lines for note in memory.notes.values() if note.private or (note in changed and note.hidden)]
    # A line with a secret shows as forgotten once the vault's copy of that secret has been erased.
    with_hidden += [secrets.redact(note.lines) for note in changed if secrets.FORGOTTEN in note.shown]
    out_of_sight = [*with_hidden, *git.shelved]
    still = Haystack(out_of_sight, (), in_sight) if out_of_sight else in_sight
    newly_hidden = [_newly_hidden(memory, new) for new in seen if new.lines is not None]
    events = []
    for new in seen:
        old = record.notes.get(new.note)
        if not old:
            continue
        if old.lines and new.private:
            events.append(Event("hidden", old.note))
            yield Notice(
                "private",
                old.path,
                f"is private now, but the vault has its earlier text. `{_forget_command(old.path)}` erases that",
            )
            continue
        lines = old.lines or ()
        masked = _masked(lines, new.lines or (), newly_hidden, private_notes, in_sight)
        if exposed := [line for line, mask in zip(lines, masked, strict=True) if line != mask]:
            events.append(Event("hidden", old.note, tuple(sorted(set(map(secrets.line_key, exposed))))))
            yield Notice(
                "private",
                old.path,
                f"had {count(len(exposed), 'line')} with what is now private or known for a secret, and the vault has "
                f"the earlier text. `{_forget_command(old.path)} --hidden` erases just that",
            )
        if memory.is_daily(old.path):
            yield Event("unlogged", old.note)  # Its passages went into the log when they came.
        elif lines:
            found = list(losses(masked, new.lines, still, old.path, memory.wrote))
            if exposed or (out_of_sight and found != list(losses(lines, new.lines, in_sight, old.path, memory.wrote))):
                yield Event("unlogged", old.note)
            found = [loss for loss in found if not (exposed and _is_only_hidden(loss, still))]
            events += [Event("reworded", old.note, loss.lines, loss.replaced_by) for loss in found if loss.reworded]
            yield from _removals(memory, old._replace(lines=masked), new.lines is None, found, When(memory.today))
    yield from events
    yield from _fold(memory, events, flush)


def _newly_hidden(memory: Memory, new: Revision) -> HiddenText:
    """Return what a note hides in the lines that have changed since the last cycle."""
    note, old = memory.notes[new.path], memory.record.notes.get(new.note)
    hunks = diff.hunks((old.lines if old else None) or (), note.shown) if note.hidden else ()
    return HiddenText(note, (at for hunk in hunks for at in range(hunk.new_start, hunk.new_end)))


def _masked(old: Lines, new: Lines, hidden: list[HiddenText], private_notes: Haystack, in_sight: Haystack) -> Lines:
    """Return a note's earlier text without what is hidden by now, whether by the user or by a better rule."""
    staying, hidden = set(new), list(filter(None, hidden))

    def mask(line: str, redacted: str) -> str:
        if line in staying or not _says_something((line,)):
            return line
        if redacted != line:
            return redacted
        has_moved = len(words(line)) > 3 and private_notes.has((line,))
        is_hidden = has_moved or any(text.is_in(line) for text in hidden)
        return secrets.PRIVATE if is_hidden and not in_sight.has((line,)) else line

    return old if staying.issuperset(old) else tuple(map(mask, old, secrets.redact(old)))


def _is_only_hidden(loss: Loss, still: Haystack) -> bool:
    """Tell whether nothing is lost but lines that have been made private."""
    rest = tuple(line for line in loss.lines if line != secrets.PRIVATE)
    return not _says_something(rest) or still.has(rest)


def _forget_command(path: str) -> str:
    return f"vaultdream forget {shell.quote(f'./{path}' if path.startswith('-') else path)}"


def from_git(memory: Memory, git: Git) -> Iterator[Change | Notice]:
    """What past commits deleted, on the day of each commit. Only notes that the vault may hold are read."""
    now = Haystack((text for note in memory.notes.values() for text in {note.lines, note.shown}), ())
    for commit in git.commits:
        still = Haystack(
            (text for _, after in commit.notes.values() for text in (after, secrets.redact(after))), (), now
        )
        for path, (before, after) in commit.notes.items():
            if memory.is_daily(path) or not memory.layout.is_memory(path):
                continue
            past = Note(File(path, before), memory.settings, memory.record.forgotten)
            if past.private or path in memory.skipped or (path in memory.notes and memory.notes[path].private):
                continue
            found = list(losses(past.shown, secrets.redact(after, past.forgotten) or None, still))
            if any(not loss.reworded for loss in found):
                old = memory.tracker.former(path, past.shown)
                yield from (
                    each
                    for each in _removals(memory, old, not after, found, When(commit.day))
                    if isinstance(each, Change)
                )


def losses(
    old: Lines,
    new: Lines | None,
    still: Haystack,
    path: str = "",
    is_ours: Callable[[str], bool] = status_lines.is_ours,
) -> Iterator[Loss]:
    """Runs of blocks that are gone from `old`. A heading is lost only with what stood under it.

    A line that `is_ours` is no loss.
    """
    note = Note(File(path, old))
    blocks = [block for block in note.root.walk() if block != note.root and block.kind != "rule"]
    hunks = diff.hunks(old, new or ())
    place = {at: hunk for hunk in hunks for at in range(hunk.start, hunk.end)}

    def fate(block: Block) -> Fate:
        lines, span = old[block.start : block.body], range(block.start, block.body)
        hunk = next((place[at] for at in span if at in place), None)
        if not hunk or not _says_something(lines, is_ours) or still.has(lines):
            return None, False
        return hunk, _resembles(
            lines, (new or ())[hunk.new_start : hunk.new_end] + tuple(old[at] for at in span if at not in place)
        )

    fates = _with_their_heads(blocks, [fate(block) for block in blocks])
    for (hunk, reworded), group in groupby(zip(fates, blocks, strict=True), lambda pair: pair[0]):
        run = [block for _, block in group]
        if hunk and new is None:
            yield Loss(old, (), False)
            return
        if hunk and new is not None:
            start, end = run[0].start, run[-1].body
            shift_start, shift_end = max(0, hunk.start - start), max(0, end - hunk.end)
            replacement = _trimmed(new[max(0, hunk.new_start - shift_start) : hunk.new_end + shift_end])
            only_heading = end - start == 1 and old[start].startswith("#")
            yield Loss(
                old[start:end],
                replacement if hunk.new_end > hunk.new_start or reworded else (),
                reworded or only_heading,
            )
    was, now = (frontmatter.properties(lines).get("description", "") for lines in (old, new or ()))
    if new and words(was) != words(now) and was and not still.has((was,)):
        yield Loss((f"description: {was}",), (f"description: {now}",) if now else (), True)


def _with_their_heads(blocks: list[Block], fates: list[Fate]) -> list[Fate]:
    """A heading or parent item that changes with the text right under it is one loss, and no rewording beside it."""
    for at, head in enumerate(blocks):
        end = at + 1
        while fates[at][0] and end < len(blocks) and blocks[end].start < head.end and fates[end][0]:
            end += 1
        if end > at + 1 and not all(reworded for _, reworded in fates[at + 1 : end]):
            first, last = fates[at][0], fates[end - 1][0]
            assert first and last
            fates[at:end] = [(first._replace(end=last.end, new_end=last.new_end), False)] * (end - at)
    return fates


def _removals(memory: Memory, old: Revision, gone: bool, found: list[Loss], when: When) -> Iterator[Change | Notice]:
    note = Note(File(old.path, old.lines or ()))
    for loss in found:
        if loss.reworded:
            continue
        title = titles.tidy(note.description or note.title) if gone else titles.opening(loss.lines)
        reason = "the note was deleted" if gone else "replaced in memory" if loss.replaced_by else "removed from memory"
        passages = (Passage(old.note, loss.lines, loss.replaced_by),)
        entry = memory.entry("removed", passages, marker="REMOVED", title=title, reason=reason, when=when)
        if entry.id not in memory.record.entries:
            yield Change("rescue", old.path, title, reason, entries=(entry,))
        if gone and note.is_rule:
            yield Notice(
                "vanished-rule",
                old.path,
                f"this {note.kind} note has vanished. `vaultdream restore {entry.id}` brings it back",
            )


def _fold(memory: Memory, new: list[Event], flush: bool) -> Iterator[Change]:
    logged = {
        passage for entry in memory.record.entries.values() if entry.kind == "reworded" for passage in entry.passages
    }
    events = [(cycle.time.date(), event) for cycle, event in memory.record.events("reworded", "hidden")]
    events += [(memory.today, event) for event in new]
    # A rewording that still waits when its note hides something may hold that text, so it stays in the record alone.
    hidden_at = {event.id: at for at, (_, event) in enumerate(events) if event.kind == "hidden"}
    waiting = [(day, event) for at, (day, event) in enumerate(events) if at > hidden_at.get(event.id, -1)]
    for day, group in groupby(waiting, lambda pair: pair[0]):
        passages = dict.fromkeys(Passage(event.id, event.lines, event.replaced_by) for _, event in group)
        due = tuple(passage for passage in passages if passage not in logged and _says_something(passage.lines))
        if due and (flush or day < memory.today):
            paths = list(dict.fromkeys(memory.record.notes[passage.note].path for passage in due))
            title = f"{count(len(due), 'passage')} in {paths[0] if len(paths) == 1 else count(len(paths), 'note')}"
            entry = memory.entry(
                "reworded", due, marker="REWORDED", title=title, reason="reworded in memory", when=When(day)
            )
            yield Change("rescue", paths[0], title, entry.reason, entries=(entry,))


def _comparable(lines: Lines) -> str:
    return flat(KEEP.sub("", private.TAG.sub("", line)) if "<" in line else line for line in lines)


def _says_something(lines: Lines, is_ours: Callable[[str], bool] = status_lines.is_ours) -> bool:
    return any(words(line.replace(MASKS[0], "").replace(MASKS[1], "")) and not is_ours(line) for line in lines)


def _resembles(old: Lines, new: Lines) -> bool:
    had, has = set(words(flat(old))), set(words(flat(new[:200])))
    return len(had & has) >= SAME_THOUGHT * len(had)


def _trimmed(lines: Lines) -> Lines:
    filled = [at for at, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else ()
