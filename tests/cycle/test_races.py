"""Someone else writes while a cycle runs."""

import errno
import threading
import time
from itertools import product

import pytest
from workspace import CRON, kinds, short, story

from vaultdream.cycle import archive
from vaultdream.storage import disk, swap
from vaultdream.storage.state import State
from vaultdream.storage.swap import FileSwapper, Swap

BEFORE, PRUNED, LINE = b"one\nstory\ntwo\n", b"one\ntwo\n", b"late\n"


def appending(path):
    with path.open("ab") as file:
        yield
        file.write(LINE)


def in_place(path):
    read = path.read_bytes()
    yield
    with path.open("wb") as file:
        yield
        file.write(read + LINE)


def renaming(path):
    path.with_suffix(".tmp").write_bytes(path.read_bytes() + LINE)
    yield
    path.with_suffix(".tmp").replace(path)


@pytest.mark.parametrize("exchange", [True, False], ids=["exchange", "move aside"])
@pytest.mark.parametrize("writer", [appending, in_place, renaming])
def test_every_ordering_of_a_writers_steps_and_ours(tmp_path, monkeypatch, writer, exchange):
    """Each of the writer's steps is taken before one of our moments: the compare, the swap, the publish, or after."""
    real = {name: getattr(disk, name) for name in ("read", "exchange", "publish")}
    for number, timing in enumerate(each for each in product(range(4), repeat=3) if list(each) == sorted(each)):
        path = tmp_path / f"{number}.md"
        path.write_bytes(BEFORE)
        steps, waiting = writer(path), list(timing)

        def until(moment, steps=steps, waiting=waiting, path=path):
            while waiting and waiting[0] <= moment and (path.exists() or len(waiting) < 3 or writer is appending):
                waiting.pop(0)
                next(steps, None)

        def at(moment, call, until=until):
            return lambda *args: (until(moment), call(*args))[1]

        keeper = FileSwapper(tmp_path / f"kept-{number}", 60)
        with monkeypatch.context() as patch:
            patch.setattr(disk, "read", at(0, real["read"]))
            patch.setattr(disk, "exchange", at(1, real["exchange"] if exchange else lambda *_: False))
            patch.setattr(disk, "publish", at(2, real["publish"]))
            keeper.swap([Swap(path, BEFORE, PRUNED)])
        until(3)
        assert not keeper.await_late_writes()

        assert [line for line in path.read_bytes().splitlines() if line != b"story"] == [b"one", b"two", b"late"], (
            timing
        )


@pytest.mark.posix("to replace a file that is open")
def test_a_late_write_stays_owed_until_a_quiet_read_shows_it(tmp_path, monkeypatch):
    path, keeper = tmp_path / "note.md", FileSwapper(tmp_path / "kept", 60)
    path.write_bytes(BEFORE)
    with path.open("ab") as file:
        keeper.swap([Swap(path, BEFORE, PRUNED)])
        file.write(LINE)

    assert keeper.merge_late_writes() == {path}
    path.write_bytes(PRUNED + b"from a stale read\n")
    assert not keeper.await_late_writes()
    assert path.read_bytes() == PRUNED + LINE + b"from a stale read\n"

    path.write_bytes(PRUNED)
    assert not keeper.merge_late_writes() and path.read_bytes() == PRUNED


def test_a_file_held_open_across_cycles_loses_nothing(space):
    with (space.with_cron().memory / "cron.md").open("a") as file:
        space.sync()
        file.write("\n## Backups\nThey run at four.\n")

    space.sync()

    assert short(space.read("cron.md")).endswith("before restarting.\n\n## Backups\nThey run at four.\n")
    assert "Nightly" not in space.read("cron.md")


def test_kept_files_expire(tmp_path):
    path, keeper = tmp_path / "note.md", FileSwapper(tmp_path / "kept", 0)
    path.write_bytes(BEFORE)
    keeper.swap([Swap(path, BEFORE, PRUNED)])

    keeper.merge_late_writes()

    assert not list(keeper.folder.iterdir())


def test_state_on_another_volume_keeps_files_beside_the_notes(space, monkeypatch):
    monkeypatch.setattr(swap, "_mount", lambda path: "state" in str(path.relative_to(space.root)))
    space.state.mkdir()

    assert space.with_cron().sync()["changed"] == ["cron.md"]
    assert (space.memory / ".vaultdream-kept/.gitignore").read_text() == "*\n" and space.sync()["cycle"] is None


@pytest.mark.parametrize("name", ["cron.md", "MEMORY.md"])
def test_a_note_written_after_the_plan_is_left_for_the_next_cycle(space, monkeypatch, name):
    space.with_cron().write({"MEMORY.md": "See cron.md.\n\n" + story("Slow cart")})
    add_entries = archive.add_entries

    def archive_and_write(*args):
        add_entries(*args)
        with (space.memory / name).open("a") as file:
            file.write("\n## Backups\nThey run at four.\n")

    with monkeypatch.context() as patch:
        patch.setattr(archive, "add_entries", archive_and_write)
        report = space.sync()

    assert "changed-meanwhile" in kinds(report) and name not in report["changed"]
    assert name in space.sync()["changed"] and "They run at four." in space.read(name) and len(space.entry_ids()) == 2
    space.run("verify")


def test_typing_in_a_log_page_during_a_cycle_survives(space, monkeypatch):
    space.with_cron().sync()
    space.write({"cron.md": space.read("cron.md") + "\n" + story("Slow cart", "2026-06-11")})
    real, page = disk.exchange, space.page("2026-06-11")

    def exchange(staged, path):
        if path == page and "My remark" not in page.read_text() and "Slow cart" not in page.read_text():
            page.write_text(page.read_text() + "\nMy remark.\n")
        return real(staged, path)

    monkeypatch.setattr(disk, "exchange", exchange)
    space.sync()

    assert page.read_text().count("My remark.") == 1 and len(space.entry_ids()) == 2
    space.run("verify")


def test_simultaneous_syncs_take_turns_and_every_appended_line_ends_in_memory(space):
    space.with_cron().write({"MEMORY.md": "See cron.md.\n\n" + story("Slow cart") + "\n## Facts\n"})
    syncs, lines = [space.spawn("sync") for _ in range(5)], []
    while any(sync.poll() is None for sync in syncs[:3]):
        lines.append(f"- Tray {len(lines)} is full.\n")
        with (space.memory / "cron.md").open("a") as file:
            file.write("\n## Trays\n" * (len(lines) == 1) + lines[-1])
        time.sleep(0.15)

    assert [(sync.communicate()[1].count("Error"), sync.returncode) for sync in syncs] == [(0, 0)] * 5
    space.sync()

    assert space.read("cron.md").endswith("".join(lines)) and CRON.splitlines()[1] not in space.read("cron.md")
    assert len(space.entry_ids()) == len(set(space.entry_ids())) == 2
    space.run("verify")


def test_a_second_cycle_waits_for_the_first_and_says_so(tmp_path):
    state, told, order = State(tmp_path), threading.Event(), []

    def second():
        with state.lock(told.set):
            order.append("second")

    with state.lock(lambda: order.append("waited")):
        (thread := threading.Thread(target=second)).start()
        assert told.wait(60)
        order.append("first")
    thread.join()

    assert order == ["first", "second"]


@pytest.mark.posix("flock")
def test_a_state_folder_that_cannot_be_locked_is_named(space, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", refuse)
    said = space.with_cron().run("sync", code=1).stderr

    assert "lock: it cannot be locked" in said and "VAULTDREAM_HOME" in said
