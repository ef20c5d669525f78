"""The log as the project's history: events on their days, a report for each month, and open work."""

import json
from datetime import date

import pytest
from click.testing import CliRunner
from workspace import Workspace, note, text

from vaultdream.cli import main
from vaultdream.model import File
from vaultdream.notes.note import Note
from vaultdream.passes import open_work
from vaultdream.passes.history import happenings

FERRIES = """\
## Ferries
- 2026-03-03: Added the night crossing to the timetable.
- 2026-03-09: Decided to sell bicycle tickets on board only.
- 2026-03-17: The ticket printer crashed during the morning rush.
- 2026-04-02: It turned out that tide tables use local time.
"""
LATER = "2026-06-26T12:00:00+00:00"


def parsed(body, path="n.md"):
    return Note(File(path, tuple(text(body).splitlines())))


def under(page, heading):
    return page.read_text().partition(f"## {heading}\n")[2].partition("\n## ")[0].partition("<!--")[0].strip()


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("## Gangway lights — FIXED 3 March 2026\nA fuse.\n", [("2026-03-03", "finished", "Gangway lights")]),
        (
            "### Session 8\n- **Date**: 2026-03-04\n- **Focus**: Seat maps\n- **Commits**: 4be91c0\n- Tests: 40\n",
            [("2026-03-04", "finished", "Seat maps")],
        ),
        (
            "## 2026-03-05\n- Built the harbour map page.\n- Tests: 41 files\n",
            [("2026-03-05", "finished", "Built the harbour map page")],
        ),
        (
            "| Day | What |\n|---|---|\n| 2026-03-06 | Upgraded the card readers |\n",
            [("2026-03-06", "finished", "Upgraded the card readers")],
        ),
        ("**Lesson:** ask the harbour master first.\n", [("None", "learned", "ask the harbour master first")]),
        ("Last updated 2026-03-07 by the night shift.\n", []),
        ("The mooring permit expires 2026-03-08 at noon.\n", []),
        ("The plan is in plans/2026-03-09-berths.md for now.\n", []),
        ("## Current state (2026-03-10)\n- The fleet has four boats in service.\n", []),
        ("```\n2026-03-11 the server started up again\n```\n", []),
        ("By 2026-03-12 we have sold 40 season tickets so far.\n", []),
        ("12 routes mapped (the newest on 2026-03-12, to the lighthouse).\n", []),
        ("3 routes were mapped (2026-03-12).\n", [("2026-03-12", "noted", "3 routes were mapped")]),
        ("The oldest boat was launched on 12 March 1961 and shows as new.\n", []),
        ("## Routes, 2026-03-01 to 2026-03-12\n- [Routes](routes.md)\n", []),
        ("## How to apply (2026-03-12)\n", []),
        ("**Key lesson:** ask the pilot first.\n", [("None", "learned", "ask the pilot first")]),
        (
            "- **2026-03-13 20:00 UTC**: Checks on the life rafts\n  - Commit 4be91c0\n",
            [("2026-03-13", "finished", "Checks on the life rafts")],
        ),
        (
            "## Posters — SHIPPED\n| # | Day | Title |\n|---|---|---|\n| 7 | 2026-03-14 | The bug in the bilge |\n",
            [("None", "finished", "Posters"), ("2026-03-14", "finished", "The bug in the bilge")],
        ),
        (
            "## Session 9 (2026-03-15)\n- Added a horn to the tug.\n- Replaced the tow rope too.\n",
            [("2026-03-15", "finished", "Added a horn to the tug; Replaced the tow rope too")],
        ),
        (
            "## Session 9 (2026-03-15)\n### Work completed\n#### 1. Tug horn\n- Added a fuse for it.\n#### 2. Rope\n",
            [("2026-03-15", "noted", "Tug horn; Rope")],
        ),
        ("## Stuck turnstile\n**Symptom**: it jams.\n", [("None", "broke", "Stuck turnstile")]),
        (
            "- **Milestone 2**: Seat maps ✅\n- [x] Gift vouchers\n- Refunds\n  - [x] Their form\n- Radio: ✅ works\n",
            [("None", "finished", "Milestone 2: Seat maps"), ("None", "finished", "Gift vouchers")],
        ),
        ("## Departure checklist\n- [x] Close the ramp\n", []),
    ],
)
def test_what_a_note_says_has_happened(body, told):
    found = happenings.in_note(parsed(body), date(2026, 6, 1))

    assert [(str(happening.day), happening.kind, happening.text) for happening in found] == told


