"""`vaultdream stale` against real git repositories."""

import json
import os
import shutil
from pathlib import Path

import pytest
from codebase import Codebase
from workspace import tree

from vaultdream.agents import claude
from vaultdream.agents.repository import git

FARES = "Fares are worked out in `src/fares.py`.\n"


@pytest.fixture
def code(tmp_path):
    return Codebase.new(tmp_path)


@pytest.fixture
def without_fares(code):
    code.add("src/fares.py", "src/gates.py")
    code.commit({"src/fares.py": None}, day="2026-04-07")
    return code


def test_a_deleted_file_is_found_with_its_line_commit_and_day(without_fares):
    commit = without_fares.git("rev-parse", "HEAD")
    assert without_fares.findings(f"# Fares\n\nGates are in `src/gates.py`.\n{FARES}") == [
        {
            "note": "n.md",
            "line": 4,
            "kind": "path",
            "subject": "src/fares.py",
            "evidence": f"src/fares.py was deleted in {commit[:10]} on 2026-04-07",
            "commit": commit,
            "day": "2026-04-07",
            "new_place": None,
        }
    ]
    shown = " ".join(without_fares.run("--repo", without_fares.root).stdout.split())
    assert f"n.md line 4 path src/fares.py was deleted in {commit[:10]} on 2026-04-07." in shown


@pytest.mark.parametrize(
    ("line", "subject"),
    [
        ("The rounding is in fares.py.", "fares.py"),
        ("See `./src/fares.py:12-30` for rounding.", "./src/fares.py"),
        ("See [the rounding](src/fares.py#L12).", "src/fares.py"),
        ("Rounding is `src\\fares.py::round_up`.", "src\\fares.py"),
        ("```sh\npython src/fares.py --check\n```", "src/fares.py"),
        ("| Part | File |\n|---|---|\n| Rounding | src/fares.py |", "src/fares.py"),
        ("`src/fares.py` replaces the spreadsheet.", "src/fares.py"),
        ("Rounding is in `src/fares.py`.\n\nIn May, `src/fares.py` dropped half cents.", "src/fares.py"),
        ("`src/fares.py` was written before the strike, and still rounds down.", "src/fares.py"),
        (
            "`src/fares.py` holds the limits, which we raised and tested in PR #12 after the gates failed.",
            "src/fares.py",
        ),
        ("There is no tariff service, and `src/fares.py` decides.", "src/fares.py"),
        ("Located at `src/fares.py`.", "src/fares.py"),
        ("`src/fares.py` rounds up, and it also clears stale quotes.", "src/fares.py"),
        ("票价逻辑在src/fares.py里。", "src/fares.py"),
        ("## Gates — FIXED 2026-02-01\n\nAlways round in `src/fares.py`.", "src/fares.py"),
    ],
)
def test_a_path_is_found_however_it_is_written(without_fares, line, subject):
    assert without_fares.subjects(line) == [subject]


@pytest.mark.parametrize(
    "line",
    [
        "- ✅ Half cents — all prices now go through `src/fares.py`",
        "Name a commit after its file (e.g. `src/fares.py` gives `fares`).",
        "---\ndescription: The check of src/fares.py, 2026-02-01. The audit is complete.\n---\nGates are next.",
    ],
)
def test_finished_work_and_examples_give_no_finding(without_fares, line):
    assert without_fares.subjects(line) == []


def test_a_note_about_a_rename_may_use_the_old_name(code):
    code.add("fares.ini")
    code.move("fares.ini", "tariff.ini")
    body = "The gates read `fares.ini` at start."
    assert code.subjects(body) == ["fares.ini"]
    assert code.subjects(f"---\ndescription: What fares.ini → tariff.ini touches\n---\n{body}") == []


def test_a_name_under_a_heading_from_after_it_left_means_other_code(code):
    code.commit({"fares.py": "def round_fare():\n    pass\n"})
    code.commit({"fares.py": "pass\n"}, day="2026-04-07")
    assert code.subjects("## Kiosk (2026-04-01)\n\nThe kiosk has `round_fare`.") == ["round_fare"]
    assert code.subjects("## Kiosk (2026-05-01)\n\nThe kiosk has `round_fare`.") == []


@pytest.mark.parametrize("path", ["app/(pier)/[id]/page.tsx", "docs/Night Routes.md", "docs/时刻表.md", "src/größe.py"])
def test_an_unusual_path_is_found(code, path):
    code.add(path, "other")
    code.commit({path: None})
    assert code.subjects(f"Routes are in `{path}`.") == [path]


