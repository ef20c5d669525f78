"""The index loads whole, keeps its rules, and leads to every note."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace import kinds, note, planned, short, story, tree

from vaultdream.model import Form
from vaultdream.notes import budget

RULES = "## Rules\n- [Pushing](feedback_push.md) — ask first\n- NEVER water at noon.\n"
PUSH = {"feedback_push.md": note("Ask before pushing.\n", "feedback")}


def size(index):
    return budget.size(tuple(index.splitlines()), Form())


def facts(topic, number, length=1):
    return "".join(f"- **{topic} {n}**: {'holds seedlings ' * length}of kind {n}.\n" for n in range(number))


def slimmed(notes):
    plan, result = planned(notes)
    assert size(result["MEMORY.md"]).under(budget.TARGET)
    assert not planned(result)[0].files
    return plan, result


def test_an_index_just_under_the_limit_is_left_alone():
    assert not planned({"MEMORY.md": facts("Tray", 159)})[0].files


@pytest.mark.parametrize("bulk", [facts("Tray", 160), facts("Tray", 20, 70)], ids=["lines", "units"])
def test_bulk_moves_word_for_word_behind_a_pointer_and_rules_stay(bulk):
    plan, result = slimmed(
        {"MEMORY.md": f"# Nursery\n\n## Seed trays\n{bulk}\n## Open work\n- Mend the door.\n\n{RULES}", **PUSH}
    )

    assert RULES in result["MEMORY.md"] and "- Mend the door." in result["MEMORY.md"]
    assert "](seed-trays.md) — Tray 0; Tray 1" in result["MEMORY.md"]
    assert all(line in result["MEMORY.md"] + result["seed-trays.md"] for line in bulk.splitlines()) and not plan.entries


def test_a_section_with_a_rule_stays_and_gives_up_the_rest():
    index = f"## Trays\n{facts('Tray', 20, 70)}- Always label a tray.\n- TODO: order more.\n"

    assert slimmed({"MEMORY.md": index})[1]["MEMORY.md"].endswith("\n- Always label a tray.\n- TODO: order more.\n")


def test_the_newest_entries_and_a_correction_at_the_end_load():
    notes = {f"n{n}.md": f"Bay {n} faces north.\n" for n in range(205)}
    index = "".join(f"- [Bay {n}](n{n}.md) — its window\n" for n in range(205)) + "- Correction: the van is green.\n"

    result = slimmed({"MEMORY.md": index, **notes})[1]

    assert result["MEMORY.md"].endswith("(n204.md) — its window\n- Correction: the van is green.\n")
    assert "- [Bay 0](n0.md) — its window" in result["more-notes.md"]


def test_chinese_is_counted_in_units():
    index = "".join(f"- 第{n}号苗盘{'放在北边的架子上面' * 22}\n" for n in range(130))

    assert all(line in "".join(slimmed({"MEMORY.md": index})[1].values()) for line in index.splitlines()[::40])


def test_long_pointers_are_shortened_last_and_lose_no_fact():
    def hook(n):
        return f"how bay {n} is heated. " + "The pipes run under the benches and along the wall. " * 4

    notes = {f"n{n}.md": f"Bay {n}: {hook(n)}\n" for n in range(90)}
    index = "".join(
        f"- [Bay {n}](n{n}.md) — {hook(n)}{'The valve is `V-77`, at 55 degrees. ' * (n == 3)}\n" for n in range(90)
    )

    plan, result = slimmed({"MEMORY.md": index, **notes})

    assert all(f"- [Bay {n}](n{n}.md) — how bay {n} is heated." in result["MEMORY.md"] for n in range(90))
    assert [path for path in notes if result[path] != notes[path]] == ["n3.md"] and "`V-77`, at 55" in result["n3.md"]
    assert "\n- Bay 3 — how bay 3 is heated." in result["n3.md"] and "(n3.md)" not in result["n3.md"]
    assert index.splitlines()[3] in [entry.passages[0].lines[0] for entry in plan.entries]


def test_whole_sections_leave_oldest_first_and_the_overview_and_the_work_in_hand_stay():
    def trial(n):
        return f"### Trial {n} of the peat mix (2026-04-{n:02})\n{'Roots grow well in it. ' * 40}\n\n"

    overview = "# Nursery\n\n## Overview\nA nursery for ferns.\n\n## Trials\n\n"
    result = slimmed({"MEMORY.md": overview + "".join(map(trial, range(30, 0, -1)))})[1]

    whole = [n for n in range(30, 0, -1) if trial(n).strip() in result["MEMORY.md"]]
    assert result["MEMORY.md"].startswith(overview) and whole == list(range(30, 13, -1))
    assert result.keys() == {"MEMORY.md", "trials-older-entries.md"}
    assert all(trial(n).strip() in result["trials-older-entries.md"] for n in range(1, 14))
    assert "- [Trials, 2026-04-01 to 2026-04-13](trials-older-entries.md) — Trial 13 of the peat" in result["MEMORY.md"]


def test_long_dated_entries_leave_though_each_shouts_a_rule_and_a_link_to_a_rule_stays():
    def entry(n):
        rule = " See [Pushing](feedback_push.md)." if n == 2 else ""
        return f"- **Job {n} (2026-04-{n:02}):** {'potted the ferns and ' * 140}NEVER froze one.{rule}\n"

    result = slimmed({"MEMORY.md": "## Current status\n" + "".join(map(entry, range(1, 31))), **PUSH})[1]

    assert entry(30) in result["MEMORY.md"] and "- [Pushing](feedback_push.md)\n" in result["MEMORY.md"]
    assert all(entry(n) in "".join(result.values()) for n in range(1, 31)) and len(result) < 9


def test_a_pointer_does_not_list_the_labels_of_fields():
    fields = "".join(f"- **{label}:** value {n}\n" for n in range(60) for label in ("Name", "Size", "Colour"))
    table = "| Bay | Crop |\n|---|---|\n" + "".join(f"| {n} | fern |\n" for n in range(170))

    assert "(pots.md) — 180 entries\n" in slimmed({"MEMORY.md": f"## Pots\n{fields}"})[1]["MEMORY.md"]
    assert "— a table of 170 rows, with Bay, Crop\n" in slimmed({"MEMORY.md": f"## Bays\n{table}"})[1]["MEMORY.md"]


def test_a_name_in_another_note_does_not_lead_to_a_note_but_a_name_in_the_index_does():
    notes = {"MEMORY.md": "See `guide.md`.\n", "guide.md": "Bugs are in `bugs.md`.\n", "bugs.md": "The hose leaks.\n"}

    assert planned(notes)[1]["MEMORY.md"] == "See `guide.md`.\n\n- [bugs](bugs.md) — The hose leaks.\n"


@pytest.mark.parametrize("names", [["project:pump.md"], ["Pump.md", "pump.md"]])
def test_notes_with_odd_names_get_pointers_that_lead_to_them(names):
    result = slimmed({"MEMORY.md": "# Nursery\n", **{name: f"It is called {name[0]}.\n" for name in names}})[1]

    assert all(f"{name})" in result["MEMORY.md"] for name in names)


def test_where_rules_alone_are_too_many_they_come_first_and_the_report_says_so():
    rules = "".join(f"- NEVER open vent {n} in frost.\n" for n in range(210))

    plan, result = planned(
        {"MEMORY.md": f"## Trays\n{facts('Tray', 10)}\n## Open work\n{facts('Job', 10)}\n## Vents\n{rules}"}
    )

    assert rules in result["MEMORY.md"] and result["MEMORY.md"].index("NEVER") < result["MEMORY.md"].index("](")
    assert [notice.kind for notice in plan.notices] == ["over-budget"] and not planned(result)[0].files
    assert f"210 of its {size(result['MEMORY.md']).lines} lines are rules" in plan.notices[0].text


def orders(number, start=0):
    return "".join(f"- Never open vent {n} in frost.\n" for n in range(start, start + number))


def test_the_report_does_not_blame_the_rules_for_other_text():
    index = "".join(f"## Bay {n}\n{orders(1, n)}" for n in range(85))

    (notice,) = planned({"MEMORY.md": index})[0].notices

    assert "85 of its 170 lines are rules" in notice.text and "the rest is in pieces too small" in notice.text


def test_a_heading_that_repeats_its_neighbour_goes():
    index = "".join(f"## Vents\n{orders(1, n)}" for n in range(90)) + "## Vents\nNever force a vent.\n"
    apart = "## Pump\n- Never run the pump dry.\n## Vents\n- Never paint a vent.\n"

    plan, result = slimmed({"MEMORY.md": index + apart})

    assert result["MEMORY.md"] == f"## Vents\n{orders(90)}\nNever force a vent.\n{apart}" and not plan.entries


def test_a_heading_over_nothing_goes_to_the_log_unless_it_says_something_itself():
    staying = "## Never water at noon\n## The van is green\n## Port 8080\n<!-- keep -->\n## Ideas\n"
    index = f"## Sheds\n### Tools\n{staying}## Vents\n{orders(155)}## Inbox\n"

    plan, result = planned({"MEMORY.md": index})

    assert result["MEMORY.md"] == index.removeprefix("## Sheds\n### Tools\n")
    assert [entry.passages[0].lines for entry in plan.entries] == [("### Tools",), ("## Sheds",)]


def leaks(number):
    return "".join(
        f"{story(f'Leak in bay {n}', f'2026-03-{n + 1:02}')}\n**Lesson:** Never bend pipe {n} when cold.\n\n"
        for n in range(number)
    )


def test_a_kept_lesson_first_loses_its_blank_line():
    index = short(slimmed({"MEMORY.md": f"{leaks(25)}## Vents\n{orders(85)}"})[1]["MEMORY.md"])

    assert index.startswith("- FIXED 2026-03-01: Leak in bay 0 →\n  - **Lesson:** Never bend pipe 0 when cold.\n- FIX")
    assert index.count("FIXED") == 25


def test_then_the_oldest_lessons_stand_alone_if_they_are_clear_alone():
    vague = f"{story('Pump stall', '2026-02-01')}\n**Lesson:** Never restart it.\n\n"

    index = short(slimmed({"MEMORY.md": f"{vague}{leaks(25)}## Vents\n{orders(100)}"})[1]["MEMORY.md"])

    assert index.startswith(
        "- FIXED 2026-02-01: Pump stall →\n  - **Lesson:** Never restart it.\n- **Lesson:** Never b"
    )
    assert all(f"Never bend pipe {n} when" in index for n in range(25)) and "Leak in bay 24 →" in index
    assert f"- {26 - index.count('FIXED')} earlier items: [[" in index


def test_a_pointer_does_not_slip_under_the_heading_above_one_that_leaves():
    result = slimmed({"MEMORY.md": f"{RULES}## Trays\n{facts('Tray', 80)}## Pots\n{facts('Pot', 150)}", **PUSH})[1]

    assert result["MEMORY.md"].startswith(f"{RULES}## Trays\n{facts('Tray', 80)}## Pots\n\n- [Pots](pots.md) — Pot 0;")


def test_a_note_that_was_made_for_the_index_takes_in_more_of_the_same():
    first = slimmed({"MEMORY.md": f"## Trays\n{orders(1)}{facts('Tray', 160)}{RULES}", **PUSH})[1]
    more = f"## Trays\n{orders(1, 1)}{facts('Pot', 160)}"

    assert slimmed(first | {"MEMORY.md": first["MEMORY.md"] + more})[1].keys() == first.keys()


def with_rule_notes(number):
    notes = {f"r{n}.md": note(f"Ask before moving bench {n}.\n", "feedback") for n in range(number)}
    pointers = "".join(f"- [Bench {n}](r{n}.md) — {'about' if n else 'never lift'} the bench\n" for n in range(number))
    return {"MEMORY.md": f"# Nursery\n## Benches\n{pointers}## Vents\n{orders(60)}", **notes}


def test_pointers_to_rules_stay_while_the_index_has_room_to_load():
    assert not planned(with_rule_notes(120))[0].files


def test_as_a_last_resort_the_oldest_pointers_to_rules_go_behind_a_list_and_the_report_says_so(space):
    before = tree(space.write(with_rule_notes(150)).memory)

    assert kinds(space.sync()) == ["rules-behind-a-list"] and not space.sync()["changed"]

    index, listed = space.read("MEMORY.md"), space.read("standing-rules.md")
    assert size(index).under(budget.TARGET) and orders(60) in index
    assert "(standing-rules.md) — ALWAYS read this list" in "".join(index.splitlines()[:3])
    assert (
        "## Benches\n- [Bench 1](r1.md) — about the bench\n" in listed and "(r0.md)" in index and "(r149.md)" in index
    )
    assert all((index + listed).count(f"(r{n}.md)") == 1 for n in range(150))
    space.run("undo")
    assert tree(space.memory) == before


def test_the_list_of_rules_is_used_again():
    notes = slimmed(with_rule_notes(150))[1]

    result = slimmed(notes | {"MEMORY.md": notes["MEMORY.md"] + orders(50, 60)})[1]

    assert result.keys() == notes.keys() and result["MEMORY.md"].count("(standing-rules.md)") == 1


def test_undo_brings_back_headings_and_status_lines(space):
    index = f"{leaks(25)}## Sheds\n" + "".join(f"## Vents\n{orders(10, n)}" for n in range(0, 110, 10))
    before = tree(space.write({"MEMORY.md": index}).memory)

    space.sync()

    assert "earlier items" in space.read("MEMORY.md") and "Sheds" in space.log()
    space.run("verify")
    space.run("undo")
    assert tree(space.memory) == before


def test_unreachable_notes_get_a_pointer_and_reachable_ones_do_not():
    notes = {
        "MEMORY.md": "- [Retros](retros/index.md)\n<!-- [x](gone.md) hidden.md -->\n- [Out](../docs/a.md)\n",
        "retros/index.md": "- [One](one.md), [[by-name]]\n",
        "retros/one.md": "One.\n",
        "two.md": note("Two.\n", name="by-name"),
    }
    notes |= {
        "hidden.md": note("See [[further]].\n", description="What the shed holds"),
        "further.md": "More.\n",
        "odd (name).md": "Odd.\n",
    }

    plan, result = planned(notes)

    assert result["MEMORY.md"].endswith(
        "- [hidden](hidden.md) — What the shed holds\n- [odd (name)](<odd (name).md>) — Odd.\n"
    )
    assert "further" not in result["MEMORY.md"] and not plan.notices


def test_many_unlisted_notes_go_behind_a_sub_index_but_rules_do_not():
    result = slimmed(
        {"MEMORY.md": "# Nursery\n", **PUSH, **{f"n{n}.md": f"Bay {n} faces north.\n" for n in range(300)}}
    )[1]

    assert size(result["MEMORY.md"]).lines == 4 and "(feedback_push.md)" in result["MEMORY.md"]
    assert all(f"(n{n}.md)" in result["other-notes.md"] for n in range(300))


def test_a_missing_index_is_made():
    assert planned({"van.md": "The van is blue.\n"})[1]["MEMORY.md"] == "- [van](van.md) — The van is blue.\n"


def test_an_undone_slimming_is_not_done_again(space):
    space.write({"MEMORY.md": f"## Trays\n{facts('Tray', 170)}"}).sync()
    space.run("undo")

    assert "sync --redo" in space.write({"MEMORY.md": space.read("MEMORY.md") + "- One more.\n"}).run("sync").stderr
    assert [path.name for path in space.memory.iterdir()] == ["MEMORY.md"]


BLOCKS = [
    "## Bay {n}\n",
    "### Shelf {n}\n",
    "\n",
    facts("Pot {n}", 12),
    facts("Bed {n}", 3, 60),
    "- NEVER skip check {n}.\n",
    "- [Note {n}](missing{n}.md) — " + "all about pots " * 30 + "\n",
    "```\n" + "line {n}\n" * 15 + "```\n",
    "A paragraph {n}:\n",
    "- TODO: job {n}\n",
    "| a | {n} |\n|---|---|\n| b | c |\n\n",
    "1. First {n}\n2. Second\n",
    "## Leak {n} — FIXED 2026-03-02\nFound the valve and replaced it.\n",
    "## Notes\n",
    "## Drip {n} — FIXED 2026-03-02\nFound the valve and replaced it.\n\n**Lesson:** NEVER bend pipe {n}.\n\n",
    "- [Pushing](feedback_push.md) — " + "because of case {n} " * 20 + "\n",
]


@pytest.mark.slow
@settings(max_examples=30)
@given(st.lists(st.sampled_from(BLOCKS), min_size=40, max_size=70))
def test_any_index_ends_within_budget_with_its_rules(blocks):
    index = "".join(block.format(n=n) for n, block in enumerate(blocks)) + facts("Tray", 160)

    result = slimmed({"MEMORY.md": index, **PUSH})[1]

    assert (
        all(line.removeprefix("- ") in result["MEMORY.md"] for line in index.splitlines() if "NEVER" in line)
        and "(feedback_push.md)" in result["MEMORY.md"]
    )


def test_a_pointer_is_not_shortened_again_for_its_link_to_the_rest(space):
    rules = "".join(
        f"- NEVER open valve {number} while {'the pump runs hot and ' * 9}so on.\n" for number in range(105)
    )
    name = "tide_gauge_calibration_against_the_harbour_reference"
    hook = "fifteen cells on a grid of depths and currents, with the drift of each gauge by season; " * 5
    space.write({"MEMORY.md": f"- [Tide gauge calibration against the harbour reference]({name}.md) — {hook}\n{rules}"})
    assert len(space.sync()["entries"]) == 1
    assert space.read("MEMORY.md").count(" ([more](") == 1
