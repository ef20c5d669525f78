"""The versions that machines have given a note, and the one text that any set of them adds up to.

A version is a change that was made on a machine. What a machine only merged is no version, so nothing echoes back, and
machines that know the same versions work out the same text. Each version says which others its machine had taken in,
and order comes from that alone.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from vaultdream.model import Cycle, Event, Lines, Revision
from vaultdream.planner.machines import texts
from vaultdream.planner.machines.texts import Merged

Chains = Mapping[str, Sequence[Cycle]]
"""The finished cycles of each machine, by the name of its chain."""

Reach = Mapping[str, int]
"""For each chain, the step up to which its versions of a note are taken in. A cycle has two steps: seen and changed."""


class Version(NamedTuple):
    chain: str
    step: int
    reach: Reach  # It includes the version itself.
    revision: Revision


def merged_event(path: str, reach: Reach) -> Event:
    return Event("merged", path, tuple(f"{step} {chain}".strip() for chain, step in sorted(reach.items())))


def _reach_in(event: Event) -> Reach:
    return {chain: int(step) for step, _, chain in (line.partition(" ") for line in event.lines)}


class Versions:
    """All versions of the note at one path."""

    def __init__(self, travelling: Callable[[Lines], Lines]) -> None:
        self._travelling = travelling
        self.by_chain: dict[str, list[Version]] = defaultdict(list)
        self.reached: dict[str, Reach] = defaultdict(dict)  # What each machine's own copy of the note is made of.
        self._texts: dict[tuple[tuple[str, int], ...], Merged] = {}

    def add(self, chain: str, step: int, revision: Revision) -> None:
        self.reached[chain] = {**self.reached[chain], chain: step}
        self.by_chain[chain].append(Version(chain, step, self.reached[chain], revision))

    @property
    def whole(self) -> Reach:
        return {chain: versions[-1].step for chain, versions in self.by_chain.items()}

    def heads(self, reach: Reach) -> list[Version]:
        """Return the versions within reach that no other one builds on, in an order that all machines share."""
        last = {version.chain: version for version in self._within(reach)}
        return [
            version
            for chain, version in sorted(last.items())
            if all(other is version or other.reach.get(chain, 0) < version.step for other in last.values())
        ]

    def text(self, reach: Reach) -> Merged:
        """Merge the newest versions within reach, each against what it has in common with those before it."""
        heads = self.heads(reach)
        key = tuple((head.chain, head.step) for head in heads)
        if key not in self._texts:
            self._texts[key] = self._merge(heads) if heads else Merged(None)
        return self._texts[key]

    def _merge(self, heads: list[Version]) -> Merged:
        result, reach = Merged(self._lines(heads[0])), heads[0].reach
        for head in heads[1:]:
            common = {chain: min(step, head.reach[chain]) for chain, step in reach.items() if chain in head.reach}
            lines = self._lines(head)
            base = self.text(common).lines if common else self._copied(result.lines, reach, lines, head.reach)
            merged = texts.merge(base, result.lines, lines)
            result = Merged(merged.lines, result.clashes + merged.clashes)
            reach = {chain: max(reach.get(chain, 0), head.reach.get(chain, 0)) for chain in {*reach, *head.reach}}
        return result

    def _copied(self, one: Lines | None, its_reach: Reach, other: Lines | None, other_reach: Reach) -> Lines | None:
        """Find a base for two notes with no common past: the text of one, if the other once had just that text."""
        for text, reach in ((other, its_reach), (one, other_reach)):
            if text and any(self._lines(version) == text for version in self._within(reach)):
                return text
        return None

    def _within(self, reach: Reach) -> Iterator[Version]:
        for chain, step in reach.items():
            yield from (version for version in self.by_chain.get(chain, ()) if version.step <= step)

    def _lines(self, version: Version) -> Lines | None:
        return None if version.revision.lines is None else self._travelling(version.revision.lines)


def by_path(chains: Chains, travelling: Callable[[Lines], Lines]) -> dict[str, Versions]:
    """Collect the versions of every note. `travelling` takes the lines that stay on their machine out of a text."""
    found: dict[str, Versions] = defaultdict(lambda: Versions(travelling))
    for chain, cycles in chains.items():
        paths: dict[str, str] = {}
        for cycle in cycles:
            met = {event.id for event in cycle.events if event.kind == "met"}
            seen = [revision for revision in cycle.seen if revision.note not in met]
            for path, revision in _changes(paths, seen).items():
                found[path].add(chain, 2 * cycle.number, revision)
            changed = _changes(paths, cycle.changed)
            if cycle.kind == "merge":
                for event in (event for event in cycle.events if event.kind == "merged"):
                    found[event.id].reached[chain] = _reach_in(event)
            else:
                for path, revision in changed.items():
                    found[path].add(chain, 2 * cycle.number + 1, revision)
    return dict(found)


def _changes(paths: dict[str, str], revisions: Iterable[Revision]) -> dict[str, Revision]:
    """Return what the revisions leave at each path, and update `paths`, which has the path of each present note.

    A renamed note is deleted at its old path. One that has become private is not deleted.
    """
    gone, written = {}, {}
    for revision in revisions:
        if (old := paths.pop(revision.note, None)) and not revision.private:
            gone[old] = revision._replace(path=old, lines=None, written=())
        if revision.lines is not None:
            paths[revision.note], written[revision.path] = revision.path, revision
    return gone | written
