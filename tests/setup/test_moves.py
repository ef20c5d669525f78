"""A project that has moved is noticed, and goes on in its new place with the same history."""

import os
import shutil
import subprocess

import pytest
from click.testing import CliRunner
from faults import CAN_KILL, interrupted
from machine import NOTES, Machine, fill
from windows import require_git
from workspace import tree

from vaultdream.agents import machine as this_machine
from vaultdream.agents.origin import Identity
from vaultdream.agents.repository.git import Git
from vaultdream.cli import main
from vaultdream.setup import moves


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return Machine(tmp_path, monkeypatch)


def git(folder, *args):
    require_git()
    subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *args], cwd=folder, check=True)


def repository(machine, name, notes=NOTES):
    memory = machine.add_project(name, notes)
    git(machine.home / name, "init", "-q")
    git(machine.home / name, "commit", "-q", "--allow-empty", "-m", f"Start {name}")
    return memory


@pytest.fixture
def old(machine):
    """The memory folder of a repository that has been set up and pruned."""
    memory = repository(machine, "code/shop")
    machine.run("init", "--yes")
    return memory


def copy(machine, name, notes=None):
    shutil.copytree(machine.home / "code/shop", machine.home / name)
    return machine.add_project(name, notes or {})


def move(machine, name="work/store", notes=None):
    memory = copy(machine, name, notes)
    (machine.home / "code/shop").rename(machine.root / "discarded")
    return memory


def memories(machine):
    return {name: target.memory for name, target in machine.state.projects().items()}


def test_a_moved_repository_is_named_and_carried_over_with_its_history(machine, old):
    (old / "chart.png").write_bytes(b"\x89PNG\0")
    new, before = move(machine), tree(old)
    for command in ("status", "sync"):
        assert f"to {machine.home / 'work/store'} (the same repository)" in machine.run(command)
    files = machine.files()
    assert "has moved" in machine.run("init", "--dry-run")
    assert machine.files() == files

    machine.run("init", "--yes")
    assert memories(machine) == {"shop": new}
    assert tree(new) == tree(old) == before
    assert (new / "cron.md").stat().st_mtime == (old / "cron.md").stat().st_mtime
    assert "!" not in machine.run("status") and "new memory folder" not in machine.run("sync")
    machine.run("undo")
    assert (new / "cron.md").read_text() == NOTES["cron.md"]
    machine.run("verify")


def test_notes_written_in_the_new_place_are_merged(machine, old):
    written = {
        "MEMORY.md": "- [Tax](tax.md) — rounding\n",
        "tax.md": "Round tax per line.\n",
        "cron.md": "---\ndescription: Times of the jobs\n---\n\nBackups run at two.\n",
    }
    new = move(machine, notes=written)
    (result,) = machine.run("init", "--yes", "--json")["moves"]
    assert result["merged"] == ["MEMORY.md", "cron.md"]
    assert (new / "MEMORY.md").read_text() == NOTES["MEMORY.md"] + written["MEMORY.md"]
    assert (new / "tax.md").read_text() == written["tax.md"]
    cron = (new / "cron.md").read_text()
    assert cron.startswith((old / "cron.md").read_text())
    assert "Backups run at two." in cron and "Times of the jobs" in cron


def test_a_private_namesake_is_not_merged_into_a_note_that_is_copied(machine, old):
    private = "---\nprivate: true\n---\n\nThe landlord is called Okonkwo.\n"
    new = move(machine, notes={"cron.md": private})
    machine.run("init", "--yes")
    assert (new / "cron.md").read_text() == private
    assert (new / "cron-moved.md").read_text() == (old / "cron.md").read_text()
    assert not any(b"Okonkwo" in data for data in tree(machine.vault).values())


def test_moving_back_does_not_bring_stale_notes_back(machine, old):
    new = move(machine)
    machine.run("init", "--yes")
    fill(new, {"cron.md": "Jobs now run from the queue.\n"})
    (machine.home / "work/store").rename(machine.home / "code/shop")
    machine.run("init", typed=["y", "n"])
    assert memories(machine) == {"shop": old}
    assert (old / "cron.md").read_text() == "Jobs now run from the queue.\n"