@pytest.mark.parametrize(
    ("below", "why"),
    [
        (
            "**Symptom**: dark.\n**Root cause**: salt got\ninto the switch.\n**Fix**: a seal.\n",
            "salt got into the switch",
        ),
        ("- **Cause**:\n  1. A worn seal.\n  2. Salt water.\n", "A worn seal; Salt water"),
        ("### Root cause\nSalt got in.\n", "Salt got in"),
        ("- Cause: a worn seal\n- Cause: a loose wire\n", ""),
        ("### The lamp\nCause: a worn seal\n", ""),
    ],
)
def test_an_event_has_the_one_cause_that_its_text_gives(below, why):
    first, *_ = happenings.in_note(parsed(f"## Dark gangway (2026-03-03)\n{below}"), date(2026, 6, 1))

    assert first.why == why


@pytest.mark.parametrize("settings", ["", "prune = false"])
def test_the_cause_stands_under_its_event_until_it_is_forgotten(space, settings):
    space.configure(settings)
    story = "## Dark gangway — FIXED 2026-03-03\nIt went dark at dusk.\n\n**Root cause**: salt got into the switch.\n"
    space.write({"lamps.md": f"Lamps are red.\n\n{story}"}).sync()

    report = space.run("history", "--since", "2026-03-01").stdout
    for shown in (space.page("2026-03").read_text(), space.page("2026-03-03").read_text(), report):
        assert "\n  - Why: salt got into the switch\n" in shown

    space.write({"lamps.md": "Lamps are red.\n"}, LATER).sync(at=LATER)
    space.run("forget", *space.entry_ids(), "--yes")
    assert "salt got" not in space.everything_but_memory()


def told(space):
    (project,) = space.json("history", "--since", "2026-01-01")["projects"]
    return [(line["date"], line["text"]) for line in project["lines"]]


def test_a_retrospective_is_one_event_on_its_last_day_beside_its_decisions(space):
    body = """
        The work ran from 2026-03-02 until the evening of 2026-03-04.

        Ada said on 2026-03-03 that she liked the colour.

        On 2026-03-03 we decided to keep the old ramp.

        A storm tore the awning off on 2026-04-20.
        """
    space.write({"retro_pier.md": note(text(body), description="The new pier (pontoon")}).sync("--include", "rescue")

    assert told(space) == [
        ("2026-03-03", "On 2026-03-03 we decided to keep the old ramp"),
        ("2026-03-04", "The new pier…"),
        ("2026-04-20", "A storm tore the awning off on 2026-04-20"),
    ]


@pytest.mark.parametrize(
    ("description", "body", "day"),
    [
        ("Started 2026-03-02, when the old one sank", "## Outcome\nIt took until 2026-03-06 in all.\n", "2026-03-06"),
        ("Started 2026-03-02, when the old one sank", "It floats.\n", "None"),
        ("It replaces the one that sank", "> Written from the minutes (2026-03-06).\n", "2026-03-06"),
    ],
)
def test_a_retrospective_is_not_of_the_day_on_which_its_work_began(description, body, day):
    retro = Note(File("retro_pier.md", tuple(note(body, description=description).splitlines())))

    assert str(happenings.of_whole_note(retro, date(2026, 6, 1)).day) == day


