"""Several machines write to one project."""

import os
import shutil
import subprocess

import pytest
from faults import CAN_KILL, interrupted
from several_machines import Simulation
from windows import require_git
from workspace import Workspace, kinds, story, tree

FACTS = "The oven is gas.\n\nThe van is blue.\n\nThe till is new.\n"
INDEX = "- [Shop](shop.md) — the shop\n"
SECRET = "The till password is: Zq81-hunterWx7\n"


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda handle: None)


def on_the_vault_of(first, name):
    other = Workspace(first.root.parent / name)
    other.vault, other.folder = first.vault, first.folder
    return other


@pytest.fixture
def desk(tmp_path):
    first = Workspace(tmp_path / "desk").write({"MEMORY.md": INDEX, "shop.md": FACTS})
    first.sync()
    return first


@pytest.fixture
def laptop(desk):
    second = on_the_vault_of(desk, "laptop")
    second.run("join")
    return second


def settle(*machines):
    for machine in machines * 2:
        machine.sync()
    for machine in machines:
        machine.run("verify")


def change(machine, old, new):
    assert old in machine.read("shop.md")
    machine.write({"shop.md": machine.read("shop.md").replace(old, new)})


def pruned_story(machine):
    machine.write({"shop.md": FACTS + "\n" + story("Slow cart")}).sync()
    (entry,) = machine.entry_ids()
    return entry


def test_joining_fills_a_missing_folder_and_its_preview_writes_nothing(desk):
    second = on_the_vault_of(desk, "laptop")
    second.memory.rmdir()
    before = tree(desk.root.parent)
    assert second.json("join", "--dry-run")["changed"] == ["MEMORY.md", "shop.md"]
    assert tree(desk.root.parent) == before
    second.run("join")
    assert tree(second.memory) == tree(desk.memory)
    assert kinds(second.json("join")) == kinds(desk.json("join")) == ["nothing"]


def test_joining_merges_the_notes_that_are_there(desk):
    second = on_the_vault_of(desk, "laptop").write({"shop.md": "The oven is gas.\n\nThe door sticks.\n"})
    second.run("join")
    settle(desk, second)
    assert tree(second.memory) == tree(desk.memory)
    assert sorted(filter(None, desk.read("shop.md").split("\n"))) == sorted(
        [*filter(None, FACTS.split("\n")), "The door sticks."]
    )


def test_a_project_that_the_vault_lacks_cannot_be_joined(space):
    assert "no record of a project" in space.run("join", code=1).output
    assert not tree(space.vault)


def test_a_machine_that_has_not_joined_is_refused_even_before_the_first_machines_pages_arrive(desk, laptop):
    third = on_the_vault_of(desk, "server").write({"shop.md": FACTS})
    assert "vaultdream join" in third.run("sync", code=1).output
    desk.page("Changes 2026-06").unlink()
    before = third.both()
    assert "vaultdream join" in third.run("sync", code=1).output
    assert "not arrived" in third.run("join", code=1).output
    assert third.both() == before


def test_a_clash_keeps_both_versions_and_goes_to_review(desk, laptop):
    change(desk, "blue", "red")
    change(laptop, "blue", "green")
    desk.sync()
    assert "conflict" in kinds(laptop.sync())
    settle(desk, laptop)
    assert desk.read("shop.md") == laptop.read("shop.md") == FACTS.replace("blue.", "red.\nThe van is green.")
    assert "The van is green" in desk.page("Review").read_text()


def test_a_deletion_travels_with_its_text_in_the_log_and_does_not_echo(desk, laptop):
    change(desk, "The van is blue.\n", "The van is blue.\n\nDeliveries come at dawn on Mondays.\n")
    desk.sync()
    laptop.sync()
    change(desk, "\nDeliveries come at dawn on Mondays.\n", "")
    settle(desk, laptop)
    assert desk.read("shop.md") == laptop.read("shop.md") == FACTS
    assert laptop.log().count("> Deliveries come at dawn") == 1


def test_a_renamed_note_keeps_its_topic_page(desk, laptop):
    (desk.memory / "shop.md").rename(desk.memory / "store.md")
    settle(desk, laptop)
    assert tree(laptop.memory) == tree(desk.memory)
    assert len(list((desk.folder / "Topics").iterdir())) == 2


