"""An archived entry that the agent keeps looking up is proposed for return, in any kind of folder."""

from collections import defaultdict
from collections.abc import Iterator

from vaultdream.language.words import flat, words
from vaultdream.markdown import diff
from vaultdream.model import Change, Edit, Entry, File, Lines, Passage
from vaultdream.notes import budget, secrets, status_lines
from vaultdream.notes.note import Note
from vaultdream.passes import old_status_lines, restored_text
from vaultdream.passes.memory import Memory, When, proposal_id
from vaultdream.passes.promote import candidates, score
from vaultdream.passes.promote.candidates import Candidate, Gate, Source, either
from vaultdream.passes.promote.score import Sighting

KINDS = ("story", "removed")  # What was overtaken or said twice is no more use for being looked up.
MASKS = (secrets.REDACTED, secrets.PRIVATE, secrets.FORGOTTEN)


def judged(memory: Memory) -> Iterator[Candidate]:
    record, recalls = memory.record, defaultdict(list)
    for recall in memory.evidence.recalls:
        entry = record.entries.get(recall.target)
        if entry and entry.kind in KINDS and record.state(entry.id) in ("pruned", "archived"):
            recalls[entry.id].append(recall)
    for entry_id in sorted(recalls.keys() - {entry.id for entry in memory.brought_back}):
        entry = record.entries[entry_id]
        if texts := _with_it_back(memory, entry):
            yield _judge(memory, entry, texts, candidates.looked_up(recalls[entry_id]))


def _with_it_back(memory: Memory, entry: Entry) -> dict[Note, Lines]:
    """Each note that would change, with its text as the vault would show it."""
    paths = {revision.note: path for path, revision in memory.tracker.current.items()}
    notes: dict[str, Note] = {}
    texts: dict[Note, Lines] = {}
    for passage in entry.passages:
        revisions = [revision for _, revision, _ in memory.record.revisions() if revision.note == passage.note]
        was = restored_text.last_with(revisions, passage)
        if not was or not passage.lines:
            return {}
        path = paths.get(passage.note, was.path)
        note = notes.setdefault(path, memory.notes.get(path) or Note(File(path, ()), memory.settings))
        shown = texts.get(note, note.shown)
        if flat(passage.lines) not in flat(shown):
            whole = not shown and was.lines == passage.lines
            texts[note] = passage.lines if whole else restored_text.put_back(shown, was.lines or (), passage, entry)
    counting = memory.notes.get(paths.get(old_status_lines.counted_in(memory.record).get(entry.id, ""), ""))
    if texts and counting:
        texts[counting] = old_status_lines.one_fewer(Note(File(counting.path, texts.get(counting, counting.shown))))
    return texts


def _judge(memory: Memory, entry: Entry, texts: dict[Note, Lines], seen: list[Sighting]) -> Candidate:
    key, path = f"return:{entry.id}", next(iter(texts)).path
    edits = tuple(
        Edit(note.path, hunk.start, hunk.end, new[hunk.new_start : hunk.new_end], exact=True)
        for note, new in texts.items()
        for hunk in diff.hunks(note.shown, new)
    )
    text = "\n".join(line for passage in entry.passages for line in passage.lines)
    pinned = any(
        note.kept.intersection(range(edit.start, edit.end))
        for edit in edits
        for note in texts
        if note.path == edit.path
    )
    closed = next(
        filter(None, (candidates.closed(memory, note.path) for note in texts)),
        "it would touch pinned text" if pinned else "",
    )
    masked = any(mask in line for edit in edits for line in edit.lines for mask in MASKS)
    gates = (
        either("new", candidates.turned_down(memory, [key]), "memory does not have it"),
        *candidates.evidence_gates(memory, seen),
        either("secrets", "the vault has it with a secret left out" if masked else "", "it holds none"),
        either("writable", closed, f"{path} may be changed"),
        *(_fits(memory, note, new) for note, new in texts.items() if note.is_index),
        Gate("certain", False, "archived text returns only if you say so", firm=False),
    )
    reason = f"it is archived, and was looked up {candidates.how_often(seen)}"
    replaced = _replaced(memory, entry, texts)
    change = Change("promote", path, entry.title, reason, edits, replaced, (key,), about=key, returns=(entry,))
    parts = score.parts(seen, len(set(words(text))), memory.today, memory.settings.promote_half_life)
    accepted = proposal_id(key) in memory.verdicts.accepted
    return Candidate(
        "return", entry.title, (Source(entry.id, entry.day, path),), len(seen), parts, gates, change, accepted
    )


def _fits(memory: Memory, note: Note, new: Lines) -> Gate:
    if not memory.layout.has_index:
        return candidates.fits(note.path, budget.Content.of(new, note.file.form, memory.settings.content_budget))
    crowded = not budget.size(new, note.file.form).under(budget.CROWDED)
    return either("budget", "it would crowd the index" if crowded else "", "the index has room for it")


def _replaced(memory: Memory, entry: Entry, texts: dict[Note, Lines]) -> tuple[Entry, ...]:
    """Sentences that were kept from a story give way to its paragraphs. Like all that leaves, they are logged."""
    passages = []
    for note, new in texts.items():
        stay = {line.strip() for line in new}
        if gone := tuple(
            line for line in note.shown if line.strip() not in stay | {""} and not status_lines.is_ours(line)
        ):
            passages.append(Passage(memory.id(note), gone))
    if not passages:
        return ()
    reason, when = "the whole story came back in its place", When(memory.today)
    return (memory.entry("reworded", tuple(passages), marker="RETURNED", title=entry.title, reason=reason, when=when),)
