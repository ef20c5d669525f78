"""The few file operations that all writing is made of. None of the ones used on a user's files can overwrite."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Data = bytes | Iterable[bytes]  # What is large comes in parts.

UNSUPPORTED = {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP}
FULL = {errno.ENOSPC, errno.EDQUOT}
AT_FDCWD, RENAME_EXCHANGE, RENAME_SWAP = -100, 2, 2
SYNCS_AT_ONCE = 8
BUFFER = 8192  # Where it is given, `open` does not ask the system about the file.
RETRY_WAITS = (0.02, 0.1, 0.3)


def contents(path: Path | str) -> bytes:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123  # Twice as quick as `read_bytes`.
        return file.readall()


def read(path: Path | str) -> bytes | None:
    try:
        return contents(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Add the file's name to the error of a failed write, and for a full disk the volume too."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        if error.errno in FULL:
            real = Path(os.path.realpath(path))
            volume = next(folder for folder in real.parents if os.path.ismount(folder))
            error.strerror = f"{os.strerror(error.errno)} (the volume {volume} is full)"
        raise


def write_new(path: Path, data: Data, mode: int | None = None, mtime_ns: int | None = None, wait: bool = True) -> None:
    """Write a file that must not exist yet. It is on disk on return, or without `wait` after `sync_files`."""
    with writing(path), path.open("xb", BUFFER) as file:
        if mode is not None:
            path.chmod(mode)
        file.writelines([data] if isinstance(data, bytes) else data)
        file.flush()
        if mtime_ns is not None:
            os.utime(path, ns=(mtime_ns, mtime_ns))
        if wait:
            os.fsync(file.fileno())


def sync_files(paths: Sequence[Path]) -> None:
    """Wait until files are on disk. Several go at once, so that the disk can write them together."""
    if len(paths) <= 4 * SYNCS_AT_ONCE:
        _sync_each(paths)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(SYNCS_AT_ONCE) as pool:
        list(pool.map(_sync_each, (paths[first::SYNCS_AT_ONCE] for first in range(SYNCS_AT_ONCE))))


def _sync_each(paths: Sequence[Path]) -> None:
    for path in paths:
        handle = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
        try:
            with writing(path):
                os.fsync(handle)
        finally:
            os.close(handle)


def write_private(path: Path, data: Data) -> None:
    """Replace one of vaultdream's own files, which nobody else writes."""
    make_private_folder(path.parent)
    staged = path.with_name(path.name + ".new")
    staged.unlink(missing_ok=True)
    write_new(staged, data, 0o600)
    patiently(lambda: staged.replace(path))
    sync_folder(path.parent)


def write_cache(path: Path, data: Data) -> None:
    """Replace a private file that may be lost. That needs no lock, and does not wait for the disk."""
    make_private_folder(path.parent)
    staged = path.with_name(f"{path.name}.{os.getpid()}.new")
    with writing(path), open(staged, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.writelines([data] if isinstance(data, bytes) else data)
    patiently(lambda: staged.replace(path))


def make_folder(folder: Path, mode: int = 0o777, root: Path | None = None) -> None:
    """Make a folder and its parents, but never `root`: if that is missing, it has been moved or unmounted."""
    if folder.is_dir():
        return
    if root and root.is_relative_to(folder):
        raise FileNotFoundError(errno.ENOENT, "the folder has been moved or unmounted", str(root))
    make_folder(folder.parent, root=root)
    with writing(folder):
        folder.mkdir(mode, exist_ok=True)
    sync_folder(folder.parent)


def make_private_folder(folder: Path, root: Path | None = None) -> None:
    make_folder(folder, 0o700, root)


def remove_folder(folder: Path) -> None:
    import shutil

    shutil.rmtree(folder)


def sync_folder(folder: Path) -> None:
    if sys.platform == "win32":
        return
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    except OSError as error:
        if error.errno not in UNSUPPORTED:
            raise
    finally:
        os.close(handle)


def publish(staged: Path, path: Path) -> bool:
    """Move a file to a name, unless that name is taken."""
    try:
        with writing(path):
            patiently(lambda: staged.rename(path) if sys.platform == "win32" else os.link(staged, path))
    except FileExistsError:
        return False
    except OSError as error:
        if error.errno not in {*UNSUPPORTED, errno.EPERM}:
            raise
        try:  # A file system without hard links.
            write_new(path, staged.read_bytes())
        except FileExistsError:
            return False
    staged.unlink(missing_ok=True)
    return True


def move_aside(path: Path, kept: Path) -> bool:
    """Rename a file, and return whether it was there. `kept` has to be a fresh name, so nothing is overwritten."""
    try:
        patiently(lambda: path.rename(kept))
    except FileNotFoundError:
        return False
    return True


def exchange(one: Path, other: Path) -> bool:
    """Swap two files in one step. Return False where the system or the volume cannot."""
    import ctypes

    first, second = os.fsencode(one), os.fsencode(other)
    if call := _libc("renameat2"):
        failed = call(AT_FDCWD, first, AT_FDCWD, second, RENAME_EXCHANGE)
    elif call := _libc("renamex_np"):
        failed = call(first, second, RENAME_SWAP)
    else:
        return False
    if failed and (code := ctypes.get_errno()) not in UNSUPPORTED:
        raise OSError(code, os.strerror(code), str(other))
    return not failed


def patiently(call: Callable[[], T]) -> T:
    """Retry a call that is refused. Windows moves no file for as long as a scanner or an editor has it open."""
    for wait in RETRY_WAITS:
        try:
            return call()
        except PermissionError as error:
            if error.errno == errno.EPERM:
                raise
            time.sleep(wait)
    return call()


@cache
def _libc(name: str) -> Any:
    import ctypes

    return None if sys.platform == "win32" else getattr(ctypes.CDLL(None, use_errno=True), name, None)
