"""The main job, through the command line and on real files."""

import json
import os
import re
import time

import pytest
from click.testing import CliRunner
from workspace import CRON, WRITTEN, Workspace, kinds, note, short, story, tree

from vaultdream.cli import main


def test_a_story_becomes_a_status_line_and_an_entry(space):
    space.with_cron().sync()

    (entry,) = space.entry_ids()
    assert space.read("cron.md") == (
        f"- RESOLVED 2026-06-11: Cron outage [[2026-06-11 (shop)#^{entry}|story]]\n\n"
        "  **Lesson:** after killing a worker, remove `schedule.lock` before restarting.\n"
    )
    assert (
        (space.folder / "Log/2026/2026-06-11 (shop).md")
        .read_text()
        .endswith(
            "## RESOLVED: Cron outage\n\n"
            "- [ ] Put this back into memory\n\n"
            "> [!quote] From [[cron (shop)]], archived 2026-06-25: finished work\n"
            "> **Cron outage — RESOLVED Jun 11, 2026**\n"
            "> Nightly invoices stopped on the 9th. Suspected the queue first and restarted it, no change.\n"
            "> Traced it to a lock file left by a worker that the deploy had killed. Shipped in PR #212.\n>\n"
            "> **Lesson:** after killing a worker, remove `schedule.lock` before restarting.\n\n"
            f"^{entry}\n"
        )
    )
    for page in ("cron", "Overview", "Changes 2026-06"):
        assert f"[[2026-06-11 (shop)#^{entry}|" in space.page(page).read_text()


def test_a_second_sync_changes_nothing_and_touches_no_page(space):
    space.with_cron().sync()
    before, stamps = space.both(), [path.stat().st_mtime_ns for path in space.vault.rglob("*.md")]

    space.now = "2026-06-25T13:00:00+00:00"
    assert "nothing to do" in space.run("sync").stdout
    assert space.both() == before
    assert [path.stat().st_mtime_ns for path in space.vault.rglob("*.md")] == stamps


def test_a_dry_run_shows_the_plan_and_writes_nothing_anywhere(space):
    before = tree(space.with_cron().root)

    shown = space.run("sync", "--dry-run").stdout
    preview = space.sync("--dry-run")

    assert tree(space.root) == before
    assert "stories: Cron outage (cron.md) — finished work" in shown
    assert "-Traced it to a lock file" in shown and "+- RESOLVED 2026-06-11: Cron outage" in shown
    assert preview["changes"] == space.sync()["changes"]


def test_the_preview_groups_changes_by_folder(space):
    space.write(
        {
            "MEMORY.md": "see bugs/a.md, bugs/b.md and c.md",
            "bugs/a.md": story("Slow cart"),
            "bugs/b.md": story("Lost mail"),
            "c.md": story("Bad tax"),
        }
    )

    assert (
        'bugs/: 2 changes in 2 notes. To leave them be, set pinned = ["bugs"]' in space.run("sync", "--dry-run").stdout
    )


def test_the_summary_gives_sizes_the_index_and_where_to_read(space):
    said = space.with_cron().run("sync").stdout

    assert re.search(r"Memory +\d+ bytes → \d+ bytes in 2 notes, 1 changed", said)
    assert "It loads whole" in said and "1 finished story" in said and str(space.page("Overview")) in said


@pytest.mark.parametrize(
    ("flags", "rules"),
    [([], {"stories", "index"}), (["--include", "index"], {"index"}), (["--exclude", "index,dates"], {"stories"})],
)
def test_passes_can_be_chosen(space, flags, rules):
    space.with_cron().write({"unlisted.md": "The till rounds to five cents.\n"})

    assert {change["pass"] for change in space.sync(*flags)["changes"]} == rules


def test_an_undated_story_goes_before_the_first_sync_and_not_on_a_false_day(space):
    space.with_cron().write({"cron.md": CRON.replace(" Jun 11, 2026", "")}).sync()

    assert short(space.read("cron.md")).startswith("- RESOLVED by 2026-06-12: Cron outage →")
    assert [path.name for path in (space.folder / "Log").rglob("*.md")] == ["Before 2026-06-25 (shop).md"]


def test_recent_work_stays_until_it_is_a_week_old(space):
    space.with_cron()

    assert not space.sync(at="2026-06-17T12:00:00+00:00")["changed"]
    assert space.sync(at="2026-06-18T12:00:00+00:00")["changed"] == ["cron.md"]


