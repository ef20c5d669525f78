"""The real watcher, as a process."""

import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from unattended import claude_space, mirrored, session, until
from windows import WINDOWS
from workspace import CRON, Workspace, tree

from vaultdream.storage.background import Background
from vaultdream.storage.state import State

QUICK = "semantic = false\nquiet_seconds = 0.2\n"
OFF = QUICK + 'schedule = "off"\n'
NO_WATCHES = """
import errno, watchdog.observers.api
def refuse(*args, **options):
    raise OSError(errno.ENOSPC, "inotify watch limit reached")
watchdog.observers.api.BaseObserver.schedule = refuse
"""
COUNTING = """
import subprocess, sys
sys.addaudithook(lambda event, args: event == "subprocess.Popen" and print('{"project": null, "text": "spawn"}'))
"""
# No events, and no poll for minutes: only the clock, which jumps when a file appears, can make it look.
SLEEPING = """
import os, time, watchdog.observers.api
watchdog.observers.api.BaseObserver.dispatch_events = lambda self, queue: queue.get()
real, calls = time.time, iter(range(10**9))
time.time = lambda: real() + (3600 * next(calls) if os.path.exists("slept") else 0)
"""

# Windows can signal only a process that shares a console, so there the watcher raises the signal that a file names.
SIGNAL_FROM_A_FILE = """
import glob, signal, threading, time
def relay():
    while not (files := glob.glob("signal-*")):
        time.sleep(0.05)
    signal.raise_signal(int(files[0].removeprefix("signal-")))
threading.Thread(target=relay, daemon=True).start()
"""


class Watcher:
    def __init__(self, *args, first=""):
        program = f"{SIGNAL_FROM_A_FILE * WINDOWS}{first}\nfrom vaultdream.__main__ import main\nmain()"
        self.process = subprocess.Popen(
            [sys.executable, "-c", program, "watch", "--json", *args], stdout=subprocess.PIPE, encoding="utf-8"
        )
        self.lines = []
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.lines.append("{project}: {text}".format(**json.loads(line)))

    def said(self, words):
        return sum(words in line for line in self.lines)

    def until(self, condition):
        until(lambda: condition() or self.process.poll() is not None, lambda: "\n".join(self.lines))
        assert self.process.poll() is None, self.lines

    def says(self, words, times=1):
        self.until(lambda: self.said(words) >= times)

    def send(self, how):
        if WINDOWS:
            Path(f"signal-{how:d}").touch()
        else:
            self.process.send_signal(how)

    def stop(self, how=signal.SIGTERM):
        self.send(how)
        assert self.process.wait(60) == 0
        self.reader.join()
        assert self.lines[-1].endswith("Stopped.")


@pytest.fixture
def watch():
    started = []
    yield lambda *args, **options: started.append(Watcher(*args, **options)) or started[-1]
    for watcher in started:
        watcher.process.terminate()
        watcher.process.wait(60)


def in_place(path, text):
    with path.open("w") as file:
        file.write(text[:5])
        file.flush()
        file.write(text[5:])


def by_renaming_a_temporary_file(path, text):
    temporary = path.with_name(f"{path.name}.tmp.4242.17")
    temporary.write_text(text)
    temporary.replace(path)


def from_another_folder(path, text):
    (path.parent.parent / "staged").write_text(text)
    (path.parent.parent / "staged").replace(path)


def as_vim_does(path, text):
    backup = path.rename(path.with_name(path.name + "~"))
    time.sleep(0.02)
    path.write_text(text)
    backup.unlink()


def by_appending(path, text):
    with path.open("a") as file:
        file.write(text.removeprefix(path.read_text()))


def in_a_new_folder(path, text):
    (path.parent / "new/deep").mkdir(parents=True)
    (path.parent / "new/deep/other.md").write_text(text)


def test_each_way_of_saving_is_mirrored_and_a_deleted_note_is_rescued(space, watch):
    space.with_cron().configure(OFF)
    watcher = watch(*space.arguments())
    watcher.says("shop: mirrored 2 notes")
    saves = (in_place, by_renaming_a_temporary_file, from_another_folder, as_vim_does, by_appending, in_a_new_folder)
    for number, save in enumerate(saves, start=1):
        rule = f"Never skip check {number}."
        save(space.memory / "cron.md", f"{space.read('cron.md')}\n{rule}\n")
        watcher.says("mirrored 1 note", number)
        assert mirrored(space, rule)
    assert not space.entry_ids()
    assert space.read("cron.md").startswith(CRON)
    shutil.move(space.memory / "new", space.root / "gone")
    (space.memory / "cron.md").unlink()
    watcher.says("rescued")
    assert "Suspected the queue" in space.log()
    watcher.stop(signal.SIGINT)
    assert "shop: mirrored 2 notes" in Background(space.state).log.read_text()