def test_a_routine_look_at_the_project_or_a_count_is_no_event(space):
    log = """
        ## Session 3 (2026-03-03)
        - **Focus**: Routine health check, CI green
        - 2026-03-04: 410 of 412 tests passed, coverage 81%

        ## Session 2 (2026-03-02)
        - **Focus**: Health check of the bilge pump
        """
    space.configure("prune = false")
    space.write({"log.md": text(log)}).sync()

    assert told(space) == [("2026-03-02", "Health check of the bilge pump")]


def test_a_note_on_one_occasion_is_told_once_and_leads_its_day(space):
    survey = note(
        "It is shallow.\n\n## Second dive (2026-03-03)\nMud.\n", description="Finished the survey on 2026-03-03"
    )
    space.configure("prune = false")
    space.write({"a.md": "- 2026-03-03: Added a horn to the tug.\n", "survey.md": survey}).sync()

    assert [line for _, line in told(space)] == ["Finished the survey on 2026-03-03", "Added a horn to the tug"]


def test_a_later_copy_of_finished_work_is_no_new_event_though_it_names_a_commit(space):
    space.configure("prune = false")
    for day, title in {"2026-06-01": "", "2026-06-02": "Jammed ramp", "2026-06-10": "Jammed ramp (4be91c0)"}.items():
        fault = f"\n## {title} — FIXED\nIt needed oil.\n" if title else ""
        space.write({f"n{day[-2:]}.md": f"Oars float.\n{fault}"}, f"{day}T12:00:00+00:00").sync(
            at=f"{day}T12:00:00+00:00"
        )

    assert [line for line in told(space) if line[1]] == [("2026-06-02", "Jammed ramp")]


def test_a_step_that_is_ticked_later_than_its_dated_plan_is_an_event_of_its_own(space):
    space.configure("prune = false")
    plan = "## New pier — design (Session 4, 2026-06-02)\n- [x] Measure the old pier\n- [{}] Drive the six piles\n"
    for day, content in {"01": "Oars float.\n", "02": plan.format(" "), "10": plan.format("x")}.items():
        space.write({"MEMORY.md": content}, f"2026-06-{day}T12:00:00+00:00").sync(at=f"2026-06-{day}T12:00:00+00:00")

    assert told(space) == [
        ("2026-06-02", "New pier — design (Session 4)"),
        ("2026-06-10", "New pier: Drive the six piles"),
    ]


@pytest.mark.parametrize(
    ("fixed", "is_open"), [("Aft tank leak at sea", False), ("Aft tank leak", False), ("Fore tank leak", True)]
)
def test_a_fault_is_open_until_a_later_heading_of_the_same_name_calls_it_fixed(space, fixed, is_open):
    fault, fix = "## Aft tank leak at sea (2026-03-05) — OPEN\nSeen.\n", f"## {fixed} — FIXED 2026-03-09\nA seal.\n"
    space.write({"a.md": fault, "b.md": fix}).sync()

    assert ("Aft tank leak" in under(space.page("Overview"), "Open work")) == is_open


@pytest.mark.parametrize(
    ("paragraph", "found"),
    [
        ("Cause still unknown, as the log was lost.", ["Cause still unknown: The radar shows ghosts at dusk"]),
        ("For a week we had to call it undiagnosed.", []),
    ],
)
def test_a_note_on_a_fault_is_open_work_while_its_cause_is_unknown(paragraph, found):
    runbook = note(f"Switch it off and on.\n\n{paragraph}\n", description="The radar shows ghosts at dusk")

    assert [item.text for item in open_work.items(parsed(runbook))] == found


def test_a_reworded_sentence_is_told_in_its_new_words_alone(space):
    space.configure("prune = false")
    space.write({"a.md": "The harbour survey was finished on 2026-03-03 by two hired divers.\n"}).sync()

    space.write({"a.md": "The harbour survey was finished on 2026-03-03 by our sonar boat.\n"}, LATER).sync(at=LATER)

    assert told(space) == [("2026-03-03", "The harbour survey was finished on 2026-03-03 by our sonar boat")]


