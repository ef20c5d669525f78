"""Duplicates, superseded statements and relative dates."""

from itertools import permutations

import pytest
from workspace import LEGWORK, after, note, planned

from vaultdream.model import Verdicts

RULE = "- Always quarantine new ferns for a week.\n"


def dated(*statements):
    return "".join(
        f"## As of 2026-0{month}-01\n\n- {statement}\n\n" for month, statement in enumerate(statements, start=1)
    )


def outcome(*statements, **options):
    plan, result = planned({"MEMORY.md": "See n.md.", "n.md": dated(*statements)}, **options)
    return plan, [line[2:] for line in result["n.md"].splitlines() if line.startswith("- ")]


@pytest.mark.parametrize("names", [*permutations(["a.md", "b.md", "c.md"], 3), ("b.md", "a.md")])
def test_exactly_one_copy_stays_whatever_the_order_of_files(names):
    result = planned({name: f"Notes on {name[0] * 5}.\n\n{RULE}" for name in names})[1]

    assert [name for name in names if RULE in result[name]] == ["a.md"]


@pytest.mark.parametrize("best", ["MEMORY.md", "feedback_ferns.md"])
def test_the_copy_that_stays_is_the_one_that_the_agent_sees(best):
    result = planned({"a.md": f"Ferns.\n\n{RULE}", best: f"Ferns too.\n\n{RULE}"})[1]

    assert RULE in result[best] and RULE not in result["a.md"]


@pytest.mark.parametrize(
    "body",
    [
        "## Version 1\n- No migration is needed here.\n\n## Version 2\n- No migration is needed here.\n",
        "1. Restart the web server.\n2. Migrate.\n3. Restart the web server.\n",
        "Staging:\n- The cache is turned off.\n\nProduction:\n- The cache is turned off.\n",
        "- Remove the fern; add the palm.\n- Remove the palm; add the fern.\n",
    ],
)
def test_the_same_words_can_be_two_facts(body):
    assert after(body) == body


def test_a_rule_about_it_is_another_rule_in_another_note():
    assert not planned(
        {
            "MEMORY.md": "See a.md and b.md.",
            **{name: f"# {name}\n\n- Never restart it during opening hours.\n" for name in ("a.md", "b.md")},
        }
    )[0].files


def test_a_pointer_does_not_take_the_place_of_its_note():
    assert not planned(
        {
            "MEMORY.md": "- [Van](van.md) — The van is parked behind the mill.\n",
            "van.md": "The van is parked behind the mill.\n",
        }
    )[0].files


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Drain the hose before the first frost.", "Before the first frost, drain the hose."),
        ("Run `make seed` after pulling.", "Run `make seed` after pulling, otherwise the tests use old data."),
        ("Next batch: 12", "Next batch: 19"),
        ("Next: count the pots.", "Next: order compost."),
        ("The mist cycle runs for 30 seconds.", "The mist cycle now runs for 45 seconds."),
        ("Gift wrapping is not available in the shop.", "Gift wrapping is available in the shop."),
        ("The frost alarm is disabled in bay two.", "The frost alarm is enabled in bay two."),
        ("The label export is pending.", "The label export is done."),
        ("Ticket #41 is still open: labels overlap.", "Ticket #41 fixed, by wrapping the name."),
    ],
)
def test_the_newer_statement_wins_and_the_older_links_to_it(older, newer):
    plan, left = outcome(older, newer)

    assert left == [newer]
    assert [
        relation.label in ("merged into", "superseded by") for entry in plan.entries for relation in entry.relations
    ] == [True]


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("TODO: remove the workaround for #90.", "#90 fixed upstream."),
        ("Issue #18 open: the import is slow and drops a row.", "Issue #18: fixed the slowness."),
        ("Known bad version: 2.4.1", "Known bad version: 2.6.0"),
        ("The C++ client is pinned to 1.4.", "The C# client is pinned to 1.9."),
        ("Tests need Redis or Postgres running.", "Tests need Redis and Postgres running."),
        ("Use `push -f` on feature branches.", "Use `push -F` on feature branches."),
        ("[ ] Next: count the pots.", "Next: order compost."),
        ("API uses Redis", "Redis uses port 6380"),
        ("staging port: 8001", "production port: 8002"),
        ("Copy orders from the shop to the ledger.", "Copy orders from the ledger to the shop."),
        ("The pump feeds the tank.", "The tank feeds the pump."),
        ("Water the ferns daily.", "In August, water the ferns daily."),
        ("Water the ferns daily.", "Water the ferns daily, except in frost."),
        ("Water the ferns and the palms daily.", "Water the ferns daily."),
        ("Release 2.1 was withdrawn over a bad label.", "Release 2.4 was withdrawn over a bad label."),
        ("Bay 3 has a broken vent.", "Bay 4 has a broken vent."),
        ("The leak is tracked in ticket 12.", "The leak is tracked in ticket 19."),
        ("The fern export is pending.", "The palm export is done."),
        ("Do not repot the orchids.", "Do not repot the orchids in winter."),
        ("Next for billing: send invoices.", "Next for search: add synonyms."),
        ("Next: count the pots. Never count the broken ones.", "Next: order compost."),
    ],
)
def test_different_facts_both_stay(older, newer):
    assert outcome(older, newer)[1] == [older, newer]


