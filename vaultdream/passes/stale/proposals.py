"""Turn the repository's findings into proposals: correct a path, mark a mention as outdated, or close merged work.

A proposal is known by what happened in the repository, not by the text that it edits. So one that was rejected stays
rejected when its lines are reworded or moved.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from vaultdream.language import cues
from vaultdream.language.words import count, sentences, words
from vaultdream.markdown import links
from vaultdream.model import Change, Edit, Entry, Passage
from vaultdream.notes.note import Note
from vaultdream.passes import titles
from vaultdream.passes.memory import Memory, When
from vaultdream.passes.stale import findings, mentions, wording
from vaultdream.passes.stale.facts import Finding, Kind
from vaultdream.passes.stale.findings import Place

RULE = "stale"
MOVE_DOUBT, DOUBT = 0.1, 0.2


def propose(memory: Memory) -> Iterator[Change]:
    """Yield one proposal for each commit that moved files, and one for each thing that has gone or was merged."""
    by_event: dict[str, list[Place]] = defaultdict(list)
    for note in memory.editable:
        for place in memory.per_note(_places, note):
            # A remark inside code or frontmatter would change what it means, but a new path does not.
            has_room = place.finding.new_place or place.mention.claim.block.kind not in ("code", "description")
            if has_room and not memory.held(note, place.mention.line, place.mention.line + 1):
                by_event[place.event].append(place)
    for event, places in by_event.items():
        yield _change(memory, event, places)


STEPS = (propose,)


def _places(memory: Memory, note: Note) -> list[Place]:
    return findings.places(note, memory.evidence.departures)


def _change(memory: Memory, event: str, places: list[Place]) -> Change:
    first = places[0].finding
    by_line: dict[tuple[str, int], list[Place]] = defaultdict(list)
    for place in places:
        by_line[place.note.path, place.mention.line].append(place)
    edits: list[Edit] = []
    entries: list[Entry] = []
    reworded: dict[str, list[Passage]] = defaultdict(list)
    for (path, line), in_line in by_line.items():
        note, block = in_line[0].note, in_line[0].mention.claim.block
        if merged := _merged_title(memory, in_line[0]):
            entries.append(_merged_entry(memory, in_line[0], merged))
            indent = note.lines[block.start].removesuffix(note.lines[block.start].lstrip())
            edits.append(Edit(path, block.start, block.end, (indent + memory.status_line(entries[-1]),)))
        else:
            corrected = (_corrected(note.lines[line], in_line),)
            edits.append(Edit(path, line, line + 1, corrected, exact=True))
            reworded[path].append(Passage(memory.id(note), note.shown[line : line + 1], corrected))
    title = _title(places)
    marker = "MOVED" if first.new_place else "OUTDATED"
    entries += [
        memory.entry(
            "superseded", tuple(passages), marker=marker, title=title, reason=first.evidence, when=_when(first)
        )
        for passages in reworded.values()
    ]
    doubt = MOVE_DOUBT if first.new_place else DOUBT
    return Change(RULE, first.note, title, first.evidence, tuple(edits), tuple(entries), doubt=doubt, about=event)


def _title(places: list[Place]) -> str:
    first = places[0].finding
    if not first.new_place:
        return f"{first.subject} {'was merged' if first.kind is Kind.MERGED else 'is gone'}"
    others = len({place.finding.new_place for place in places}) - 1
    return f"{first.subject} is now {first.new_place}" + (f", and {count(others, 'more path')} moved" if others else "")


def _corrected(line: str, places: list[Place]) -> str:
    """Work from the right, so that the columns further left stay true."""
    by_column = {
        place.mention.column if place.finding.new_place else place.mention.markup_end: place for place in places
    }
    for column, (_, mention, finding) in sorted(by_column.items(), reverse=True):
        if finding.new_place:
            slash = "/" if mention.subject.endswith("/") else ""
            dot = "./" if mention.subject.startswith("./") else ""
            line = f"{line[:column]}{dot}{finding.new_place}{slash}{line[column + len(mention.subject) :]}"
        else:
            line = f"{line[:column]} (outdated since {finding.day}){line[column:]}"
    return line


def _merged_title(memory: Memory, place: Place) -> str:
    """Return the block without its closing "is still open", if it says nothing else that the agent may need."""
    note, block = place.note, place.mention.claim.block
    if place.finding.kind is not Kind.MERGED or block.kind not in ("item", "paragraph") or block.children:
        return ""
    says_more = len(sentences(block.text)) > 1 or ";" in block.text or any(links.find(block.text))
    names_others = len(mentions.PULL_REQUEST.findall(block.text)) > 1
    has_a_rule = cues.read(block.text, note.spoken).has("rule", "weak_rule", "dead_end")
    if says_more or names_others or has_a_rule or memory.held(note, block.start, block.end):
        return ""
    kept = block.text.split()
    while kept and wording.ONLY_A_STATE.issuperset(words(kept[-1])):
        kept.pop()
    title = " ".join(kept)
    is_whole = place.finding.subject in title and len(title) <= titles.LENGTH and title.count("(") == title.count(")")
    return titles.tidy(title) if is_whole and not mentions.says_waiting(title) else ""


def _merged_entry(memory: Memory, place: Place, title: str) -> Entry:
    block, finding = place.mention.claim.block, place.finding
    passages = memory.passage(place.note, block.start, block.end)
    return memory.entry("story", passages, marker="MERGED", title=title, reason=finding.evidence, when=_when(finding))


def _when(finding: Finding) -> When:
    return When(finding.day or date.min)