@pytest.mark.parametrize("command", ["undo", "restore"])
def test_text_that_was_brought_back_is_not_pruned_elsewhere(desk, laptop, command):
    entry = pruned_story(desk)
    laptop.sync()
    assert "stale cache" not in laptop.read("shop.md")
    desk.run("undo") if command == "undo" else laptop.run("restore", entry)
    settle(desk, laptop)
    assert desk.read("shop.md") == laptop.read("shop.md") == FACTS + "\n" + story("Slow cart")


def test_a_note_that_was_deleted_before_the_join_can_be_restored(desk):
    desk.write({"bins.md": "The bins go out on Fridays.\n"}).sync()
    (desk.memory / "bins.md").unlink()
    desk.sync()
    second = on_the_vault_of(desk, "laptop")
    second.run("join")
    second.run("restore", *desk.entry_ids())
    settle(second, desk)
    assert desk.read("bins.md") == "The bins go out on Fridays.\n"


def test_a_merge_cannot_be_undone(desk):
    second = on_the_vault_of(desk, "laptop")
    assert "other machines" in second.run("undo", second.json("join")["cycle"], code=1).output


def test_a_rejection_holds_on_the_other_machine(desk, laptop):
    for machine in (desk, laptop):
        machine.configure("review_all = true")
    (proposal,) = desk.write({"shop.md": FACTS + "\n" + story("Slow cart")}).sync()["proposals"]
    assert laptop.sync()["proposals"]
    desk.run("review", "--reject", proposal["id"])
    assert not laptop.sync()["proposals"]


@pytest.mark.parametrize("has_heard_of_the_pruning", [True, False])
def test_what_one_machine_forgets_all_forget(desk, laptop, has_heard_of_the_pruning):
    desk.write({"shop.md": FACTS + "\n" + story("Slow cart")}).sync("--include", "rescue")
    laptop.sync("--include", "rescue")
    desk.sync()
    if has_heard_of_the_pruning:
        laptop.sync()
    desk.run("forget", "--yes", *desk.entry_ids())
    settle(laptop, desk)
    assert tree(laptop.memory) == tree(desk.memory)
    for machine in (desk, laptop):
        assert "slow cart" not in (machine.everything_but_memory() + machine.read("shop.md")).lower()


def test_a_line_that_was_deleted_and_forgotten_leaves_the_other_memory_too(desk, laptop):
    change(desk, "The van is blue.\n", "")
    desk.sync()
    desk.run("forget", "--yes", *desk.entry_ids())
    settle(laptop, desk)
    assert laptop.read("shop.md") == desk.read("shop.md")
    assert "van is blue" not in laptop.everything_but_memory()


def test_forgetting_a_note_takes_no_text_out_of_any_memory(desk, laptop):
    desk.run("forget", "--yes", "shop.md")
    settle(laptop, desk)
    assert laptop.read("shop.md") == desk.read("shop.md") == FACTS
    assert "van is blue" not in laptop.everything_but_memory()


def test_a_secret_stays_where_it_is_while_the_lines_around_it_change(desk, laptop):
    change(desk, "The van is blue.\n", f"The van is blue.\n{SECRET}")
    settle(desk, laptop)
    assert laptop.read("shop.md") == FACTS
    change(laptop, "blue", "red")
    settle(laptop, desk)
    assert desk.read("shop.md") == FACTS.replace("blue.\n", f"red.\n{SECRET}")
    assert not any(b"hunterWx7" in data for data in tree(desk.vault).values())


@pytest.mark.parametrize(
    "hidden",
    [FACTS.replace("The van is blue.", "<private>The van is blue.</private>"), f"---\nprivate: true\n---\n{FACTS}"],
)
def test_making_text_private_neither_deletes_nor_masks_it_elsewhere(desk, laptop, hidden):
    desk.write({"shop.md": hidden})
    settle(desk, laptop)
    assert laptop.read("shop.md") == FACTS
    change(laptop, "new", "old")
    settle(laptop, desk)
    assert desk.read("shop.md").count("The van is blue.") == 1


