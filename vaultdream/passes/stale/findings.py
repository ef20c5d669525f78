"""Put the notes' mentions beside the repository's facts. Nothing is found without a commit that shows it."""

from collections.abc import Mapping
from typing import NamedTuple

from vaultdream.language import dates
from vaultdream.language.words import flat
from vaultdream.model import Departure
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.passes.memory import proposal_id
from vaultdream.passes.stale import consistency, mentions
from vaultdream.passes.stale.facts import Finding, Kind, Name, RepositoryFacts
from vaultdream.passes.stale.mentions import Mention


class Place(NamedTuple):
    """A finding that a commit shows, with the mention that it is about."""

    note: Note
    mention: Mention
    finding: Finding

    @property
    def event(self) -> str:
        """What happened in the repository. A proposal is known by this, so a rejection outlasts any rewording."""
        what = "move" if self.finding.new_place else f"{self.finding.kind} {self.mention.name.text}"
        return f"stale: {what} in {self.finding.commit}"


def names_in(notes: Mapping[str, Note]) -> frozenset[Name]:
    """Return what the repository has to be asked. A file name that is also a note's name means that note."""
    own = {Name(Kind.PATH, name) for path in notes for name in (path, path.rpartition("/")[2])}
    return frozenset(name for note in notes.values() for name in note.fact(_mentioned_names)) - own


def find(notes: Mapping[str, Note], facts: RepositoryFacts, unread: frozenset[str] = frozenset()) -> list[Finding]:
    """Return all findings, by note and line. `unread` are notes that exist but could not be read."""
    found = [place.finding for note in notes.values() for place in places(note, facts.departures)]
    cited = {(finding.note, finding.line, finding.subject) for finding in found}
    for finding in consistency.find(notes, facts, unread):
        if (finding.note, finding.line, finding.subject) not in cited:
            found.append(finding)
    return sorted(dict.fromkeys(found), key=lambda finding: (finding.note, finding.line))


def standing(note: Note, note_id: str, departures: Mapping[str, Departure], record: Record) -> list[Place]:
    """Return a note's findings, less those that the user has dismissed by rejecting or undoing the correction."""
    returned = record.returned.get(note_id, ())
    return [
        place
        for place in places(note, departures)
        if proposal_id(place.event) not in record.rejected and flat([note.lines[place.mention.line]]) not in returned
    ]


def places(note: Note, departures: Mapping[str, Departure]) -> list[Place]:
    """Return each mention in a note that a commit has overtaken."""
    if not departures or not any(name.key in departures for name in note.fact(_mentioned_names)):
        return []
    departed = [(mention, gone) for mention in mentions.of(note) if (gone := departures.get(mention.name.key))]
    paths = [mention for mention, _ in departed if mention.name.kind is Kind.PATH]
    return [
        Place(note, mention, _finding(note, mention, departure))
        for mention, departure in departed
        if not _tells_of_the_move(note, mention, departure)
        and not _is_part_of_a_path(mention, paths)
        and not (mention.name.kind is Kind.IDENTIFIER and _is_dated_later(mention, departure))
    ]


def _mentioned_names(note: Note) -> frozenset[Name]:
    return frozenset(mention.name for mention in mentions.of(note))


def _finding(note: Note, mention: Mention, departure: Departure) -> Finding:
    return Finding(
        note.path,
        mention.line + 1,
        mention.name.kind,
        mention.subject,
        f"{_what_happened(mention, departure)} in {departure.commit[:10]} on {departure.day}",
        departure.commit,
        departure.day,
        departure.new_place or None,
    )


def _tells_of_the_move(note: Note, mention: Mention, departure: Departure) -> bool:
    """A sentence or a description with both paths, or with both names of a renamed file, is about the move."""
    new_name = departure.new_place.rpartition("/")[2]
    is_renamed = "." in new_name and not departure.place.endswith(new_name)
    new = new_name if is_renamed else departure.new_place
    return bool(new) and any(
        mention.subject in text and new in text.replace(mention.subject, "", 1)
        for text in (mention.claim.text, note.description)
    )


def _is_dated_later(mention: Mention, departure: Departure) -> bool:
    """Under a heading from after a name left the code, it most likely means something in other code."""
    return any(day > departure.day for heading in mention.claim.headings[-1:] for day in dates.full_dates(heading))


def _is_part_of_a_path(mention: Mention, paths: list[Mention]) -> bool:
    """When `CartView.tsx` has gone, the class `CartView` on the same line is no news of its own."""
    return mention.name.kind is not Kind.PATH and any(
        path.line == mention.line and mention.subject in path.subject for path in paths
    )


def _what_happened(mention: Mention, departure: Departure) -> str:
    match mention.name.kind:
        case Kind.PATH if departure.new_place:
            return f"{departure.place} is now {departure.new_place}; it was moved"
        case Kind.PATH:
            return f"{departure.place} was deleted"
        case Kind.MERGED:
            return "it was merged"
        case Kind.IDENTIFIER:
            return f"it no longer occurs in the code; it left {departure.place}"
        case _:
            return f"it was dropped from {departure.place}"