def test_a_new_note_is_of_the_day_it_came_whatever_it_shares_or_gains(space):
    shared = "All of this holds for the northern harbour only.\n"
    for day, files in {
        "2026-06-01": {"a.md": "Oars float.\n"},
        "2026-06-02": {"a.md": shared},
        "2026-06-10": {"b.md": note(shared, description="How to free a jammed ramp")},
        "2026-06-20": {"b.md": note(shared, description="How to free a jammed ramp, as again on 2026-06-20")},
    }.items():
        space.write(files, f"{day}T12:00:00+00:00").sync(at=f"{day}T12:00:00+00:00")

    assert [day for day, _ in told(space)] == ["2026-06-10"]


@pytest.mark.parametrize("settings", ["", "prune = false"])
def test_dated_text_that_stays_in_memory_is_on_its_day_and_is_found_by_period(space, settings):
    space.configure(settings)
    space.write({"ferries.md": FERRIES}).sync()

    assert (
        "- **Decided** 2026-03-09: Decided to sell bicycle tickets on board only — [[ferries (shop)]]"
        in space.page("2026-03-09").read_text()
    )
    hits = space.json("search", "--since", "2026-03-01", "--until", "2026-03-31")["results"]
    assert [hit["date"] for hit in hits] == ["2026-03-03", "2026-03-09", "2026-03-17"]
    assert [hit["kind"] for hit in space.json("search", "bicycle")["results"]] == ["note"]
    space.run("verify")


def test_a_month_reads_as_a_report(space):
    space.write({"ferries.md": FERRIES + "\n## Refit (2026-03-20)\n- [ ] Paint the hull.\n"}).sync()

    march = space.page("2026-03")
    assert march.parent == space.folder / "Log/2026"
    assert under(march, "Finished") == (
        "- [[2026-03-03 (shop)|2026-03-03]]: Added the night crossing to the timetable — [[ferries (shop)]]"
    )
    assert "bicycle" in under(march, "Decided") and "printer" in under(march, "Broke")
    assert under(march, "Still open") == "- 2026-03-20: Paint the hull. — [[ferries (shop)]]"
    assert "tide" in under(space.page("2026-04"), "Learned") and "tide" not in march.read_text()


def test_a_month_keeps_its_page_when_renamed_and_what_the_user_wrote_on_it(space):
    space.write({"ferries.md": FERRIES}).sync()
    renamed = space.page("2026-03").rename(space.folder / "A stormy March.md")
    renamed.write_text(renamed.read_text() + "\nMy remark.\n")

    space.write({"ferries.md": FERRIES + "- 2026-03-25: Replaced the anchor winch.\n"}).sync()

    assert "anchor winch" in renamed.read_text() and "My remark." in renamed.read_text()
    assert "[[A stormy March|March]]" in space.page("2026-03-25").read_text()


def test_a_lesson_under_a_status_line_is_of_the_day_of_its_story(space):
    space.with_cron().sync()

    assert "|2026-06-11]]: after killing a worker" in under(space.page("2026-06"), "Learned")


def test_what_only_git_dates_is_on_that_day_as_by(space):
    space.write({"ropes.md": "**Lesson:** coil wet ropes before storing them.\n"})
    for command in (("init",), ("add", "memory"), ("commit", "-m", "Ropes")):
        space.git(*command, day="2026-05-04")

    space.sync()

    assert "- **Learned** by 2026-05-04: coil wet ropes" in space.page("2026-05-04").read_text()


@pytest.mark.parametrize(
    "newer",
    ["Latest (2026-06-26): began the winter timetable.", "Latest (2026-06-26): released version 3.2 of the app."],
)
def test_overwritten_news_stays_on_its_day_until_it_is_forgotten(space, newer):
    space.write({"MEMORY.md": "- [News](news.md)\n"})
    space.write({"news.md": "Latest (2026-06-10): released version 3.1 of the app.\n"}).sync()

    space.write({"news.md": f"{newer}\n"}, LATER).sync(at=LATER)

    (entry,) = space.entry_ids()
    page = space.page("2026-06-10")
    assert "released version 3.1" in page.read_text() and f"#^{entry}|story]]" in page.read_text()
    space.run("forget", entry, "--yes")
    assert not page.exists() and "version 3.1" not in space.everything_but_memory()


