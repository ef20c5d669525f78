"""List what lies below a folder. Hidden folders are left out, and links to folders are followed without looping."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from vaultdream.notes import file_names

Entry = os.DirEntry[str]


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
