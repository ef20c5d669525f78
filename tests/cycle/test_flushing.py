"""What has to be on disk first, where the system would let it wait."""

import errno
import os
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from workspace import CRON

from vaultdream.storage import disk


@pytest.mark.posix("a handle for a folder")
@pytest.mark.parametrize("code", [None, errno.ENOTSUP, errno.EIO], ids=["a disk", "a share", "a failing disk"])
def test_on_macos_the_drive_writes_out_the_log_before_a_note_is_pruned(space, monkeypatch, code):
    seen = []

    def control(handle, request):
        is_the_vaults = os.path.samestat(os.fstat(handle), space.folder.stat())
        seen.append((request, is_the_vaults, "Nightly" in space.log(), space.read("cron.md")))
        if code:
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(disk, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr("fcntl.F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr("fcntl.fcntl", control)
    space.with_cron().run("sync", code=int(code == errno.EIO))

    assert seen == [(51, True, True, CRON)] and (space.read("cron.md") == CRON) == (code == errno.EIO)


def test_an_old_time_survives_a_system_that_stamps_a_file_as_it_is_closed(tmp_path):
    class Stamping(type(tmp_path)):
        @contextmanager
        def open(self, *args):
            with super().open(*args) as file:
                yield file
            os.utime(self)

    disk.write_new(Stamping(tmp_path / "note.md"), b"text", mtime_ns=10**18)

    assert (tmp_path / "note.md").stat().st_mtime_ns == 10**18
