"""List what lies below a folder. Hidden folders are left out, and links to folders are followed without looping."""

import errno
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from vaultdream.errors import VaultdreamError, explained
from vaultdream.language.words import caseless
from vaultdream.notes import file_names

Entry = os.DirEntry[str]
ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


def below(
    root: str,
    enters: Callable[[Entry], bool] = lambda folder: True,
    on_error: Callable[[str, OSError], None] = lambda folder, error: None,
) -> Iterator[tuple[Entry, bool]]:
    """Yields each file, and each folder that is entered, with whether it is a folder.

    An error is raised if `root` cannot be listed. Any other such folder is passed to `on_error`.
    """
    waiting, followed = [root], set[Path]()
    while waiting:
        folder = waiting.pop()
        try:
            found = list(os.scandir(folder))
        except OSError as error:
            if folder == root:
                raise
            on_error(folder, error)
            continue
        inner = []
        for entry in found:
            if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):  # noqa: PTH112 (it never raises)
                yield entry, False
            elif not file_names.is_hidden(entry.name) and enters(entry) and _leads_on(entry, root, followed):
                inner.append(entry.path)
                yield entry, True
        waiting += sorted(inner, reverse=True)


def refusal(folder: Path) -> OSError | None:
    """Return why a folder cannot be listed, unless it can or there is none. On macOS, only trying it tells."""
    try:
        with os.scandir(folder) as entries:
            next(entries, None)
    except OSError as error:
        is_absent = error.errno in ABSENT or os.path.isfile(folder)  # noqa: PTH113 (it never raises)
        return None if is_absent else error
    return None


def refusals(root: Path) -> list[OSError]:
    """Return the errors of all the folders from `root` down that cannot be listed."""
    if error := refusal(root):
        return [error]
    errors: list[OSError] = []
    if root.is_dir():
        list(below(str(root), on_error=lambda folder, error: errors.append(error)))
    return errors


def require_open(folder: Path) -> None:
    """Raise if a folder cannot be listed, so that it is taken neither for an empty nor for a missing one."""
    if error := refusal(folder):
        raise VaultdreamError(f"{explained(error)}. Nothing was changed.") from error


def as_listed(root: Path, *inner: str) -> Path:
    """Return a path below `root` as its folders spell it. On macOS and Windows, other spellings lead there too."""
    for name in Path(*inner).parts:
        try:
            names = os.listdir(root) if os.path.lexists(root / name) else []  # noqa: PTH208
        except OSError:
            names = []
        root /= name if name in names else next((other for other in names if caseless(other) == caseless(name)), name)
    return root


def real(path: Entry | Path | str) -> Path:
    """Return where a path leads. Unlike `Path.resolve`, this does not raise for a loop of links."""
    return Path(os.path.realpath(path))


def _leads_on(folder: Entry, root: str, followed: set[Path]) -> bool:
    """Whether to enter a folder. A link is followed once, and never to a folder that holds it or the root."""
    if not folder.is_symlink():
        return True
    link, target = real(Path(folder).parent) / folder.name, real(folder)
    if link in followed or link.is_relative_to(target) or real(root).is_relative_to(target):
        return False
    followed.add(link)
    return True
