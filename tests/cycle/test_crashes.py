"""A cycle fails, and is killed, at every one of its disk calls. Nothing is lost, and nothing is doubled."""

import os
import re
import shutil
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import pytest
from faults import CAN_KILL, interrupted, rehearsed
from workspace import CRON, story, tree

from vaultdream.storage import disk

BULK = "```\n" + "tray\n" * 170 + "```\n"
SESSION = "# Session {0}\n\n- **Date**: 2026-03-0{0}\n- **Focus**: tide tables, part {0}\n- Imported the tables.\n"
LATER = {
    "MEMORY.md": f"- [Cron](cron.md) — jobs\n- [One](session-1.md)\n- [Two](session-2.md)\n\n## Trays\n{BULK}",
    "cron.md": CRON,
    "session-1.md": SESSION.format(1),
    "session-2.md": SESSION.format(2),
}
OF_THIS_RUN = re.compile(r"\d{19}-[0-9a-f]{8}|\.\d+(?=\.new$)")
CACHE = re.compile(r"(\.cache|settled|last-sync\.json)(\.new)?$")
needs_kills = pytest.mark.posix("os.fork")


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """A killed process loses nothing that the kernel has, so these tests need the call but not its wait."""
    monkeypatch.setattr(os, "fsync", lambda handle: None)


def prepared(space):
    """A cycle is due that rescues a line, appends to pages, and creates, changes and deletes notes."""
    space.write(
        {
            "MEMORY.md": "- [Cron](cron.md) — jobs\n",
            "cron.md": story("Slow cart", "2026-06-11") + "\n## Van\nThe van is blue.\n",
        }
    ).sync()
    return space.write(LATER)


class Saved:
    def __init__(self, space):
        place = Path(tempfile.mkdtemp(dir=space.root))
        self.folders = {folder: place / folder.name for folder in (space.memory, space.vault, space.state)}
        for folder, copy in self.folders.items():
            folder.mkdir(exist_ok=True)
            shutil.copytree(folder, copy)

    def put_back(self):
        for folder, copy in self.folders.items():
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(copy, folder)


def assert_nothing_lost(space, notes):
    """At this very instant, before any recovery."""
    kept = space.log() + "".join(data.decode() for data in tree(space.memory).values())
    for body in notes.values():
        for line in body.splitlines():
            assert line.lstrip("# ").split("](")[0].lstrip("- [") in kept


def picture(space, since):
    """All that the next command can find on disk, less the clock, process ids and inodes, which differ in each run."""
    found = []
    for path in sorted(path for folder in (space.memory, space.vault, space.state) for path in folder.rglob("*")):
        info, name = path.stat(), OF_THIS_RUN.sub("", str(path))
        holds = path.is_file() and not CACHE.search(name) and path.read_bytes()
        found.append((name, info.st_mode, holds, path.is_file() and min(info.st_mtime, since)))
    return hash(tuple(found))


def each_fault(space, args, failures=True):
    """Stop the command at each call, by a kill and by a failure. Yields the call once for each way the disk is left."""
    saved, look = Saved(space), partial(picture, space, time.time() - 1)
    saved.put_back()
    before, seen = rehearsed(space, args, look), set()
    assert len(before) > 20
    for at, found in enumerate(before):
        # A kill runs no code, so it leaves just what the rehearsal saw there.
        for kill in [True] * (CAN_KILL and found not in seen) + [False] * failures:
            saved.put_back()
            assert interrupted(space, args, at, kill), at
            if (left := look()) not in seen:
                seen.add(left)
                yield at


def outcome(space):
    return tree(space.memory), sorted(space.entry_ids())


def expected(space, *commands):
    saved = Saved(space)
    for args in commands:
        space.run(*args)
    result = outcome(space)
    saved.put_back()
    return result


def assert_recovers(space, wanted, at, and_undoes=False):
    space.sync()
    assert outcome(space) == wanted, at
    space.run("verify")
    if and_undoes:
        space.run("undo")
        assert tree(space.memory) == {name: body.encode() for name, body in LATER.items()}, at


