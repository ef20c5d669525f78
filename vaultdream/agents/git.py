"""What git knows about a tracked memory folder, and the one commit that a cycle may make."""

import os
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vaultdream.agents.folder import MAX_BYTES
from vaultdream.errors import Unreadable, VaultdreamError
from vaultdream.model import Commit, Git, Lines
from vaultdream.text import forms

if TYPE_CHECKING:
    from subprocess import CompletedProcess

MAX_COMMITS = 1000
MAX_STASHES = 5
BUSY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
# Set when vaultdream is run from a git hook, and then about some other repository.
INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


class Repository(NamedTuple):
    folder: Path  # The memory folder. Every command runs there, and paths are relative to it.

    @classmethod
    def around(cls, folder: Path) -> "Repository | None":
        inside = any((each / ".git").exists() for each in (folder, *folder.parents))
        return cls(folder) if inside and folder.is_dir() and shutil.which("git") else None

    def state(self, was_tracked: bool) -> Git:
        """A checkout can take every tracked note away, hence `was_tracked`."""
        if not was_tracked and not self._ask("ls-files", "--", "."):
            return Git()
        git_dir = Path(self._ask("rev-parse", "--absolute-git-dir"))
        busy = next((what for name, what in BUSY.items() if (git_dir / name).exists()), "")
        return Git(
            self._ask("rev-parse", "-q", "--verify", "HEAD"), self._ask("symbolic-ref", "-q", "--short", "HEAD"), busy
        )

    def commits(self, zone: tzinfo | None) -> tuple[Commit, ...]:
        """The recent commits to the folder, oldest first."""
        log = self._run(
            "log",
            f"-{MAX_COMMITS}",
            "--first-parent",
            "-m",
            "--raw",
            "--root",
            "-z",
            "--no-abbrev",
            "--no-renames",
            "--relative",
            "--no-show-signature",
            "--format=%x01%at",
            "--",
            ".",
        ).stdout
        found = []
        for chunk in reversed(os.fsdecode(log).split("\x01")[1:]):
            stamp, *raw = chunk.split("\0")
            changes = {
                path: info.split()[2:4] for info, path in zip(raw[0::2], raw[1::2], strict=False) if _is_note(path)
            }
            found.append((datetime.fromtimestamp(int(stamp), zone).date(), changes))
        texts = self._texts(
            {blob for _, changes in found for pair in changes.values() for blob in pair if blob.strip("0")}
        )
        return tuple(
            Commit(
                day,
                {
                    path: (texts.get(old, ()), texts.get(new, ()))
                    for path, (old, new) in changes.items()
                    if new in texts or not new.strip("0")
                },
            )
            for day, changes in found
        )

    def shelved(self, now: Git, last_head: str, last_branch: str) -> tuple[Lines, ...]:
        """The notes that git still holds for the user: in a stash, or where HEAD was before a checkout or rebase."""
        stashes = self._ask("stash", "list", f"-{MAX_STASHES}", "--format=%H").split()
        blobs: set[str] = set()
        for stash in stashes:
            blobs |= (self._blobs(stash) - self._blobs(f"{stash}^1")) | self._blobs(f"{stash}^3")
        amended = now.branch == last_branch and self._ask("reflog", "-1", "--format=%gs").startswith("commit")
        if last_head and (last_head, last_branch) != (now.head, now.branch) and not amended:
            places = [last_head] if last_branch in ("", now.branch) else [last_head, f"refs/heads/{last_branch}"]
            for place in places:
                if self._run("merge-base", "--is-ancestor", place, "HEAD").returncode == 1:
                    blobs |= self._blobs(place)
        return tuple(self._texts(blobs).values())

    def commit(self, paths: Collection[str], message: str) -> None:
        """Only these paths are committed. Whatever else is staged stays staged."""
        changed = self._run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".").stdout
        prefix = self._ask("rev-parse", "--show-prefix")
        status = {line[3:].removeprefix(prefix): line[:2] for line in os.fsdecode(changed).split("\0")}
        own = [path for path in paths if path in status]
        new = [path for path in own if status[path] == "??"]
        self._on_paths(new, "add")
        self._on_paths(own, "commit", "--only", "-m", message)

    def _on_paths(self, paths: list[str], *command: str) -> None:
        if not paths:
            return
        done = self._run(*command, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=os.fsencode("\0".join(paths)))
        if done.returncode:
            said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())[-200:]
            raise VaultdreamError(f"git {command[0]} failed: {said}")

    def _blobs(self, commit: str) -> set[str]:
        listed = (
            line.partition("\t")
            for line in os.fsdecode(self._run("ls-tree", "-r", "-z", commit, "--", ".").stdout).split("\0")
        )
        return {info.split()[2] for info, _, path in listed if _is_note(path)}

    def _texts(self, blobs: Iterable[str]) -> dict[str, Lines]:
        sizes = self._run("cat-file", "--batch-check", stdin="\n".join(blobs).encode()).stdout.decode().splitlines()
        wanted = {
            line[0]: int(line[2]) for line in map(str.split, sizes) if line[1] == "blob" and int(line[2]) <= MAX_BYTES
        }
        data, at, texts = self._run("cat-file", "--batch", stdin="\n".join(wanted).encode()).stdout, 0, {}
        shared: dict[str, str] = {}  # Versions of a note have most lines in common.
        for blob, size in wanted.items():
            at = data.index(b"\n", at) + 1
            with suppress(Unreadable):
                texts[blob] = tuple(shared.setdefault(line, line) for line in forms.decode(data[at : at + size])[0])
            at += size + 1
        return texts

    def _ask(self, *arguments: str) -> str:
        done = self._run(*arguments)
        return "" if done.returncode else os.fsdecode(done.stdout).strip()

    def _run(self, *arguments: str, stdin: bytes = b"") -> "CompletedProcess[bytes]":
        import subprocess  # Most memory folders are in no repository.

        environment = {key: value for key, value in os.environ.items() if key not in INHERITED}
        command = ["git", "--literal-pathspecs", "--no-optional-locks", *arguments]
        return subprocess.run(command, cwd=self.folder, env=environment, input=stdin, capture_output=True, check=False)


def _is_note(path: str) -> bool:
    return (
        path.lower().endswith(".md")
        and path.isprintable()
        and not any(part.startswith(".") for part in path.split("/"))
    )
