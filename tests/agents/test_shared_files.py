"""Files that are not only this project's: conflict copies, what lies behind a link, and the user's own vault."""

import os
import shutil
import subprocess
import sys

import pytest
from machine import put
from workspace import Workspace, kinds, tree

from vaultdream.cycle import sync
from vaultdream.planner.options import Options
from vaultdream.storage.state import Target

RULES = "# Hives\n\n- Never open a hive in the rain.\n- Always light the smoker before lifting a lid.\n"
SWARM = (
    "## Swarm in the orchard — RESOLVED 2026-05-11\nThe colony swarmed at noon and landed high in the pear tree.\n"
    "Borrowed a ladder from the neighbours and waited until the cluster had settled.\n"
    "Moved it into a skep and rehoused it that evening.\n"
)
INDEX = "- [Hives](hives.md) — handling\n"
links = pytest.mark.posix("symbolic links")


@pytest.fixture
def hives(space):
    space.write({"MEMORY.md": INDEX, "hives.md": RULES}).sync()
    return space


@pytest.mark.parametrize(
    "name",
    [
        "hives.sync-conflict-20260601-101500-ABCDEFG.md",
        "hives (Mira's conflicted copy 2026-06-01).md",
        "hives (In Konflikt stehende Kopie von Mira 2026-06-01).md",
        "hives (conflicted copy 2026-06-01 101500).md",
        "hives (Conflicted copy Phone 202606011015).md",
        "hives_conflict-20260601-101500.md",
        "hives (SFConflict mira 2026-06-01-10-15-00).md",
        "hives_STUDIO_Jun-01-101500-2026_Conflict.md",
        "hives 2.md",
        "hives (1).md",
        "hives [conflicted].md",
        "hives-DESKTOP-4F7H2LQ.md",
        "hives-Mira’s MacBook Air.md",
        "hives-miras-laptop.md",
        "hives - Copy.md",
        "hives_REMOTE_4711.md",
    ],
)
def test_a_conflict_copy_is_told_of_and_neither_note_changes(hives, name):
    before = tree(hives.write({name: f"{RULES}- Feed syrup in autumn.\n"}).memory)

    report = hives.sync()

    assert tree(hives.memory) == before and not report["proposals"]
    assert [notice["path"] for notice in report["notices"] if "conflict copy" in notice["text"]] == [name]


def test_a_note_in_a_copied_folder_is_a_conflict_copy(space):
    report = space.write({"MEMORY.md": "See bees/hives.md.\n", "bees/hives.md": RULES, "bees 2/hives.md": RULES}).sync()

    assert not report["changed"] and "copy of bees/hives.md" in report["notices"][0]["text"]


@pytest.mark.parametrize("name", ["hives 2.md", "hives-EU.md", "hives (old).md", "frames 2.md"])
def test_a_note_that_is_only_named_like_a_copy_is_a_note(hives, name):
    hives.write({name: "# Hives\n\n- Never open a hive in the rain.\n\nThe other site lies behind the old mill.\n"})
    hives.write({"hives.md": f"{RULES}- Wear the veil at all times.\n"})

    assert "skipped" not in kinds(hives.sync())
    assert "behind the old mill" in hives.page(name[:-3]).read_text()


@pytest.mark.parametrize("text", [SWARM, f"Hive four is the calm one.\n\n{SWARM}"])
def test_a_copy_stays_a_copy_once_its_original_is_pruned(space, text):
    space.write({"MEMORY.md": INDEX, "hives.md": text, "hives 2.md": SWARM}).sync()
    assert "skep" in space.log()

    assert space.sync(at="2026-06-27T12:00:00+00:00")["cycle"] is None
    assert space.read("hives 2.md") == SWARM


def test_text_that_is_left_only_in_a_conflict_copy_is_rescued(hives):
    hives.write({"hives (1).md": RULES, "hives.md": "# Hives\n\n- Never open a hive in the rain.\n"}).sync()

    assert "light the smoker" in hives.log()


@pytest.fixture
def common(space):
    (space.root / "common").mkdir()
    (space.root / "common/swarms.md").write_text(SWARM)
    return space.root / "common"


