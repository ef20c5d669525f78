"""All that the release offered is still there, with the same types. An addition passes; a rename or removal fails."""

import json
import shutil
import subprocess
import sys

import pytest
import scenario
import surface
from surface import missing, released, shape

from vaultdream import api

# These hold wording, measures of wording and paths. Only their types are promised.
FREE = {
    *("text", "reason", "detail", "error", "problem", "description", "instructions", "excerpt", "repaired", "diff"),
    *("schedule", "waits_for", "due_because", "tokens", "tokens_in", "tokens_out", "bytes", "links"),
    *("vault", "memory", "path", "overview", "runner", "new_folders"),
}


@pytest.fixture
def site(tmp_path):
    return scenario.Site(tmp_path).create()


def test_a_removal_a_rename_or_another_type_is_noticed_and_an_addition_is_not():
    old = {"entries": [{"id": "a", "size": 1}]}
    assert missing(old, {"entries": [{"id": "b"}, {"id": "a", "size": 1, "more": 2}], "other": 3}) == []
    for new in ({"entries": []}, {"entries": [{"id": "a", "length": 1}]}, {"entries": [{"id": "a", "size": True}]}):
        assert missing(old, new) and shape(old) - shape(new)


def test_the_json_the_batch_contracts_and_the_template_variables(site):
    outputs, variables = surface.outputs_and_template_variables(site)
    expected = released("outputs")

    assert shape(expected) - shape(outputs) == set()
    del expected["demo"]  # Its values follow the sample project.
    assert missing(expected, outputs, FREE) == []
    assert missing(released("template_variables"), variables) == []


def test_the_released_templates_work_as_a_users_own(site):
    shutil.copytree(surface.RELEASED / "templates", site.state / "templates")
    assert scenario.outputs(site)["verify"]["ok"]


def test_the_commands_and_their_options():
    assert missing(released("commands"), surface.commands()) == []


def test_the_signatures_of_the_python_api():
    assert missing(released("api"), surface.python_api()) == []


def test_the_python_api_gives_what_the_command_line_gave(site):
    expected = released("outputs")["sync"]

    planned, done = (
        api.plan("harbour", vault=site.vault, memory=site.memory),
        api.sync("harbour", vault=site.vault, memory=site.memory),
    )

    assert list(planned.changed) == list(done.changed) == expected["changed"]
    assert list(done.proposals) == [proposal["id"] for proposal in expected["proposals"]]
    entry = next(entry["id"] for entry in expected["entries"] if entry["title"] == "Buoy outage")
    assert api.search("full disk on the relay")[0].id == entry
    assert api.Edge(entry, "from", "buoys.md") in api.lineage(entry).edges


def test_the_mcp_tools_take_the_same_arguments_and_require_no_more():
    old, new = released("mcp_tools"), surface.mcp_tools()

    assert missing(old, new, free={"description", "title"}) == []
    for name, tool in old.items():
        assert set(new[name]["schema"].get("required", ())) <= set(tool["schema"].get("required", ()))


def test_the_settings_are_all_listed_and_accepted(site):
    old = released("settings")
    assert shape(old) - shape(surface.settings(site)) == set()

    lines = (f"{key} = {json.dumps(value)}\n" for key, value in (old | {"semantic": False, "schedule": "off"}).items())
    (site.state / "settings.toml").write_text("".join(lines))
    assert site.json("schedule")["mode"] == "off"
    site.run("sync")


@pytest.mark.parametrize(
    "start",
    [
        ("-m", "vaultdream"),
        ("-c", "from vaultdream.cli import main; main()"),
        ("-c", "from vaultdream.__main__ import main; main()"),
    ],
    ids=["python -m vaultdream", "vaultdream.cli.main", "vaultdream.__main__:main"],
)
def test_the_ways_to_start_it_that_are_written_into_users_files(site, start):
    printed = subprocess.check_output([sys.executable, *start, "sync", "--json", *site.folders])
    assert "buoys.md" in json.loads(printed)["changed"]


def test_a_running_watcher_can_still_start_its_worker(site):
    site.run("sync", *site.folders)
    site.drop_the_spare_hook()
    worker = [sys.executable, "-m", "vaultdream.background.worker"]

    printed = subprocess.check_output([*worker, "harbour", site.vault, site.memory, ""])

    assert isinstance(json.loads(printed)["line"], str)
    assert [hit["kind"] for hit in site.json("search", "spare hook")["results"]] == ["entry"]
    subprocess.run(worker, check=True)


def test_watch_prints_one_object_on_each_line(site):
    command = [sys.executable, "-m", "vaultdream", "watch", "--json", *site.folders]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watcher:
        first = json.loads(watcher.stdout.readline())
        watcher.terminate()
    assert {".time: str", ".text: str"} <= shape(first) and "project" in first
