"""A project that the release left in mid-use opens whole. `record_release.py` wrote it, and says what it holds."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest
import scenario

ORIGINAL = scenario.NOTES | {"tides.md": scenario.WOVEN_TIDES}
FIXTURE = Path(__file__).parent.parent / "fixtures/release-0.1.0"


@pytest.fixture
def site(tmp_path):
    """The fixture, put where the release would look for it. `ROOT` stands for the folder that it was made in."""
    site = scenario.Site(shutil.copytree(FIXTURE, tmp_path / "stored"))
    vault_hash = hashlib.sha256(str(site.vault).encode()).hexdigest()[:8]
    (site.state / "projects/harbour").rename(site.state / f"projects/harbour-{vault_hash}")
    for path in site.state.rglob("*.json"):
        path.write_text(path.read_text().replace("ROOT", json.dumps(str(site.root))[1:-1]))
    site.now = "2026-06-26T12:05:00+00:00"
    return site


def notes(site):
    return {path.name: path.read_bytes() for path in site.memory.iterdir()}


def entries(site):
    pages = (page.read_text(encoding="utf-8") for page in sorted(site.vault.glob("*/harbour/Log/**/*.md")))
    return re.findall(r"(?m)^\^(vd-\w+)$", "\n".join(pages))


def test_it_verifies_and_its_entries_and_reflection_are_found(site):
    audit = site.json("verify")

    assert (audit["faults"], audit["cycles"], audit["entries"]) == ([], 3, 5)
    assert scenario.DIARY in site.json("search", "old ferry timetable")["results"][0]["text"]
    assert site.json("search", "guide rail", "--tier", "2")["results"][0]["importance"] == 6
    assert site.json("status")["projects"][0]["ticked"]


def test_a_sync_carries_out_the_ticked_proposal_and_nothing_else(site):
    report = site.json("sync", "--adopt")

    assert report["changed"] == ["berths.md"]
    assert "- Berths are booked with Mooring.\n" not in site.note("berths.md")
    # The model said no to the proposal on Beacon, and was unsure of this one.
    assert [proposal["title"] for proposal in report["proposals"]] == ["Cargo is weighed with Tare"]
    assert site.json("sync")["cycle"] is None
    site.run("verify")


def test_the_model_is_not_asked_again_what_it_has_ruled_on(site):
    site.run("sync", "--adopt")

    assert site.json("reflect", "checkout", "--prune")["items"] == []


def test_the_open_lease_holds_its_items_and_can_be_answered(site):
    site.run("sync", "--adopt")
    (lease,) = (path for path in FIXTURE.rglob("leases/*.json") if json.loads(path.read_text())["ids"] is None)

    assert site.json("reflect", "checkout", "--tier", "3")["batch_id"] is None
    (principle,) = site.commit({"batch_id": lease.stem}, scenario.PRINCIPLE)["ids"]
    assert site.json("search", "motor", "--tier", "3")["results"][0]["id"] == principle


def test_every_entry_can_be_restored(site):
    site.run("sync", "--adopt")

    for entry in entries(site):
        site.run("restore", entry)

    for name, text in ORIGINAL.items():
        assert site.note(name).split() == text.split()
    site.run("verify")


def test_its_cycles_can_be_undone(site):
    site.run("sync", "--adopt")

    for cycle in site.json("status", "--cycles")["projects"][0]["cycles"]:
        if cycle["changed"]:
            site.run("undo", cycle["id"])

    without_hook = scenario.NOTES["crane.md"].replace("The spare hook hangs in the north shed.\n\n", "")
    assert {name: site.note(name) for name in ORIGINAL} == ORIGINAL | {"crane.md": without_hook}
    site.run("verify")


def test_its_vault_alone_rebuilds_the_memory(site):
    before = notes(site)
    shutil.rmtree(site.memory)
    shutil.rmtree(site.state)

    site.run("restore", "--all", *site.folders)

    assert notes(site) == before
