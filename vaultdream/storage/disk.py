"""The few file operations that all writing is made of. None of the ones used on a user's files can overwrite."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

T = TypeVar("T")
Data = bytes | Iterable[bytes]  # What is large comes in parts.

WINDOWS = sys.platform == "win32"
UNSUPPORTED = {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY}
# Windows' sharing and lock violations. `open` reports them with no code of Windows' own.
IN_USE = (32, 33, None)
SEED = ".vaultdream-new"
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
    _write(path, "xb", data, mode, mtime_ns, wait)


def stage(path: Path, data: bytes, folder: Path, mode: int | None = None, mtime_ns: int | None = None) -> None:
    """Write a file that will be moved to `folder`. It is on disk after `sync_files`.

    On Windows a file keeps the permissions of the folder in which it was made, so it starts there, while it is empty.
    """
    if not WINDOWS:
        write_new(path, data, mode, mtime_ns, wait=False)
        return
    seed = folder / SEED
    seed.touch()
    patiently(lambda: seed.rename(path))
    patiently(lambda: _write(path, "r+b", data, mode, mtime_ns, wait=True))


def _write(
    path: Path, how: Literal["xb", "r+b"], data: Data, mode: int | None, mtime_ns: int | None, wait: bool
) -> None:
    with writing(path):
        with path.open(how, BUFFER) as file:
            if mode is not None:
                path.chmod(mode)
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            if wait:
                os.fsync(file.fileno())
        if mtime_ns is not None:  # Windows may set the time once more as it closes a file.
            os.utime(path, ns=(mtime_ns, mtime_ns))


def sync_files(paths: Sequence[Path]) -> None:
    """Wait until staged files are on disk. Several go at once, so that the disk can write them together."""
    if WINDOWS:  # It flushes a file only through a handle that can write, so `stage` has done that.
        return
    if len(paths) <= 4 * SYNCS_AT_ONCE:
        _sync_each(paths)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(SYNCS_AT_ONCE) as pool:
        list(pool.map(_sync_each, (paths[first::SYNCS_AT_ONCE] for first in range(SYNCS_AT_ONCE))))


def _sync_each(paths: Sequence[Path]) -> None:
    for path in paths:
        handle = os.open(path, os.O_RDONLY)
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

    if WINDOWS:  # It deletes no file that is read-only.
        for path in folder.rglob("*"):
            path.chmod(0o700)
    shutil.rmtree(folder)


def sync_folder(folder: Path) -> None:
    if not WINDOWS:
        _flush_folder(folder, os.fsync)


def sync_drive(folder: Path) -> None:
    """Have the drive of a folder write out its own cache. Only on macOS does `fsync` stop short of that."""
    if sys.platform == "darwin":
        import fcntl

        _flush_folder(folder, lambda handle: fcntl.fcntl(handle, fcntl.F_FULLFSYNC))


def _flush_folder(folder: Path, flush: Callable[[int], object]) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        with writing(folder):
            flush(handle)
    except OSError as error:
        if error.errno not in UNSUPPORTED:
            raise
    finally:
        os.close(handle)


def publish(staged: Path, path: Path) -> bool:
    """Move a file to a name, unless that name is taken."""
    try:
        with writing(path):
            (os.rename if WINDOWS else os.link)(staged, path)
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


def is_in_use(error: OSError) -> bool:
    """Tell whether Windows refused because another program has the file open."""
    return isinstance(error, PermissionError) and getattr(error, "winerror", 0) in IN_USE


@contextmanager
def unless_in_use() -> Iterator[None]:
    """Give up quietly on work that can wait, if another program has one of its files open."""
    try:
        yield
    except PermissionError as error:
        if not is_in_use(error):
            raise


@cache
def _libc(name: str) -> Any:
    import ctypes

    return None if WINDOWS else getattr(ctypes.CDLL(None, use_errno=True), name, None)
