"""What an earlier version stored has to open whole. The fixtures are never made again: a new format adds its own."""

import json
import shutil
from pathlib import Path

import pytest
from workspace import CRON, Workspace, tree

from vaultdream.storage.state import State, Target

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*"))


@pytest.fixture(params=FIXTURES, ids=lambda path: path.name)
def stored(request, tmp_path):
    """Made by a sync, a restore, a forget, a rejection and a rescue. `ROOT` stands for the folder that it was in."""
    root = shutil.copytree(request.param, tmp_path / "stored")
    space = Workspace(root)
    own = State(space.state).of(Target("shop", space.vault, space.memory))
    (space.state / "projects/shop").rename(own)
    for path in space.state.rglob("*.json"):
        path.write_text(path.read_text().replace("ROOT", json.dumps(str(root))[1:-1]))
    space.now = "2026-07-01T12:00:00+00:00"
    return space


def test_format_1_is_among_them():
    assert "format-1" in [path.name for path in FIXTURES]


def test_it_verifies_and_can_be_read(stored):
    stored.run("verify")

    assert stored.json("search", "spare key")["results"][0]["id"] in stored.entry_ids()
    assert "The spare key hangs by the door." in stored.run("history", "van", "--as-of", "2026-06-26").stdout


def test_its_settings_and_decisions_still_hold(stored):
    before = tree(stored.memory)

    report = stored.sync("--adopt")

    assert tree(stored.memory) == before
    assert [proposal["title"] for proposal in report["proposals"]] == ["Parcels are weighed with Tare"]
    assert "Leaked coupon" not in stored.everything_but_memory()
    stored.run("verify")


def test_its_entries_can_be_restored(stored):
    stored.sync("--adopt")

    stored.run("restore", "vd-36402a28cbc4")
    stored.run("restore", "vd-655ab6e7c485")

    assert stored.read("cron.md") == CRON and "Traced the slow cart to a stale cache" in stored.read("cart.md")


def test_its_vault_alone_rebuilds_the_memory(stored):
    before = tree(stored.memory)
    shutil.rmtree(stored.memory)
    shutil.rmtree(stored.state)

    stored.run("restore", "--all")

    assert tree(stored.memory) == before
