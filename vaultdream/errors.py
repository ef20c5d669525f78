"""Errors that are meant for the user: each names a path, a cause and a next step."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Windows reports a path of this length or more as missing, unless long paths are turned on. Files may have 12 more.
LONG_PATH = 248 if sys.platform == "win32" else sys.maxsize
REMEDIES = {
    errno.EACCES: "Check its permissions",
    errno.EPERM: (
        "Check its permissions. On macOS, give your terminal, or the Python that runs the service, access under "
        "System Settings > Privacy & Security > Files and Folders, or Full Disk Access"
    ),
    errno.EDEADLK: "It is in iCloud and not on this Mac: in Finder, choose Keep Downloaded for its folder",
    errno.ENAMETOOLONG: "Move the vault or folder to a shorter path, or on Windows turn on LongPathsEnabled",
}


class VaultdreamError(Exception):
    """A command cannot go on. Nothing has been lost."""


class Unreadable(VaultdreamError):
    """One file cannot be read safely. It is left alone and the rest goes on."""


class Deferred(VaultdreamError):
    """Now is a bad moment for a cycle. That is no failure: the next one will catch up."""


class GitFailed(VaultdreamError):
    """git is missing, refused or hung, so nothing is known of the repository."""


class UnsafePlan(VaultdreamError):
    """A plan failed the run-time check, so none of it was applied."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(
            f"{path}: the plan failed its safety check ({cause}). Nothing was changed. "
            "This is a fault in vaultdream: please report it, with the note if you can."
        )
        self.path, self.cause = path, cause


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise VaultdreamError(
            f"{explained(error)}. Nothing is lost, and `vaultdream sync` then finishes whatever was begun."
        ) from error


def explained(error: OSError) -> str:
    """Return the path, the cause and the next step, without a final full stop."""
    cause, remedy = _cause_and_remedy(error)
    return f"{_path(error) or 'A file'}: {cause}. {remedy or 'Mend that'}"


def cannot_be_read(error: OSError) -> str:
    """Return the cause and the next step, as a clause that follows the name of a file or folder."""
    cause, remedy = _cause_and_remedy(error)
    return f"it cannot be read ({cause}). {remedy or 'Check that it is there, and its permissions'}"


def _cause_and_remedy(error: OSError) -> tuple[str, str | None]:
    length = len(_path(error))
    if error.errno == errno.ENAMETOOLONG or (error.errno == errno.ENOENT and length >= LONG_PATH):
        return f"the path is too long, at {length} characters", REMEDIES[errno.ENAMETOOLONG]
    return error.strerror or str(error), REMEDIES.get(error.errno or 0)


def _path(error: OSError) -> str:
    return str(error.filename2 or error.filename or "")
