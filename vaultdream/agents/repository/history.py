"""What one walk through the log shows: deleted files, dropped packages and scripts, and merges."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from vaultdream.agents.repository.git import PLAIN_DIFF, Git
from vaultdream.passes.stale import manifests
from vaultdream.passes.stale.facts import Name

MANIFEST_CHANGES = 3000  # Only so many of the newest changes to manifests are read.
MERGES = tuple(
    map(
        re.compile,
        (
            r"Merge pull request (?P<number>#\d+)(?: from [^/\s]+/(?P<branch>\S+))?",
            r"Merged? PR #?(?P<number>\d+)\b",
            r"Merged in (?P<branch>\S+) \(pull request (?P<number>#\d+)\)",
            r"Merge (?:remote-tracking )?branch '(?:origin/)?(?P<branch>[^']+)'(?! of )",
            r".* \((?P<number>[#!]\d+)\)$",
        ),
    )
)
REVERT = re.compile(r'Revert "(.*)"')


class Event(NamedTuple):
    commit: str
    time: int
    path: str = ""


@dataclass
class History:
    """Each thing has its newest event. It may have come back since, which only the present files can tell."""

    deleted: dict[str, Event] = field(default_factory=dict)
    dropped: dict[str, dict[str, Event]] = field(default_factory=dict)  # By `key`, and then by manifest.
    merged: dict[str, Event] = field(default_factory=dict)  # By branch, or by a number such as "#12".

    def read_on(self, git: Git, tips: tuple[str, ...], known: tuple[str, ...]) -> None:
        """Add the commits that lead to `tips`, less those that lead to `known`."""
        changes = []
        for commit, subject, files in _log(git, tips, known):
            for path, old, new in files:
                if not new.strip("0"):
                    self.deleted[path] = commit
                if old.strip("0") and manifests.is_manifest(path) and not manifests.FOREIGN.search(path):
                    changes.append((commit._replace(path=path), old, new))
            if reverted := REVERT.match(subject):
                for name in _merged_by(reverted[1]):
                    self.merged.pop(name, None)
            self.merged |= dict.fromkeys(_merged_by(subject), commit)
        self._read_manifests(git, changes[-MANIFEST_CHANGES:])

    def _read_manifests(self, git: Git, changes: list[tuple[Event, str, str]]) -> None:
        paths = {blob: event.path for event, *blobs in changes for blob in blobs if blob.strip("0")}
        declared = {blob: declared_in(paths[blob], data) for blob, data in git.contents(paths)}
        for event, old, new in changes:
            before, after = declared[old], declared.get(new, set())
            if before is not None and after is not None:
                for name in before - after:
                    self.dropped.setdefault(key(name), {})[event.path] = event


def key(name: Name) -> str:
    return f"{name.kind} {name.text}"


def declared_in(path: str, data: bytes | None) -> set[Name] | None:
    return None if data is None else manifests.declared(path, data.decode("utf-8-sig", errors="replace"))


def _log(
    git: Git, tips: tuple[str, ...], known: tuple[str, ...]
) -> Iterator[tuple[Event, str, list[tuple[str, str, str]]]]:
    """Yield each commit, oldest first, with its subject and with each file's path, old blob and new blob."""
    options = ("--date-order", "--raw", "-z", "--no-abbrev", "--no-renames", "--format=%x00%x00%H %ct %s", *PLAIN_DIFF)
    output = git.text("log", *options, "--encoding=UTF-8", *tips, "--not", *known, "--")
    for chunk in reversed(output.split("\0\0")):
        heading, *fields = chunk.strip("\0").split("\0")
        if heading:
            commit, time, subject = heading.split(" ", 2)
            blobs = (details.split(" ")[2:4] for details in fields[0::2])
            files = [(path, old, new) for path, (old, new) in zip(fields[1::2], blobs, strict=True)]
            yield Event(commit, int(time or 0)), subject, files


def _merged_by(subject: str) -> list[str]:
    found = next(filter(None, (pattern.match(subject) for pattern in MERGES)), None)
    parts = found.groupdict() if found else {}
    numbers = [f"#{parts['number'].lstrip('#!')}"] if parts.get("number") else []
    return [*numbers, parts["branch"]] if parts.get("branch") else numbers
