"""Finished work, as Markdown before and after."""

import pytest
from workspace import CRON, after, note, planned, short, story, text

TOLD = "Traced it to a stale cache and cleared it in PR #7.\n"


def sessions(numbers, extra=""):
    return "".join(
        f"### Session {n}\n- **Date**: 2026-03-{n:02}\n- **Focus**: tide table {n}\n- **CI**: green, 81{n} tests\n"
        f"- **Next**: part {n + 1}\n{extra * (n == 1)}\n"
        for n in numbers
    )


@pytest.mark.parametrize(
    ("heading", "line"),
    [
        ("Export hangs (#18) — FIXED 2026-03-02", "FIXED 2026-03-02: Export hangs (#18)"),
        ("✅ DONE: Export retries (March 2, 2026)", "DONE 2026-03-02: Export retries"),
        ("Export retries (shipped 2026-03-02)", "SHIPPED 2026-03-02: Export retries"),
        ("[RESOLVED] Export does not finish", "RESOLVED by 2026-06-12: Export does not finish"),
        ("Export retries — **COMPLETE** (March 2026)", "COMPLETE by 2026-03-31: Export retries"),
        ("Export retries\n**Status**: done\n**Date**: 2026-03-02\n", "DONE 2026-03-02: Export retries"),
    ],
)
def test_the_status_line_has_the_writers_marker_the_day_and_the_title(heading, line):
    assert after(f"## {heading}\n{TOLD}") == f"- {line} →\n"


@pytest.mark.parametrize(
    "heading",
    [
        "Export — FIXED (except on ARM)",
        "Export — 80% COMPLETE",
        "Export — DONE (needs a check)",
        "Export — NOT A BUG",
        "Export — not fixed",
        "Export — partially done",
        "Export — DONE?",
        "Export — 3/5 done",
        "Export with a fixed seed",
        "Complete rewrite needed",
        "Definition of done",
        "Export — done on staging",
        "Export — FIXED 2026-03-02\n**Update 2026-04-01:** regressed, reopened.\n",
        "Export — FIXED, follow-up pending",
        "Export — FIXED 2026-06-20",
        "Export — ERLEDIGT, außer auf ARM",
        "导出（部分完成）",
    ],
)
def test_this_is_not_finished(heading):
    assert after(body := f"## {heading}\n{TOLD}") == body


@pytest.mark.parametrize(
    "live",
    [
        "**Lesson:** close the writer before joining the pool.",
        "Never export during the backup.",
        "Still true: logs are in local time.",
        "Ids are 1-based.",
        "Amounts go in as integer cents, everywhere.",
        "The certificate expires 2027-06-01.",
        "Haven't confirmed it in production.",
        "Left the old writer behind a flag; rip it out in October.",
        "Skipped one table, so those rows have no owner.",
        "TODO: the same for imports.",
        "The retry for imports is not yet written.",
        "Raising the timeout did not help.",
        "Use `--chunked` for large files.",
        "We decided to keep the old format.",
        "Exporte nunca durante la copia.",
        "导出前必须先关闭写入器。",
        "Dışa aktarmadan önce yazıcıyı mutlaka kapatın, yoksa işlem takılır.",
    ],
)
def test_what_is_still_in_force_stays(live):
    assert after(f"{story('Export')}\n{live}\n") == f"- FIXED 2026-03-02: Export →\n\n  {live}\n"


def test_a_story_in_another_language_is_archived_with_its_rule_kept():
    body = (
        "## Export hängt — ERLEDIGT 02.03.2026\nDie Ursache war der Cache, und er wurde geleert.\n\n"
        "Nie während der Sicherung exportieren.\n"
    )

    assert after(body) == "- ERLEDIGT 2026-03-02: Export hängt →\n\n  Nie während der Sicherung exportieren.\n"


def test_a_rule_inside_a_paragraph_stays_with_the_sentence_that_it_leans_on():
    body = (
        "## Export — FIXED 2026-03-02\n"
        "Spent a day on the queue and restarted it twice, which changed nothing. The writer held the lock. "
        f"It must be closed first. {TOLD}"
    )

    assert after(body) == "- FIXED 2026-03-02: Export →\n\n  The writer held the lock. It must be closed first.\n"


def test_fields_of_a_closed_bug_leave_and_its_lesson_stays_with_its_code():
    body = """
        ### Export hangs — FIXED 2026-03-02
        - **Symptom**: the job never ended.
        - **Cause**: the pool waits for the writer.
        - **Lesson**: close it first:
          ```py
          writer.close()
          ```
        """

    assert (
        after(body) == "- FIXED 2026-03-02: Export hangs →\n"
        "  - **Lesson**: close it first:\n    ```py\n    writer.close()\n    ```\n"
    )


