"""Run git so that it only reads, ends in time, and starts no program that a repository's settings name."""

import os
import subprocess
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from vaultdream.errors import GitFailed

PATIENCE = 120.0  # Seconds for one command.
BLOBS_AT_ONCE = 2000
SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "log.showSignature=false",
    "log.follow=false",
    "diff.relative=false",
)
# With no protocol allowed, a partial clone cannot fetch what it lacks, even in a git too old for the first variable.
ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=dirty")
ANSWER_OR_FAILURE = (0, 1, 128)


class Git:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, *arguments: str, stdin: str = "", codes: Collection[int] = (0,)) -> bytes:
        """Return the output. An exit code outside `codes`, a missing git and a time-out all raise `GitFailed`."""
        # A git hook that runs vaultdream passes on variables that are about its own repository.
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(("GIT_CONFIG", "GIT_CEILING"))
        }
        command = ["git", "--no-pager", *(part for setting in SETTINGS for part in ("-c", setting)), *arguments]
        try:
            done = subprocess.run(
                command,
                cwd=self.folder,
                env=environment | ENVIRONMENT,
                input=stdin.encode(errors="replace"),
                capture_output=True,
                timeout=PATIENCE,
                check=False,
            )
        except OSError as error:
            raise GitFailed(f"git could not be started ({error.strerror})") from error
        except subprocess.TimeoutExpired:
            raise GitFailed(f"git {arguments[0]} did not end within {PATIENCE:g} seconds") from None
        if done.returncode not in codes:
            raise GitFailed(
                f"git {arguments[0]} failed: {' '.join(done.stderr.decode(errors='replace').split())[-300:]}"
            )
        return done.stdout

    def text(self, *arguments: str, stdin: str = "", codes: Collection[int] = (0,)) -> str:
        return self.run(*arguments, stdin=stdin, codes=codes).decode(errors="replace").removesuffix("\n")

    def commit(self, revision: str) -> str:
        """Return the commit that a revision names, or "" if there is none."""
        return self.text("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", codes=(0, 1))

    def is_within(self, commit: str, tips: Iterable[str]) -> bool:
        """Tell whether a commit is part of the history of one of these."""
        return not self.text("rev-list", "-1", commit, "--not", *tips, "--")

    def files(self, commit: str) -> dict[str, str]:
        """Return the object id of each file in a commit, by path. A submodule counts as a file."""
        listed = (line.partition("\t") for line in self.text("ls-tree", "-r", "-z", commit).split("\0") if line)
        return {path: details.rpartition(" ")[2] for details, _, path in listed}

    def contents(self, blobs: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
        """Yield each blob with its bytes, or with None if this clone lacks it."""
        waiting = sorted(set(blobs))
        for start in range(0, len(waiting), BLOBS_AT_ONCE):
            batch = waiting[start : start + BLOBS_AT_ONCE]
            # In a partial clone, git may give up at the first blob that it is not allowed to fetch.
            output = self.run("cat-file", "--batch", "--buffer", stdin="\n".join(batch), codes=(0, 128))
            offset = 0
            for blob in batch:
                body = output.find(b"\n", offset) + 1
                header = output[offset:body].split()
                if len(header) == 3 and body + int(header[2]) < len(output):
                    offset = body + int(header[2]) + 1
                    yield blob, output[body : offset - 1]
                else:
                    offset = body or offset
                    yield blob, None
