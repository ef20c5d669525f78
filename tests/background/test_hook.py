"""The hook leaves a request and is gone; a worker serves it."""

import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from unattended import claude_space, mirrored, running, session, until
from workspace import CRON, Workspace

from vaultdream.background import worker
from vaultdream.cli import main
from vaultdream.cycle import sync as cycles
from vaultdream.storage import background, processes
from vaultdream.storage.background import Background
from vaultdream.storage.lock import attempt, is_held
from vaultdream.storage.state import State


@pytest.fixture
def space(tmp_path):
    """Accepted, and due."""
    space = claude_space(tmp_path).with_cron()
    space.configure('schedule = "on"\nsemantic = false')
    space.sync("--include", "rescue")
    return space


@pytest.fixture
def workers(monkeypatch):
    """The workers that hooks ask for. None is started, so a test can play the worker's part when it likes."""
    started = []
    monkeypatch.setattr(processes, "start_worker", started.append)
    return started


def fire(name, *args, **fields):
    event = name if isinstance(name, bytes) else json.dumps({"hook_event_name": name, "session_id": "s1", **fields})
    result = CliRunner().invoke(main, ["hook", *args], input=event)
    assert (result.exit_code, result.output) == (0, "")


def test_the_real_hook_is_silent_and_its_work_outlives_it_and_its_folder(space):
    worktree = space.root / "worktree"
    worktree.mkdir()
    event = json.dumps({"hook_event_name": "SessionEnd", "session_id": "../s1"})
    command, files = [sys.executable, "-m", "vaultdream", "hook"], Background(space.state)
    with State(space.state).lock(print):  # The hook ends, though its cycle cannot even begin.
        done = subprocess.run(command, input=event, capture_output=True, encoding="utf-8", cwd=worktree, timeout=60)
        worktree.rmdir()
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    until(lambda: "shop: consolidated" in files.log.read_text() and not is_held(files.worker), files.log.read_text)
    assert "Suspected the queue" in space.log()
    assert "Suspected the queue" not in space.read("cron.md")


def test_the_plugins_hook_works_with_a_client_that_drops_its_arguments(space, monkeypatch):
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(space.root))
    files = Background(space.state)
    with attempt(files.worker):  # No worker starts, so the request stays.
        done = subprocess.run([sys.executable, "-m", "vaultdream"], input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr, files.asked()) == (0, b"", b"", ["capture"])


@pytest.mark.parametrize(
    ("event", "fields", "prunes"),
    [
        ("Stop", {}, False),
        ("SessionStart", {"source": "startup"}, True),
        ("SessionStart", {"source": "compact"}, False),
        ("SessionEnd", {}, True),
        (b"", {}, False),
        (b"\xff[", {}, False),
        (b"[1]", {}, False),
    ],
)
def test_every_event_captures_and_only_the_edges_of_a_session_prune(space, workers, event, fields, prunes):
    space.write({"new.md": "Never deploy on Fridays.\n"})
    fire(event, "--from-a-newer-version", "extra", **fields)
    assert len(workers) == 1
    worker.serve_hooks()
    assert mirrored(space, "Fridays")
    assert (space.read("cron.md") != CRON) == prunes


def test_a_session_that_ends_spares_another_that_is_at_work(space, workers):
    session(space, "s1")
    running(space, "s1")
    for asking, prunes in (("s2", False), ("s1", True)):
        fire("SessionEnd", session_id=asking)
        worker.serve_hooks()
        assert (space.read("cron.md") != CRON) == prunes


def test_it_keeps_to_the_schedule(space, workers):
    space.configure('schedule = "off"')
    fire("SessionEnd")
    worker.serve_hooks()
    assert space.read("cron.md") == CRON


def test_hooks_that_fire_during_a_cycle_start_no_process_and_are_not_missed(space, workers, monkeypatch):
    run, reports = cycles.run, []

    def run_while_the_agent_goes_on(*args):
        reports.append(run(*args))
        if len(reports) == 1:
            space.write({"late.md": "Never rebase main.\n"})
            for _ in range(20):
                fire("Stop")
        return reports[-1]

    monkeypatch.setattr(cycles, "run", run_while_the_agent_goes_on)
    fire("Stop")
    worker.serve_hooks()
    assert (len(workers), len(reports)) == (1, 2)
    assert mirrored(space, "Never rebase main.")


def test_a_project_that_fails_is_logged_and_the_next_is_served(space, workers):
    gone = Workspace(space.root, "atlas", memory="atlas").with_cron()
    gone.sync()
    shutil.rmtree(gone.memory)
    fire("SessionEnd")
    worker.serve_hooks()
    log = Background(space.state).log.read_text()
    assert "atlas: failed. The memory folder" in log
    assert "shop: consolidated" in log


def test_it_does_nothing_in_a_session_that_vaultdream_started(space, workers, monkeypatch):
    monkeypatch.setenv("VAULTDREAM_CHILD", "1")
    fire("SessionEnd")
    assert not workers
    assert not Background(space.state).asked()


def test_it_does_nothing_before_init(tmp_path, workers):
    fire("SessionStart")
    assert not workers
    assert not (tmp_path / "state").exists()


def test_state_that_cannot_be_written_does_not_fail_the_session(space, workers):
    (space.state / "background").write_text("in the way")
    fire("Stop")
    assert not workers


def test_the_log_is_rotated(tmp_path, monkeypatch):
    monkeypatch.setattr(background, "LOG_BYTES", 100)
    files = Background(tmp_path)
    for number in range(50):
        files.note(f"line {number}")
    logs = [files.folder / f"vaultdream{part}.log" for part in (".2", ".1", "")]
    assert sorted(files.folder.iterdir()) == sorted(logs)
    numbers = [int(line.split()[-1]) for log in logs for line in log.read_text().splitlines()]
    assert numbers == list(range(numbers[0], 50))
    assert 30 < numbers[0] < 45
