"""What the system does not let us read is explained, and is never taken for empty, missing or lost."""

import json
import shutil

import pytest
from machine import Machine
from other_disks import denied, evicted
from workspace import kinds, story

from vaultdream.background import watcher, worker
from vaultdream.storage.state import Target

NEXT_STEPS = {denied: "Full Disk Access", evicted: "Keep Downloaded"}
NEXT_DAY = "2026-06-26T12:00:00+00:00"


@pytest.fixture
def synced(space):
    index = "- [Cron](cron.md) — scheduled jobs\n- [Queue](ops/queue.md) — the job queue\n"
    space.with_cron().write({"MEMORY.md": index, "ops/queue.md": "Always pause the queue first.\n"}).sync()
    space.now = NEXT_DAY
    return space


def said(space, *args, code=None):
    return " ".join(space.run(*args, code=code).output.split())


def project(space):
    return space.json("status")["projects"][0]


@pytest.mark.parametrize(
    ("refusing", "place"),
    [
        (denied, "."),
        (denied, "Agent Memory/shop"),
        (evicted, "Agent Memory/shop/Log"),
        (evicted, "Agent Memory/shop/Changes/Changes 2026-06 (shop).md"),
    ],
)
def test_a_vault_that_cannot_be_read_is_not_an_empty_one(synced, refusing, place):
    synced.write({"new.md": story("Disk alarm")})
    shutil.rmtree(synced.state / "projects")  # Search would answer from its index.
    before, path = synced.both(), synced.vault / place
    with refusing(path):
        for command in (
            "sync",
            "search lock",
            "history cron.md",
            "verify --repair",
            "restore --all",
            "status --cycles",
        ):
            output = said(synced, *command.split())
            assert str(path) in output and NEXT_STEPS[refusing] in output, command
        output = said(synced, "verify", code=1)
        assert output.count("fault:") <= 1 and NEXT_STEPS[refusing] in output
    assert synced.both() == before
    assert synced.sync()["cycle"] and synced.run("verify")


def test_a_denied_folder_elsewhere_in_the_vault_stops_nothing(synced):
    (synced.vault / "Diary").mkdir()
    with denied(synced.vault / "Diary"):
        assert synced.write({"new.md": story("Disk alarm")}).sync()["cycle"]
        assert synced.run("verify") and project(synced)["problem"] is None


def test_a_denied_memory_folder_is_neither_missing_nor_moved(synced):
    before = synced.both()
    with denied(synced.memory):
        for command in ("sync", "verify", "restore --all"):
            output = said(synced, *command.split(), code=1)
            assert str(synced.memory) in output and "Full Disk Access" in output, command
        status = synced.json("status")
    assert "Full Disk Access" in status["projects"][0]["problem"] and not status["notices"]
    assert synced.both() == before


@pytest.mark.parametrize(("refusing", "place"), [(denied, "ops"), (evicted, "ops/queue.md"), (evicted, "MEMORY.md")])
def test_a_note_that_cannot_be_read_is_not_a_deleted_one(synced, refusing, place):
    synced.write({"ops/queue.md": synced.read("ops/queue.md") + "\nNever drain the queue by hand.\n"})
    before = synced.both()
    with refusing(synced.memory / place):
        report = synced.sync()
    assert any(place in each["path"] and NEXT_STEPS[refusing] in each["text"] for each in report["notices"])
    assert not report["entries"] and synced.both()[0] == before[0]

    assert NEXT_STEPS[refusing] not in json.dumps(synced.sync())  # A download changes no stats, and is noticed.
    assert "Never drain" in synced.page("queue").read_text()


def test_a_pointer_into_a_denied_folder_is_not_called_dead(space):
    index = "- [Queue](ops/queue.md) — the job queue\n"
    space.write({"MEMORY.md": index, "ops/queue.md": "Never drain the queue by hand.\n"})
    with denied(space.memory / "ops"):
        report = space.sync()
    assert space.read("MEMORY.md") == index and set(kinds(report)) == {"skipped"}


@pytest.mark.parametrize(
    ("refusing", "place", "label"), [(denied, ".", "Failed"), (evicted, "Agent Memory/shop/Log", "Put off")]
)
def test_status_shows_what_stopped_the_service_although_the_terminal_has_access(synced, refusing, place, label):
    target = Target("shop", synced.vault, synced.memory)
    synced.write({"new.md": story("Disk alarm")})
    with refusing(synced.vault / place):
        assert worker.cycle(target).failed
    shown = said(synced, "status")
    assert label in shown and "in the background" in shown and NEXT_STEPS[refusing] in shown
    assert not worker.cycle(target).failed and project(synced)["setback"] is None


def test_status_shows_that_the_watcher_could_start_no_cycle(synced, monkeypatch):
    monkeypatch.setattr("sys.executable", str(synced.root / "removed-python"))
    watching = watcher.Watcher(lambda: [], lambda project, line: None)
    assert watching._cycle(Target("shop", synced.vault, synced.memory), "").failed
    assert "No cycle could be started" in project(synced)["setback"]["reason"]


def test_init_takes_no_other_vault_in_place_of_a_denied_one(tmp_path, monkeypatch):
    machine = Machine(tmp_path, monkeypatch)
    machine.add_project("shop")
    with denied(machine.vault):
        output = machine.run("init", "--yes", code=1)
    assert str(machine.vault) in output and "Full Disk Access" in output and not machine.state.projects()


def test_init_tells_of_denied_memory(tmp_path, monkeypatch):
    machine = Machine(tmp_path, monkeypatch)
    memory = machine.add_project("shop")
    with denied(memory):
        assert "Full Disk Access" in machine.run("init", "--dry-run", "--json", code=1)["projects"][0]["error"]
    with denied(machine.config / "projects"):
        assert "Full Disk Access" in machine.run("init", "--yes", code=1)