def test_order_comes_from_dates_and_not_from_position():
    assert (
        after("- Next (2026-06-08): order compost.\n- Next (2026-06-01): count the pots.\n")
        == "- Next (2026-06-08): order compost.\n"
    )
    assert after(body := "- The cycle runs for 30 seconds.\n- The cycle runs for 45 seconds.\n") == body


def test_order_can_come_from_the_time_of_writing(space):
    space.write(
        {
            "MEMORY.md": "- [Mist](mist.md) — the mist cycle runs for 30 seconds\n",
            "mist.md": "- The mist cycle runs for 30 seconds.\n",
        }
    ).sync()

    space.write(
        {"mist.md": "- The mist cycle runs for 45 seconds.\n- The mist cycle runs for 30 seconds.\n"},
        "2026-06-26T09:00:00+00:00",
    )
    space.sync(at="2026-06-26T12:00:00+00:00")

    assert space.read("mist.md") == "- The mist cycle runs for 45 seconds.\n"
    assert space.read("MEMORY.md") == "- [Mist](mist.md) — the mist cycle runs for 45 seconds\n"
    space.run("verify")


@pytest.mark.parametrize(
    "values",
    [
        ("auth: Sanctum", "auth: Passport"),
        ("The mist cycle runs for 30 seconds.", "The mist cycle runs for 45 seconds."),
    ],
)
def test_a_value_that_flips_back_is_put_up_for_review_with_its_sequence(values):
    plan, left = outcome(*values, values[0])

    assert left == [*values, values[0]] and len(plan.proposals) == 2
    assert all(each.reason.count(" → ") == 2 for each in plan.proposals.values())
    assert outcome(*values, values[0], verdicts=Verdicts(frozenset(plan.proposals)))[1] == [values[0]]


def test_a_dead_end_that_a_later_success_disproved_is_proposed_with_both_sides():
    notes = {
        "session-1.md": "## Dead ends\n- `fast_copy` on the old disk: crashes at once.\n",
        "session-2.md": "- `fast_copy` works with a small buffer.\n",
    }

    plan, result = planned(notes)

    assert "crashes at once" in result["session-1.md"]
    assert ["works with a small buffer" in each.reason for each in plan.proposals.values()].count(True) == 1


def test_chinese_that_differs_by_one_character_is_offered_as_a_duplicate():
    plan, kept = outcome("部署脚本已迁移到新服务器。", "数据库每天凌晨自动备份。", "部署脚本已迁移至新服务器。")

    assert len(kept) == 3
    assert [each.entries[0].title for each in plan.proposals.values()] == ["部署脚本已迁移到新服务器。"]


def test_a_paraphrase_is_a_question_for_the_model_and_else_a_proposal():
    pair = ("Orchids need rain water or their roots burn.", "Orchid roots burn without rain water.")
    assert len(outcome(*pair)[0].proposals) == 1
    (question,) = outcome(*pair, verdicts=Verdicts(entails={}))[0].questions

    assert question == pair[::-1]
    assert outcome(*pair, verdicts=Verdicts(entails={question: 0.99}))[1] == [pair[1]]
    assert outcome(*pair, verdicts=Verdicts(entails={question: 0.9}))[1] == list(pair)