def test_pruning_waits_for_an_idle_agent_and_does_not_set_off_another_cycle(tmp_path, watch):
    space = claude_space(tmp_path).with_cron()
    space.configure(QUICK + 'schedule = "on"')
    session(space, "s1")
    watcher = watch(*space.arguments(), first=COUNTING)
    watcher.says("waits until the agent is idle")
    assert space.read("cron.md") == CRON
    session(space, "s1", "2020-01-01T00:00")
    space.configure(QUICK + 'schedule = "on"\nidle_minutes = 6')
    watcher.says("consolidated (it has never been consolidated): archived 1 passage, changed 1 note")
    spawned, before = watcher.said("spawn"), tree(space.vault)
    (space.memory / ".cron.md.swp").write_text("an editor's")
    space.read("cron.md")
    time.sleep(2)
    watcher.stop()
    assert watcher.said("spawn") == spawned
    assert tree(space.vault) == before


def test_a_tick_and_an_edit_in_the_vault_reach_memory_though_the_schedule_is_off(space, watch):
    space.with_cron().configure(OFF + "review_all = true")
    space.sync()
    watcher = watch()
    watcher.says("watching")
    space.edit_page("Review", "- [ ]", "- [x]")
    watcher.says("consolidated (you ticked 1 proposal)")
    assert "Suspected the queue" not in space.read("cron.md")
    space.edit_page("cron", "before restarting", "before any restart")
    watcher.until(lambda: "before any restart" in space.read("cron.md"))


def test_a_folder_that_is_deleted_and_recreated_fails_alone_and_is_watched_again(space, watch):
    other = Workspace(space.root, "atlas", memory="atlas").with_cron()
    space.with_cron().configure(OFF)
    space.sync("--include", "rescue")
    watcher = watch()
    watcher.says("shop: watching")
    other.sync("--include", "rescue")
    watcher.says("atlas: watching")
    shutil.rmtree(other.memory)
    watcher.says("atlas: failed. The memory folder")
    space.write({"new.md": "Never deploy on Fridays.\n"})
    watcher.says("shop: mirrored 1 note")
    other.with_cron().write({"back.md": "Always tag releases.\n"})
    watcher.says("atlas: mirrored 1 note")
    other.write({"later.md": "Always sign tags.\n"})
    watcher.says("atlas: mirrored 1 note", 2)
    assert max(map(watcher.said, ("does not exist", "is empty"))) == 1  # Windows keeps a folder that is watched.
    assert not other.entry_ids()


def test_it_polls_when_the_system_has_no_watches_left(space, watch):
    space.with_cron().write({"broken.md": b"\x00\xff\x00"}).configure(OFF)
    watcher = watch(*space.arguments(), first=NO_WATCHES)
    watcher.says("mirrored 2 notes")
    assert watcher.said("polling, as the system will not watch it (inotify watch limit reached)") == 1
    space.write({"new.md": "Never deploy on Fridays.\n"})
    watcher.says("mirrored 1 note")
    watcher.stop()
    assert watcher.said("broken.md: was left alone") == 1


def test_it_catches_up_after_sleep(space, watch):
    space.with_cron().configure(OFF)
    space.sync()
    space.write({"first.md": "Always tag releases.\n"})
    watcher = watch(first=SLEEPING)
    watcher.says("mirrored 1 note")
    time.sleep(1.5)
    space.write({"new.md": "Never deploy on Fridays.\n"})
    (space.root / "slept").touch()
    watcher.says("Catching up after a pause.")
    watcher.until(lambda: mirrored(space, "Fridays"))


def test_there_is_one_watcher_and_a_signal_lets_its_cycle_finish(space, watch):
    space.with_cron().configure(OFF)
    with State(space.state).lock(print):
        watcher = watch(*space.arguments(), first=COUNTING + "sys.stdout.reconfigure(line_buffering=True)")
        watcher.says("spawn")
        assert f"running (process {watcher.process.pid})" in space.run("status").stdout
        assert f"already running (process {watcher.process.pid})" in space.run("watch", code=1).stderr
        watcher.send(signal.SIGTERM)
    assert watcher.process.wait(60) == 0
    assert mirrored(space, "schedule.lock")
    assert not space.json("status")["watcher"]["running"]


def test_a_wrong_folder_ends_it_at_once(space):
    space.memory.rmdir()
    assert "Check --memory" in space.run("watch", code=1).stderr