@links
@pytest.mark.parametrize(("link", "path"), [("swarms.md", "swarms.md"), ("club", "club/swarms.md")])
def test_what_lies_behind_a_link_is_mirrored_and_not_pruned(space, common, link, path):
    (space.memory / link).symlink_to(common / link if link == path else common)

    report = space.write({"MEMORY.md": f"- [Swarms]({path}) — catching them\n"}).sync()

    assert kinds(report) == ["shared"] and not report["changed"] and (common / "swarms.md").read_text() == SWARM
    assert "pear tree" in space.page("swarms").read_text()
    (common / "swarms.md").write_text("Swarms come in May.\n")
    space.sync()
    assert "come in May" in space.page("swarms").read_text() and "pear tree" in space.log()


@links
def test_a_change_behind_a_linked_folder_ends_a_rest(hives, common):
    target = Target(hives.project, hives.vault, hives.memory)
    (hives.memory / "club").symlink_to(common)
    assert not sync.is_needless(target, Options())
    hives.sync()
    hives.sync()
    assert sync.is_needless(target, Options())

    (common / "swarms.md").write_text("Swarms come in May.\n")

    assert not sync.is_needless(target, Options())


@links
def test_a_note_that_a_link_in_the_folder_leads_to_is_not_pruned_either(space):
    (space.write({"MEMORY.md": "See swarms.md and latest.md.\n", "swarms.md": SWARM}).memory / "latest.md").symlink_to(
        "swarms.md"
    )

    assert not space.sync()["changed"]


@links
def test_notes_behind_a_link_that_leads_nowhere_are_not_taken_for_deleted(hives, common):
    (hives.memory / "club").symlink_to(common)
    hives.sync()
    common.rename(common.with_name("unmounted"))

    report = hives.sync()

    assert not report["entries"] and "leads nowhere" in report["notices"][0]["text"]


@links
def test_links_that_loop_or_lead_to_our_pages_are_not_followed(hives, common):
    for name, target in {"self": hives.memory, "up": hives.root, "pages": hives.folder, "knot": "knot"}.items():
        (hives.memory / name).symlink_to(target)
    (hives.memory / "page.md").symlink_to(hives.page("hives"))
    (hives.memory / "club").symlink_to(common)
    (common / "again").symlink_to(common)

    hives.sync()

    assert sorted(page.name.split()[0] for page in hives.folder.glob("Topics/*")) == ["MEMORY", "hives", "swarms"]


@links
def test_a_story_can_be_restored_to_a_note_that_has_become_a_link(space, common):
    space.write({"MEMORY.md": "See swarms.md.\n", "swarms.md": SWARM}).sync()
    shutil.move(space.memory / "swarms.md", common / "swarms.md")
    (space.memory / "swarms.md").symlink_to(common / "swarms.md")

    space.run("undo")

    assert (common / "swarms.md").read_text() == SWARM and (space.memory / "swarms.md").is_symlink()


@links
def test_the_memory_folder_itself_may_be_a_link(space):
    (space.write({"MEMORY.md": INDEX, "hives.md": SWARM}).root / "link").symlink_to(space.memory)
    space.memory = space.root / "link"

    assert "hives.md" in space.sync()["changed"]


@links
@pytest.mark.parametrize("target", ["drive", "My Vault/Archive"])
@pytest.mark.parametrize("link", ["Agent Memory", "Agent Memory/shop", "Agent Memory/shop/Log"])
def test_our_folder_in_the_vault_may_be_a_link(space, link, target):
    (space.root / target).mkdir()
    (space.vault / link).parent.mkdir(parents=True, exist_ok=True)
    (space.vault / link).symlink_to(space.root / target)

    assert not space.write({"MEMORY.md": INDEX, "hives.md": SWARM}).sync()["notices"]

    assert b"pear tree" in b"".join(tree(space.root / target).values())
    assert space.sync(at="2026-06-27T12:00:00+00:00")["cycle"] is None and not space.json("verify")["notices"]
    space.run("undo")
    assert space.read("hives.md") == SWARM


