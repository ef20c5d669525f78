"""Errors that are meant for the user: each names a path, a cause and a next step."""

from collections.abc import Iterator
from contextlib import contextmanager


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
        path = error.filename2 or error.filename or "A file"
        raise VaultdreamError(
            f"{path}: {error.strerror or error}. Nothing is lost. "
            "Mend that and run `vaultdream sync`, which finishes whatever was begun."
        ) from error
