"""A memory folder that git tracks."""

import pytest
from workspace import CRON, kinds, note, short

from vaultdream.agents import git

FACT = "- The van is serviced in March, at the garage by the mill.\n"


@pytest.fixture
def tracked(space):
    space.git("init", "-b", "main")
    for key, value in (("user.name", "Test"), ("user.email", "test@example.invalid")):
        space.git("config", key, value)
    (space.root / ".gitignore").write_text("state\nMy Vault\nhome\n")
    space.write({"MEMORY.md": "See van.md and cron.md.\n", "van.md": "- The van is blue.\n"})
    commit(space, "2026-02-01")
    return space


def commit(space, day):
    space.git("add", "-A")
    space.git("commit", "-m", "Notes", day=day)


def test_the_first_sync_dates_lines_from_commits(tracked):
    commit(tracked.write({"cron.md": CRON.replace(" Jun 11, 2026", "")}), "2026-03-05")
    commit(tracked.write({"van.md": "- The van is blue.\n- Washed it yesterday.\n"}), "2026-04-02")

    tracked.sync()

    assert short(tracked.read("cron.md")).startswith("- RESOLVED by 2026-03-05: Cron outage →")
    assert "Nightly invoices" in tracked.page("2026-03-05").read_text()
    assert "yesterday (2026-04-01)" in tracked.read("van.md")


def test_past_deletions_can_be_brought_into_the_log(tracked):
    secret = note("The safe is behind the seed rack.\n", private="true")
    commit(
        tracked.write(
            {"van.md": "- The van is blue.\n" + FACT, "old.md": "Compost came from Hillside Farm.\n", "safe.md": secret}
        ),
        "2026-03-01",
    )
    for name in ("old.md", "safe.md"):
        (tracked.memory / name).unlink()
    commit(tracked.write({"van.md": "- The van is blue.\n"}), "2026-03-09")
    assert tracked.sync()["entries"] == []

    tracked.sync("--from-git")

    page = tracked.page("2026-03-09").read_text()
    assert (
        "serviced in March" in page and "Hillside Farm" in page and "seed rack" not in tracked.everything_but_memory()
    )
    assert tracked.sync("--from-git")["entries"] == []
    tracked.run("verify")
    for entry in tracked.entry_ids():
        tracked.run("restore", entry)
    assert tracked.read("old.md") == "Compost came from Hillside Farm.\n" and FACT in tracked.read("van.md")


def test_commit_takes_only_the_memory_folders_own_notes(tracked):
    (tracked.root / "app.py").write_text("print()\n")
    tracked.git("add", "app.py")
    tracked.write({"cron.md": CRON, "logins.md": "admin / hunter\n"})

    cycle = tracked.sync("--commit")["cycle"]

    assert tracked.git("show", "--name-only", "--format=").split() == ["memory/MEMORY.md", "memory/cron.md"]
    message = tracked.git("log", "-1", "--format=%B")
    assert "- cron.md: Cron outage (finished work)" in message and cycle in message
    assert tracked.git("status", "--porcelain").splitlines() == ["A  app.py", "?? memory/logins.md"]


def test_a_failing_commit_is_reported_and_loses_nothing(tracked):
    hook = tracked.root / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\necho not today >&2; exit 1\n")
    hook.chmod(0o755)
    tracked.configure("commit = true")

    assert "not today" in tracked.write({"cron.md": CRON}).run("sync").stderr
    tracked.run("verify")


def test_a_checkout_is_neither_a_removal_nor_a_recurrence(tracked):
    tracked.git("checkout", "-b", "feature")
    commit(tracked.write({"van.md": "- The van is blue.\n" + FACT, "cron.md": CRON}), "2026-06-12")
    tracked.sync("--commit")
    entries = tracked.entry_ids()

    for branch in ("main", "feature", "feature~1"):
        tracked.git("checkout", branch)
        tracked.sync()

    assert tracked.entry_ids() == entries and "Happened before" not in tracked.read("cron.md")
    tracked.run("verify")


def test_a_stash_is_no_removal_but_a_commit_that_deletes_is(tracked):
    tracked.write({"van.md": "- The van is blue.\n" + FACT, "cron.md": "Jobs run at two in the night.\n"}).sync()
    tracked.git("stash", "-u")
    assert tracked.sync()["entries"] == []
    tracked.git("stash", "pop")
    commit(tracked, "2026-06-25")
    tracked.sync()

    commit(tracked.write({"van.md": "- The van is blue.\n"}), "2026-06-25")

    assert [entry["kind"] for entry in tracked.sync()["entries"]] == ["removed"]


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_nothing_is_pruned_in_the_middle_of(tracked, command):
    for branch, words in (("feature", "red"), ("main", "green")):
        tracked.git("checkout", "-B", branch, "main")
        commit(tracked.write({"van.md": f"- The van is {words}.\n", "cron.md": CRON}), "2026-06-12")
    tracked.git(command, "feature")

    assert command in tracked.sync()["deferred"]
    assert tracked.read("cron.md") == CRON


def test_pruning_can_be_limited_to_branches(tracked):
    tracked.configure('branches = ["main", "release/*"]')
    tracked.git("checkout", "-b", "feature")

    report = tracked.write({"cron.md": CRON}).sync()

    assert kinds(report) == ["branch"] and not report["changed"] and "Nightly" in tracked.page("cron").read_text()
    tracked.git("checkout", "-b", "release/1")
    assert tracked.sync()["changed"] == ["cron.md"]


def program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.mark.posix("shell scripts")
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo 'fatal: detected dubious ownership' >&2; exit 128", "dubious ownership"),
        ("exec /bin/sleep 60", "did not end"),
        (None, "could not be started"),
    ],
)
def test_while_git_fails_memory_is_only_copied(tracked, monkeypatch, script, cause):
    tracked.sync()
    tracked.write({"cron.md": CRON})
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tracked.root / "bin"))
        patch.setattr(git, "PATIENCE", 0.5 if "sleep" in str(script) else 60)
        if script:
            program(tracked.root / "bin/git", script)
        (notice,) = tracked.sync("--if-due", at="2026-07-20T12:00:00+00:00")["notices"]

        assert cause in notice["text"] and cause in tracked.json("verify", code=1)["faults"][0]["text"]
        assert cause in tracked.json("status")["projects"][0]["setback"]["reason"]
        assert tracked.read("cron.md") == CRON and "Nightly" in tracked.page("cron").read_text()
    assert tracked.sync()["changed"] == ["cron.md"]


def test_a_repository_that_git_refuses_is_not_taken_for_none(tracked):
    (tracked.root / ".git/config").write_text("[broken")

    report = tracked.write({"cron.md": CRON}).sync()

    assert kinds(report) == ["git-failed"] and not report["changed"]


def test_an_empty_git_folder_is_no_repository(space):
    (space.root / ".git").mkdir()

    assert space.with_cron().sync()["changed"] == ["cron.md"]


@pytest.mark.posix("shell scripts")
def test_a_commit_hook_that_hangs_is_given_up_on_and_leaves_no_lock(tracked, monkeypatch):
    program(tracked.root / ".git/hooks/pre-commit", "while kill -0 $PPID; do sleep 0.1; done")
    monkeypatch.setattr(git, "PATIENCE", 3)

    (notice,) = tracked.write({"cron.md": CRON}).sync("--commit")["notices"]

    assert "synced but not committed" in notice["text"] and not list((tracked.root / ".git").glob("*.lock"))