def test_a_heading_over_a_kept_subsection_stays():
    assert (
        after(f"{story('Export')}\n### Dead ends\n- More workers.\n")
        == "## Export — FIXED 2026-03-02\n\n- FIXED 2026-03-02: Export →\n\n### Dead ends\n- More workers.\n"
    )


def test_a_status_line_does_not_slip_under_an_unrelated_heading():
    body = f"## Schedule\nAt two.\n\n{story('Export')}\n## Owners\nNight shift.\n\n{story('Import', '2026-04-01')}"

    assert (
        after(body) == "## Schedule\nAt two.\n\n## Owners\nNight shift.\n\n"
        "## Earlier work\n\n- FIXED 2026-03-02: Export →\n- FIXED 2026-04-01: Import →\n"
    )


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 2, 1), (2, 3, 1)])
def test_the_newest_of_a_stack_stays_in_any_order(order):
    result = after(sessions(order, "- **Lesson**: tables are in UTC.\n- [ ] check the leap day\n"))

    assert sessions([3]).strip() in result and "part 2" not in result and "812" not in result
    assert "- LOGGED 2026-03-02: Session 2: tide table 2 →" in result
    assert (
        "- LOGGED 2026-03-01: Session 1: tide table 1 →\n  - **Lesson**: tables are in UTC.\n"
        "  - [ ] check the leap day\n" in result
    )


def test_a_note_keeps_five_status_lines_and_one_link_for_the_rest():
    result = after(sessions(range(1, 10)))

    assert (
        result.startswith("- 3 earlier items: [[n (shop)|history]]\n- LOGGED 2026-03-04")
        and result.count("LOGGED") == 5
    )


def test_numbered_steps_and_versions_are_no_stack():
    body = "".join(
        f"## Step {n}\nRun `make {n}`.\n\n## 1.1{n} quirks\nPacket {n} is longer.\n\n## Week {n}\n"
        "Sowing, then potting on.\n\n"
        for n in range(1, 5)
    )

    assert after(body) == body


def test_bold_lead_ins_in_a_note_with_no_headings():
    body = (
        "Plan: draw the harbour.\n\n"
        "**Piers DONE (2026-03-02):** drew all four piers, moved the lighthouse twice and merged the result as PR #3 "
        "after 12 tests passed.\n\n**Boats (in progress):** hulls only.\n"
    )

    assert (
        after(body) == "Plan: draw the harbour.\n\n- DONE 2026-03-02: Piers →\n\n**Boats (in progress):** hulls only.\n"
    )


def test_a_shelf_of_fixed_bugs_is_judged_bug_by_bug():
    body = f"## Recently fixed\n\n### Export hangs (2026-03-02)\n{TOLD}\n### Compiler change\nThe flag is `-O` now.\n"

    assert (
        after(body)
        == "## Recently fixed\n\n- FIXED 2026-03-02: Export hangs →\n\n### Compiler change\nThe flag is `-O` now.\n"
    )


@pytest.mark.parametrize(("closed", "stays"), [("2026-04-01", False), ("2026-02-01", True)])
def test_later_text_in_any_note_closes_earlier_text(closed, stays):
    notes = {
        "MEMORY.md": "See a.md and b.md.",
        "a.md": "## Export hangs (#18) — ACTIVE\nSince 2026-03-01 it hung twice a day, and we restarted it by hand.\n",
        "b.md": f"## Stuck jobs (#18) — FIXED {closed}\n{TOLD}",
    }

    plan, result = planned(notes)

    assert ("ACTIVE" in result["a.md"] and "by hand" in result["a.md"]) == stays
    assert stays or [each.label for entry in plan.entries for each in entry.relations] == ["superseded by"]


def test_a_note_with_no_live_text_goes_and_its_pointer_becomes_the_status_line():
    notes = {f"session-{n}.md": note(sessions([n]).replace("###", "#"), description=f"Tide table {n}") for n in (1, 2)}
    notes["MEMORY.md"] = "- [Session 1](session-1.md) — tides\n- [Session 2](session-2.md) — more tides\n"

    plan, result = planned(notes)

    assert set(result) == {"MEMORY.md", "session-2.md"}
    assert (
        short(result["MEMORY.md"])
        == "- LOGGED 2026-03-01: Session 1: Tide table 1 →\n- [Session 2](session-2.md) — more tides\n"
    )
    assert [len(passage.lines) for passage in plan.entries[0].passages] == [len(notes["session-1.md"].splitlines()), 1]


