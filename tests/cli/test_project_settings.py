"""Settings for a project that is not there."""

import pytest
from shop import bare, synced


@pytest.fixture
def shop(space):
    return synced(space)


@pytest.mark.parametrize("command", ["sync", "status"])
def test_a_table_that_names_no_project_is_warned_of(shop, command):
    (shop.folder.parent / "laptop").mkdir()
    shop.configure("[projects.shpo]\nprune = false\n[projects.laptop]\nprune = false\n")
    (warning,) = bare(command).stderr.splitlines()
    assert "[projects.shpo] names no project here, so it has no effect (did you mean shop?)" in warning


def test_a_first_sync_stops_at_a_misspelt_table_that_was_to_protect_it(space):
    space.with_cron().configure('[projects.Shop]\nprivate = ["cron.md"]\n')
    before = space.both()
    assert "add an empty [projects.shop]" in space.run("sync", code=1).stderr
    assert "would not protect" in space.run("init", "--yes", code=1).stderr
    assert space.both() == before
    space.configure('[projects.Shop]\nprivate = ["cron.md"]\n[projects.shop]\n')
    assert space.sync()["changed"] == ["cron.md"]


@pytest.mark.parametrize("other", ["shop2", "shop-api", "garden"])
def test_the_table_of_another_machines_project_stops_nothing(space, other):
    space.with_cron().configure(f"[projects.{other}]\nprune = false\n")
    assert space.sync()["changed"] == ["cron.md"]
