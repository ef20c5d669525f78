"""What git shows becomes proposals, warnings on the pages, and evidence for the editing model."""

import json
import re

import pytest
from click.testing import CliRunner
from codebase import Codebase
from dreams import checkout, commit, edit, shown
from workspace import Workspace, tree

from vaultdream.agents.repository import git, git_folder, location
from vaultdream.cli import main
from vaultdream.storage import disk, last_sync

WARNING = "May no longer be true"
NOTES = {"MEMORY.md": "- [Fares](fares.md) — prices\n", "fares.md": "Fares are worked out in `src/fares.py`.\n"}
OTHER_PASSES = "rescue,edits,signals,dates,stories,duplicates,supersede,promote,index"


@pytest.fixture
def code(tmp_path):
    made = Codebase.new(tmp_path)
    made.commit({".gitignore": ".claude/\n"})
    made.add("src/fares.py", "src/gates.py")
    return made


@pytest.fixture
def ferry(code, tmp_path):
    return Workspace(tmp_path, "ferry", "ferry/.claude/memory").write(NOTES)


@pytest.fixture
def moved(code):
    return code.move("src/fares.py", "billing/fares.py")[:10]


def warned(space):
    return [WARNING in space.page(name).read_text() for name in ("Overview", "fares")]


def forbid(monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, lambda *arguments, **options: pytest.fail(f"{name} was called"))


def test_a_finding_is_proposed_and_shown_until_it_is_accepted(ferry, moved):
    (proposal,) = ferry.sync()["proposals"]
    assert moved in proposal["reason"]
    assert ferry.read("fares.md") == NOTES["fares.md"]
    assert warned(ferry) == [True, True]
    assert moved in ferry.page("fares").read_text()
    ferry.run("review", "--accept", proposal["id"])
    assert ferry.read("fares.md") == "Fares are worked out in `billing/fares.py`.\n"
    assert warned(ferry) == [False, False]
    assert NOTES["fares.md"].strip() in ferry.log()
    ferry.run("verify")


def test_a_rejected_finding_stays_dismissed_when_its_line_is_reworded(ferry, moved):
    ferry.run("review", "--reject", ferry.sync()["proposals"][0]["id"])
    assert warned(ferry) == [False, False]
    ferry.write({"fares.md": "All prices come from `src/fares.py`.\n"})
    assert ferry.sync()["proposals"] == []
    assert warned(ferry) == [False, False]
    assert moved not in shown(checkout(ferry))


def test_an_undone_correction_dismisses_its_finding(ferry, moved):
    ferry.run("review", "--accept", ferry.sync()["proposals"][0]["id"])
    ferry.run("undo")
    assert ferry.sync()["proposals"] == []
    assert (ferry.read("fares.md"), warned(ferry)) == (NOTES["fares.md"], [False, False])


@pytest.mark.parametrize("passes", ["rescue,edits", OTHER_PASSES])
def test_a_sync_without_the_pass_does_not_ask_git_and_leaves_the_warnings(ferry, moved, monkeypatch, passes):
    ferry.sync()
    forbid(monkeypatch, git.Git, "run")
    ferry.write({"gates.md": "The gates open at six.\n"}).sync("--include", passes)
    assert warned(ferry) == [True, True]


def test_all_other_passes_make_a_whole_sync(ferry):
    ferry.sync("--include", OTHER_PASSES)
    (file,) = ferry.state.rglob(last_sync.FILE)
    assert last_sync.load(file.parent).consolidated


def test_a_new_commit_is_noticed_and_nothing_else_runs_git_or_a_search(ferry, code, monkeypatch):
    assert ferry.sync()["proposals"] == []
    forbid(monkeypatch, location, "repository_of")
    with monkeypatch.context() as quiet:
        forbid(quiet, git.Git, "run")
        ferry.sync()
    code.move("src/fares.py", "billing/fares.py")
    assert len(ferry.sync()["proposals"]) == 1


def test_a_commit_in_a_linked_worktree_changes_the_stamp(code, tmp_path):
    code.git("worktree", "add", "-q", "-b", "night", tmp_path / "night")
    before = git_folder.stamp(tmp_path / "night")
    assert git_folder.stamp(tmp_path / "night") == before
    Codebase(tmp_path / "night", None).add("night.py")
    assert git_folder.stamp(tmp_path / "night") != before


def test_a_dry_run_shows_the_proposal_and_writes_nothing(ferry, moved, tmp_path):
    before = tree(tmp_path)
    assert len(ferry.sync("--dry-run")["proposals"]) == 1
    assert tree(tmp_path) == before


def test_a_git_failure_costs_only_the_findings_and_is_told_once(ferry, code, moved):
    ferry.sync()
    disk.remove_folder(code.root / ".git/objects" / code.git("rev-parse", "HEAD^{tree}")[:2])
    first = ferry.with_cron().sync()
    assert "cron.md" in first["changed"]
    assert [notice["kind"] for notice in first["notices"]] == ["git"]
    assert ferry.write({"gates.md": "The gates open at six.\n"}).sync()["notices"] == []


def test_a_new_finding_makes_its_passage_due_once_and_grounds_an_edit(ferry, code):
    ferry.sync()
    commit(ferry, checkout(ferry))
    assert not checkout(ferry).get("items")
    moved = code.move("src/fares.py", "billing/fares.py")[:10]
    ferry.sync()
    batch = checkout(ferry)
    (finding,) = re.findall(rf"- (f-\w+), fares.md:1: .*{moved}", batch["items"][0]["text"])
    correction = edit("fares.md", 1, 1, "overtaken", find="`src/fares.py`", text=f"`billing/fares.py` since {moved}")
    assert not commit(ferry, batch, correction | {"by": finding}).get("dropped")
    assert not checkout(ferry).get("items")
    assert ferry.sync()["proposals"] == []
    assert ferry.read("fares.md") == f"Fares are worked out in `billing/fares.py` since {moved}.\n"


def test_an_edit_that_does_not_cite_the_finding_is_not_grounded(ferry, moved):
    ferry.sync()
    correction = edit("fares.md", 1, 1, "overtaken", find="`src/fares.py`", text="`billing/fares.py`")
    assert "stands nowhere" in commit(ferry, checkout(ferry), correction)["dropped"][0]


def test_the_demo_shows_a_finding_with_its_commit(tmp_path):
    output = " ".join(CliRunner().invoke(main, ["demo", str(tmp_path / "demo")]).stdout.split())
    head = Codebase(tmp_path / "demo/code", None).git("rev-parse", "HEAD")
    assert f"data/synonyms.csv is now search/synonyms.csv; it was moved in {head[:10]}" in output


def test_the_demo_works_without_git(tmp_path):
    result = CliRunner().invoke(main, ["demo", str(tmp_path / "demo"), "--json"], env={"PATH": str(tmp_path)})
    assert result.exit_code == 0
    assert "synonyms" not in str(json.loads(result.stdout)["proposals"])
    assert not (tmp_path / "demo/code").exists()