def test_a_record_that_has_arrived_in_part_changes_nothing(desk, laptop):
    page = desk.page("Changes 2026-06")
    change(desk, "The van is blue.\n\n", "")
    desk.sync()
    whole = page.read_bytes()
    for size in range(0, len(whole) - 20, len(whole) // 12):
        page.write_bytes(whole[:size])
        laptop.sync()
        assert laptop.read("shop.md") == FACTS
    page.write_bytes(whole)
    laptop.sync()
    assert laptop.read("shop.md") == desk.read("shop.md")


def test_an_edit_on_a_topic_page_that_two_machines_carry_in_stands_once(desk, laptop):
    desk.edit_page("shop", "The van is blue.", "The van is blue.\n\nThe door sticks in wet weather.")
    edited = desk.page("shop").read_bytes()
    desk.sync()
    desk.page("shop").write_bytes(edited)
    settle(laptop, desk)
    assert (
        laptop.read("shop.md")
        == desk.read("shop.md")
        == FACTS.replace("blue.", "blue.\n\nThe door sticks in wet weather.")
    )


@pytest.mark.parametrize("name", ["2026-03-02 (*).md", "Agent Memory.md"])
def test_a_conflict_copy_goes_unless_the_user_typed_in_it(desk, laptop, name):
    pruned_story(desk)
    page = next(desk.vault.rglob(name))
    plain, typed = (page.with_name(f"{page.stem}.sync-conflict-20260101-00000{n}-ABC.md") for n in (1, 2))
    plain.write_text(page.read_text())
    typed.write_text(page.read_text() + "\nMy own remark.\n")
    laptop.sync()
    assert not plain.exists()
    assert "My own remark." in typed.read_text()


def test_a_joined_machine_keeps_its_chain_after_losing_its_state_or_moving_its_folder(desk, laptop):
    shutil.rmtree(laptop.state)
    change(laptop, "blue", "red")
    settle(laptop, desk)
    laptop.memory = laptop.memory.rename(laptop.root / "moved")
    laptop.run("sync", code=1)
    laptop.sync("--adopt")
    change(laptop, "gas", "electric")
    settle(laptop, desk)
    assert desk.read("shop.md") == FACTS.replace("blue", "red").replace("gas", "electric")


def test_a_further_machines_pages_name_format_2_for_older_versions_to_refuse(desk, laptop):
    (page,) = (desk.folder / "Changes").glob("Changes 2026-06 m*")
    assert "\n> ```text\n> vaultdream 2 " in page.read_text()


@pytest.mark.parametrize("at", range(2, 90, 11))
def test_a_join_that_was_killed_can_be_run_again(desk, at):
    second = on_the_vault_of(desk, "laptop").write({"bins.md": "The bins go out on Fridays.\n"})
    interrupted(second, ["join"], at, kill=CAN_KILL)
    second.run("join")
    settle(second, desk)
    assert tree(second.memory) == tree(desk.memory)
    assert (desk.read("shop.md"), desk.read("bins.md")) == (FACTS, "The bins go out on Fridays.\n")


@pytest.mark.slow
def test_two_homes_converge_through_a_git_remote(tmp_path):
    require_git()

    def git(machine, *args):
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        subprocess.run(["git", *who, *args], cwd=machine.vault, check=True, capture_output=True)

    def share(machine):
        git(machine, "add", "-A")
        git(machine, "commit", "--allow-empty", "-m", "Sync")
        git(machine, "pull", "--no-rebase", "--no-edit", "--allow-unrelated-histories", "origin", "main")
        git(machine, "push", "origin", "main")

    first, second = (Workspace(tmp_path / name) for name in ("desk", "laptop"))
    git(first, "init", "--bare", "-b", "main", str(tmp_path / "remote"))
    for machine in (first, second):
        git(machine, "init", "-b", "main")
        git(machine, "remote", "add", "origin", str(tmp_path / "remote"))
        git(machine, "config", "merge.keep.driver", "true")
    (first.vault / ".gitattributes").write_text('"Agent Memory/**" merge=keep\n')
    first.write({"MEMORY.md": INDEX, "shop.md": FACTS + "\n" + story("Slow cart")}).sync("--include", "rescue")
    git(first, "add", "-A")
    git(first, "commit", "-m", "Start")
    git(first, "push", "origin", "main")
    share(second)
    second.run("join")
    change(first, "The oven is gas.\n", f"The oven is gas.\n\n{story('Cold oven')}\n## Vans\n")
    change(second, "The till is new.\n", f"The till is new.\n\n{story('Stuck till')}")
    for _ in range(3):
        for machine in (first, second):
            machine.sync()
        for machine in (first, second, first):
            share(machine)
    assert tree(first.memory) == tree(second.memory)
    assert first.read("shop.md").count("|story]]") == len(first.entry_ids()) == 3
    before = tree(first.vault)
    settle(first, second)
    assert tree(first.vault) == tree(second.vault) == before


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 14])
def test_three_machines_on_a_careless_sync_service_lose_nothing(tmp_path, seed):
    assert Simulation(tmp_path, seed).run(steps=120)["conflicts"]
