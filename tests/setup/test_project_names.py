"""A renamed project keeps its history, and its pages and links follow."""

import re

import pytest
from machine import NOTES, Machine, fill, put
from workspace import story, tree

from vaultdream.setup import project_names

RENAME = ("init", "--project", "shop", "--rename", "store")
BUGS = ("Login", "Export", "Upload", "Search", "Mail", "Print", "Backup")
MANY = {
    "MEMORY.md": NOTES["MEMORY.md"] + "- [Bugs](bugs.md) — old bugs\n",
    "bugs.md": "See [[cron]].\n\n"
    + "\n".join(story(f"{bug} failure", f"2026-03-0{day}") for day, bug in enumerate(BUGS, 1)),
}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return Machine(tmp_path, monkeypatch)


@pytest.fixture
def memory(machine):
    memory = machine.add_project("shop", NOTES | MANY)
    machine.run("init", "--yes")
    return memory


def entries(machine):
    return sorted(re.findall(rb"(?m)^\^vd-\w+", b"".join(tree(machine.vault).values())))


def test_pages_links_and_settings_follow_and_undo_still_works(machine, memory):
    put(machine.state.folder / "settings.toml", "[projects.shop]\n# Ann wants two weeks.\nkeep_days = 14\n")
    topic = machine.vault / "Agent Memory/shop/Topics/cron (shop).md"
    topic.write_text(topic.read_text() + "\nMy remark on [[bugs (shop)]] and the shop.\n")
    notes, pages, logged = tree(memory), tree(machine.vault), entries(machine)
    assert b"earlier items" in notes["bugs.md"]

    machine.run(*RENAME)
    assert tree(memory) == {path: data.replace(b"(shop)", b"(store)") for path, data in notes.items()}
    renamed = tree(machine.vault)
    assert set(renamed) == {path.replace("shop", "store") for path in pages}
    assert [path for path, data in renamed.items() if b"shop" in data and "Changes" not in path] == [
        "Agent Memory/store/Topics/cron (store).md"
    ]
    assert b"My remark on [[bugs (store)]] and the shop." in renamed["Agent Memory/store/Topics/cron (store).md"]
    assert machine.settings("store").keep_days == 14
    assert "# Ann wants two weeks." in (machine.state.folder / "settings.toml").read_text()
    machine.run("verify")
    assert "!" not in machine.run("sync") and tree(machine.vault) == renamed and entries(machine) == logged
    assert "(store)" in machine.run("search", "cron", "--json")["results"][0]["link"].replace("%28store%29", "(store)")

    machine.run("undo")
    assert tree(memory) == {path: text.encode() for path, text in (NOTES | MANY).items()}


def test_a_story_that_comes_back_keeps_its_entry(machine, memory):
    logged = entries(machine)
    machine.run(*RENAME)
    machine.run("init", "--project", "store", "--rename", "Market")
    fill(memory, {"cron.md": NOTES["cron.md"]})
    machine.run("sync")
    assert "(Market)#^vd-" in (memory / "cron.md").read_text()
    assert entries(machine) == logged


def test_the_old_name_starts_no_second_history_and_can_be_had_back(machine, memory):
    notes = tree(memory)
    machine.run(*RENAME)
    said = machine.run("sync", "--project", "shop", "--vault", machine.vault, "--memory", memory, code=1)
    assert "is called store now" in said
    machine.run("init", "--project", "store", "--rename", "shop")
    assert tree(memory) == notes
    machine.run("verify")


def test_the_users_own_pages_are_named_and_not_written(machine, memory):
    diary = put(machine.vault / "Diary.md", "Read [[Overview (shop)]].\n")
    files = machine.files()
    assert machine.run(*RENAME, "--dry-run", "--json")["linking"] == [str(diary)]
    assert machine.files() == files
    assert "Diary.md" in machine.run(*RENAME)
    assert diary.read_text() == "Read [[Overview (shop)]].\n"


@pytest.mark.parametrize("name", ["toy", "TOY", "shop", "a/b", "../up", "", "x|y"])
def test_a_name_that_is_taken_or_unusable_changes_nothing(machine, memory, name):
    machine.add_project("toy")
    machine.run("init", "--yes")
    notes, pages = tree(memory), tree(machine.vault)
    machine.run("init", "--project", "shop", "--rename", name, code=1)
    assert (tree(memory), tree(machine.vault)) == (notes, pages)


def test_no_cycle_runs_on_a_project_that_is_half_renamed(machine, memory, monkeypatch):
    def fail(*args):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(project_names, "_rename_state", fail)
        machine.run(*RENAME, code=1)
    assert "--rename store` finishes it" in machine.run("status")
    assert "--rename store` finishes it" in machine.run("sync", code=1)
    machine.run(*RENAME)
    machine.run("verify")
