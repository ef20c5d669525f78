"""Names on macOS and Windows, which ignore case, and of which Windows reserves some and limits the length."""

import errno
import os
import shutil

import pytest
from machine import Machine
from other_disks import also_spelt
from workspace import Workspace, kinds, planned, story

from vaultdream import errors
from vaultdream.notes import file_names
from vaultdream.storage.state import State

links = pytest.mark.posix("symbolic links")


@links
@pytest.mark.parametrize(("usual", "spelling"), [("Agent Memory", "Agent memory"), ("Agent Memory/shop", "Shop")])
def test_pages_stay_current_in_a_folder_that_is_spelt_otherwise(space, monkeypatch, usual, spelling):
    space.with_cron().sync()
    folder = space.vault / usual
    also_spelt(monkeypatch, folder.rename(folder.with_name(spelling)), folder.name)

    report = space.write({"queue.md": story("Queue stall") + "\nNever drain it by hand.\n"}).sync()

    assert "moved-page" not in kinds(report) and "Never drain" in space.page("queue").read_text()
    assert not [page for page in space.vault.rglob("*.md") if "part 2" in page.name]
    assert space.sync()["cycle"] is None and space.run("verify")


@links
def test_a_vault_and_a_memory_folder_may_be_typed_in_another_case(space, monkeypatch):
    space.with_cron().sync()
    known = State(space.state).projects()
    space.vault = also_spelt(monkeypatch, space.vault, "my vault")
    space.memory = also_spelt(monkeypatch, space.memory, "Memory")

    assert space.write({"queue.md": story("Queue stall")}).sync()["cycle"]
    space.run("init", "--yes")

    assert State(space.state).projects() == known and len(State(space.state).folders_of("shop")) == 1


def test_folders_that_the_disk_tells_apart_stay_apart(space):
    space.with_cron().sync()
    if (space.root / "Memory").exists():
        pytest.skip("needs a disk that tells case apart")
    other = Workspace(space.root, "blog", memory="Memory").write({"post.md": "Always proofread.\n"})
    other.sync()
    assert "Always proofread" in other.page("post").read_text()


def test_a_project_may_be_named_in_another_case(space):
    space.with_cron().sync()
    space.project = "Shop"
    assert space.write({"queue.md": story("Queue stall")}).sync()["project"] == "shop"
    assert list(State(space.state).projects()) == ["shop"] and space.run("verify")


@pytest.mark.parametrize("is_known", [True, False])
def test_another_folder_cannot_take_a_name_that_differs_only_in_case(space, is_known):
    space.with_cron().sync()
    if not is_known:
        shutil.rmtree(space.state)
    other = Workspace(space.root, "Shop", memory="other").with_cron()
    before = other.both()
    assert "shop" in other.run("sync", code=1).output
    assert other.both() == before and space.run("verify")


@pytest.mark.parametrize("pointer", ["- [Deploy](Deploy.md) — how to ship\n", "- [[Deploy]] — how to ship\n"])
def test_a_link_in_another_case_is_the_pointer_of_its_note(pointer):
    plan, notes = planned({"MEMORY.md": pointer, "deploy.md": "Always tag releases.\n"})
    assert notes["MEMORY.md"] == pointer and not plan.proposals


def test_of_two_notes_that_differ_in_case_a_link_leads_to_one():
    notes = {"deploy.md": "Always tag releases.\n", "Deploy.md": "Never ship on Fridays.\n"}
    index = planned({"MEMORY.md": "- [Deploy](Deploy.md) — when to ship\n", **notes})[1]["MEMORY.md"]
    assert index.count("(Deploy.md)") == index.count("(deploy.md)") == 1


def test_which_names_windows_reserves():
    assert all(map(file_names.is_reserved, ["aux", "CON", "nul.txt", "com1", "LPT²", "prn .md", "shop.", "shop "]))
    assert not any(map(file_names.is_reserved, ["auxiliary", "com10", "my con", "con (shop).md", "shop.js"]))


@pytest.mark.parametrize(
    ("name", "folder", "advice"), [("aux", "Memory", "project name"), ("shop", "Agents/con", "`folder`")]
)
def test_a_new_project_gets_no_folder_with_a_reserved_name(tmp_path, name, folder, advice):
    space = Workspace(tmp_path, name).with_cron()
    space.configure(f'folder = "{folder}"')
    before = space.both()
    output = space.run("sync", code=1).output
    assert "Windows allows no folder called" in output and advice in output and space.both() == before


@pytest.mark.posix("a folder with a reserved name")
def test_a_project_that_has_a_reserved_name_already_goes_on(tmp_path, monkeypatch):
    space = Workspace(tmp_path, "aux").with_cron()
    with monkeypatch.context() as patch:
        patch.setattr(file_names, "is_reserved", lambda name: False)
        space.sync()
    assert space.write({"queue.md": story("Queue stall")}).sync()["cycle"]


@pytest.mark.posix("a folder with a reserved name")
def test_init_neither_chooses_nor_renames_to_a_reserved_name(tmp_path, monkeypatch):
    machine = Machine(tmp_path, monkeypatch)
    machine.add_project("aux")
    machine.run("init", "--yes")
    (name,) = machine.state.projects()
    assert name != "aux"
    assert "Windows allows no" in machine.run("init", "--project", name, "--rename", "nul", "--yes", code=1)


def test_a_section_that_leaves_the_index_gets_no_reserved_name():
    sections = (
        f"## {title}\n" + "".join(f"- The {title} port {number} is wired to bay {number}.\n" for number in range(120))
        for title in ("Aux", "Con", "Prn")
    )
    made = planned({"MEMORY.md": "\n".join(sections)})[1].keys() - {"MEMORY.md"}
    assert made and not any(map(file_names.is_reserved, made))


@pytest.mark.posix("a fixed limit on paths")
def test_a_page_whose_path_is_too_long_is_named_and_costs_no_text(tmp_path):
    space = Workspace(tmp_path).with_cron().write({f"{'long-' * 20}name.md": story("Queue stall")})
    room = os.pathconf(tmp_path, "PC_PATH_MAX") - 120
    deep = tmp_path.joinpath(*["d" * 9] * ((room - len(str(tmp_path))) // 10))
    deep.mkdir(parents=True)
    short, space.vault = space.vault, space.vault.rename(deep / "V")

    output = " ".join(space.run("sync", code=None).output.split())

    assert "long-name" in output and "the path is too long" in output and "shorter path" in output
    space.vault = space.vault.rename(short)
    space.sync()
    assert "stale cache" in space.log() and space.run("verify")


def test_windows_calls_a_long_path_missing(monkeypatch):
    monkeypatch.setattr(errors, "LONG_PATH", 248)
    long, short = (errors.explained(OSError(errno.ENOENT, "No such file", "a" * length)) for length in (270, 100))
    assert "too long, at 270 characters" in long and "LongPathsEnabled" in long and "too long" not in short