@pytest.mark.parametrize(
    "line",
    [
        "`src/fares.py` was removed in April.",
        "`src/fares.py` no longer exists.",
        "The old `src/fares.py` rounds down.",
        "Use the service instead of `src/fares.py`.",
        "`src/fares.py` wurde entfernt.",
        "We traced the bug to `src/fares.py` and patched it.",
        "Some files no longer exist but are named in `guide.md` (`a.py`, `src/fares.py`).",
        "No separate `src/fares.py` is needed.",
        "`src/fares.py` was too slow, so there is a cache, which is shared.",
        "Rounding is closed as of 2026-02-01, through `src/fares.py`.",
        'Tickets name files, e.g. "speed up `src/fares.py`".',
        "## Removed\n\n- `src/fares.py`",
        "## Rounding — FIXED 2026-02-01\n\nFiles: `src/fares.py`",
        "~~Fares are in `src/fares.py`.~~",
        "<private>Fares are in `src/fares.py`.</private>",
        "---\nprivate: true\n---\nFares are in `src/fares.py`.",
        "- DONE 2026-02-01: Rounding in `src/fares.py` [[2026-02-01 (ferry)#^vd-0123456789ab|story]]",
        "Fares are in `src/fares.py`.\n\nUpdate: `src/fares.py` is gone.",
        "Fares are in `lib/never_there.py`, `/opt/other/src/fares.py`, `~/src/fares.py` and `../other/src/fares.py`.",
        "See https://example.invalid/other/src/fares.py and `plugins/*/fares.py`.",
    ],
)
def test_what_does_not_claim_that_the_file_is_there_is_not_stale(without_fares, line):
    assert without_fares.subjects(line) == []


def test_a_file_is_followed_through_its_moves(code):
    code.add("src/fares.py")
    first = code.move("src/fares.py", "src/prices.py")
    code.move("src/prices.py", "billing/prices.py", day="2026-05-01")
    (finding,) = code.findings(FARES)
    assert (finding["new_place"], finding["commit"]) == ("billing/prices.py", first)
    assert code.subjects("`src/fares.py` becomes `prices.py`.") == []
    code.remember(FARES)
    code.commit({"billing/prices.py": None})
    assert [finding["new_place"] for finding in code.findings()] == [None]


@pytest.mark.posix("paths without a drive")
def test_an_absolute_path_inside_the_repository_stays_absolute(code):
    code.add("src/fares.py")
    code.move("src/fares.py", "billing/fares.py")
    (finding,) = code.findings(f"See `{code.root}/src/fares.py`.")
    assert finding["new_place"] == f"{code.root}/billing/fares.py"


def test_a_folder_is_found_moved_or_deleted(code):
    code.add("jobs/night.py", "jobs/day.py", "tools/seed.sh")
    code.move("jobs", "worker/tasks")
    code.commit({"tools": None})
    found = code.findings("Jobs are in `jobs/`, and helpers in `tools/`. The jobs and tools are slow.")
    assert [(finding["subject"], finding["new_place"]) for finding in found] == [
        ("jobs/", "worker/tasks"),
        ("tools/", None),
    ]


def test_a_slash_between_two_words_is_no_path(code):
    code.add("north/south/pier.py", "other")
    code.commit({"north": None})
    assert [found["line"] for found in code.findings("Boats go north/south.\n\nPiers are in `north/south`.")] == [3]


def test_a_tools_usual_settings_file_needs_its_folder_named(code):
    code.commit({"web/deploy.json": "web", "api/deploy.json": "api"})
    code.commit({"web/deploy.json": None, "api/deploy.json": None})
    assert code.subjects("The dashboard overrides any `deploy.json`, such as `web/deploy.json`.") == ["web/deploy.json"]


def test_a_file_that_came_back_or_was_only_untracked_has_not_gone(without_fares):
    (without_fares.root / "src/fares.py").write_text("new")
    assert without_fares.subjects(FARES) == []
    (without_fares.root / "src/fares.py").unlink()
    assert without_fares.subjects() == ["src/fares.py"]
    without_fares.commit({".gitignore": "fares.py\n"})
    assert without_fares.subjects() == []


