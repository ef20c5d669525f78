"""A claim that one process at a time can hold. It dies with its holder, and needs no heavy import, as hooks cannot."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vaultdream.storage import disk


@contextmanager
def claim(path: Path) -> Iterator[bool]:
    """Tells whether it was free, and then holds it. It never waits."""
    disk.make_private_folder(path.parent)
    handle = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield _take(handle, path)
    finally:
        os.close(handle)


def is_held(path: Path) -> bool:
    """Finding out holds a free claim for an instant."""
    if not path.exists():
        return False
    with claim(path) as was_free:
        return not was_free


def _take(handle: int, path: Path) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError as error:
        cause = f"it cannot be locked ({error.strerror}). VAULTDREAM_HOME can name a folder on a local disk"
        raise OSError(error.errno, cause, str(path)) from error
    return True