def test_edits_are_folded_away_and_reach_no_timeline(space):
    space.write({"fleet.md": "- Boats in service: 4\n\nThe kiosk sells tea.\n"}).sync()

    space.write({"fleet.md": "- Boats in service: 5\n"}, LATER).sync(at=LATER)

    assert "> [!note]- " in space.page("2026-06-26").read_text()
    assert "2026-06-26" not in under(space.page("Overview"), "Timeline")
    assert "> [[2026-06-26 (shop)|2026-06-26]]" in space.page("2026-06").read_text()
    assert "REWORDED" not in space.run("history").stdout


def test_an_event_is_told_once_but_two_releases_are_two_events(space):
    space.write(
        {
            "MEMORY.md": "- [Kiosk](kiosk.md) — opened to the public (2026-03-03)\n",
            "kiosk.md": note("Tea.\n", description="The kiosk was launched on 2026-03-03"),
            "a.md": "- 2026-03-04: Released the booking app for phones and tablets as 1.5\n",
            "b.md": "- 2026-03-04: Released the booking app for phones and tablets as 1.5\n",
            "c.md": "- 2026-03-04: Released the booking app for phones and tablets as 1.6\n",
        }
    ).sync("--include", "rescue")

    (project,) = space.json("history", "--since", "2026-03-01")["projects"]
    assert [line["note"] for line in project["lines"]] == ["kiosk.md", "a.md", "c.md"]


def test_private_text_is_no_event(space):
    space.write(
        {"a.md": "<private>2026-03-03: Fixed the skipper's payslip.</private>\n", "b.md": note(FERRIES, private="true")}
    )

    space.sync()

    assert not (space.folder / "Log").exists()


def test_the_home_page_and_the_report_cover_all_projects(space):
    other = Workspace(space.root, "harbour", "other")
    space.write({"ferries.md": FERRIES}).sync()
    other.write({"quay.md": "- 2026-03-12: Replaced the quay lamps.\n\nTODO: dredge the east berth\n"}).sync()
    home = space.vault / "Agent Memory/Agent Memory.md"
    written = home.read_text()

    projects = [line.split("**")[1] for line in under(home, "Recent events").split("\n")]
    assert projects == ["shop", "shop", "harbour", "shop", "shop"]
    assert under(home, "Open work") == "- **harbour** TODO: dredge the east berth — [[quay (harbour)]]"
    home.unlink()
    space.sync()
    assert home.read_text() == written

    period = ["history", "--since", "2026-03-10", "--until", "2026-03-31"]
    assert CliRunner().invoke(main, period, env=space.environment()).stdout == text("""
        # harbour, 2026-03-10 to 2026-03-31

        ## Finished

        - 2026-03-12: Replaced the quay lamps — quay.md

        # shop, 2026-03-10 to 2026-03-31

        ## Broke

        - 2026-03-17: The ticket printer crashed during the morning rush — ferries.md
        """)
    assert [project["project"] for project in json.loads(space.run(*period, "--json").stdout)["projects"]] == ["shop"]


@pytest.mark.parametrize(
    "given", [("cron", "--since", "2026-03-01"), ("--since", "2026-03-02", "--until", "2026-03-01")]
)
def test_a_report_that_makes_no_sense_is_a_usage_error(space, given):
    space.run("history", *given, code=2)


