"""What lets one test run on Windows and elsewhere: programs that stand in for others, and Windows' rules for files."""

import errno
import os
import shutil
import sys
import traceback
from contextlib import ExitStack
from pathlib import Path

import pytest

from vaultdream.storage import disk

WINDOWS = sys.platform == "win32"


def write_text_as_elsewhere():
    """Have tests read and write text files as UTF-8 with LF. The program keeps the defaults, to show its faults."""
    open_path = Path.open

    def opened(path, mode="r", buffering=-1, encoding=None, errors=None, newline=None):
        if "b" not in mode and not _is_called_by_the_program():
            encoding = "utf-8" if encoding in (None, "locale") else encoding
            newline = "\n" if newline is None and "r" not in mode else newline
        return open_path(path, mode, buffering, encoding, errors, newline)

    Path.open = opened


def _is_called_by_the_program():
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
    return next(name for name in modules if not name.startswith((__name__, "pathlib"))).startswith("vaultdream")


def require_git():
    """Skip a test on a Windows that has no git, as under Wine. Anywhere else, the lack of it is a failure."""
    if WINDOWS and not shutil.which("git"):
        pytest.skip("needs git")


def program(path, source):
    """Make a program of Python source. On Windows it is a batch file, as npm installs them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if WINDOWS:
        path.with_suffix(".py").write_bytes(source.encode())
        path.with_suffix(".cmd").write_bytes(f'@"{sys.executable}" "%~dpn0.py" %*\r\n'.encode())
    else:
        path.write_bytes(f"#!{sys.executable}\n{source}".encode())
        path.chmod(0o755)


class OpenFiles(ExitStack):
    """Holds files open as another program does, until it is closed. Elsewhere, Windows' refusals are imitated."""

    def __init__(self, monkeypatch):
        super().__init__()
        self._held = []
        monkeypatch.setattr(disk, "RETRY_WAITS", (0, 0))
        if not WINDOWS:
            monkeypatch.setattr(disk, "WINDOWS", True)
            monkeypatch.setattr(disk, "exchange", lambda *_: False)
            monkeypatch.setattr(os, "rename", self._refusing(_never_overwriting(os.rename)))
            monkeypatch.setattr(os, "unlink", self._refusing(os.unlink))

    def hold(self, path):
        self.enter_context(path.open("rb"))
        self._held.append(path.stat().st_ino)
        self.callback(self._held.pop)

    def _refusing(self, call):
        def guarded(path, *args, **options):
            if os.lstat(path, **options).st_ino in self._held:
                error = PermissionError(errno.EACCES, "it is being used by another process", str(path))
                error.winerror = 32
                raise error
            return call(path, *args, **options)

        return guarded


def _never_overwriting(rename):
    def guarded(source, target):
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, "it exists", str(target))
        rename(source, target)

    return guarded