def test_the_model_is_not_asked_where_a_number_would_be_lost():
    assert not outcome(
        "Orchids need 2 litres of rain water.", "Orchids need plenty of rain water.", verdicts=Verdicts(entails={})
    )[0].questions


def stamped(line):
    return note(line + "\n", modified="2026-03-11T10:00:00.000Z")


@pytest.mark.parametrize(
    "anchored",
    [
        "Repotted the ferns yesterday (2026-03-10).",
        "Ordered compost today (2026-03-11).",
        "The van comes tomorrow (2026-03-12).",
        "The pump failed 3 days ago (2026-03-08).",
        "We moved two weeks ago (2026-02-25).",
        "Sowed the basil last Friday (2026-03-06).",
        "Paid the mill on Monday (2026-03-09).",
        "The lease ends in 20 days (2026-03-31).",
        "It snowed last week (week of 2026-03-02).",
        "Prices changed last month (2026-02).",
        "Yesterday's (2026-03-10) frost killed the basil.",
        "Lost today's (2026-03-11) data.",
        "Die Pumpe wurde gestern (2026-03-10) ersetzt.",
        "昨天 (2026-03-10)换了水泵。",
    ],
)
def test_a_relative_date_gains_its_day(anchored):
    head, _, tail = anchored.partition(" (")

    assert after(stamped(head + tail.partition(")")[2])) == after(stamped(anchored)) == stamped(anchored)


@pytest.mark.parametrize(
    "line",
    [
        "Only two callers use it today.",
        "Run `log --since yesterday` for that.",
        'The page said "2 days ago" instead.',
        "The job always loads yesterday's orders.",
        "Carts expire in 30 days.",
        "Tokens issued 2 days ago are rejected.",
        "Logs went to logs/today/app.log.",
        "We water every Monday.",
        "It could break tomorrow.",
        "Die Datei liegt hier und ist nicht groß.",
        "The chart covers the last week.",
        "> Fixed it yesterday.",
        "`age_band()` had used today's date.",
        "The export wrote yesterday’s timestamp into each row.",
        "The form defaulted to today.",
        "The check compared the expiry with today.",
        "脚本使用了今天的日期。",
    ],
)
def test_this_is_no_calendar_day(line):
    assert after(stamped(line)) == stamped(line)


def test_the_day_comes_from_a_dated_heading_before_the_stamp():
    assert "yesterday (2026-01-31)" in after(stamped("## 2026-02-01\nRepotted the ferns yesterday."))


def test_with_no_anchor_a_relative_date_is_reported_and_not_guessed():
    plan, _ = planned({"MEMORY.md": "Repotted the ferns yesterday.\n"})

    assert not plan.files and [notice.kind for notice in plan.notices] == ["undated"]


def test_a_line_keeps_its_own_day_when_the_note_is_stamped_again(space):
    space.with_cron().write({"cron.md": stamped("Fixed the clock yesterday.")}).sync("--exclude", "dates")
    later = space.read("cron.md").replace("03-11T", "06-26T") + "\nMoved the job yesterday.\n"

    space.write({"cron.md": later}, "2026-06-26T10:00:00+00:00").sync(at="2026-07-20T12:00:00+00:00")

    assert "clock yesterday (2026-03-10)" in space.read("cron.md") and "job yesterday (2026-06-25)" in space.read(
        "cron.md"
    )
    space.run("verify")


def test_a_discovery_in_an_old_session_stays_and_still_questions_the_dead_end():
    notes = {f"session-{n}.md": f"# Session {n} (2026-03-0{n})\n\n- Copied the trays. {LEGWORK}\n" for n in range(1, 7)}
    notes["session-1.md"] += "\n## Dead ends\n- `fast_copy` on the old disk: crashes at once.\n"
    notes["session-2.md"] += "- **Key discoveries**:\n  - `fast_copy` works with a small buffer\n"

    plan, result = planned(notes)

    assert "- Copied the trays" not in result["session-2.md"] and "small buffer" in result["session-2.md"]
    assert ["works with a small buffer" in each.reason for each in plan.proposals.values()].count(True) == 1