@pytest.mark.parametrize(
    ("zone", "now", "day"),
    [
        ("Asia/Shanghai", "2026-04-11T19:50:00+00:00", "2026-04-12"),
        ("America/Los_Angeles", "2026-03-15T01:15:00+00:00", "2026-03-14"),
    ],
)
def test_days_are_local(space, monkeypatch, zone, now, day):
    monkeypatch.setenv("TZ", zone)
    time.tzset()
    space.write({"MEMORY.md": "- The till opens at nine.\n- The van is blue.\n"}, "2026-01-01T00:00:00+00:00").sync(
        at=now
    )

    space.write({"MEMORY.md": "- The till opens at nine.\n"}, now).sync()

    assert "The van is blue" in space.page(day).read_text()


@pytest.mark.posix("file modes")
def test_pruning_keeps_the_mode_and_the_age_of_a_note(space):
    path = space.with_cron().memory / "cron.md"
    path.chmod(0o600)
    before = path.stat()

    space.sync()

    assert (path.stat().st_mode, path.stat().st_mtime) == (before.st_mode, before.st_mtime)
    assert list(tree(space.memory)) == ["MEMORY.md", "cron.md"]


def test_text_that_comes_back_reuses_its_entry(space):
    space.with_cron().sync()
    pruned = space.read("cron.md")

    space.write({"cron.md": CRON}).sync(at="2026-07-09T12:00:00+00:00")

    assert space.read("cron.md") == pruned
    assert len(space.entry_ids()) == 1


def test_links_between_notes_become_links_between_topics(space):
    body = "See [[tide-import]], [[tides]], [the plan](sub/plan.md), [[nowhere]] and [code](src/app.py).\n"
    space.write({"MEMORY.md": body, "tides.md": note("Tides.", name="tide-import"), "sub/plan.md": "A plan.\n"}).sync()

    assert (
        "See [[tides (shop)|tide-import]], [[tides (shop)|tides]], [[plan (shop)|the plan]], "
        r"\[\[nowhere]] and \[code](src/app.py)." in space.page("MEMORY").read_text()
    )


def test_topic_names_never_clash_and_stay_once_given(space):
    (space.vault / "mine (shop).md").write_text("The user's own page.")
    names = ["overview.md", "2026-06-11.md", "plan.md", "old/Plan.md", "a#b [c].md", "mine.md"]
    space.write({name: f"Text number {number} of its own.\n" for number, name in enumerate(names)}).sync()
    topics = {path.name for path in (space.folder / "Topics").iterdir()}

    (space.memory / "mine.md").rename(space.memory / "renamed.md")
    space.sync("--exclude", "index")

    assert len({name.lower() for name in topics}) == len(names) + 1
    assert (
        topics.isdisjoint({"overview (shop).md", "2026-06-11 (shop).md", "mine (shop).md"})
        and "a b c (shop).md" in topics
    )
    assert {path.name for path in (space.folder / "Topics").iterdir()} == topics


def test_diff_shows_a_cycle_with_its_reasons(space):
    cycle = space.with_cron().sync()["cycle"]

    shown = space.run("diff").stdout

    assert cycle in shown and "finished work" in shown and "-Traced it to a lock file" in shown
    assert space.json("diff", cycle)["edits"][0]["note"] == "cron.md"
    assert cycle in space.run("diff", "c0000000", code=1).stderr


def test_after_one_sync_the_project_needs_no_options(space):
    space.with_cron().sync()

    assert "nothing to do" in CliRunner().invoke(main, ["sync"]).stdout
    Workspace(space.root, "garden", "other").with_cron().sync()
    assert CliRunner().invoke(main, ["undo"]).exit_code == 2
    assert json.loads(CliRunner().invoke(main, ["sync", "--project", "garden", "--json"]).stdout)["project"] == "garden"


def test_settings_apply_and_a_project_overrides_them(space):
    space.configure('folder = "Robots/Memory"\nkeep_days = 1\n[projects.shop]\nkeep_days = 30\n')

    assert not space.with_cron().sync()["changed"]
    assert (space.vault / "Robots/Memory/shop/Overview (shop).md").exists()


