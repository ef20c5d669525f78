"""A lock is the system's own, on a file that stays, so every version of vaultdream excludes every other."""

import os
import subprocess
import sys

import pytest

from vaultdream.storage.lock import attempt, is_held

pytestmark = pytest.mark.posix("flock")

# This is how version 0.1.0 takes a lock.
PLAIN_LOCKER = """
import fcntl, os, sys
try:
    fcntl.flock(os.open(sys.argv[1], os.O_RDWR | os.O_CREAT, 0o600), fcntl.LOCK_EX | fcntl.LOCK_NB)
except BlockingIOError:
    sys.exit(print("refused"))
print("held", flush=True)
sys.stdin.read()
"""


def plain_locker(path):
    command = [sys.executable, "-c", PLAIN_LOCKER, path]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def test_an_older_version_is_kept_out_and_later_locks_the_same_file(tmp_path):
    path = tmp_path / "lock"
    with attempt(path) as is_ours, path.open() as file:
        assert is_ours and is_held(path)
        assert plain_locker(path).communicate()[0] == "refused\n"
        inode = os.fstat(file.fileno()).st_ino

    assert path.stat().st_ino == inode and not is_held(path)
    assert plain_locker(path).communicate()[0] == "held\n"


def test_an_older_version_keeps_this_one_out_until_it_dies(tmp_path):
    path = tmp_path / "lock"
    with plain_locker(path) as older:
        assert older.stdout.readline() == "held\n"
        with attempt(path) as is_ours:
            assert not is_ours
        assert is_held(path)
        older.kill()

    with attempt(path) as is_ours:
        assert is_ours
