"""Why memory says what it says, on the topic page and from `lineage`."""

import json

from transcript import Session, claude_space

from vaultdream.assets import bundled

BEFORE = "# Ovens\n\nThe ovens are lit at four.\n\n- The proofing cabinet runs at 30 degrees overnight.\n"
SAID = "That's wrong. The proofing cabinet runs at 24 degrees overnight."


def rewrite(space, old, new, day):
    space.write({"ovens.md": space.read("ovens.md").replace(old, new)}, f"{day}T11:00:00+00:00")
    space.sync(at=f"{day}T12:00:00+00:00")


def test_a_passage_tells_its_day_its_earlier_wordings_and_the_correction(tmp_path):
    space = claude_space(tmp_path).write({"MEMORY.md": "- [Ovens](ovens.md)\n", "ovens.md": BEFORE})
    space.sync()
    rewrite(space, "30", "28", "2026-06-26")
    Session(space, at="2026-06-27T10:00:00Z").answers("It runs at 28.").types(SAID).answers("Noted.").types(
        "Never park the van in front of the mill."
    )
    rewrite(space, "28", "24", "2026-06-27")

    untouched, cabinet = space.json("lineage", "ovens")["passages"]

    assert (untouched["line"], untouched["date"], untouched["exact"]) == (3, "2026-06-12", False)
    assert not untouched["replaced"] and not untouched["corrections"]
    assert (cabinet["line"], cabinet["date"], cabinet["exact"]) == (5, "2026-06-27", True)
    assert len(cabinet["replaced"]) == 2 and len(cabinet["corrections"]) == 1
    (line,) = (line for line in space.page("ovens").read_text().splitlines() if line.startswith("> - 2026-06-27"))
    assert line.count("replaced [[") == 2 and cabinet["corrections"][0] in line.partition("after you said")[2]
    assert "led to" in space.run("lineage", cabinet["corrections"][0]).stdout
    assert "after you said" in space.run("lineage", "ovens").stdout


def test_the_record_is_in_no_topics_backlinks(space):
    space.with_cron().sync()
    space.write({"cron.md": f"{space.read('cron.md')}\nInvoices go out at two.\n"}).sync()

    record = space.page("Changes 2026-06").read_text()

    assert "in cron.md:" in record and "[[cron (shop)]]" not in record


def test_the_sample_vault_has_the_documented_graph_settings(request):
    graph = json.loads((bundled("sample_vault") / "vault/.obsidian/graph.json").read_text())
    manual = (request.config.rootpath / "docs/lineage.md").read_text()

    assert all(query in manual for query in (graph["search"], *(group["query"] for group in graph["colorGroups"])))