@links
def test_a_link_to_our_folder_that_leads_nowhere_stops_the_sync(space):
    (space.vault / "Agent Memory").symlink_to(space.root / "drive")

    said = space.write({"hives.md": SWARM}).run("sync", code=1).stderr

    assert f"is a link to {space.root / 'drive'}, which is missing" in said and not (space.root / "drive").exists()


@pytest.mark.parametrize("args", [("sync",), ("sync", "--dry-run"), ("init", "--yes")])
def test_a_vault_inside_the_memory_folder_is_refused(tmp_path, args):
    space = Workspace(tmp_path / "notes", memory=".").write({"My Vault/Diary.md": SWARM})
    space.state = tmp_path / "state"
    before = tree(space.memory)

    assert "lies inside the memory folder" in " ".join(space.run(*args, code=1).stderr.split())
    assert tree(space.memory) == before


def test_a_vault_beside_the_memory_of_a_workspace_is_welcome(tmp_path):
    space = Workspace(tmp_path / "claw", memory=".")
    space.state = tmp_path / "state"
    space.write({"MEMORY.md": SWARM, "memory/2026-06-10.md": "- Fed the bees.\n", "My Vault/Diary.md": SWARM})

    assert space.sync()["changed"] == ["MEMORY.md"]


def test_another_vault_inside_the_memory_folder_is_not_pruned(hives):
    hives.write({"own/.obsidian/app.json": "{}", "own/Diary.md": SWARM}).sync()

    assert hives.read("own/Diary.md") == SWARM


@pytest.mark.parametrize(
    "name", ["蜂\u3000箱", "hive\u00a0four", "at 10\u202fAM", "👩\u200d🌾 keeper", "می\u200cخواهم"]
)
def test_a_name_with_an_unusual_space_or_a_joiner_is_a_note(space, name):
    report = space.write({"MEMORY.md": "# Bees\n", f"{name}.md": f"{RULES}\n{SWARM}"}).sync()

    assert not report["notices"] and "pear tree" in space.log() and "skep" not in space.read(f"{name}.md")
    assert space.sync(at="2026-06-27T12:00:00+00:00")["cycle"] is None
    space.run("verify")


@pytest.mark.posix("control characters in names")
@pytest.mark.parametrize("name", ["two\nlines.md", "red\x1b[31m.md", "dm.\u202eexe.md"])
def test_a_name_that_is_not_plain_text_is_left_alone(hives, name):
    report = hives.write({name: SWARM}).sync()

    assert kinds(report) == ["skipped"] and not report["changed"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs file times that only Linux can hold")
@pytest.mark.parametrize("seconds", [2**62, 253_402_400_000, -(2**40)])
def test_a_note_with_an_impossible_time_is_synced(space, seconds):
    os.utime(space.write({"MEMORY.md": INDEX, "hives.md": SWARM}).memory / "hives.md", (seconds, seconds))

    assert "hives.md" in space.sync()["changed"]
    space.run("status")


@pytest.mark.posix("locales")
def test_an_ascii_locale_gives_the_same_pages(space):
    space.write({"MEMORY.md": "See ruches-été.md.\n", "ruches-été.md": SWARM})
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = [sys.executable, "-m", "vaultdream", *space.arguments("sync")]

    done = subprocess.run(command, env=os.environ | space.environment() | ascii_only, capture_output=True, check=False)

    assert done.returncode == 0, done.stderr
    assert "Swarm in the orchard" in space.page("ruches-été").read_text()
    assert space.sync()["cycle"] is None


@pytest.mark.parametrize(("plugins", "name"), [(["periodic-notes"], "20260511"), (["calendar"], "2026-05-11")])
def test_periodic_notes_counts_only_while_it_is_turned_on(space, plugins, name):
    config = space.vault / ".obsidian"
    put(config / "plugins/periodic-notes/data.json", {"daily": {"enabled": True, "format": "YYYYMMDD"}})
    put(config / "community-plugins.json", plugins)

    space.write({"MEMORY.md": INDEX, "hives.md": SWARM}).sync()

    assert f"[[{name}|Daily note]]" in space.log()