@pytest.mark.parametrize(
    ("toml", "said"),
    [
        ("# Mine\nkeep_dais = 3", "line 2: keep_dais: there is no such setting (did you mean keep_days?)"),
        ('keep_days = "soon"', "line 1: keep_days"),
        ('folder = "../out"', "inside the vault"),
        ("folder =", "cannot be read"),
        ("format = 2", "Upgrade"),
    ],
)
def test_a_mistake_in_the_settings_is_named(space, toml, said):
    space.with_cron().configure(toml)

    assert said in space.run("sync", code=1).stderr
    assert space.read("cron.md") == CRON


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda space: (space.vault / ".obsidian").rmdir(), "is not an Obsidian vault"),
        (lambda space: setattr(space, "vault", space.root / "nowhere"), "does not exist"),
        (lambda space: setattr(space, "memory", space.root / "nowhere"), "does not exist"),
        (lambda space: setattr(space, "memory", space.memory / "cron.md"), "is not a folder"),
        (lambda space: setattr(space, "memory", space.vault), "is the vault"),
        (lambda space: setattr(space, "project", "../up"), "cannot be part of a page name"),
        (lambda space: setattr(space, "project", "a\u200db"), "cannot be part of a page name"),
        (lambda space: setattr(space, "now", "teatime"), "VAULTDREAM_NOW"),
        (lambda space: (space.vault / "Agent Memory").write_text("in the way"), "is a file where a folder is needed"),
    ],
)
def test_bad_input_is_a_clear_error_and_changes_nothing(space, spoil, said):
    memory, vault = space.with_cron().memory, space.vault
    spoil(space)
    before = tree(memory), tree(vault)

    assert said in space.run("sync", code=1).stderr
    assert (tree(memory), tree(vault)) == before


def test_an_unwritable_folder_is_an_error(space, monkeypatch):
    real = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: path != space.memory and real(path, mode))

    assert f"{space.memory} cannot be written to" in space.with_cron().run("sync", code=1).stderr
    assert not space.folder.exists()


def test_read_only_notes_are_left_alone_and_the_report_says_why(space):
    (space.with_cron().memory / "cron.md").chmod(0o444)

    result = space.run("sync")

    assert space.read("cron.md") == CRON and "1 read-only note," in result.stderr


def test_usage_errors_exit_2(space):
    assert "no pass called 'tidy'" in space.run("sync", "--include", "tidy", code=2).stderr
    space.run("restore", code=2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x00\x00\x01\x02" + bytes(range(32, 120)), "NUL"),
        ("Ошибка исправлена".encode("cp1251"), "code page"),
        ("café ".encode() + "café ".encode("cp1252"), "mixes UTF-8"),
        (b"<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> other\n", "merge conflict"),
        (b"x" * 100_001, "longer than 100,000"),
        (b"word\n" * 400_001, "larger than 2 MB"),
        (b"> " * 40 + b"deep\n", "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_bad_note_is_reported_and_does_not_stop_the_rest(space, data, cause):
    report = space.with_cron().write({"bad.md": data}).sync()

    assert "cron.md" in report["changed"] and (space.memory / "bad.md").read_bytes() == data
    assert [cause in notice["text"] for notice in report["notices"] if notice["path"] == "bad.md"] == [True]


@pytest.mark.posix("os.mkfifo")
def test_a_broken_link_or_a_pipe_is_no_note(space):
    (space.with_cron().memory / "gone.md").symlink_to("nowhere")
    os.mkfifo(space.memory / "pipe.md")

    assert kinds(space.sync()).count("skipped") == 2


def test_too_many_notes_are_refused(space, monkeypatch):
    monkeypatch.setattr("vaultdream.agents.folder.MAX_NOTES", 1)

    assert "more than 1 notes" in space.with_cron().run("sync", code=1).stderr


def test_an_empty_new_folder_is_nothing_to_do(space):
    assert "nothing to do" in space.run("sync").stdout
    assert not space.folder.exists()


def test_text_from_notes_cannot_steer_the_terminal(space):
    space.with_cron().write({"cron.md": CRON.replace("the queue", "[red]the queue[/] \x1b[2J")}, WRITTEN)

    shown = space.run("sync", "--dry-run").stdout

    assert "[red]the queue[/]" in shown and "\x1b" not in shown


def test_the_demo_syncs_a_copy_and_leaves_the_users_state_alone(space):
    result = CliRunner().invoke(main, ["demo"])

    assert "- RESOLVED 2026-06-11: Cron outage" in result.stdout and "It was cut off before" in result.stdout
    assert str(space.root / "vaultdream-demo" / "vault") in result.stdout
    assert not space.state.exists()
    assert CliRunner().invoke(main, ["demo", "vaultdream-demo"]).exit_code == 1
    assert CliRunner().invoke(main, ["verify"], env={"VAULTDREAM_HOME": "vaultdream-demo/state"}).exit_code == 0