@pytest.mark.parametrize(
    ("manifest", "before", "after", "name"),
    [
        ("package.json", '{"devDependencies": {"@pier/tides": "1"}}', "{}", "@pier/tides"),
        ("pyproject.toml", '[project]\ndependencies = ["Tide_Table[x]>=1"]', "[project]", "tide-table"),
        ("pyproject.toml", '[tool.poetry.group.dev.dependencies]\ntidal = "1"', "", "tidal"),
        ("requirements-dev.txt", "tidal==1.2\n", "# tidal\n", "Tidal"),
        ("Cargo.toml", '[dependencies]\ntide_table = { version = "1" }', "[dependencies]", "tide_table"),
        ("go.mod", "require (\n\texample.org/pier/tides v1.0.0\n)", "", "example.org/pier/tides"),
        ("Gemfile", "gem 'tidal', '~> 1'", "", "tidal"),
        ("Ferry.csproj", '<PackageReference Include="Pier.Tides" Version="1" />', "", "Pier.Tides"),
        ("pom.xml", "<dependency><artifactId>tide-table</artifactId></dependency>", "", "tide-table"),
        ("build.gradle.kts", 'implementation("org.pier:tide-table:1.0")', "", "tide-table"),
    ],
)
def test_a_dropped_package_is_found(code, manifest, before, after, name):
    code.commit({manifest: before})
    assert code.subjects(f"Water levels come from {name}.") == []
    commit = code.commit({manifest: after})
    assert [(found["kind"], found["subject"], found["commit"]) for found in code.findings()] == [
        ("package", name, commit)
    ]


def test_a_package_named_after_a_word_needs_a_sign_that_it_is_meant(code):
    code.commit({"requirements.txt": "requests\n"})
    code.commit({"requirements.txt": ""})
    found = code.findings("Gate requests are slow.\n\nThe client uses requests.\n\nPin `requests`.")
    assert [finding["line"] for finding in found] == [3, 5]


def test_a_package_in_another_or_a_broken_manifest_has_not_gone(code):
    code.commit({"requirements.txt": "tidal\n", "package.json": '{"dependencies": {"buoy": "1"}}'})
    code.commit(
        {"requirements.txt": None, "pyproject.toml": '[project]\ndependencies = ["tidal"]', "package.json": "{"}
    )
    assert code.subjects("We use `tidal` and `buoy`.") == []


def test_a_script_or_target_that_is_gone_is_found(code):
    code.commit({"package.json": '{"scripts": {"db:seed": "x", "lint": "x"}}', "Makefile": "sure docs: a\n\tx\nall:\n"})
    code.commit({"package.json": '{"scripts": {"lint": "x"}}', "Makefile": "all:\n"})
    note = "Run `pnpm db:seed`, `npm run lint`, `make all` and `make docs`, and make sure that it passes."
    assert code.subjects(note) == ["pnpm db:seed", "make docs"]


def test_an_identifier_is_found_only_if_the_code_defined_it_and_lost_it(code):
    code.commit(
        {"a.py": "def round_fare(): os.read_link()\ndef open_gate(): ...\nMAX_SEATS = 3\n", "NEWS.md": "round_fare"}
    )
    commit = code.commit({"a.py": "", "b.py": "def open_gate(): ...\n"})
    found = code.findings("Call `round_fare()`, `open_gate`, `read_link` and `never_there` below `MAX_SEATS`.")
    assert [(finding["subject"], finding["commit"]) for finding in found] == [
        ("round_fare", commit),
        ("MAX_SEATS", commit),
    ]


@pytest.mark.parametrize(
    ("line", "subjects"),
    [
        ("PR #41 (night fares) is still open.", ["PR #41"]),
        ("Pull request #42 is awaiting review.", ["Pull request #42"]),
        ("## Open PRs\n\n- PR #41: night fares", ["PR #41"]),
        ("Branch `feat/gates` is not merged yet.", ["feat/gates"]),
        ("PR #41 is merged, PR #42 is pending.", ["PR #42"]),
        ("## Open\n\n- Tolls have the same rounding fault that PR #41 shows.", []),
        ("PR #43 is open.", []),
        ("PR #44 is open.", []),
        ("PR #41 added night fares.", []),
        ("Since PR #41, guards open the gate by hand.", []),
        ("Upstream PR #41 is still open.", []),
    ],
)
def test_work_that_memory_calls_open_and_git_has_merged_is_found(code, line, subjects):
    code.commit({}, "Add night fares (#41)")
    code.git("switch", "-c", "feat/gates")
    code.add("gates.py")
    code.git("switch", "main")
    code.git("merge", "--no-ff", "feat/gates", "-m", "Merge pull request #42 from pier/feat/gates")
    code.commit({}, "Prepare for #43")
    code.commit({}, "Add tolls (#44)")
    code.commit({}, 'Revert "Add tolls (#44)"')
    assert code.subjects(line) == subjects


def test_a_branch_that_went_on_after_its_merge_is_still_open(code):
    code.commit({}, "Merge branch 'feat/gates'")
    assert code.subjects("Branch `feat/gates` is in review.") == ["feat/gates"]
    code.git("switch", "-c", "feat/gates")
    code.add("gates.py")
    code.git("switch", "main")
    assert code.subjects() == []


