"""An OpenClaw workspace: what is its memory, and how daily notes reach the log."""

import pytest
from workspace import CRON, Workspace, kinds, tree

from vaultdream.agents import folder_layout

MEMORY = "# Memory\n\n- Dana owns the bakery and prefers short replies.\n"
DAY = "memory/2026-06-10.md"
LIGHT = "## Light Sleep\n<!-- openclaw:dreaming:light:start -->\n- Candidate: generated guess\n  - confidence: 0.62\n"
END = "<!-- openclaw:dreaming:light:end -->\n"


@pytest.fixture
def claw(tmp_path):
    return Workspace(tmp_path, "claw", "workspace").write({"MEMORY.md": MEMORY, DAY: "- Fixed the till.\n"})


@pytest.mark.parametrize(
    ("folder", "notes", "expected"),
    [
        ("w", {"MEMORY.md": MEMORY, DAY: "x"}, True),
        ("w", {"MEMORY.md": MEMORY, "memory/2026-06-10-1432.md": "x"}, True),
        ("w", {"SOUL.md": "x", DAY: "x"}, True),
        ("w", {"SOUL.md": "x", "AGENTS.md": "x"}, True),
        ("w", {"MEMORY.md": MEMORY, "2026-06-10.md": "x", "logs/2026-06-10.md": "x"}, False),
        ("w", {"MEMORY.md": MEMORY, "memory/cron.md": "x", "memory/2026-13-45.md": "x"}, False),
        ("w", {"MEMORY.md": "# Index\n- [Cron](cron.md) — jobs\n", "cron.md": "x", DAY: "x"}, False),
        ("projects/-home-shop/memory", {"MEMORY.md": MEMORY, DAY: "x"}, False),
        (".claude/agent-memory/reviewer", {"MEMORY.md": MEMORY, DAY: "x"}, False),
    ],
)
def test_a_workspace_is_recognised_and_a_claude_code_folder_is_not(tmp_path, folder, notes, expected):
    assert (folder_layout.of(Workspace(tmp_path, memory=folder).write(notes).memory).title == "OpenClaw") == expected


def test_only_memory_is_read_and_daily_notes_are_never_edited(claw):
    others = ("SOUL.md", "AGENTS.md", "DREAMS.md", "memory/dreaming/rem/2026-06-10.md", "skills/a/SKILL.md", "app/x.md")
    claw.write(dict.fromkeys(others, CRON.replace("Cron", "Elsewhere")) | {DAY: CRON + "\nIt broke yesterday.\n"})
    before = tree(claw.memory)
    report = claw.sync()
    assert tree(claw.memory) == before
    assert report["notices"] == report["proposals"] == []
    assert "Elsewhere" not in claw.everything_but_memory()
    assert "lock file left by a worker" in claw.page("2026-06-10").read_text()
    claw.edit_page("memory 2026-06-10", "lock file", "pid file")
    claw.sync()
    claw.run("restore", claw.entry_ids()[0], code=1)
    assert tree(claw.memory) == before


def test_it_stays_a_workspace_when_its_daily_notes_are_gone(claw):
    claw.write({"notes.md": CRON}).sync()
    (claw.memory / DAY).unlink()
    before = tree(claw.memory)
    assert claw.sync()["entries"] == []
    assert tree(claw.memory) == before
    claw.run("verify")


def test_the_folder_of_daily_notes_is_refused_with_the_right_one_named(claw):
    root, claw.memory = claw.memory, claw.memory / "memory"
    assert f"--memory: {root}" in claw.run("sync", code=1).stderr


@pytest.mark.parametrize("end", [END, ""])
@pytest.mark.parametrize("mine", ["Oven serviced.", "### Mine\n- Oven serviced.", "Mine\n----\nOven serviced."])
def test_generated_blocks_stay_out_of_the_log_and_what_follows_them_does_not(claw, end, mine):
    claw.write({DAY: f"- Fixed the till.\n\n{LIGHT}{end}\n{mine}\n"}).sync()
    claw.write({DAY: f"- Fixed the till.\n\n{LIGHT.replace('guess', 'hunch')}{end}\n{mine}\n"}).sync()
    log = claw.log()
    assert log.count("> - Fixed the till.") == log.count("Oven serviced.") == 1
    assert "generated" not in log
    assert "Light Sleep" not in log


