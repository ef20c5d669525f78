"""What surprised a new user in the first month, each with the result that they would expect."""

import json
import re

import pytest
from click.testing import CliRunner
from workspace import Workspace, after, kinds, short, story

from vaultdream.cli import main, summary
from vaultdream.cycle.report import Report
from vaultdream.model import Change
from vaultdream.passes import titles
from vaultdream.text.ours.status import SIGNPOST

RULE = "Always remove the lock after killing a worker."
CRON = f"""\
---
name: cron
---

Invoices go out at 02:00.

## Cron outage — RESOLVED 2026-05-11
The invoice job stopped on 2026-05-10. We found that a killed worker had left a lock behind. Fixed in a1b2c3d.

**Lesson:** {RULE}
"""
INDEX = "- [Cron](cron.md) — nightly jobs\n"


@pytest.fixture
def shop(space):
    space.write({"MEMORY.md": INDEX, "cron.md": CRON}).sync()
    return space


@pytest.fixture
def blog(shop):
    other = Workspace(shop.root, "blog", "blog-memory")
    other.write({"MEMORY.md": "- [Feed](feed.md)\n", "feed.md": f"The feed is Atom.\n\n{story('Slow feed')}"}).sync()
    return other


def bare(*args, code=0, stdin=None):
    result = CliRunner().invoke(main, args, input=stdin, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def hints(text):
    return [hint.split() for hint in re.findall(r"`vaultdream ([^`]*)`", text)]


# Live lists and titles

FORMATS = """\
### Images (3)
- 1.0, 1.2, 1.3

### Archives (7)
- 2.0, 2.1, 2.2, 2.3
- 3.0.1, 3.0.2, 3.0.3

**Total: 40 test files**
"""


@pytest.mark.parametrize("heading", ["## Supported versions (complete)", "# Supported versions — complete"])
def test_complete_over_a_list_says_that_it_is_whole(heading):
    body = f"{heading}\n\n{FORMATS}"
    assert after(body) == body


def test_complete_over_an_account_still_says_that_it_is_finished():
    told = "We moved the orders to the new cluster and dropped the old tables in PR #31, then checked the totals.\n"
    assert "COMPLETE by" in after(f"Orders live in Postgres.\n\n## Order migration (complete)\n{told}")


def test_a_list_with_a_count_is_not_cut_in_half():
    listed = "### Migrated tables (2)\n- Moved orders in commit a1b2c3d and checked them\n- Never truncate invoices\n"
    told = "We copied the data on a Sunday, compared the totals, and dropped the old cluster in PR #31.\n" * 2
    left = after(f"Orders live in Postgres.\n\n## Migration — DONE 2026-03-02\n{told}\n{listed}")
    assert listed in left and "Sunday" not in left


def test_a_count_of_test_things_is_no_count_of_tests():
    fact = "- **Seats**: 4 admin seats at rows 10-13 (+4 for rows 10-22), 1 test seat at row 27. 139 seats (was 134).\n"
    body = "## Layout of 2026-03-02\n" + fact
    assert after(body) == body


@pytest.mark.parametrize(
    ("cut", "title"),
    [
        ("Offsets (+4 for rows, -2 for columns)", None),
        ("Push (--force) lost a commit", None),
        ("--force lost a commit", None),
        (".env was read twice", None),
        ("Session handoff - , r236", "Session handoff - r236"),
        ("Session handoff: , r236", "Session handoff: r236"),
        ("- Slow cart ( + tested) —", "Slow cart (tested)"),
    ],
)
def test_a_title_loses_the_scars_of_a_cut_and_nothing_else(cut, title):
    assert titles.tidy(cut) == (title or cut)


# Forget


def reflect(space, text):
    space.write({"more.md": "Notes.\n\n" + "\n".join(story(f"Outage {name}") for name in "ABCDEFGHIJKL")}).sync()
    batch = space.json("reflect", "checkout")
    answer = json.dumps({"entries": [{"text": text, "importance": 8, "sources": [1]}]})
    return batch["batch_id"], answer


def test_forget_never_advises_editing_the_record_or_a_live_note(shop):
    batch, answer = reflect(shop, RULE)
    (reflection,) = json.loads(shop.run("reflect", "commit", batch, "-", stdin=answer).stdout)["ids"]
    page = shop.page("cron")
    page.write_text(f"{page.read_text()}\nMy own copy: {RULE}\n")
    told = {each["path"]: each["text"] for each in shop.json("forget", reflection, "--yes")["notices"]}
    (entry,) = re.findall(r"vd-\w+", shop.read("cron.md"))
    topic = "Agent Memory/shop/Topics/cron (shop).md"
    assert told.keys() == {"cron.md", entry, topic} and "so it stays" in told["cron.md"]
    for path, text in ((page, told[topic]), (shop.memory / "cron.md", told["cron.md"])):
        line = path.read_text().split("\n")[int(re.search(r"line (\d+)", text)[1]) - 1]
        assert line.strip() == (f"My own copy: {RULE}" if path == page else f"**Lesson:** {RULE}")
    assert shop.json("verify")["ok"]


def test_forget_waits_for_a_page_of_the_record_that_is_out_of_reach(shop):
    page = shop.page("Changes 2026-06")
    page.rename(shop.vault / page.name)
    before = shop.both()
    assert "Move the page back" in shop.run("forget", shop.entry_ids()[0], "--yes", code=1).stderr
    assert shop.both() == before


# Settings for a project that is not there


@pytest.mark.parametrize("command", ["sync", "status"])
def test_a_table_that_names_no_project_is_warned_of(shop, command):
    (shop.folder.parent / "laptop").mkdir()
    shop.configure("[projects.shpo]\nprune = false\n[projects.laptop]\nprune = false\n")
    (warning,) = bare(command).stderr.splitlines()
    assert "[projects.shpo] names no project here, so it has no effect (did you mean shop?)" in warning


def test_a_first_sync_stops_at_a_misspelt_table_that_was_to_protect_it(space):
    space.with_cron().configure('[projects.Shop]\nprivate = ["cron.md"]\n')
    before = space.both()
    assert "add an empty [projects.shop]" in space.run("sync", code=1).stderr
    assert "would not protect" in space.run("init", "--yes", code=1).stderr
    assert space.both() == before
    space.configure('[projects.Shop]\nprivate = ["cron.md"]\n[projects.shop]\n')
    assert space.sync()["changed"] == ["cron.md"]


@pytest.mark.parametrize("other", ["shop2", "shop-api", "garden"])
def test_the_table_of_another_machines_project_stops_nothing(space, other):
    space.with_cron().configure(f"[projects.{other}]\nprune = false\n")
    assert space.sync()["changed"] == ["cron.md"]


# Several projects


def test_a_suggested_command_works_as_it_is_typed(shop, blog):
    shop.write({"more.md": f"Notes.\n\n{story('Slow cart')}"})
    suggested = hints(bare("sync").stdout)
    assert suggested == [["diff", "--project", "shop"], ["undo", "--project", "shop"]]
    assert "Slow cart" in bare(*suggested[0]).stdout
    assert "shop: cycle" in bare(*suggested[1]).stdout


def test_an_id_finds_its_project(shop, blog):
    cycle, (entry,) = blog.json("diff")["cycle"], shop.entry_ids()
    assert bare("undo", cycle).stdout.startswith("blog: ")
    assert bare("restore", entry).stdout.startswith("shop: restored cron.md")
    assert "feed" in bare("lineage", "feed").stdout
    assert "There is no vd-0123 in blog or shop" in bare("restore", "vd-0123", code=1).stderr
    batch, answer = reflect(shop, "Stale caches cause most outages.")
    assert json.loads(bare("reflect", "commit", batch, "-", stdin=answer).stdout)["ids"]


def test_a_proposal_finds_its_project(shop, blog):
    shop.configure("review_all = true")
    (proposal,) = shop.write({"cron.md": shop.read("cron.md") + f"\n{story('Slow cart')}"}).sync()["proposals"]
    assert "\nArchive: Slow cart" in bare("review", "--project", "shop").stdout
    assert "Say which project" in bare("review", "--accept", "all", code=2).stderr
    assert bare("review", "--accept", proposal["id"]).stdout.startswith("shop: 1 accepted")


def test_only_a_command_that_reads_goes_by_the_current_folder(blog, monkeypatch):
    monkeypatch.chdir(blog.memory)
    assert bare("diff").stdout.startswith("blog: ")
    assert "Say which project" in bare("undo", code=2).stderr


def test_a_bare_verify_covers_all_projects(shop, blog):
    assert json.loads(bare("verify", "--json").stdout)["ok"]
    shop.page("2026-05-11").unlink()
    found = json.loads(bare("verify", "--json", code=1).stdout)
    assert [each["ok"] for each in found["projects"]] == [True, False] and not found["ok"]
    assert found["projects"][0] == blog.json("verify")
    assert hints(bare("verify", code=1).stdout)[0] == ["verify", "--repair", "--project", "shop"]


def test_a_slip_of_the_keys_gets_a_suggestion(shop):
    assert "no project called shpo (did you mean shop?)" in bare("sync", "--project", "shpo", code=2).stderr
    assert "no command called snyc (did you mean sync?)" in bare("snyc", code=2).stderr


# Pages and notes that were deleted or renamed


@pytest.mark.parametrize("way", [0, 1])
def test_a_deleted_log_page_is_warned_of_with_two_ways_that_work(shop, way):
    shop.page("2026-05-11").unlink()
    warning = shop.run("sync").stderr
    assert warning == shop.run("sync").stderr
    shop.run(*hints(warning)[way], stdin="y\n")
    assert not kinds(shop.sync()) and shop.json("verify")["ok"]
    assert ("killed worker" in shop.log()) == (way == 0)


@pytest.mark.parametrize("name", ["cron", "2026-05-11"])
def test_links_to_a_page_renamed_outside_obsidian_can_be_repaired(shop, name):
    page = shop.page(name)
    page.rename(page.with_name("Nightly (shop).md"))
    shop.sync()
    assert hints(shop.run("verify", code=1).stdout)[0] == ["verify", "--repair"]
    shop.run("verify", "--repair")
    assert "[[Nightly (shop)" in shop.page("Changes 2026-06").read_text()
    assert shop.json("verify")["ok"] and not shop.sync()["cycle"]


@pytest.mark.parametrize("seen_first", [False, True])
def test_links_follow_a_renamed_note(shop, seen_first):
    more = "See [cron.md](cron.md#locks), [[cron]] and `[a](cron.md)`.\n"
    shop.write({"MEMORY.md": INDEX + "- [More](more.md)\n", "more.md": more}).sync()
    (shop.memory / "ops").mkdir()
    (shop.memory / "cron.md").rename(shop.memory / "ops/jobs.md")
    if seen_first:
        shop.sync("--include", "rescue")
    result = shop.run("sync")
    assert "MEMORY.md: the link to cron.md — that note is now called ops/jobs.md" in result.stdout
    assert not result.stderr and "Rescued" not in result.stdout
    assert shop.read("MEMORY.md") == "- [Cron](ops/jobs.md) — nightly jobs\n- [More](more.md)\n"
    assert shop.read("more.md") == "See [ops/jobs.md](ops/jobs.md#locks), [[cron]] and `[a](cron.md)`.\n"
    assert not shop.sync()["cycle"] and shop.json("verify")["ok"]
    shop.run("undo")
    assert not shop.sync()["changed"] and shop.read("more.md") == more


def test_a_later_link_to_the_old_name_is_left_alone(shop):
    (shop.memory / "cron.md").rename(shop.memory / "jobs.md")
    shop.sync()
    shop.write({"MEMORY.md": shop.read("MEMORY.md") + "- [New cron](cron.md)\n"}, "2026-07-20T09:00:00+00:00")
    assert not shop.sync(at="2026-07-20T12:00:00+00:00")["changed"]


# The line about the archive


@pytest.mark.parametrize("command", [("init", "--remove", "shop"), ("connect", "--remove", "mcp", "--yes")])
def test_the_signpost_goes_with_the_tool_that_it_names(shop, command):
    bare("connect", "mcp", "--yes")
    assert "MEMORY.md: the line about the archive — added" in shop.run("sync").stdout
    shop.write({"cron.md": (unpruned := shop.read("cron.md") + f"\n{story('Slow cart')}")})
    assert "taken out of shop's MEMORY.md" in bare(*command).output
    assert (shop.read("MEMORY.md"), shop.read("cron.md")) == (INDEX, unpruned) and shop.json("verify")["ok"]


def test_a_signpost_that_cannot_be_taken_out_is_named(shop):
    shop.write({"MEMORY.md": f"{SIGNPOST}\n{INDEX}"}).vault.rename(shop.root / "Elsewhere")
    assert "Delete it by hand" in bare("init", "--remove", "shop").stdout


# Summaries


def test_the_description_of_the_principles_is_not_called_promoted():
    changes = (
        Change("promote", "principles.md", "a principle of importance 8", "", keys=("principle:vd-1",)),
        Change("promote", "principles.md", "a description", "added", keys=("principles",)),
    )
    assert list(summary.rows(Report("shop", changes=changes))) == [
        ("Promoted", "a principle of importance 8, to principles.md"),
        ("Changed", "principles.md: a description — added"),
    ]


def test_folding_status_lines_shows_in_the_summary(shop):
    shop.write({"cron.md": "Jobs.\n\n" + "\n".join(story(f"Outage {n}", f"2026-03-0{n}") for n in range(1, 5))}).sync()
    shop.configure("status_lines = 2")
    assert "Changed   cron.md: 2 old status lines — listed on" in shop.run("sync").stdout


@pytest.mark.parametrize(("box", "told"), [("x", "1 proposal accepted"), ("-", "1 proposal rejected")])
def test_a_tick_on_the_review_page_is_acknowledged(shop, box, told):
    shop.configure("review_all = true")
    shop.write({"cron.md": shop.read("cron.md") + f"\n{story('Slow cart')}"}).sync()
    shop.edit_page("Review", "- [ ]", f"- [{box}]")
    assert told in shop.run("sync").stdout
    assert ("FIXED 2026-03-02: Slow cart →" in short(shop.read("cron.md"))) == (box == "x")


def test_an_edit_on_a_topic_page_is_no_rescue(shop):
    shop.edit_page("cron", "go out at 02:00", "go out at 03:00")
    told = shop.run("sync").stdout
    assert "Edited    cron.md, as you did in Obsidian" in told and "Rescued" not in told