def test_what_only_a_feature_branch_or_its_worktree_did_is_not_stale(code, tmp_path):
    code.commit({"src/fares.py": "def round_fare(): ...", "requirements.txt": "tidal"})
    code.git("worktree", "add", "-b", "rework", tmp_path / "side")
    side = Codebase(tmp_path / "side", code.memory)
    side.commit({"src/fares.py": None, "requirements.txt": "", "new.py": "x"}, "Rework fares (#41)")
    note = f"{FARES}Call `round_fare` with `tidal`, from `new.py`. PR #41 is open."
    assert side.subjects(note) == code.subjects() == []
    code.git("merge", "rework")
    assert side.subjects() == code.subjects() == ["src/fares.py", "tidal", "round_fare", "PR #41"]


@pytest.mark.parametrize(("option", "subjects"), [("--depth=1", []), ("--filter=blob:none", ["src/fares.py"])])
def test_a_clone_that_lacks_history_gives_only_what_it_can_show(code, tmp_path, option, subjects):
    code.commit({"src/fares.py": "def round_fare(): ...", "requirements.txt": "tidal\nbuoy", "a.py": "x"})
    code.commit({"src/fares.py": None, "requirements.txt": "buoy", "b.py": "y"})
    code.git("config", "uploadpack.allowFilter", "true")
    code.git("clone", option, code.root.as_uri(), tmp_path / "clone")
    objects = tree(tmp_path / "clone/.git/objects"), sorted((tmp_path / "clone/.git").rglob("*"))
    assert code.subjects(f"{FARES}Call `round_fare` with `tidal` and `buoy`.", tmp_path / "clone") == subjects
    assert (tree(tmp_path / "clone/.git/objects"), sorted((tmp_path / "clone/.git").rglob("*"))) == objects


def test_a_shallow_clone_that_is_made_whole_is_read_again(without_fares, tmp_path):
    without_fares.git("clone", "--depth=1", without_fares.root.as_uri(), tmp_path / "clone")
    clone = Codebase(tmp_path / "clone", without_fares.memory)
    assert clone.subjects(FARES) == []
    clone.git("fetch", "--unshallow")
    assert clone.subjects() == ["src/fares.py"]


def test_in_a_monorepo_another_projects_loss_is_not_stale(code):
    code.add("web/src/fares.py", "api/src/fares.py", "api/src/tolls.py")
    code.commit({"api/requirements.txt": "tidal\nbuoy", "web/requirements.txt": "tidal"})
    code.commit({"api/src/fares.py": None, "api/src/tolls.py": None, "api/requirements.txt": ""})
    code.remember(f"{FARES}Tolls are in `src/tolls.py`. We use `tidal` and `buoy`.")
    assert code.subjects(repo=code.root / "web") == []
    assert code.subjects(repo=code.root / "api") == ["src/fares.py", "src/tolls.py", "buoy"]
    assert code.subjects() == ["src/tolls.py", "buoy"]


@pytest.mark.posix("a shell script")
def test_no_program_of_the_repository_runs_and_nothing_is_written(code, tmp_path):
    code.commit({"src/fares.py": "def round_fare(): ...", "b.py": "b", ".gitattributes": "* diff=own filter=own"})
    code.commit({"src/fares.py": None, "c.py": "c"})
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    for key in (
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.own.textconv",
        "diff.own.command",
        "filter.own.clean",
    ):
        code.git("config", key, program)
    code.remember(f"{FARES}Call `round_fare`.")
    before = tree(code.memory), {path: path.stat().st_mtime_ns for path in code.root.rglob("*")}
    assert code.subjects() == ["src/fares.py", "round_fare"]
    assert not (tmp_path / "ran").exists()
    assert (tree(code.memory), {path: path.stat().st_mtime_ns for path in code.root.rglob("*")}) == before


def test_the_log_is_read_once_and_the_cache_follows_the_commits(without_fares, monkeypatch, tmp_path):
    code, commands, run = without_fares, [], git.Git.run
    monkeypatch.setattr(
        git.Git, "run", lambda self, *args, **more: commands.append(args[0]) or run(self, *args, **more)
    )
    first = code.findings(f"{FARES}Gates are in `src/gates.py`, behind `private_word`.")
    commands.clear()
    assert code.findings() == first
    assert not {"log", "diff-tree", "cat-file"} & set(commands)
    (cache,) = (tmp_path / "state/repositories").iterdir()
    assert "private_word" not in cache.read_text()
    code.add("keep")
    code.commit({"src/gates.py": None})
    assert code.subjects() == ["src/fares.py", "src/gates.py"]
    code.git("reset", "--hard", "HEAD~1")
    assert code.findings() == first
    cache.write_text('{"history": 3}')
    assert code.findings() == first


