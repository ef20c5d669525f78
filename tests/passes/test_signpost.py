"""The index line that tells the agent about the archive."""

import pytest
from shop import INDEX, bare, synced
from workspace import story

from vaultdream.notes.status_lines import SIGNPOST


@pytest.fixture
def shop(space):
    return synced(space)


@pytest.mark.parametrize("command", [("init", "--remove", "shop"), ("connect", "--remove", "mcp", "--yes")])
def test_the_signpost_goes_with_the_tool_that_it_names(shop, command):
    bare("connect", "mcp", "--yes")
    assert "MEMORY.md: the line about the archive — added" in shop.run("sync").stdout
    shop.write({"cron.md": (unpruned := shop.read("cron.md") + f"\n{story('Slow cart')}")})
    assert "taken out of shop's MEMORY.md" in bare(*command).output
    assert (shop.read("MEMORY.md"), shop.read("cron.md")) == (INDEX, unpruned) and shop.json("verify")["ok"]


def test_a_signpost_that_cannot_be_taken_out_is_named(shop):
    shop.write({"MEMORY.md": f"{SIGNPOST}\n{INDEX}"}).vault.rename(shop.root / "Elsewhere")
    assert "Delete it by hand" in bare("init", "--remove", "shop").stdout
