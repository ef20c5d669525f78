"""Whatever is damaged, lost or in the way, the user is told what, and there is a command that gets past it."""

import errno
import os
import random
import shutil

import pytest
from faults import interrupted
from workspace import Workspace, tree

from vaultdream.background import worker
from vaultdream.cycle import archive, transaction
from vaultdream.errors import VaultdreamError
from vaultdream.storage import disk, listing
from vaultdream.storage.state import Target
from vaultdream.storage.swap import FileSwapper

JULY, AUGUST = "2026-07-02T12:00:00+00:00", "2026-08-03T12:00:00+00:00"
INDEX = "- [Ferry](ferry.md) — the crossing\n- [Quay](quay.md) — moorings\n"
RULE = "Never sail with the bow door open.\n"
RAMP = (
    "## Stuck ramp — RESOLVED 2026-06-11\nThe ramp jammed at #berth2 on the first run and delayed a $40 fare.\n"
    "Suspected the hydraulics at first and drained them, which changed nothing.\n"
    "Traced it to a sheared pin in `winch[0]` and replaced it that evening.\n"
)
HORN = (
    "## Silent horn — FIXED 2026-06-14\nThe horn failed in fog, and the mate spent an hour on the wrong fuse box.\n"
    "Traced it to a corroded relay under the wheel and replaced it before the last crossing.\n"
)
DAMAGE = {
    "zeroed": lambda page: page.write_bytes(bytes(page.stat().st_size)),
    "binary": lambda page: page.write_bytes(random.Random(1).randbytes(900)),
    "garbled": lambda page: page.write_bytes(b"\x01\x02\xe9\x03" * 50),
    "emptied": lambda page: page.write_bytes(b""),
    "cut off": lambda page: page.write_bytes(page.read_bytes()[: page.stat().st_size // 2]),
    "lost": lambda page: page.unlink(),
}


@pytest.fixture
def ferry(space):
    """Three months of record, with a story in each of the first two."""
    space.write({"MEMORY.md": INDEX, "ferry.md": f"{RULE}\n{RAMP}", "quay.md": "The quay has two berths.\n"}).sync()
    space.write({"ferry.md": f"{space.read('ferry.md')}\n{HORN}"}).sync(at=JULY)
    space.write({"quay.md": "The quay has two berths.\n\nThe tide tables hang in the office.\n"}).sync(at=AUGUST)
    return space


def faults(space):
    return " ".join(f"{fault['path']} {fault['text']}" for fault in space.json("verify", code=1)["faults"])


def found(space, word):
    return [hit["id"] for hit in space.json("search", word)["results"] if hit["id"].startswith("vd-")]


@pytest.mark.parametrize("has_journal", [True, False])
@pytest.mark.parametrize("name", ["Changes 2026-06", "Changes 2026-07", "2026-06-11", "Overview", "ferry"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_after_a_repair_all_works_whatever_befell_a_page(ferry, damage, name, has_journal):
    DAMAGE[damage](ferry.page(name))
    if not has_journal:
        shutil.rmtree(ferry.state)
    memory = tree(ferry.memory)

    ferry.run("verify", "--repair")

    assert tree(ferry.memory) == memory and not ferry.json("verify", "--repair")["repaired"]
    assert not ferry.sync()["entries"] and ferry.sync()["cycle"] is None
    for word in ("sheared", "corroded"):
        (entry,) = found(ferry, word)
        ferry.run("restore", entry)
    assert RAMP in ferry.read("ferry.md") and HORN in ferry.read("ferry.md")
    ferry.write({"quay.md": HORN.replace("horn", "bell").replace("relay", "clapper")}).sync()
    assert "clapper" in ferry.log() and "tide tables" in ferry.log()
    ferry.run("verify")


def test_a_damaged_page_is_kept_and_both_sync_and_verify_name_the_remedy(ferry):
    page = ferry.page("2026-06-11")
    page.write_bytes(data := page.read_bytes() + b"My own remark.\0\0")

    assert "verify --repair" in ferry.sync()["deferred"] and "verify --repair" in faults(ferry)
    ferry.run("verify", "--repair")

    assert [path.read_bytes() for path in page.parent.glob("*.damaged")] == [data]
    assert ".damaged" in ferry.run("forget", found(ferry, "sheared")[0], "--yes").output


def test_what_damage_spared_of_a_record_page_comes_back_exactly(ferry):
    page = ferry.page("Changes 2026-06")
    page.write_bytes(bytes(40) + page.read_bytes()[40:])
    shutil.rmtree(ferry.state)

    ferry.run("verify", "--repair")

    assert [cycle["kind"] for cycle in ferry.json("status", "--cycles")["projects"][0]["cycles"]] == ["sync"] * 3


def test_the_gap_is_on_record_and_later_damage_is_still_a_fault(ferry):
    ferry.page("Changes 2026-06").unlink()
    shutil.rmtree(ferry.state)
    assert "verify --repair" in faults(ferry)

    ferry.run("verify", "--repair")

    assert "A gap in the record" in ferry.page("Changes 2026-08").read_text()
    ferry.page("Changes 2026-07").unlink()
    assert "lacks 1 of its cycles, from number 2" in faults(ferry)


def test_with_all_the_record_and_memory_lost_the_pages_still_rebuild_both(ferry):
    memory = tree(ferry.memory)
    for folder in (ferry.folder / "Changes", ferry.state, ferry.memory):
        shutil.rmtree(folder)

    assert "restore --all" in ferry.run("verify", "--repair", code=1).stdout
    ferry.run("restore", "--all")

    assert tree(ferry.memory) == memory and found(ferry, "sheared")
    ferry.run("verify")


def test_what_left_memory_while_the_record_was_lost_is_still_rescued(ferry):
    shutil.rmtree(ferry.folder / "Changes")
    shutil.rmtree(ferry.state)
    ferry.write({"quay.md": "The quay has two berths.\n"})

    ferry.run("verify", "--repair")

    assert len(ferry.sync()["entries"]) == 1 and "tide tables" in ferry.log()


def test_an_entry_of_a_note_that_is_gone_can_be_restored_after_a_repair(ferry):
    (ferry.memory / "ferry.md").unlink()
    ferry.sync()
    shutil.rmtree(ferry.folder / "Changes")
    shutil.rmtree(ferry.state)
    ferry.run("verify", "--repair")

    ferry.run("restore", found(ferry, "corroded")[0])

    assert ferry.read("ferry.md") == HORN


def test_an_entry_that_neither_log_nor_record_has_is_recorded_as_lost(ferry):
    ferry.page("Changes 2026-06").unlink()
    ferry.page("2026-06-11").unlink()
    shutil.rmtree(ferry.state)

    assert "recorded the loss of 1 entry" in ferry.run("verify", "--repair").stdout
    assert not ferry.sync()["notices"] and found(ferry, "corroded")


def test_rewordings_and_daily_notes_are_not_logged_twice_after_a_repair(tmp_path):
    claw = Workspace(tmp_path, "claw", "workspace")
    claw.write({"MEMORY.md": "The ferry leaves the quay at nine.\n", "memory/2026-06-10.md": "## Hull\n- Cost $90.\n"})
    claw.sync()
    claw.write({"MEMORY.md": "The ferry leaves the quay at ten.\n"}).sync()
    entries = claw.entry_ids()
    shutil.rmtree(claw.folder / "Changes")
    shutil.rmtree(claw.state)

    claw.run("verify", "--repair")

    claw.sync()
    assert len(entries) == 2 and claw.entry_ids() == entries and claw.sync()["cycle"] is None
    claw.run("verify")


@pytest.mark.parametrize("at", range(0, 60, 4))
def test_a_repair_that_is_cut_short_is_finished_by_the_next(ferry, at):
    DAMAGE["zeroed"](ferry.page("Changes 2026-06"))
    shutil.rmtree(ferry.state)

    interrupted(ferry, ["verify", "--repair"], at, kill=False)

    ferry.run("verify", "--repair")
    assert found(ferry, "sheared") and len(ferry.entry_ids()) == 2


def test_a_page_that_is_only_out_of_reach_is_not_recorded_as_lost(ferry):
    page = ferry.page("Changes 2026-06")
    page.rename(page.with_name(f".{page.name}.icloud"))
    shutil.rmtree(ferry.state)
    before = ferry.both()

    assert "placeholder" in ferry.run("verify", "--repair", code=1).stderr and ferry.both() == before


def test_a_folder_of_pages_that_cannot_be_listed_is_not_taken_for_empty(ferry, monkeypatch):
    def refusing(path):
        if str(path).endswith("Changes"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    scandir, before = os.scandir, ferry.both()
    with monkeypatch.context() as patch:
        patch.setattr(listing.os, "scandir", refusing)
        assert "Permission denied" in ferry.sync()["deferred"]
    assert ferry.both() == before


def break_a_template(space):
    (space.state / "templates").mkdir()
    (space.state / "templates/entry.md.j2").write_text("{% if %}")


def start_a_merge(space):
    space.git("init")
    space.git("add", "memory")
    (space.root / ".git/MERGE_HEAD").touch()


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (lambda space: shutil.rmtree(space.memory), "does not exist"),
        (lambda space: [path.unlink() for path in space.memory.iterdir()], "is empty"),
        (lambda space: (space.memory / ".consolidate-lock").write_text(str(os.getpid())), "clean-up is running"),
        (lambda space: (space.folder / "Mine.md").write_bytes(b"\0\0\0\0"), "damaged"),
        (lambda space: (space.folder / ".Mine.md.icloud").touch(), "placeholder"),
        (break_a_template, "entry.md.j2"),
        (start_a_merge, "middle of a merge"),
    ],
)
def test_whatever_blocks_a_sync_is_a_fault(ferry, block, cause):
    block(ferry.write({"quay.md": "The quay has three berths.\n"}))

    assert cause in " ".join(ferry.run("sync", code=None).output.split())
    assert cause in faults(ferry)


def test_another_machine_can_verify_and_is_told_that_it_cannot_sync(ferry, monkeypatch):
    monkeypatch.setattr("vaultdream.agents.machine.machine", lambda: "the laptop")

    said = ferry.run("verify").output

    assert "no fault" not in said and "--adopt" in said


@pytest.mark.parametrize("empty", [shutil.rmtree, lambda folder: [path.unlink() for path in folder.iterdir()]])
def test_cloud_memory_is_named_when_the_notes_are_gone(ferry, empty):
    empty(ferry.memory)

    said = ferry.run("sync", code=1).stderr

    assert "cloud memory" in said and "init --remove shop" in said and "restore --all" in said


def unmount(space):
    space.vault.rename(space.root / "away")
    space.vault.mkdir()


GOING = {
    "moved": lambda space: space.vault.rename(space.root / "away"),
    "unmounted": unmount,
}


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("going", GOING)
@pytest.mark.parametrize(
    ("module", "step"), [(archive, "add_to_cycle"), (archive, "add_entries"), (transaction, "prune")]
)
def test_a_vault_that_vanishes_stops_the_cycle_and_is_not_made_anew(space, monkeypatch, module, step, going, is_first):
    if not is_first:
        space.write({"MEMORY.md": "See ferry.md.\n", "ferry.md": RULE}).sync()
    memory, real = (
        tree(space.write({"MEMORY.md": "See ferry.md.\n", "ferry.md": f"{RULE}\n{HORN}"}).memory),
        getattr(module, step),
    )
    with monkeypatch.context() as patch:
        patch.setattr(module, step, lambda *args, **options: (GOING[going](space), real(*args, **options))[1])
        assert "moved or unmounted" in space.run("sync", code=1).stderr

    assert tree(space.memory) == memory and not list(space.vault.glob("*"))
    shutil.rmtree(space.vault, ignore_errors=True)
    (space.root / "away").rename(space.vault)
    space.sync()
    assert "corroded" in space.log() and "corroded" not in space.read("ferry.md")
    space.run("verify")


@pytest.mark.parametrize("gone", ["My Vault", "My Vault/Agent Memory/shop"])
def test_a_folder_that_goes_just_as_a_page_is_written_is_not_made_anew(ferry, monkeypatch, gone):
    def swap(keeper, swaps):
        waiting = list(swaps)
        if (ferry.root / gone).exists():
            (ferry.root / gone).rename(ferry.root / "away")
        return real(keeper, waiting)

    real, memory = FileSwapper.swap, tree(ferry.write({"quay.md": HORN.replace("horn", "bell")}).memory)
    monkeypatch.setattr(FileSwapper, "swap", swap)
    ferry.now = "2026-09-01T12:00:00+00:00"

    assert "moved or unmounted" in ferry.run("sync", code=1).stderr
    assert not (ferry.root / gone).exists() and tree(ferry.memory) == memory


@pytest.mark.posix("mount points")
def test_a_full_disk_is_named_by_its_volume(ferry, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    volume = next(folder for folder in ferry.state.resolve().parents if folder.is_mount())
    monkeypatch.setattr(disk.os, "fsync", full)

    said = ferry.write({"quay.md": HORN}).run("sync", code=1).stderr

    assert str(ferry.state) in said and f"the volume {volume} is full" in said


def in_the_background(space, due=""):
    return worker.cycle(Target(space.project, space.vault, space.memory), due)


def setback(space):
    return space.json("status")["projects"][0]["setback"]


def test_status_shows_a_failure_in_the_background_until_a_sync_works(ferry):
    (ferry.vault / ".obsidian").rmdir()
    in_the_background(ferry)

    assert setback(ferry)["outcome"] == "failed"
    assert "Open it once in Obsidian" in " ".join(ferry.run("status").stdout.split())
    (ferry.vault / ".obsidian").mkdir()
    in_the_background(ferry)
    assert setback(ferry) is None


def test_status_shows_a_deferral_with_its_remedy(ferry):
    DAMAGE["zeroed"](ferry.page("Changes 2026-06"))
    in_the_background(ferry)

    assert setback(ferry)["outcome"] == "deferred"
    assert "`vaultdream verify --repair`" in " ".join(ferry.run("status").stdout.split())


def test_a_capture_does_not_hide_that_consolidating_fails(ferry, monkeypatch):
    def refuse(*args, **options):
        raise VaultdreamError("The quay is shut.")

    ferry.write({"quay.md": f"{ferry.read('quay.md')}\n{HORN.replace('horn', 'bell').replace('relay', 'clapper')}"})
    in_the_background(ferry)
    with monkeypatch.context() as patch:
        patch.setattr(transaction, "apply", refuse)
        in_the_background(ferry, due="it is time")

    in_the_background(ferry)

    assert setback(ferry)["reason"] == "The quay is shut."
    ferry.sync()
    assert setback(ferry) is None


@pytest.mark.parametrize("loses_its_record", [False, True])
def test_a_repair_brings_back_nothing_that_was_forgotten(ferry, loses_its_record):
    ferry.run("forget", found(ferry, "sheared")[0], "--yes")
    ferry.run("forget", "quay.md", "--yes")
    assert not ferry.json("verify", "--repair")["repaired"]
    if loses_its_record:
        ferry.page("Changes 2026-06").unlink()
        shutil.rmtree(ferry.state)

    ferry.run("verify", "--repair")

    ferry.sync()
    assert "sheared" not in ferry.everything_but_memory() and "tide tables" not in ferry.everything_but_memory()
    ferry.run("verify")


def test_a_restore_keeps_a_status_line_that_someone_has_edited(ferry):
    ferry.write({"ferry.md": ferry.read("ferry.md").replace("Stuck ramp", "Stuck ramp, so grease it weekly")})
    (entry,) = found(ferry, "sheared")

    ferry.run("restore", entry)
    ferry.run("restore", entry)

    assert ferry.read("ferry.md").count(RAMP) == 1 and "grease it weekly" in ferry.read("ferry.md")


def test_an_undated_story_that_was_read_back_takes_the_place_of_its_status_line(space):
    text = f"{RULE}\n{HORN.replace(' 2026-06-14', '')}"
    space.write({"MEMORY.md": "See ferry.md.\n", "ferry.md": text}).sync()
    shutil.rmtree(space.folder / "Changes")
    shutil.rmtree(space.state)
    space.run("verify", "--repair")

    space.run("restore", found(space, "corroded")[0])

    assert space.read("ferry.md") == text
