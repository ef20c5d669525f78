"""Decide whether a path in a note means a file or folder that has gone, and follow it to its new place."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from vaultdream.agents.repository.checkout import Checkout
from vaultdream.agents.repository.git import ANSWER_OR_FAILURE, PLAIN_DIFF, Git
from vaultdream.agents.repository.history import Event

MOST_MOVES = 10  # A file is followed through so many moves.
# The agent has files of these names outside the repository too, so alone they need not mean its own.
COMMON_NAMES = (".env", "AGENTS.md", "CLAUDE.md", "MEMORY.md", "SKILL.md", "settings.json")
VENDORED = re.compile(r"(?:^|/)(?:node_modules|vendor|third[_-]party)/")
SETTINGS_ENDINGS = (".json", ".toml", ".yaml", ".yml")

Renames = dict[str, dict[str, str]]
"""For each commit that has been looked at, the new path of each file that it moved."""


class Lost(NamedTuple):
    place: str
    event: Event
    new_place: str


class Tree:
    """Files and their folders, to be found by how their path ends: notes seldom spell a path from the root."""

    def __init__(self, files: Iterable[str]) -> None:
        self.paths: set[str] = set()
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in files:
            while path and path not in self.paths:
                self.paths.add(path)
                folder, _, name = path.rpartition("/")
                self._by_name[name].append(path)
                path = folder

    def ending_in(self, tail: str) -> list[str]:
        return [path for path in self._by_name.get(tail.rpartition("/")[2], ()) if f"/{path}".endswith(f"/{tail}")]


class Paths:
    def __init__(
        self, checkout: Checkout, files: Iterable[str], deleted: Mapping[str, Event], renames: Renames
    ) -> None:
        self._checkout, self._git = checkout, Git(checkout.root)
        self._present, self._former = Tree(files), Tree(deleted)
        self._deleted, self._renames = deleted, renames

    def exists(self, spelled: str) -> bool:
        return bool(self._present.ending_in(self._relative(spelled)))

    def lost(self, spellings: Iterable[str]) -> dict[str, Lost]:
        """Git also shows a deletion for a file that was only untracked. So what it ignores has not gone."""
        places = {spelled: place for spelled in spellings if (place := self._former_place(spelled))}
        asked = "".join(f"./{place}{'' if place in self._deleted else '/'}\0" for place in places.values())
        output = self._git.text("check-ignore", "--no-index", "-z", "--stdin", stdin=asked, codes=ANSWER_OR_FAILURE)
        ignored = {posixpath.normpath(path) for path in output.split("\0")}
        return {
            spelled: Lost(place, self._last_event(place), self._followed(place))
            for spelled, place in places.items()
            if place not in ignored
        }

    def _relative(self, spelled: str) -> str:
        """A path outside the repository keeps its leading slash, tilde or dots, and so matches nothing."""
        return posixpath.normpath(spelled.removeprefix(f"{self._checkout.root.as_posix()}/"))

    def _former_place(self, spelled: str) -> str | None:
        """Return the last deleted path that a spelling fits, unless something that still exists fits it too."""
        tail, scope = self._relative(spelled), self._checkout.scope
        former = self._former.ending_in(tail)
        within = scope if scope + tail in former else ""
        if "/" not in tail and len(former) > 1 and tail.endswith(SETTINGS_ENDINGS):
            return None  # It is the name that some tool gives to its settings, wherever they are.
        if not former or any(path.startswith(within) for path in self._present.ending_in(tail)):
            return None
        former = [path for path in former if path.startswith(within)]
        if any(os.path.lexists(self._checkout.root / path) for path in (scope + tail, *former)):
            return None
        if scope + tail in former:
            return scope + tail
        if "/" in tail and tail in former and not self._present.ending_in(scope + tail.partition("/")[0]):
            return tail
        former = [path for path in former if path.startswith(scope) and not VENDORED.search(path)]
        if "/" not in tail:
            former = [path for path in former if path in self._deleted and tail not in COMMON_NAMES]
        return max(former, key=lambda path: (self._last_event(path).time, path), default=None)

    def _files_of(self, place: str) -> list[str]:
        return [place] if place in self._deleted else [path for path in self._deleted if path.startswith(f"{place}/")]

    def _last_event(self, place: str) -> Event:
        return max((self._deleted[path] for path in self._files_of(place)), key=lambda event: event.time)

    def _followed(self, place: str) -> str:
        """Return where a file or folder is now, or "" if it was deleted in the end."""
        for _ in range(MOST_MOVES):
            place = self._next_place(place)
            if place in self._present.paths:
                return place
            if place not in self._former.paths:
                break
        return ""

    def _next_place(self, place: str) -> str:
        """A folder has moved if most of its last files kept their names under one new folder."""
        commit = self._last_event(place).commit
        if commit not in self._renames:
            self._renames[commit] = dict(_renames_in(self._git, commit))
        renames = self._renames[commit]
        if place in self._deleted:
            return renames.get(place, "")
        tails = [path.removeprefix(place) for path in self._files_of(place) if self._deleted[path].commit == commit]
        targets = ((renames.get(place + tail, ""), tail) for tail in tails)
        folders = Counter(target.removesuffix(tail) for target, tail in targets if target.endswith(tail))
        return next((folder for folder, files in folders.items() if 2 * files > len(tails)), "")


def _renames_in(git: Git, commit: str) -> Iterator[tuple[str, str]]:
    """Git needs the files' contents to see an edited move. In a clone that lacks them it still sees exact ones."""
    options = ("diff-tree", "-r", "-z", "--no-commit-id", "--name-status", "--diff-filter=R", "-l3000", *PLAIN_DIFF)
    output = git.text(*options, "-M", commit, codes=(0, 128)) or git.text(*options, "-M100%", commit, codes=(0, 128))
    fields = output.split("\0")
    return zip(fields[1::3], fields[2::3], strict=False)
