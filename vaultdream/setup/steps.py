"""A change outside vaultdream's own folders: planned, shown as a diff, backed up, and only then made."""

import difflib
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from vaultdream import settings
from vaultdream.errors import VaultdreamError, explained
from vaultdream.language import shell
from vaultdream.markdown import encoding
from vaultdream.notes import secrets
from vaultdream.storage import connections, others_files

TRIES = 5
COMMAND_SECONDS = 120

Command = tuple[str, ...]


class Rewrite(NamedTuple):
    """None stands for a file that does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None
    is_ours: bool = False  # It holds nothing that the user wrote, so it needs no backup.
    shown_as: bytes | None = None  # What to compare with, where the whole of a new file would hide the change.

    def diff(self) -> list[str]:
        """Redacted, since the lines around a change may hold a key."""
        old, new = (encoding.as_text(data or b"").splitlines() for data in (self.before or self.shown_as, self.after))
        return list(secrets.redact(tuple(difflib.unified_diff(old, new, n=2, lineterm=""))[2:]))


@dataclass
class Step:
    part: str
    purpose: str
    rewrites: list[Rewrite] = field(default_factory=list)
    first: list[Command] = field(default_factory=list)  # Run before the files change. These may fail.
    then: list[Command] = field(default_factory=list)  # If one fails, what was installed is taken back.
    receipts: dict[str, list[str]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.rewrites = [each for each in self.rewrites if each.before != each.after]


class Changes:
    """Carries steps out. A file that several of them change is backed up once, as it was at first."""

    def __init__(self) -> None:
        self.backups: dict[Path, Path | None] = {}

    def make(self, plan: Callable[[], Step]) -> list[str]:
        """Returns warnings. The step is planned anew, since a running agent may have saved its files meanwhile."""
        with file_errors():
            for _ in range(TRIES):
                step = plan()
                warnings = [failure for command in step.first if (failure := _run(command))]
                if all(self._write(each) for each in step.rewrites):
                    connections.save(settings.state_folder(), connections.load(settings.state_folder()) | step.receipts)
                    return warnings + _finish(step)
        raise VaultdreamError(f"{step.rewrites[0].path} keeps changing. Close Claude Code, and run the command again.")

    def _write(self, rewrite: Rewrite) -> bool:
        if rewrite.path not in self.backups:
            data = None if rewrite.is_ours else rewrite.before
            self.backups[rewrite.path] = others_files.back_up(rewrite.path, data, settings.now()) if data else None
        return others_files.replace(rewrite.path, rewrite.before, rewrite.after)


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise VaultdreamError(f"{explained(error)}. Then run the command again.") from error


def _finish(step: Step) -> list[str]:
    failure = next(filter(None, map(_run, step.then)), "")
    if failure and any(each.after for each in step.rewrites):
        for each in step.rewrites:
            others_files.replace(each.path, each.after, each.before)
        raise VaultdreamError(
            f"{failure} The {step.part} was not installed. "
            "`vaultdream connect hooks` needs no service manager, and `vaultdream watch` runs in any terminal."
        )
    return [failure] if failure else []


def _run(command: Command) -> str:
    """Why it failed, if it did."""
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=COMMAND_SECONDS
        )
    except FileNotFoundError:
        cause = f"there is no {command[0]} on PATH"
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = str(error)
    else:
        if not done.returncode:
            return ""
        cause = " ".join((done.stderr or done.stdout or f"exit code {done.returncode}").split())
    return f"`{shell.join(command)}` failed: {cause.rstrip('.')}."
