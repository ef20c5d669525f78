"""Imitations of what macOS and Windows do with files: refuse a folder, evict a file, and ignore case."""

import builtins
import errno
import io
import os
from contextlib import contextmanager
from pathlib import Path

import pytest

OPENING = [(builtins, "open"), (io, "open"), (os, "open"), (os, "scandir"), (os, "listdir")]
CHANGING = [(os, name) for name in ("mkdir", "rename", "replace", "link", "unlink", "rmdir")]


def denied(folder):
    """As macOS does for a program without access: the files still have stats, but nothing in the folder opens."""
    return _refusing(folder, errno.EPERM, [*OPENING, *CHANGING])


def evicted(place):
    """As iCloud does for a program that may not download: a file or folder looks whole, and cannot be read."""
    return _refusing(place, errno.EDEADLK, OPENING)


@contextmanager
def _refusing(place, code, calls):
    def guarded(call):
        def refuse(path=".", *args, **options):
            if isinstance(path, str | os.PathLike) and Path(path).absolute().is_relative_to(place):
                raise OSError(code, os.strerror(code), os.fspath(path))
            return call(path, *args, **options)

        return refuse

    with pytest.MonkeyPatch.context() as patch:
        for module, name in calls:
            patch.setattr(module, name, guarded(getattr(module, name)))
        yield


class _Listing(list):
    """What `os.scandir` returns: an iterator that is also a context manager."""

    def __next__(self):
        if not self:
            raise StopIteration
        return self.pop()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


def also_spelt(monkeypatch, folder, name):
    """Let another spelling lead to a folder and show in no listing, unless the disk does so by itself."""
    alias, scandir, listdir, lstat = folder.with_name(name), os.scandir, os.listdir, os.lstat
    if not alias.exists():
        alias.symlink_to(folder)
        # On macOS a resolved path keeps the spelling that it was given, so the link must not show as one.
        monkeypatch.setattr(os, "lstat", lambda path, **more: lstat(folder if Path(path) == alias else path, **more))
        monkeypatch.setattr(os, "scandir", lambda path=".": _Listing(e for e in scandir(path) if e.name != name))
        monkeypatch.setattr(os, "listdir", lambda path=".": [each for each in listdir(path) if each != name])
    return alias
