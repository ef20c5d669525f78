"""Commands find their project when there are several."""

import json

import pytest
from shop import bare, hints, reflect, synced
from workspace import Workspace, story


@pytest.fixture
def shop(space):
    return synced(space)


@pytest.fixture
def blog(shop):
    other = Workspace(shop.root, "blog", "blog-memory")
    other.write({"MEMORY.md": "- [Feed](feed.md)\n", "feed.md": f"The feed is Atom.\n\n{story('Slow feed')}"}).sync()
    return other


def test_a_suggested_command_works_as_it_is_typed(shop, blog):
    shop.write({"more.md": f"Notes.\n\n{story('Slow cart')}"})
    suggested = hints(bare("sync").stdout)
    assert suggested == [["diff", "--project", "shop"], ["undo", "--project", "shop"]]
    assert "Slow cart" in bare(*suggested[0]).stdout
    assert "shop: cycle" in bare(*suggested[1]).stdout


def test_an_id_finds_its_project(shop, blog):
    cycle, (entry,) = blog.json("diff")["cycle"], shop.entry_ids()
    assert bare("undo", cycle).stdout.startswith("blog: ")
    assert bare("restore", entry).stdout.startswith("shop: restored cron.md")
    assert "feed" in bare("lineage", "feed").stdout
    assert "There is no vd-0123 in blog or shop" in bare("restore", "vd-0123", code=1).stderr
    batch, answer = reflect(shop, "Stale caches cause most outages.")
    assert json.loads(bare("reflect", "commit", batch, "-", stdin=answer).stdout)["ids"]


def test_a_proposal_finds_its_project(shop, blog):
    shop.configure("review_all = true")
    (proposal,) = shop.write({"cron.md": shop.read("cron.md") + f"\n{story('Slow cart')}"}).sync()["proposals"]
    assert "\nArchive: Slow cart" in bare("review", "--project", "shop").stdout
    assert "Say which project" in bare("review", "--accept", "all", code=2).stderr
    assert bare("review", "--accept", proposal["id"]).stdout.startswith("shop: 1 accepted")


def test_only_a_command_that_reads_goes_by_the_current_folder(blog, monkeypatch):
    monkeypatch.chdir(blog.memory)
    assert bare("diff").stdout.startswith("blog: ")
    assert "Say which project" in bare("undo", code=2).stderr


def test_a_bare_verify_covers_all_projects(shop, blog):
    assert json.loads(bare("verify", "--json").stdout)["ok"]
    shop.page("2026-05-11").unlink()
    found = json.loads(bare("verify", "--json", code=1).stdout)
    assert [each["ok"] for each in found["projects"]] == [True, False] and not found["ok"]
    assert found["projects"][0] == blog.json("verify")
    assert hints(bare("verify", code=1).stdout)[0] == ["verify", "--repair", "--project", "shop"]


def test_a_slip_of_the_keys_gets_a_suggestion(shop):
    assert "no project called shpo (did you mean shop?)" in bare("sync", "--project", "shpo", code=2).stderr
    assert "no command called snyc (did you mean sync?)" in bare("snyc", code=2).stderr
