"""Answer the questions that memory's mentions ask of one repository."""

import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import tzinfo
from functools import cached_property
from pathlib import Path

from vaultdream.agents.folder import MAX_BYTES, day_of
from vaultdream.agents.repository import cache, checkout, history, identifiers
from vaultdream.agents.repository.checkout import Checkout
from vaultdream.agents.repository.git import Git
from vaultdream.agents.repository.history import Event
from vaultdream.agents.repository.paths import Paths
from vaultdream.errors import Unreadable, VaultdreamError
from vaultdream.language.words import digest
from vaultdream.markdown import encoding
from vaultdream.model import Departure, Lines
from vaultdream.passes.stale import manifests
from vaultdream.passes.stale.facts import Kind, Name, RepositoryFacts

INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")


def facts(
    folder: Path, names: Collection[Name], zone: tzinfo | None, state: Path, may_write: bool = True
) -> RepositoryFacts:
    """Ask the repository at or around `folder`, which raises `GitFailed` if git gives no answer.

    The answers are kept in the `state` folder for the next time.
    """
    current = checkout.of(folder)
    if not current:
        return RepositoryFacts(instructions=dict(_instructions(folder, "")))
    # A shallow clone that is made whole has more history behind the same commit, so it starts afresh.
    key = digest(str(current.root), current.scope, str(current.is_shallow))
    file = state / "repositories" / f"{key}.json"
    inquiry = Inquiry(current, cache.load(file), zone)
    before = inquiry.known
    departures = {name.key: departure for name, departure in inquiry.departures(names)}
    if may_write and inquiry.known != before:
        with suppress(OSError, VaultdreamError):  # Without its cache, the next run is only slower.
            cache.save(file, inquiry.answers)
    existing = frozenset(path for path in _of_kind(names, Kind.PATH) if inquiry.paths.exists(path))
    return RepositoryFacts(departures, existing, dict(_instructions(current.root, current.scope)))


class Inquiry:
    def __init__(self, current: Checkout, answers: cache.Answers, zone: tzinfo | None) -> None:
        self.checkout, self.git, self.answers, self.zone = current, Git(current.root), answers, zone

    @property
    def known(self) -> tuple[object, ...]:
        """This changes whenever git has answered something new."""
        return self.answers.tips, len(self.answers.renames), len(self.answers.identifiers)

    @cached_property
    def files(self) -> list[tuple[str, str]]:
        """The path and blob of every file at the tips."""
        return [file for tip in self.checkout.tips for file in self.git.files(tip).items()]

    @cached_property
    def paths(self) -> Paths:
        return Paths(self.checkout, dict(self.files), self.answers.history.deleted, self.answers.renames)

    def departures(self, names: Collection[Name]) -> Iterator[tuple[Name, Departure]]:
        self._catch_up()
        for spelled, lost in self.paths.lost(_of_kind(names, Kind.PATH)).items():
            is_absolute = Path(spelled).is_absolute() and lost.new_place
            new_place = (self.checkout.root / lost.new_place).as_posix() if is_absolute else lost.new_place
            yield Name(Kind.PATH, spelled), self._departure(lost.event._replace(path=lost.place), new_place)
        for name, event in (*self._dropped(names), *self._vanished(names), *self._merged(names)):
            yield name, self._departure(event)

    def _departure(self, event: Event, new_place: str = "") -> Departure:
        return Departure(event.commit, day_of(event.time, self.zone), event.path, new_place)

    def _catch_up(self) -> None:
        """The answers so far are kept only if all their commits are still part of the history."""
        tips, known = self.checkout.tips, self.answers.tips
        if known == tips:
            return
        if not all(self.git.commit(tip) and self.git.is_within(tip, tips) for tip in known):
            self.answers = cache.Answers()
        self.answers.history.read_on(self.git, tips, self.answers.tips)
        self.answers.tips, self.answers.identifiers = tips, {}

    def _dropped(self, names: Collection[Name]) -> Iterator[tuple[Name, Event]]:
        """In a monorepo, a package has gone when it left this project's manifest and no other one has it."""
        scope = self.checkout.scope
        for name in (name for name in names if name.kind in (Kind.PACKAGE, Kind.SCRIPT)):
            declared = manifests.package(name.text) if name.kind is Kind.PACKAGE else name
            events = [
                event
                for path, event in self.answers.history.dropped.get(history.key(declared), {}).items()
                if path.startswith(scope) or scope.startswith(path[: path.rfind("/") + 1])
            ]
            if events and not self._is_declared(declared, events):
                yield name, max(events, key=lambda event: event.time)

    def _is_declared(self, name: Name, drops: list[Event]) -> bool:
        """A manifest that cannot be read today may still have the name, if it is of the sort that lost it."""
        sorts = {posixpath.basename(drop.path) for drop in drops}
        # `pnpm tsc` runs a package's program where there is no script of that name.
        program = manifests.package(name.text.removeprefix("npm run "))
        return any(
            posixpath.basename(path) in sorts if declared is None else name in declared or program in declared
            for path, declared in self._manifests
        )

    @cached_property
    def _manifests(self) -> list[tuple[str, set[Name] | None]]:
        paths = {blob: path for path, blob in self.files if manifests.is_manifest(path)}
        own = (blob for blob, path in paths.items() if not manifests.FOREIGN.search(path))
        return [(paths[blob], history.declared_in(paths[blob], data)) for blob, data in self.git.contents(own)]

    def _vanished(self, names: Collection[Name]) -> Iterator[tuple[Name, Event]]:
        known, asked = self.answers.identifiers, _of_kind(names, Kind.IDENTIFIER)
        if new := [name for name in asked if digest(name) not in known]:
            files = {blob: path for path, blob in self.files}
            found = identifiers.vanished(self.git, self.checkout.tips, self.checkout.scope, files, new)
            known |= {digest(name): found.get(name) for name in new}
        return ((Name(Kind.IDENTIFIER, name), event) for name in asked if (event := known[digest(name)]))

    def _merged(self, names: Collection[Name]) -> Iterator[tuple[Name, Event]]:
        """A merge counts once the main branch has it, and unless the merged branch has gone on since."""
        for name in _of_kind(names, Kind.MERGED):
            event = self.answers.history.merged.get(name)
            if event and event.commit not in self._side_commits and not self._goes_on(name):
                yield Name(Kind.MERGED, name), event

    @cached_property
    def _side_commits(self) -> frozenset[str]:
        return frozenset(self.git.text("rev-list", self.checkout.head, "--not", self.checkout.trunk, "--").split())

    def _goes_on(self, name: str) -> bool:
        if name.startswith("#"):
            return False
        tips = filter(None, (self.git.commit(f"{place}/{name}") for place in checkout.BRANCHES))
        return name in checkout.USUAL_TRUNKS or not all(self.git.is_within(tip, [self.checkout.trunk]) for tip in tips)


def _of_kind(names: Collection[Name], kind: Kind) -> list[str]:
    return sorted(name.text for name in names if name.kind is kind)


def _instructions(root: Path, scope: str) -> Iterator[tuple[str, Lines]]:
    for path in dict.fromkeys(folder + name for folder in (scope, "") for name in INSTRUCTIONS):
        with suppress(OSError, Unreadable):
            if (root / path).is_file() and (root / path).stat().st_size <= MAX_BYTES:
                yield path, encoding.decode((root / path).read_bytes())[0]
