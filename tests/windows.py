"""What lets one test run on Windows and elsewhere: programs that stand in for others, and Windows' rules for files."""

import errno
import os
import shutil
import sys
from contextlib import ExitStack

import pytest

from vaultdream.storage import disk

WINDOWS = sys.platform == "win32"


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
