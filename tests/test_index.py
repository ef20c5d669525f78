"""The index loads whole, keeps its rules, and leads to every note."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace import note, planned

from vaultdream.model import Form
from vaultdream.text import budget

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
    assert "](seed-trays.md) — open when working on Tray 0, Tray 1" in result["MEMORY.md"]
    assert all(line in result["MEMORY.md"] + result["seed-trays.md"] for line in bulk.splitlines()) and not plan.entries


def test_a_rule_or_open_item_inside_bulk_stays_in_the_index():
    index = f"## Trays\n{facts('Tray', 20, 70)}- Always label a tray.\n- TODO: order more.\n"

    assert (
        "## Trays\n- Always label a tray.\n- TODO: order more.\n- [More on Trays]"
        in slimmed({"MEMORY.md": index})[1]["MEMORY.md"]
    )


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
    assert index.splitlines()[3] in [entry.passages[0].lines[0] for entry in plan.entries]


def test_an_abstract_goes_to_its_note_or_to_a_new_one_if_that_is_missing():
    def abstract(n):
        return (
            f"### Trial {n} of the peat mix\n- See [trial](trial{n}.md). {'Roots grow well in it. ' * 20}Mix {n}.\n\n"
        )

    plan, result = slimmed(
        {"MEMORY.md": "## Trials\n\n" + "".join(map(abstract, range(45))), "trial0.md": "Details.\n"}
        | {f"trial{n}.md": f"Details {n}.\n" for n in range(2, 45)}
    )

    assert (
        "- [Trial 10 of the peat mix](trial10.md)\n" in result["MEMORY.md"]
        and abstract(10).strip() in result["trial10.md"]
    )
    assert "trial1.md" not in result and "Mix 1." in "".join(result.values())
    assert [notice.text for notice in plan.notices] == ["points to trial1.md, which does not exist; the text is kept"]


def test_where_rules_alone_are_too_many_they_come_first_and_the_report_says_so():
    rules = "".join(f"- NEVER open vent {n} in frost.\n" for n in range(210))

    plan, result = planned(
        {"MEMORY.md": f"## Trays\n{facts('Tray', 10)}\n## Open work\n{facts('Job', 10)}\n## Vents\n{rules}"}
    )

    assert rules in result["MEMORY.md"] and result["MEMORY.md"].index("NEVER") < result["MEMORY.md"].index("](")
    assert [notice.kind for notice in plan.notices] == ["over-budget"] and not planned(result)[0].files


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
    "- [Pushing](feedback_push.md) — " + "because of case {n} " * 20 + "\n",
]


@settings(max_examples=30)
@given(st.lists(st.sampled_from(BLOCKS), min_size=40, max_size=70))
def test_any_index_ends_within_budget_with_its_rules(blocks):
    index = "".join(block.format(n=n) for n, block in enumerate(blocks)) + facts("Tray", 160)

    result = slimmed({"MEMORY.md": index, **PUSH})[1]

    assert (
        all(line in result["MEMORY.md"] for line in index.splitlines() if "NEVER" in line)
        and "(feedback_push.md)" in result["MEMORY.md"]
    )
