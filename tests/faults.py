"""Make the Nth call that changes the disk fail, or end the process there."""

import errno
import os
from contextlib import contextmanager

import pytest

from vaultdream.storage import disk

CALLS = [(os, name) for name in ("fsync", "link", "rename", "replace", "unlink", "mkdir", "rmdir", "chmod", "utime")]
KILLED = 137
CAN_KILL = hasattr(os, "fork")


class Fault:
    def __init__(self, at, kill, watch):
        self.left, self.kill, self.watch, self.struck = at, kill, watch, False

    def due(self, writes=False):
        self.watch(writes)
        self.left -= 1
        return self.left == -1

    def strike(self):
        self.struck = True
        if self.kill:
            os._exit(KILLED)
        raise OSError(errno.ENOSPC, "No space left on device", "somewhere")

    def before(self, call):
        def guarded(*args, **options):
            if self.due():
                self.strike()
            return call(*args, **options)

        return guarded

    def halfway(self, write_new):
        def guarded(path, data, *args, **options):
            if self.due(writes=True):
                whole = data if isinstance(data, bytes) else b"".join(data)
                path.write_bytes(whole[: len(whole) // 2])
                self.strike()
            write_new(path, data, *args, **options)

        return guarded


@contextmanager
def fault(at, kill=False, watch=lambda writes: None):
    planted = Fault(at, kill, watch)
    with pytest.MonkeyPatch.context() as patch:
        for module, name in (*CALLS, (disk, "exchange")):
            patch.setattr(module, name, planted.before(getattr(module, name)))
        patch.setattr(disk, "write_new", planted.halfway(disk.write_new))
        yield planted


def rehearsed(space, args, look):
    """Run a command whole. Returns what `look` saw before each call, or None where a fault leaves half a file."""
    seen = []
    with fault(-1, watch=lambda writes: seen.append(None if writes else look())):
        space.run(*args)
    return seen


def interrupted(space, args, at, kill):
    """Run a command with a fault at that call. Returns whether it got that far."""
    if not kill:
        with fault(at) as planted:
            result = space.run(*args, code=None)
        assert result.exit_code == 0 or result.stderr.startswith("Error: "), result.output
        return planted.struck
    if not (child := os.fork()):
        try:
            with fault(at, kill=True):
                space.run(*args, code=None)
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, KILLED)
    return code == KILLED
