"""Put the notes' mentions beside the repository's facts. Nothing is found without a commit that shows it."""

from collections.abc import Iterator, Mapping

from vaultdream.language import dates
from vaultdream.notes.note import Note
from vaultdream.passes.stale import consistency, mentions
from vaultdream.passes.stale.facts import Departure, Finding, Kind, Name, RepositoryFacts
from vaultdream.passes.stale.mentions import Mention

Mentions = Mapping[str, list[Mention]]
"""The live mentions of each note, by its path."""


def mentions_in(notes: Mapping[str, Note]) -> Mentions:
    """A file name that is also a note's name means that note, so the repository is not asked about it."""
    own = {Name(Kind.PATH, name) for path in notes for name in (path, path.rpartition("/")[2])}
    return {path: [mention for mention in mentions.of(note) if mention.name not in own] for path, note in notes.items()}


def names_in(mentioned: Mentions) -> frozenset[Name]:
    """Return what the repository has to be asked."""
    return frozenset(mention.name for in_note in mentioned.values() for mention in in_note)


def find(
    notes: Mapping[str, Note], mentioned: Mentions, facts: RepositoryFacts, unread: frozenset[str] = frozenset()
) -> list[Finding]:
    """Return all findings, by note and line. `unread` are notes that exist but could not be read."""
    found = [finding for path in mentioned for finding in _in_note(notes[path], mentioned[path], facts)]
    cited = {(finding.note, finding.line, finding.subject) for finding in found}
    for finding in consistency.find(notes, facts, unread):
        if (finding.note, finding.line, finding.subject) not in cited:
            found.append(finding)
    return sorted(dict.fromkeys(found), key=lambda finding: (finding.note, finding.line))


def _in_note(note: Note, mentioned: list[Mention], facts: RepositoryFacts) -> Iterator[Finding]:
    departed = [(mention, facts.departures[mention.name]) for mention in mentioned if mention.name in facts.departures]
    paths = [mention for mention, _ in departed if mention.name.kind is Kind.PATH]
    for mention, departure in departed:
        if _tells_of_the_move(note, mention, departure) or _is_part_of_a_path(mention, paths):
            continue
        if mention.name.kind is Kind.IDENTIFIER and _is_dated_later(mention, departure):
            continue
        yield Finding(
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
