"""Notice that a project's repository or memory folder has moved, and find where to. Nothing is written.

A project has moved only if its old place is gone, so neither a copy nor a second clone counts. While every project is
in place, this costs a few calls to `stat`.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vaultdream.agents import discovery, origin
from vaultdream.agents.origin import Identity, Origin
from vaultdream.errors import Unreadable, VaultdreamError
from vaultdream.language import shell
from vaultdream.markdown import encoding
from vaultdream.model import Notice
from vaultdream.storage import listing
from vaultdream.storage.state import State, Target


class Evidence(StrEnum):
    """Why a place is taken for a project's new one. The values are part of the JSON of `init`."""

    CHOSEN = "chosen"
    REPOSITORY = "repository"
    NOTES = "notes"
    RELATED = "related"
    NAME = "name"


REASONS = {
    Evidence.CHOSEN: "you named it",
    Evidence.REPOSITORY: "the same repository",
    Evidence.NOTES: "the same notes",
    Evidence.RELATED: "a related repository",
    Evidence.NAME: "the same folder name",
}
CONCLUSIVE = (Evidence.CHOSEN, Evidence.REPOSITORY, Evidence.NOTES)


class Place(NamedTuple):
    """Where a project may be now."""

    memory: Path
    root: Path | None
    evidence: Evidence

    @property
    def path(self) -> Path:
        """The folder that the user knows the place by."""
        return self.root or self.memory


class Move(NamedTuple):
    """A project whose repository or memory folder is gone, with the places that it may have gone to."""

    target: Target
    gone: Path
    places: tuple[Place, ...]
    absent_drive: Path | None = None
    is_certain: bool = False  # If so, there is one place, and `init --yes` may carry the project there.

    def command(self, place: Place) -> str:
        return shell.join(["vaultdream", "init", "--project", self.target.project, "--memory", str(place.memory)])

    def notice(self) -> Notice:
        if self.is_certain:
            (place,) = self.places
            text = (
                f"has moved from {self.gone} to {place.path} ({REASONS[place.evidence]}). "
                "`vaultdream init` carries its memory and its history over"
            )
            return Notice("moved", self.target.project, text)
        sentences = [f"is no longer at {self.gone}"]
        if self.absent_drive:
            sentences.append(f"The drive {self.absent_drive} is not mounted, so it may not have moved at all")
        sentences += [
            f"If it has moved to {place.path} ({REASONS[place.evidence]}), run `{self.command(place)}`"
            for place in self.places
        ]
        if not self.places and self.gone == self.target.memory:
            sentences.append(f"If you have moved it, run `{self.command(Place(Path('DIR'), None, Evidence.CHOSEN))}`")
        elif not self.places:
            sentences.append("If you have moved it, run `vaultdream init` in its new place")
        return Notice("moved", self.target.project, ". ".join(sentences))


def find(state: State, memory: Path | None = None, project: str | None = None) -> list[Move]:
    """List the projects whose place is gone.

    `memory` is a folder that the user has named, which is then the only place looked at. If they have named the
    `project` too, that settles it.
    """
    search = _Search(state, memory, project)
    moves = [move for target in sorted(state.projects().values()) if (move := search.move_of(target))]
    claims = Counter(place.memory for move in moves for place in move.places)

    def is_certain(move: Move) -> bool:
        if len(move.places) != 1:
            return False
        (place,) = move.places
        is_in_doubt = move.absent_drive or claims[place.memory] > 1 or place.memory in state.declined()
        return place.evidence == Evidence.CHOSEN or (place.evidence in CONCLUSIVE and not is_in_doubt)

    return [move._replace(is_certain=is_certain(move)) for move in moves]


def concerning(state: State, targets: Collection[Target]) -> list[Move]:
    """List the moves of these projects. All are looked at, since two may lay claim to one place."""
    return [move for move in find(state) if move.target in targets]


class _Search:
    """One look for new places. What it finds on the machine is worked out once, and only if a project is missing."""

    def __init__(self, state: State, memory: Path | None, project: str | None) -> None:
        self.state, self.memory, self.project = state, memory, project
        self.taken = {target.memory for target in state.projects().values()}

    def move_of(self, target: Target) -> Move | None:
        if self.project not in (None, target.project):
            return None
        was = origin.of(self.state.of(target), target.memory)
        lost_root = was.root if was.root and origin.is_gone(was.root) else None
        has_lost_notes = origin.is_gone(target.memory) or not discovery.has_notes(target.memory)
        if not lost_root and not has_lost_notes:
            return None
        if self.memory and self.project:
            found = [Place(self.memory, self._roots.get(self.memory), Evidence.CHOSEN)]
        else:
            by_repository = list(self._by_repository(was)) if lost_root else []
            found = [*(self._by_notes(target) if has_lost_notes else ()), *by_repository]
        places: dict[Path, Place] = {}
        for place in found:
            if place.memory not in self.taken and self.memory in (None, place.memory):
                places.setdefault(place.memory, place)
        best = [place for place in places.values() if place.evidence in CONCLUSIVE] or list(places.values())
        if not (best or lost_root or origin.is_gone(target.memory)):
            return None
        return Move(target, lost_root or target.memory, tuple(best), was.absent_drive)

    def _by_repository(self, was: Origin) -> Iterator[Place]:
        assert was.root
        for memory, root in self._roots.items():
            identity = self._identities[root] if any(was.identity) else Identity()
            if was.identity.is_same_as(identity):
                yield Place(memory, root, Evidence.REPOSITORY)
            elif was.identity.is_related_to(identity):
                yield Place(memory, root, Evidence.RELATED)
            elif root.name == was.root.name and not any(was.identity):
                yield Place(memory, root, Evidence.NAME)

    def _by_notes(self, target: Target) -> Iterator[Place]:
        """Yield the folders that hold more than half of the text which the project had at its last sync."""
        from vaultdream.cycle.project import Project
        from vaultdream.cycle.session import Session  # It is slow to import, and is needed only after a move.

        folders = [folder for folder in (listing.real(target.memory), *self._folders) if folder not in self.taken]
        if not folders:
            return
        try:
            with Session.reading(Project(target), cached=True) as session:
                known = {path: set(revision.lines or ()) for path, revision in session.record.present.items()}
        except VaultdreamError:
            return  # Without its vault, the project could not be carried over either.
        size = sum(len(line) for lines in known.values() for line in lines)
        for folder in folders:
            shared = sum(len(line) for path, lines in known.items() for line in lines & _lines_of(folder / path))
            if 2 * shared > size:
                yield Place(folder, self._roots.get(folder), Evidence.NOTES)

    @cached_property
    def _folders(self) -> list[Path]:
        if self.memory:
            return [self.memory]
        from vaultdream.setup import memory_folders  # It is slow to import, and every sync looks for moves.

        return [found.memory for found in memory_folders.everything() if found.is_trusted]

    @cached_property
    def _roots(self) -> dict[Path, Path]:
        return origin.roots_in_use()

    @cached_property
    def _identities(self) -> dict[Path, Identity]:
        return {root: Identity.of(root) for root in self._roots.values()}


def _lines_of(file: Path) -> set[str]:
    try:
        return set(encoding.decode(file.read_bytes())[0])
    except (OSError, Unreadable):
        return set()