def test_a_note_that_others_link_to_stays_with_its_status_line():
    notes = {
        "MEMORY.md": "- [Export](export.md)\n- [Jobs](jobs.md)\n",
        "export.md": story("Export").replace("##", "#"),
        "jobs.md": "As with [[export]].\n",
    }

    assert short(planned(notes)[1]["export.md"]) == "# Export — FIXED 2026-03-02\n\n- FIXED 2026-03-02: Export →\n"


def test_the_index_line_and_the_description_follow_a_change_of_status():
    notes = {
        "MEMORY.md": "- [Search](s.md) — search migration, in progress\n",
        "s.md": note(
            f"## Search migration — DONE 2026-03-02\n{TOLD}\nIt uses Postgres.\n",
            description="Search migration (pending)",
        ),
    }

    result = planned(notes)[1]

    assert result["MEMORY.md"] == "- [Search](s.md) — search migration, DONE 2026-03-02\n"
    assert "description: Search migration (DONE 2026-03-02)\n" in result["s.md"]


def test_a_banner_sets_a_whole_note_aside():
    body = (
        "# Queue design\n\n> **SUPERSEDED** by [[v2]] on 2026-03-02.\n\n## Parts\n"
        "The broker holds one list for each worker, and the lists are trimmed nightly.\n"
    )

    assert (
        after(body)
        == "# Queue design\n\n- SUPERSEDED 2026-03-02: Queue design →\n\n> **SUPERSEDED** by [[v2]] on 2026-03-02.\n"
    )


WOVEN = (
    "The importer reads one file at a time. I rewrote the loop in 4be91c2 after it hung on 2026-03-02, and all 48 "
    "tests passed. The first attempt was slower, and I threw it away after a day. Files over 2 GB are refused.\n"
)


def test_story_woven_into_prose_is_cut_from_a_long_note_and_proposed_in_a_short_one():
    padding = "".join(f"\nBay {n} has a north window.\n" for n in range(170))

    assert after(WOVEN + padding).startswith(
        "The importer reads one file at a time. Files over 2 GB are refused.\n\n- LOGGED 2026-03-02: I rewrote the loop"
    )
    plan, result = planned({"MEMORY.md": "See n.md.", "n.md": WOVEN})
    assert result["n.md"] == WOVEN and len(plan.proposals) == 1


@pytest.mark.parametrize(
    ("path", "body", "settings"),
    [
        *[("n.md", note(CRON, kind), {}) for kind in ("feedback", "user", "reference")],
        ("feedback_cron.md", CRON, {}),
        ("n.md", note(CRON, pinned="true"), {}),
        ("n.md", f"---\nmetadata:\n  pinned: true\n---\n{CRON}", {}),
        ("ops/n.md", CRON, {"pinned": ("ops",)}),
        ("team/n.md", CRON, {}),
        ("n.md", f"<!-- keep -->\n\n{CRON}", {}),
        ("n.md", f"```\n{CRON}```\n", {}),
    ],
)
def test_nothing_leaves(path, body, settings):
    assert after(body, path, **settings) == text(body)


@pytest.mark.parametrize(
    ("description", "title"),
    [("Mar 1 evening — tide tables", "tide tables"), ("Harbour, Mar 1 — tide tables", "Harbour — tide tables")],
)
def test_a_title_keeps_no_scrap_of_its_date(description, title):
    body = "# Session {0}\n\n- **Date**: 2026-03-0{0}\n- Imported the tables.\n"
    notes = {f"session-{n}.md": note(body.format(n), description=description) for n in range(1, 5)}

    assert f"Session 1: {title}" in [entry.title for entry in planned(notes)[0].entries]


def test_a_story_that_comes_again_stays_and_is_linked_to_the_earlier_one(space):
    space.with_cron().write(
        {"cron.md": "# Cron\n\nJobs run hourly.\n\n" + story("Quarter close is slow", "2026-01-03")}
    ).sync()
    (first,) = space.entry_ids()

    space.write({"cron.md": space.read("cron.md") + "\n" + story("Quarter close is slow", "2026-04-02")}).sync()

    assert f"2026-04-02\n\n- Happened before: [[2026-01-03 (shop)#^{first}|2026-01-03]]\n\nTraced the" in space.read(
        "cron.md"
    )
    assert not space.sync(at="2026-12-01T00:00:00+00:00")["changed"]
    space.run("verify")


def test_a_marker_in_capitals_goes_before_a_word_of_the_title():
    assert after(story("Texts delivered at 3 am")) == "- FIXED 2026-03-02: Texts delivered at 3 am →\n"
