"""`status` tells how each project stands, without opening the record."""

import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from workspace import Workspace, story, tree

from vaultdream.agents import claude
from vaultdream.cli import main
from vaultdream.storage.background import Background
from vaultdream.storage.lock import attempt


def status(*args):
    result = CliRunner().invoke(main, ["status", *args], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in args else result.stdout


def test_with_no_project_it_points_to_init(space):
    assert "vaultdream init" in status()
    assert status("--json")["projects"] == []
    assert not space.state.exists()


def test_it_shows_the_last_cycle_and_what_the_next_waits_for(space):
    cycle = space.with_cron().sync()["cycle"]
    space.now, before = "2026-06-25T15:00", tree(space.root)
    assert space.run("status").stdout.splitlines()[1:] == [
        "  Schedule      auto (the default): after 24 hours and 5 sessions, or when the index is near its limit",
        f"  Last cycle    3 hours ago: 2 notes mirrored, 1 note changed, 1 entry logged ({cycle})",
        "  Consolidated  3 hours ago",
        "  Next          waits for 21 hours to pass",
        "  Index         1 line, 34 characters. It loads whole.",
        "",
        "Watcher  not running. `vaultdream watch` starts it",
        "Hooks    not in place. `vaultdream connect` installs them",
    ]
    (project,) = space.json("status")["projects"]
    assert (project["name"], project["mode"], project["due"]) == ("shop", "auto", False)
    assert project["earliest"] == "2026-06-26T12:00:00+00:00"
    assert tree(space.root) == before


@pytest.mark.parametrize(
    ("lines", "newline", "first_lost"),
    [
        ([f"- Rule {number}" for number in range(1, 206)], "\n", "- Rule 201"),
        (["<!-- not sent -->", *(f"- Rule {number}" for number in range(1, 206))], "\n", "- Rule 201"),
        (["a" * 24_994, "- fit", "- lost"], "\n", "- lost"),
        (["a" * 24_994, "- fit", "- lost"], "\r\n", "- fit"),
    ],
)
def test_it_quotes_what_is_cut_off(space, lines, newline, first_lost):
    space.write({"MEMORY.md": newline.join(lines).encode("utf-8-sig")})
    (project,) = space.json("status")["projects"]
    assert project["due"] is True
    assert not project["index"]["loads"]
    assert project["index"]["cut_off"][0] == first_lost
    assert first_lost in space.run("status").stdout


def test_an_openclaw_workspace_is_held_to_its_own_budget(space):
    facts = "".join(f"- Room {number} has a window.\n" for number in range(300))
    space.write({"MEMORY.md": facts, "memory/2026-06-20.md": "Quiet day.\n", "SOUL.md": "Be kind.\n"}).sync()
    space.write({"MEMORY.md": facts * 2})
    (project,) = status("--json")["projects"]
    assert (project["due"], project["index"], project["content"]["loads"]) == (False, None, True)
    assert "of 20,000 characters. It loads whole." in status()


def test_it_counts_proposals_and_ticks(space):
    space.configure("review_all = true")
    space.with_cron().sync()
    assert "1 proposal:" in status()
    assert status("--json")["projects"][0]["due"] is False
    space.edit_page("Review", "- [ ]", "- [x]")
    assert "due: you ticked 1 proposal" in status()


def test_one_broken_project_does_not_hide_the_others(tmp_path):
    spaces = [Workspace(tmp_path, name, memory=name).with_cron() for name in ("atlas", "blog", "shop")]
    for space in spaces:
        space.sync()
    shutil.rmtree(spaces[0].memory)
    space.configure('[projects.blog]\nschedule = "weekly"')
    atlas, blog, shop = status("--json")["projects"]
    assert "is missing" in atlas["problem"]
    assert "line 2: schedule" in blog["problem"]
    assert shop["problem"] is None
    assert status().count("Problem") == 2


@pytest.mark.parametrize(
    "stored",
    ["{", "[]", '{"time": 3, "consolidated": "soon", "proposals": "x", "cycle": {"id": 1}, "index_left": [1]}'],
)
def test_damaged_state_reads_as_no_sync_yet(space, stored):
    space.with_cron().sync()
    next(space.state.rglob("last-sync.json")).write_text(stored)
    assert "due: it has never been consolidated" in status()


@pytest.mark.parametrize(
    ("stored", "through"),
    [
        ({"hooks": {"Stop": [{"hooks": [{"command": "'/my apps/vaultdream' hook"}]}]}}, "settings"),
        ({"hooks": {"Stop": [{"hooks": [{"command": "python", "args": ["-m", "vaultdream", "hook"]}]}]}}, "settings"),
        ({"hooks": {"Stop": [{"hooks": [{"command": "/code/vaultdream/lint-hook.sh"}]}]}}, None),
        ({"enabledPlugins": {"vaultdream@vaultdream": True}}, "plugin"),
        ({"enabledPlugins": {"vaultdream@vaultdream": True}, "disableAllHooks": True}, None),
        ({"enabledPlugins": {"vaultdream@vaultdream": False}}, None),
        (["not", "settings"], None),
    ],
)
def test_it_finds_the_hooks(space, stored, through):
    (space.root / "claude").mkdir()
    (space.root / "claude/settings.json").write_text(json.dumps(stored))
    hooks = status("--json")["hooks"]
    assert (hooks["installed"], hooks["through"]) == (bool(through), through)
    assert claude.has_hooks() == bool(through)  # What `init` goes by.


def test_past_cycles_are_listed_newest_first(space):
    first = space.with_cron().sync()["cycle"]
    second = space.write({"queue.md": story("Queue stall")}).sync(at="2026-06-26T12:00")["cycle"]
    undo = space.json("undo")["cycle"]
    cycles = status("--cycles", "--json")["projects"][0]["cycles"]
    assert [(each["id"], each["kind"], each["undone"]) for each in cycles] == [
        (undo, "undo", False),
        (second, "sync", True),
        (first, "sync", False),
    ]
    shown = status("--cycles", "--limit", "2")
    assert "since undone" in shown
    assert "and 1 older" in shown
    assert first not in shown


@pytest.mark.parametrize("command", [["status"], ["hook"]])
def test_the_quick_commands_import_nothing_heavy(space, command):
    space.with_cron().sync()

    with attempt(Background(space.state).worker):  # So that the hook starts no process.
        imports = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "vaultdream", *command],
            input="",
            capture_output=True,
            encoding="utf-8",
        ).stderr
    names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "vaultdream.storage.background" in names
    assert not names & {"pydantic", "markdown_it", "jinja2", "watchdog", "vaultdream.planner.plan"}