def test_a_note_that_grows_is_logged_once_on_its_own_day(claw):
    text = "# 2026-06-10\n\n## Ovens\n- Called the fitter.\n"
    for more in (
        "",
        "  - He comes at nine.\n",
        "- Paid the deposit.\n",
        "\n## Till\nNew paper\n",
        "arrived at noon.\n",
    ):
        text += more
        assert [entry["date"] for entry in claw.write({DAY: text}).sync()["entries"]] == ["2026-06-10"]
    quoted = [line[2:] for line in claw.log().splitlines() if line.startswith("> ") and "[!quote]" not in line]
    assert quoted == [
        *("**Ovens**", "- Called the fitter.", "- He comes at nine.", "- Paid the deposit."),
        *("**Till**", "New paper", "arrived at noon."),
    ]
    (claw.memory / "memory/archive").mkdir()
    (claw.memory / DAY).rename(claw.memory / "memory/archive/2026-06-10.md")
    assert claw.sync()["entries"] == []
    assert len(claw.json("search", "fitter")["results"]) == 1
    claw.run("verify")


def test_secrets_and_forgotten_text_of_a_daily_note_stay_out_of_the_vault(claw):
    token = "ghp_" + "a1B2" * 9
    claw.write({DAY: f"## Keys\n- New token {token}\n\n## Gossip\nIvo is leaving the bakery soon.\n"}).sync()
    claw.run("forget", claw.entry_ids()[1], "--yes")
    assert claw.sync()["entries"] == []
    assert token not in claw.everything_but_memory()
    assert "Ivo is leaving" not in claw.everything_but_memory()


def test_memory_md_is_content_with_its_own_budget(claw):
    facts = "".join(f"- Supplier {n} delivers crate size {n * 7} to door {n}.\n" for n in range(300))
    claw.write({"MEMORY.md": MEMORY + facts, "memory/recipes.md": "Rye needs a long proof.\n", DAY: MEMORY})
    before = tree(claw.memory)
    report = claw.sync()
    assert tree(claw.memory) == before
    assert report["after"]["index"] is None
    assert report["after"]["content"] == {"characters": len(MEMORY + facts) - 1, "budget": 20_000, "loads": True}
    claw.configure("content_budget = 5000")
    assert kinds(claw.sync()) == ["over-budget"]
    assert "of at most 5,000 characters" in claw.page("Overview").read_text()
    assert tree(claw.memory) == before


def test_finished_work_leaves_memory_md_but_openclaws_promotions_stay(claw):
    line = "- DONE 2026-05-02: Traced the till fault to a cable and replaced it in PR #7, and all 12 tests passed"
    marked = "".join(
        f"<!-- openclaw-memory-promotion:memory:memory/2026-05-0{n}.md:6:8 -->\n"
        f"{line} [score=0.828 recalls=0 avg=0.620 source=memory/2026-05-02.md:6-8]\n"
        for n in (2, 3)
    )
    theirs = f"## Promoted From Short-Term Memory (2026-05-09)\n\n{marked}"
    claw.write({"MEMORY.md": f"{MEMORY}\n{CRON}\n{theirs}"})
    assert claw.sync()["proposals"] == []
    assert "- RESOLVED 2026-06-11: Cron outage" in claw.read("MEMORY.md")
    assert theirs in claw.read("MEMORY.md")


@pytest.mark.parametrize(
    "path", ["USER.md", "memory/imports/claude-code/shop/cron.md", "memory/imports/codex/2026-06-09.md"]
)
def test_the_profile_and_imports_are_mirrored_and_rescued_and_never_edited(claw, path):
    other = "memory/imports/claude-code/blog/cron.md"
    before = tree(claw.write({path: CRON, other: CRON}).memory)

    report = claw.sync()

    assert tree(claw.memory) == before and not report["proposals"] and "Nightly" not in claw.log()
    claw.write({path: "Jobs run at two.\n", other: "Jobs run at two.\n"}).sync()
    assert "Nightly" in claw.log()


@pytest.mark.parametrize("path", ["MEMORY.md", "memory/work.md"])
def test_entries_that_are_scoped_to_a_project_stay_as_they_are(claw, path):
    shop, blog = (f" <!-- project: example.org/dana/{name} -->" for name in ("shop", "blog"))
    text = (
        f"## As of 2026-01-05\n\n- Always run the linter before you push.{shop}\n- The port is 3000.{shop}\n\n"
        f"## As of 2026-02-05\n\n- Always run the linter before you push.{blog}\n- The port is 4000.{blog}\n\n"
        f"## Till fault — FIXED 2026-03-02\nTraced the till fault to a cable and replaced it in PR #7.{shop}\n"
    )

    report = claw.write({path: text}).sync()

    assert claw.read(path) == text and not report["proposals"]


@pytest.mark.parametrize(("scope", "rises"), [("", True), (" <!-- project: example.org/dana/shop -->", False)])
def test_a_scoped_decision_is_not_promoted_to_hold_everywhere(claw, scope, rises):
    line = f"- Decided: rye flour orders go to the Millbrook mill from now on.{scope}\n"

    report = claw.write({f"memory/2026-06-{day}.md": line for day in (18, 21, 23, 25)}).sync()

    assert ("Millbrook" in claw.read("MEMORY.md") or bool(report["proposals"])) == rises