def test_init_in_the_new_place_finds_it_before_the_agent_has_been_there(machine, old, monkeypatch):
    root = (machine.home / "code/shop").rename(machine.home / "store")
    assert "run `vaultdream init` in its new place" in machine.run("status")
    monkeypatch.chdir(root)
    machine.run("init", "--yes")
    assert tree(machine.memory_of(root)) == tree(old)
    assert memories(machine) == {"shop": machine.memory_of(root)}


def test_a_copy_is_no_move_and_is_not_searched_for(machine, old, monkeypatch):
    clone = copy(machine, "code/trial", NOTES)
    with monkeypatch.context() as patch:
        patch.setattr(Git, "run", lambda *args, **options: pytest.fail("git was run"))
        patch.setattr("vaultdream.agents.claude_roots._written_down", lambda: pytest.fail("transcripts were read"))
        assert moves.find(machine.state) == []
    machine.run("init", "--yes")
    assert memories(machine) == {"shop": old, "trial": clone}


def test_of_two_places_the_user_chooses(machine, old):
    first, second = copy(machine, "a/shop", {"one.md": "One.\n"}), move(machine, "b/shop", {"two.md": "Two.\n"})
    said = machine.run("init", "--yes")
    assert f"--memory {first}" in said.replace("'", "") and memories(machine) == {"shop": old}
    machine.run("init", typed=["2", "n", "n"])
    assert memories(machine) == {"shop": second}
    assert tree(first) == {"one.md": b"One.\n"}


def test_a_repository_on_an_unmounted_drive_has_not_moved(machine, monkeypatch):
    memory, drive, is_mount = repository(machine, "code/shop"), machine.home / "code", os.path.ismount
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: path == drive or is_mount(path))
        machine.run("init", "--yes")
    new = move(machine)
    assert f"The drive {drive} is not mounted" in machine.run("init", "--yes")
    assert memories(machine) == {"shop": memory}
    machine.run("init", "--yes", "--project", "shop", "--memory", new)
    assert memories(machine) == {"shop": new}


def test_a_folder_name_alone_is_not_enough_for_yes(machine):
    memory = machine.add_project("code/shop")
    machine.run("init", "--yes")
    move(machine, "work/shop", {"tax.md": "Round tax per line.\n"})
    assert "the same folder name" in machine.run("init", "--yes")
    assert memories(machine) == {"shop": memory}


@pytest.mark.parametrize("leaves_a_link", [False, pytest.param(True, marks=pytest.mark.posix("symbolic links"))])
def test_a_moved_memory_folder_is_known_by_its_notes(machine, old, leaves_a_link):
    new = old.rename(machine.home / "brain")
    if leaves_a_link:
        old.symlink_to(new)
    other = fill(machine.home / "other", {"MEMORY.md": "- Use tabs.\n"})
    machine.run("init", "--yes", "--memory", other)
    machine.run("init", "--yes", "--memory", new)
    assert memories(machine) == {"shop": new, "other": other}
    machine.run("verify", "--project", "shop")


def test_notes_that_went_with_the_old_place_come_from_the_vault(machine, old):
    notes, new = tree(old), move(machine)
    shutil.rmtree(old)
    machine.run("init", "--yes")
    assert tree(new) == notes


def test_a_project_that_another_machine_took_over_is_not_taken_back(machine, old, monkeypatch):
    new = move(machine)
    monkeypatch.setattr(this_machine, "machine", lambda: "another")
    assert "not carried over" in machine.run("init", "--yes", code=1)
    assert not new.exists()


def on_another_machine(machine, old, notes):
    """Return the memory folder of a clone, on a machine that has only the vault."""
    clone = move(machine, "laptop/checkout", notes)
    shutil.rmtree(old), shutil.rmtree(machine.state.folder)
    machine.monkeypatch.setattr(this_machine, "machine", lambda: "another")
    return clone


def test_yes_names_a_project_to_join_and_starts_no_second_history(machine, old):
    clone = on_another_machine(machine, old, {"tax.md": "Round tax per line.\n"})
    assert "vaultdream join --project shop" in machine.run("init", "--yes")
    assert [offer["name"] for offer in machine.run("init", "--yes", "--json")["joins"]] == ["shop"]
    assert memories(machine) == {}
    machine.run("init", "--yes", "--project", "checkout", "--memory", clone)
    assert memories(machine) == {"checkout": clone}


