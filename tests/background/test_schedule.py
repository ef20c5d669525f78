"""When a consolidation is due, the command that sets it, and `sync` with no daemon and over all projects."""

import json
import shutil
import subprocess
import sys
import time
from datetime import datetime, timedelta

import pytest
from click.testing import CliRunner
from unattended import claude_space, running, session
from workspace import CRON, NOW, Workspace, story, tree

from vaultdream.background.schedule import Circumstances, decide
from vaultdream.cli import main
from vaultdream.model import Settings
from vaultdream.notes.budget import Size
from vaultdream.reflect import background_run

NOON = datetime.fromisoformat(NOW)


def bare(*args, code=0):
    result = CliRunner().invoke(main, args, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def ago(hours):
    return NOON - timedelta(hours=hours)


def sessions(*hours):
    return tuple(ago(each).timestamp() for each in hours)


@pytest.mark.parametrize(
    ("facts", "due", "why"),
    [
        (Circumstances(ago(24), sessions(1, 2, 3, 4, 5)), True, "24 hours and 5 sessions since the last consolidation"),
        (Circumstances(ago(20), sessions(1, 2, 3, 4, 5)), False, "4 hours to pass"),
        (Circumstances(ago(30), sessions(1, 2, 3, 4, 31)), False, "1 more session"),
        (Circumstances(ago(23.5), sessions(1, 2)), False, "30 minutes to pass and 3 more sessions"),
        (Circumstances(ago(25)), True, "25 hours since the last consolidation"),
        (Circumstances(), True, "it has never been consolidated"),
        (Circumstances(None, sessions(1, 900)), False, "3 more sessions"),
        (Circumstances(ago(-24 * 365)), True, "it has never been consolidated"),
        (Circumstances(ago(1), (), Size(160, 900), Size(155, 800)), True, "the index is near its limit"),
        (Circumstances(ago(1), (), Size(20, 20_000)), True, "the index is near its limit"),
        (Circumstances(ago(1), (), Size(159, 19_999)), False, "23 hours to pass"),
        (Circumstances(ago(1), (), Size(175, 900), Size(170, 800)), False, "23 hours to pass"),
        (Circumstances(ago(1), (), Size(180, 900), Size(170, 800)), True, "the index is near its limit"),
        (Circumstances(ago(1), (), Size(201, 900), Size(199, 800)), True, "the index does not load whole"),
        (Circumstances(ago(1), (), Size(251, 900), Size(250, 800)), False, "23 hours to pass"),
    ],
)
def test_auto(facts, due, why):
    assert decide(Settings(), facts, NOON)[:2] == (due, why)


def test_only_auto_heeds_the_index_and_a_tick_counts_in_every_mode():
    crowded = Circumstances(ago(1), (), Size(300, 9000))
    for mode in ("off", "on"):
        assert not decide(Settings(schedule=mode), crowded, NOON).due
        assert decide(Settings(schedule=mode), crowded._replace(ticked=2), NOON)[:2] == (True, "you ticked 2 proposals")
    assert not decide(Settings(prune=False), crowded._replace(ticked=2), NOON).due


def test_an_interval_runs_from_the_last_consolidation():
    settings = Settings(schedule="on", interval="3h")
    assert decide(settings, Circumstances(ago(2)), NOON) == (False, "2026-06-25 13:00, in 60 minutes", ago(-1))
    assert decide(settings, Circumstances(ago(3)), NOON).due


@pytest.mark.parametrize(
    ("start", "at", "expected"),
    [
        ("2026-03-28T12:00", "03:00", ["29 03:00", "30 03:00", "31 03:00"]),
        ("2026-03-28T12:00", "02:30", ["29 03:30", "30 02:30", "31 02:30"]),  # The 29th has no 02:30.
        ("2026-10-24T12:00", "02:30", ["25 02:30", "26 02:30", "27 02:30"]),  # The 25th has two.
    ],
)
def test_a_daily_time_comes_once_a_day_when_the_clocks_change(monkeypatch, start, at, expected):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    first = last = datetime.fromisoformat(start).astimezone()
    runs = []
    for step in range(3 * 24 * 4):
        now = (first + step * timedelta(minutes=15)).astimezone()
        if decide(Settings(schedule="on", at=at), Circumstances(last), now).due:
            last = now
            runs.append(f"{now:%d %H:%M}")
    assert runs == expected


def test_missed_days_are_caught_up_once(space):
    space.with_cron().sync()
    bare("schedule", "on", "--at", "03:00")
    times = ("06-26T02:59", "06-30T09:00", "06-30T09:01", "07-01T02:59", "07-01T03:00")
    assert [space.sync("--if-due", at=f"2026-{each}")["due"] for each in times] == [False, True, False, False, True]


def test_if_due_changes_nothing_until_hours_and_sessions_have_passed(tmp_path):
    space = claude_space(tmp_path).with_cron()
    space.sync()
    space.write({"queue.md": story("Queue stall")})
    for number in range(4):
        session(space, f"s{number}", "2026-06-26T08:00")
    space.now, before = "2026-06-26T10:00", tree(tmp_path)
    assert space.run("sync", "--if-due").stdout == "shop: not due. It waits for 2 hours to pass and 1 more session.\n"
    report = space.sync("--if-due", at="2026-06-26T13:00")
    assert (report["due"], report["waits_for"], report["changed"]) == (False, "1 more session", [])
    assert tree(tmp_path) == before
    session(space, "s4", "2026-06-26T12:30")
    assert "queue.md" in space.sync("--if-due")["changed"]
    assert space.sync("--if-due", at="2026-06-28T13:00")["waits_for"] == "5 more sessions"


def test_if_due_spares_a_session_at_work_but_not_the_file_of_one_that_crashed(tmp_path):
    space = claude_space(tmp_path).with_cron()
    space.configure("after_sessions = 1")
    session(space, "s1")
    running(space, "s1")
    assert space.sync("--if-due")["waits_for"] == "the agent to be idle"
    assert space.read("cron.md") == CRON
    shutil.rmtree(tmp_path / "claude/sessions")
    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        gone.wait()
    running(space, "s1", pid=gone.pid)
    assert space.sync("--if-due")["changed"] == ["cron.md"]


def test_an_index_that_cannot_shrink_is_due_once(space):
    space.configure('pinned = ["MEMORY.md"]')
    space.write({"MEMORY.md": "- Never skip the tests.\n"}).sync()
    space.write({"MEMORY.md": "".join(f"- Never touch table t{number}.\n" for number in range(170))})
    assert [space.sync("--if-due")["due"] for _ in range(2)] == [True, False]


def test_the_mode_is_global_unless_a_project_is_named(space):
    space.with_cron().sync()
    space.configure("# Mine\nkeep_days = 3  # short\n")

    def mode():
        (project,) = json.loads(bare("status", "--json").stdout)["projects"]
        return project["mode"], project["mode_source"], project["schedule"]

    assert mode()[:2] == ("auto", "default")
    bare("schedule", "on", "--at", "03:00")
    assert mode() == ("on", "global", "daily at 03:00")
    bare("schedule", "on", "--interval", "3h", "--project", "shop")
    assert "shop: on, every 3h. It keeps this schedule of its own." in bare("schedule", "off").stdout
    assert mode() == ("on", "project", "every 3h")
    bare("schedule", "--reset", "--project", "shop")
    assert mode() == ("off", "global", "only when you ask")
    bare("schedule", "on")
    assert mode() == ("on", "global", "every 24h")
    assert (space.state / "settings.toml").read_text().startswith("# Mine\nkeep_days = 3  # short\n")


@pytest.mark.parametrize(
    "args",
    [
        "on --interval soon",
        "on --interval 1m",
        "on --at 25:00",
        "on --at 03:00 --interval 3h",
        "auto --at 03:00",
        "off --reset",
        "off --project nosuch",
    ],
)
def test_a_wrong_schedule_is_refused_and_not_saved(space, args):
    bare("schedule", *args.split(), code=2)
    assert not (space.state / "settings.toml").exists()


def test_a_bare_sync_covers_all_projects_and_carries_on_after_a_failure(tmp_path):
    spaces = [Workspace(tmp_path, name, memory=name).with_cron() for name in ("atlas", "blog", "shop")]
    for space in spaces:
        space.sync("--include", "rescue")
    shutil.rmtree(spaces[1].memory)
    result = bare("sync", "--json", code=1)
    atlas, blog, shop = json.loads(result.stdout)["projects"]
    assert atlas["changed"] == shop["changed"] == ["cron.md"]
    assert "does not exist" in blog["error"]
    assert "blog: failed." in result.stderr
    assert "Say which project" in bare("sync", "--redo", code=2).stderr


def test_a_bare_sync_lists_a_new_folder_and_leaves_it_alone(space):
    assert "vaultdream init" in bare("sync", code=2).stderr
    named = space.with_cron().sync()
    new = claude_space(space.root, "garden").with_cron()
    assert str(new.memory) in bare("sync").stdout
    report = json.loads(bare("sync", "--json").stdout)
    assert report.keys() - named.keys() == {"new_folders"}
    assert report["new_folders"] == [str(new.memory)]
    assert new.read("cron.md") == CRON
    assert not new.folder.exists()


def test_only_a_sync_that_ran_may_start_a_reflection(space, monkeypatch):
    started = []
    monkeypatch.setattr(background_run, "start", started.append)
    space.with_cron().sync("--dry-run")
    space.sync()
    space.sync("--if-due")
    assert [target.project for target in started] == ["shop"]
