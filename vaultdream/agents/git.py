"""What git knows about a tracked memory folder, and the one commit that a cycle may make."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vaultdream.agents.folder import MAX_BYTES, day_of
from vaultdream.errors import GitFailed, Unreadable
from vaultdream.markdown import encoding
from vaultdream.model import Commit, Git, Lines
from vaultdream.notes import file_names

if TYPE_CHECKING:
    from subprocess import CompletedProcess

MAX_COMMITS = 1000
MAX_STASHES = 5
PATIENCE = 60.0  # Seconds for one git command. A cycle holds the machine's lock while it waits.
CLEANING_UP = 2.0  # Seconds for git to remove its lock files once it is told to stop.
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
    """Every method raises `GitFailed` if git is missing, refuses or hangs. That is never taken for an answer."""

    folder: Path  # The memory folder. Every command runs there, and paths are relative to it.

    @classmethod
    def around(cls, folder: Path) -> "Repository | None":
        inside = any(_has_git_folder(above) for above in (folder, *folder.parents))
        return cls(folder) if inside and folder.is_dir() else None

    def state(self, was_tracked: bool) -> Git:
        """A checkout can take every tracked note away, hence `was_tracked`."""
        if not was_tracked and not self._ask("ls-files", "--", "."):
            return Git()
        git_dir = Path(self._ask("rev-parse", "--absolute-git-dir"))
        busy = next((what for name, what in BUSY.items() if (git_dir / name).exists()), "")
        head = self._ask("rev-parse", "-q", "--verify", "HEAD", none=1)  # There is none before the first commit.
        return Git(head, self._ask("symbolic-ref", "-q", "--short", "HEAD", none=1), busy)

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
            found.append((day_of(int(stamp or 0), zone), changes))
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
        amended = now.branch == last_branch and self._ask("reflog", "-1", "--format=%gs", none=128).startswith("commit")
        if last_head and (last_head, last_branch) != (now.head, now.branch) and not amended:
            places = [last_head] if last_branch in ("", now.branch) else [last_head, f"refs/heads/{last_branch}"]
            for place in places:
                if self._run("merge-base", "--is-ancestor", place, "HEAD", codes=(0, 1, 128)).returncode == 1:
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
        if paths:
            self._run(*command, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=os.fsencode("\0".join(paths)))

    def _blobs(self, commit: str) -> set[str]:
        """A commit that does not exist has none, as with a stash that holds no untracked files."""
        tree = self._run("ls-tree", "-r", "-z", commit, "--", ".", codes=(0, 128)).stdout
        listed = (line.partition("\t") for line in os.fsdecode(tree).split("\0"))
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
                texts[blob] = tuple(shared.setdefault(line, line) for line in encoding.decode(data[at : at + size])[0])
            at += size + 1
        return texts

    def _ask(self, *arguments: str, none: int = 0) -> str:
        """`none` is the exit code by which this command says that there is no such thing."""
        done = self._run(*arguments, codes=(0, none))
        return "" if done.returncode else os.fsdecode(done.stdout).strip()

    def _run(self, *arguments: str, stdin: bytes = b"", codes: Collection[int] = (0,)) -> "CompletedProcess[bytes]":
        """`codes` are the exit codes that are an answer."""
        from subprocess import PIPE, CompletedProcess, Popen, TimeoutExpired  # Most folders are in no repository.

        environment = {key: value for key, value in os.environ.items() if key not in INHERITED}
        command = ["git", "--literal-pathspecs", "--no-optional-locks", *arguments]
        try:
            process = Popen(command, cwd=self.folder, env=environment, stdin=PIPE, stdout=PIPE, stderr=PIPE)
        except OSError as error:
            raise GitFailed(f"git could not be started ({error.strerror})") from error
        with process:
            try:
                output, errors = process.communicate(stdin, PATIENCE)
            except TimeoutExpired:
                process.terminate()
                with suppress(TimeoutExpired):
                    process.wait(CLEANING_UP)
                process.kill()
                raise GitFailed(f"git {arguments[0]} did not end within {PATIENCE:g} seconds") from None
        if process.returncode not in codes:
            said = " ".join((errors or output).decode(errors="replace").split())[-300:]
            raise GitFailed(f"git {arguments[0]} failed: {said}")
        return CompletedProcess(command, process.returncode, output, errors)


def _has_git_folder(folder: Path) -> bool:
    """A worktree has a file there. An empty folder is no repository, as git itself sees it."""
    return (folder / ".git").is_file() or any(folder.glob(".git/*"))


def _is_note(path: str) -> bool:
    return (
        path.lower().endswith(".md")
        and file_names.is_plain_text(path)
        and not any(part.startswith(".") for part in path.split("/"))
    )