def test_the_repository_is_found_around_the_memory_or_through_the_agents_records(without_fares):
    code = without_fares
    claude.config_folder().mkdir()
    claude.account_file().write_text(json.dumps({"projects": {str(code.root): {}}}))
    for memory in (
        code.root / ".claude/memory",
        claude.config_folder() / "projects" / claude.slug(str(code.root)) / "memory",
    ):
        memory.mkdir(parents=True)
        (memory / "n.md").write_text(FARES)
        report = json.loads(Codebase(code.root, memory).run("--json").stdout)
        assert (Path(report["repository"]), len(report["findings"])) == (code.root, 1)


def test_with_no_repository_it_says_so_and_checks_the_rest(code):
    code.remember({"MEMORY.md": "- [Tolls](tolls.md) — prices"})
    result = code.run()
    assert result.exit_code == 0
    assert "tolls.md: there is no such note" in result.stdout
    assert "No repository was found" in result.stderr


def test_a_repository_with_no_commit_has_nothing_stale(code):
    assert code.subjects(FARES) == []


def test_a_known_project_is_checked_by_its_name(without_fares, space):
    space.write({"MEMORY.md": FARES}).sync()
    before = space.both()
    assert [found["subject"] for found in space.json("stale", "--repo", str(without_fares.root))["findings"]] == [
        "src/fares.py"
    ]
    assert space.both() == before


@pytest.mark.posix("a shell script")
def test_a_wrong_folder_and_a_git_that_hangs_are_clear_errors(code, tmp_path, monkeypatch):
    result = code.run("--repo", code.memory)
    assert result.exit_code == 1
    assert "not a git repository" in result.stderr
    assert "is no folder" in Codebase(code.root, tmp_path / "nowhere").run().stderr
    (tmp_path / "git").write_text(f"#!/bin/sh\nexec {shutil.which('sleep')} 60\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(git, "PATIENCE", 0.1)
    assert "did not end within" in code.run("--repo", code.root).stderr


@pytest.mark.parametrize(
    ("hook", "body", "expected"),
    [
        ("in progress", "# Tolls\n\nStatus: SHIPPED 2026-03-01", [("MEMORY.md", "in progress")]),
        ("tolls, done", "# Tolls\n\n**Status:** blocked", [("MEMORY.md", "done")]),
        ("toll rework is still pending", "# Tolls — DONE", [("MEMORY.md", "pending")]),
        ("prices", "---\ndescription: Tolls (pending)\n---\n# Tolls — DONE", [("tolls.md", "pending")]),
        ("done", "# Tolls — DONE", []),
        ("in progress", "# Tolls\n\nStatus: shipped, but refunds are pending", []),
        ("how to open the toll gate", "# Tolls — DONE", []),
    ],
)
def test_a_summary_that_contradicts_its_note_is_found(code, hook, body, expected):
    found = code.findings({"MEMORY.md": f"- [Tolls](tolls.md) — {hook}", "tolls.md": body})
    assert [(finding["note"], finding["subject"]) for finding in found] == expected
    assert all(finding["kind"] == "contradiction" for finding in found)


def test_a_link_to_a_note_or_to_a_file_of_the_repository_leads_somewhere(code):
    code.add("docs/tolls.md")
    index = "- [A](n.md)\n- [B](docs/tolls.md)\n- [C](lost.md)\n- [[lost too]]"
    assert code.subjects({"MEMORY.md": index, "n.md": "More will be in [[later]]."}) == ["lost.md", "lost too"]


@pytest.mark.parametrize(
    ("body", "subjects"),
    [
        ("The gate jammed yesterday.", ["yesterday"]),
        ("The freeze starts next week.", ["next week"]),
        ("The gate jammed yesterday (2026-03-01).", []),
        ("## 2026-03-02\n\nThe gate jammed yesterday.", []),
        ("The job sums up yesterday every night.", []),
        ('The button says "tomorrow".', []),
    ],
)
def test_a_relative_date_needs_an_anchor(code, body, subjects):
    assert code.subjects(body) == subjects


def test_a_rule_that_the_instructions_already_state_is_found(code):
    code.commit({"AGENTS.md": "# Rules\n\n- Never deploy the gates on Fridays.\n- Always squash fare commits.\n"})
    found = code.findings("- Never deploy the gates on Fridays.\n- Never squash fare commits.\n")
    assert [(finding["line"], finding["evidence"]) for finding in found] == [
        (1, "AGENTS.md already says this, in line 3")
    ]
