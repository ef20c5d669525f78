"""Pages and notes that the user has deleted or renamed."""

import pytest
from shop import INDEX, hints, synced
from workspace import kinds


@pytest.fixture
def shop(space):
    return synced(space)


@pytest.mark.parametrize("way", [0, 1])
def test_a_deleted_log_page_is_warned_of_with_two_ways_that_work(shop, way):
    shop.page("2026-05-11").unlink()
    warning = shop.run("sync").stderr
    assert warning == shop.run("sync").stderr
    shop.run(*hints(warning)[way], stdin="y\n")
    assert not kinds(shop.sync()) and shop.json("verify")["ok"]
    assert ("killed worker" in shop.log()) == (way == 0)


@pytest.mark.parametrize("name", ["cron", "2026-05-11"])
def test_links_to_a_page_renamed_outside_obsidian_can_be_repaired(shop, name):
    page = shop.page(name)
    page.rename(page.with_name("Nightly (shop).md"))
    shop.sync()
    assert hints(shop.run("verify", code=1).stdout)[0] == ["verify", "--repair"]
    shop.run("verify", "--repair")
    assert "[[Nightly (shop)" in shop.log() + shop.page("Changes 2026-06").read_text()
    assert shop.json("verify")["ok"] and not shop.sync()["cycle"]


@pytest.mark.parametrize("seen_first", [False, True])
def test_links_follow_a_renamed_note(shop, seen_first):
    more = "See [cron.md](cron.md#locks), [[cron]] and `[a](cron.md)`.\n"
    shop.write({"MEMORY.md": INDEX + "- [More](more.md)\n", "more.md": more}).sync()
    (shop.memory / "ops").mkdir()
    (shop.memory / "cron.md").rename(shop.memory / "ops/jobs.md")
    if seen_first:
        shop.sync("--include", "rescue")
    result = shop.run("sync")
    assert "MEMORY.md: the link to cron.md — that note is now called ops/jobs.md" in result.stdout
    assert not result.stderr and "Rescued" not in result.stdout
    assert shop.read("MEMORY.md") == "- [Cron](ops/jobs.md) — nightly jobs\n- [More](more.md)\n"
    assert shop.read("more.md") == "See [ops/jobs.md](ops/jobs.md#locks), [[cron]] and `[a](cron.md)`.\n"
    assert not shop.sync()["cycle"] and shop.json("verify")["ok"]
    shop.run("undo")
    assert not shop.sync()["changed"] and shop.read("more.md") == more


def test_a_later_link_to_the_old_name_is_left_alone(shop):
    (shop.memory / "cron.md").rename(shop.memory / "jobs.md")
    shop.sync()
    shop.write({"MEMORY.md": shop.read("MEMORY.md") + "- [New cron](cron.md)\n"}, "2026-07-20T09:00:00+00:00")
    assert not shop.sync(at="2026-07-20T12:00:00+00:00")["changed"]