@pytest.mark.slow
def test_a_sync_stopped_at_any_call(space):
    wanted, without_state = expected(prepared(space), ["sync"]), {}
    for number, at in enumerate(each_fault(space, ["sync"])):
        assert_nothing_lost(space, LATER)
        if (left := repr(space.both())) not in without_state:
            without_state[left] = at, Saved(space)
        assert_recovers(space, wanted, at, and_undoes=number % 3 == 0)

    for at, saved in without_state.values():
        saved.put_back()
        shutil.rmtree(space.state)
        assert_recovers(space, wanted, at, and_undoes=True)


@pytest.mark.slow
def test_a_first_sync_stopped_at_any_call(space):
    wanted = expected(space.with_cron(), ["sync"])
    for at in each_fault(space, ["sync"]):
        assert_nothing_lost(space, {"cron.md": CRON})
        assert_recovers(space, wanted, at)


@pytest.mark.slow
@needs_kills
@pytest.mark.parametrize("stage", ["in the journal", "in the record", "half pruned"])
def test_recovery_stopped_at_any_call(space, stage):
    wanted = expected(prepared(space), ["sync"])
    reached = {
        "in the journal": lambda: len(list(space.state.rglob("journal/*.md"))) == 2,
        "in the record": lambda: space.page("Changes 2026-06").read_text().count("\n## ") == 2,
        "half pruned": lambda: "Nightly" not in space.read("cron.md"),
    }[stage]
    next(at for at in each_fault(space, ["sync"], failures=False) if reached())

    for at in each_fault(space, ["sync"]):
        assert_nothing_lost(space, LATER)
        assert_recovers(space, wanted, at)


@pytest.mark.slow
@needs_kills
def test_without_an_exchange_a_path_left_empty_is_filled_again(space, monkeypatch):
    monkeypatch.setattr(disk, "exchange", lambda one, other: False)
    wanted = expected(space.with_cron(), ["sync"])
    for at in each_fault(space, ["sync"], failures=False):
        assert_recovers(space, wanted, at)


@pytest.mark.slow
@needs_kills
@pytest.mark.parametrize("command", ["undo", "forget"])
def test_other_cycles_are_finished_too(space, command):
    prepared(space).sync()
    entry = space.read("cron.md").partition("#^")[2][:15]
    args = ["undo"] if command == "undo" else ["forget", entry, "--yes"]
    before, wanted = outcome(space), expected(space, args)
    for at in each_fault(space, args, failures=False):
        space.sync()
        assert outcome(space) in (before, wanted), at
        assert command == "undo" or outcome(space) == before or "Nightly" not in space.everything_but_memory(), at
        space.run("verify")


@needs_kills
def test_a_cycle_that_was_cut_short_is_no_success_until_it_is_finished(space):
    next(at for at in each_fault(space.with_cron(), ["sync"], failures=False) if space.entry_ids())

    assert "cut short" in space.run("verify", code=1).stdout and "cut short" in space.run("diff").stdout
    space.write({"cron.md": CRON + "\n## Later\nWritten after the crash.\n"}).sync()

    assert "Nightly" not in space.read("cron.md") and "Written after the crash." in space.read("cron.md")
    assert len(space.entry_ids()) == 1
    space.run("verify")


@pytest.mark.parametrize(("refusals", "code"), [(2, 0), (10**6, 1)])
def test_a_file_that_another_program_holds_open(space, monkeypatch, refusals, code):
    real, calls = disk.exchange, count()

    def exchange(staged, path):
        if path.name == "cron.md" and next(calls) < refusals:
            raise PermissionError(13, "Access is denied", str(path))
        return real(staged, path)

    monkeypatch.setattr(disk, "exchange", exchange)
    monkeypatch.setattr(disk, "RETRY_WAITS", (0, 0, 0))

    space.with_cron().run("sync", code=code)

    assert (space.read("cron.md") == CRON) == bool(code)
