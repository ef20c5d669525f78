from datetime import date

import pytest
from workspace import Workspace, tree

from vaultdream import api


def folders(space):
    return {"vault": str(space.vault), "memory": space.memory}


def test_a_plan_writes_nothing_and_is_what_the_sync_does(space):
    before = space.with_cron().both()
    planned = api.plan("shop", **folders(space))
    assert space.both() == before and not space.state.exists() and planned.cycle is None

    done = api.sync("shop", **folders(space))
    assert done.cycle and done.changed == planned.changed == ("cron.md",)
    assert (
        done.changes
        == planned.changes
        == (api.Change("stories", "cron.md", "Cron outage", "finished work", tuple(space.entry_ids())),)
    )
    assert api.sync().changes == ()


def test_passes_are_chosen_by_name(space):
    before = tree(space.with_cron().memory)
    assert api.sync("shop", **folders(space), passes=["rescue"]).cycle and tree(space.memory) == before
    with pytest.raises(api.VaultdreamError, match="no pass called 'storys'"):
        api.sync(passes=["storys"])


def test_search_and_lineage_need_only_the_vault(space, monkeypatch):
    space.with_cron().sync()
    monkeypatch.setenv("VAULTDREAM_HOME", str(space.root / "elsewhere"))
    (entry,) = space.entry_ids()

    hit, lesson = api.search("", "shop", vault=space.vault, until=date(2026, 6, 11))
    assert (lesson.id, lesson.date) == ("cron.md", date(2026, 6, 11))
    assert (hit.id, hit.tier, hit.date) == (entry, 1, date(2026, 6, 11)) and hit.link.startswith("obsidian://")
    assert api.Node(entry, "entry", "RESOLVED: Cron outage") in api.lineage("cron", "shop", vault=space.vault).nodes


def test_a_project_that_is_unknown_or_one_of_several_is_an_error(space):
    with pytest.raises(api.VaultdreamError, match="A first sync needs"):
        api.sync("shop")
    space.with_cron().sync()
    Workspace(space.root, "blog", "blog").with_cron().sync()
    with pytest.raises(api.VaultdreamError, match="Say which project: blog, shop"):
        api.search("lock")
    assert api.search("lock", vault=space.vault, project="blog")