@pytest.mark.parametrize("own", [{}, {"tax.md": "Round tax per line.\n"}])
def test_init_offers_to_join_the_project_of_a_clone(machine, old, own):
    notes, clone = tree(old), on_another_machine(machine, old, own)
    before = tree(machine.vault)
    assert "Join the project?" in machine.run("init", typed=["n"])
    assert memories(machine) == {} and tree(machine.vault) == before
    machine.run("init", typed=["y", "n"])
    assert memories(machine) == {"shop": clone}
    assert tree(clone) == notes | {name: text.encode() for name, text in own.items()}


def test_join_needs_no_options_in_a_clone(machine, old, monkeypatch):
    notes, clone = tree(old), on_another_machine(machine, old, {})
    monkeypatch.chdir(machine.home / "laptop/checkout")
    machine.run("join")
    assert memories(machine) == {"shop": clone} and tree(clone) == notes
    assert "keeps its name" in machine.run("init", "--project", "shop", "--rename", "store", code=1)


def test_a_machine_that_has_joined_keeps_its_own_record_after_a_move(machine, old):
    clone = on_another_machine(machine, old, {})
    machine.run("init", typed=["y", "n"])
    records = {path: path.read_bytes() for path in machine.vault.rglob("Changes*.md")}
    (machine.home / "laptop/checkout").rename(machine.home / "laptop/shop")
    new = machine.add_project("laptop/shop", {})
    machine.run("init", "--yes")
    assert memories(machine) == {"shop": new} and tree(new) == tree(clone)
    first_machines = min(records, key=lambda path: len(path.name))
    assert set(machine.vault.rglob("Changes*.md")) == set(records)
    assert first_machines.read_bytes() == records[first_machines]
    machine.run("verify")


def test_a_remote_is_known_however_it_is_reached(machine):
    repository(machine, "shop")

    def identity(address):
        git(machine.home / "shop", "config", "remote.origin.url", address)
        return Identity.of(machine.home / "shop")

    spellings = (
        "git@example.org:ann/shop.git",
        "https://ann:pw@example.org/ann/shop/",
        "ssh://example.org:22/ann/shop",
    )
    (own,) = set(map(identity, spellings))
    fork = identity("git@example.org:bob/shop.git")
    assert own.is_related_to(fork) and not own.is_same_as(fork)


class Runner:
    """What `faults.interrupted` needs of a machine."""

    def __init__(self, machine):
        self.machine = machine

    def run(self, *args, code):
        self.machine.run(*args)


def after_each_kill(machine, args, step):
    """Kill a command at every so many calls to the disk, each time from the same start."""
    start = shutil.copytree(machine.root, machine.root.with_name(f"{machine.root.name}-start"), symlinks=True)
    for at in range(0, 10_000, step):
        if not interrupted(Runner(machine), args, at, kill=True):
            assert at > step
            return
        yield
        for folder in (machine.home, machine.config, machine.state.folder):
            shutil.rmtree(folder)
            shutil.copytree(start / folder.name, folder, symlinks=True)


STEP = 13


@pytest.mark.slow
@pytest.mark.skipif(not CAN_KILL, reason="needs fork")
def test_a_carrying_that_was_killed_is_finished_by_running_it_again(machine, old):
    new, cron = move(machine, notes={"cron.md": "Backups run at two.\n"}), (old / "cron.md").read_text()
    for _ in after_each_kill(machine, ("init", "--yes"), STEP):
        CliRunner().invoke(main, ["sync"])  # A watcher may get there first.
        machine.run("init", "--yes")
        machine.run("sync")
        assert memories(machine) == {"shop": new}
        assert (new / "cron.md").read_text() == f"{cron}\nBackups run at two.\n"
        machine.run("verify")


@pytest.mark.slow
@pytest.mark.skipif(not CAN_KILL, reason="needs fork")
def test_a_rename_that_was_killed_is_finished_by_running_it_again(machine, old):
    rename, cron = ("init", "--project", "shop", "--rename", "store"), (old / "cron.md").read_text()
    for _ in after_each_kill(machine, rename, STEP):
        machine.run(*rename)
        assert (old / "cron.md").read_text() == cron.replace("(shop)", "(store)")
        assert not [path for path in tree(machine.vault) if "shop" in path]
        machine.run("verify")
        machine.run("undo")
        assert (old / "cron.md").read_text() == NOTES["cron.md"]
