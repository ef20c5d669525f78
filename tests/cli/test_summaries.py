"""The summary of a sync says what it did."""

import pytest
from shop import synced
from workspace import short, story

from vaultdream.cli import summary
from vaultdream.cycle.report import Report
from vaultdream.model import Change


@pytest.fixture
def shop(space):
    return synced(space)


def test_the_description_of_the_principles_is_not_called_promoted():
    changes = (
        Change("promote", "principles.md", "a principle of importance 8", "", keys=("principle:vd-1",)),
        Change("promote", "principles.md", "a description", "added", keys=("principles",)),
    )
    assert list(summary.rows(Report("shop", changes=changes))) == [
        ("Promoted", "a principle of importance 8, to principles.md"),
        ("Changed", "principles.md: a description — added"),
    ]


def test_folding_status_lines_shows_in_the_summary(shop):
    shop.write({"cron.md": "Jobs.\n\n" + "\n".join(story(f"Outage {n}", f"2026-03-0{n}") for n in range(1, 5))}).sync()
    shop.configure("status_lines = 2")
    assert "Changed   cron.md: 2 old status lines — listed on" in shop.run("sync").stdout


@pytest.mark.parametrize(("box", "told"), [("x", "1 proposal accepted"), ("-", "1 proposal rejected")])
def test_a_tick_on_the_review_page_is_acknowledged(shop, box, told):
    shop.configure("review_all = true")
    shop.write({"cron.md": shop.read("cron.md") + f"\n{story('Slow cart')}"}).sync()
    shop.edit_page("Review", "- [ ]", f"- [{box}]")
    assert told in shop.run("sync").stdout
    assert ("FIXED 2026-03-02: Slow cart →" in short(shop.read("cron.md"))) == (box == "x")


def test_an_edit_on_a_topic_page_is_no_rescue(shop):
    shop.edit_page("cron", "go out at 02:00", "go out at 03:00")
    told = shop.run("sync").stdout
    assert "Edited    cron.md, as you did in Obsidian" in told and "Rescued" not in told
