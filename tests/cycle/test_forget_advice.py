"""What `forget` tells the user about the copies that it leaves."""

import json
import re

import pytest
from shop import RULE, reflect, synced


@pytest.fixture
def shop(space):
    return synced(space)


def test_forget_never_advises_editing_the_record_or_a_live_note(shop):
    batch, answer = reflect(shop, RULE)
    (reflection,) = json.loads(shop.run("reflect", "commit", batch, "-", stdin=answer).stdout)["ids"]
    page = shop.page("cron")
    page.write_text(f"{page.read_text()}\nMy own copy: {RULE}\n")
    told = {each["path"]: each["text"] for each in shop.json("forget", reflection, "--yes")["notices"]}
    (entry,) = re.findall(r"vd-\w+", shop.read("cron.md"))
    topic = "Agent Memory/shop/Topics/cron (shop).md"
    assert told.keys() == {"cron.md", entry, topic} and "so it stays" in told["cron.md"]
    for path, text in ((page, told[topic]), (shop.memory / "cron.md", told["cron.md"])):
        line = path.read_text().split("\n")[int(re.search(r"line (\d+)", text)[1]) - 1]
        assert line.strip() == (f"My own copy: {RULE}" if path == page else f"**Lesson:** {RULE}")
    assert shop.json("verify")["ok"]


def test_forget_waits_for_a_page_of_the_record_that_is_out_of_reach(shop):
    page = shop.page("Changes 2026-06")
    page.rename(shop.vault / page.name)
    before = shop.both()
    assert "Move the page back" in shop.run("forget", shop.entry_ids()[0], "--yes", code=1).stderr
    assert shop.both() == before