def test_search_says_log_or_note_and_shows_no_frontmatter(space):
    space.write(
        {"oars.md": note("Oars hang in the shed.\n", description="Rowing gear"), "b.md": "Oars float.\n"}
    ).sync()
    (space.memory / "oars.md").unlink()
    space.sync(at=LATER)

    shown = space.run("search", "oars").stdout

    assert "log · vd-" in shown and "note · b.md" in shown
    assert "tier" not in shown and "type:" not in shown and "Rowing gear Oars hang" in shown


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("## Next steps\n**Deck chairs** — DONE\n- Ordered from the yard\n", []),
        ("## Next steps\n- Seats: 120\n- Site: https://example.org/deck\n- Order deck chairs\n", ["Order deck chairs"]),
        ("## Next steps\n- Mend reported faults as they arise\n\nBlocked: none\n", []),
        ("- Half-open: the hatch stays ajar.\n- Removed TODO: the old bell\n- Open Harbour: a festival\n", []),
        ("## Bilge pump still broken\nIt hums.\n", ["Bilge pump still broken"]),
        ("## Radar ghosts\n**Status**: investigating\n", ["Radar ghosts"]),
        ("## Radar ghosts (issue #4) — OPEN\nSeen.\n\n## Ghosts (issue #4) — FIXED\nA loose cable.\n", []),
        ("## Session 2\nNext: sand the rail\n\n## Session 1\nNext: buy the rail\n", ["Next: sand the rail"]),
        ("## Backlog\n- Paint the funnel\n\n### Ideas\n- A ferry that flies\n", ["Paint the funnel"]),
        ("## Next steps\n- Watch for: new tide tables\n- Next health check at session 30\n", []),
        ("## Next steps (all done)\n- Paint the funnel\n", []),
        ("## Remaining work\nAll items below are complete.\n- Paint the funnel\n", []),
        ("## Remaining work\nAll tests passed.\n- Paint the funnel\n- Mend the horn ✅\n", ["Paint the funnel"]),
        ("## Deferred from this refit\n- Paint the funnel\n", ["Paint the funnel"]),
        (
            "## Depth survey (paused at buoy 8)\nHalf.\n\n## Paused tickets\nText.\n",
            ["Depth survey (paused at buoy 8)"],
        ),
        (
            "## Known issues\n### Slow ramp\n- Seen twice\n### Leak — FIXED (except aft)\n### Hum — NOT A BUG\n",
            ["Slow ramp"],
        ),
    ],
)
def test_what_a_note_says_is_open(body, found):
    assert [item.text for item in open_work.items(parsed(body))] == found


@pytest.mark.parametrize(
    ("news", "is_open"),
    [
        ("2026-03-09: Fixed issue #4 with a new cable.", False),
        ("2026-03-05: Fixed issue #4 with a new cable.", True),
        ("2026-03-01: Fixed issue #4 with a new cable.", True),
        ("2026-03-09: Added a probe for issue #4 to the mast.", True),
        ("2026-03-09: Fixed issue #4, but only by day.", True),
    ],
)
def test_an_issue_is_open_until_any_note_tells_of_its_fix(space, news, is_open):
    space.write({"a.md": "## Radar ghosts (issue #4, 2026-03-05) — OPEN\nSeen.\n", "b.md": f"- {news}\n"}).sync()

    assert ("Radar ghosts" in under(space.page("Overview"), "Open work")) == is_open


def test_open_work_is_dated_newest_first_and_listed_once(space):
    space.write(
        {
            "a.md": "## Refit (2026-03-20)\n- [ ] Paint the hull.\n",
            "2026-02-01-handoff.md": "Next: call the yard\n",
        }
    ).sync("--include", "rescue")
    space.write({"b.md": "- [ ] Test the horn.\n", "d.md": "- [ ] Test the horn.\n"}, LATER).sync(
        "--include", "rescue", at=LATER
    )

    lines = [line.partition(" ^open-")[0] for line in under(space.page("Overview"), "Open work").split("\n")]

    assert lines == [
        "- [ ] by 2026-06-26: Test the horn. — [[b (shop)]]",
        "- [ ] 2026-03-20: Paint the hull. — [[a (shop)]]",
    ]
