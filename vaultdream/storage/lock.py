"""Locks that one process at a time can hold. A lock dies with its holder, so a crash leaves none behind.

filelock is slow to import, so it is imported only to take a lock, which hooks and idle syncs do not do.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vaultdream.storage import disk

QUIET_WAIT = 1.0  # Seconds before the user is told of a wait.


@contextmanager
def attempt(path: Path, seconds: float = 0) -> Iterator[bool]:
    """Hold a lock if it comes free within `seconds`, and tell whether it did. A negative number waits for ever."""
    import filelock

    disk.make_private_folder(path.parent)
    # All versions of vaultdream lock the same file through the system, so it must stay, and be no mere marker.
    lock = filelock.FileLock(path, mode=0o600, fallback_to_soft=False, preserve_lock_file=True)
    try:
        lock.acquire(timeout=seconds)
    except filelock.Timeout:
        pass
    except OSError as error:
        cause = f"it cannot be locked ({error.strerror}). VAULTDREAM_HOME can name a folder on a local disk"
        raise OSError(error.errno, cause, str(path)) from error
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextmanager
def hold(path: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Wait for a lock and hold it. `on_wait` is called if that takes more than a moment."""
    with attempt(path, QUIET_WAIT) as is_ours:
        if is_ours:
            yield
            return
    on_wait()
    with attempt(path, seconds=-1):
        yield


def is_held(path: Path) -> bool:
    """Whether someone holds a lock. Finding out holds a free one for an instant."""
    if not path.exists():
        return False
    if sys.platform == "win32":
        with attempt(path) as was_free:
            return not was_free
    import fcntl

    with path.open("r+b") as file:  # A hook asks on every turn of the agent, and cannot afford to import filelock.
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
    return False
