"""What becomes of status lines, and of the entries behind them, over several syncs."""

import pytest
from workspace import planned, story

NAMES = ("Slow cart", "Lost invoices", "Flat tyre", "Empty feed")


@pytest.fixture
def shop(space):
    stories = "\n".join(story(name, f"2026-03-0{day}") for day, name in enumerate(NAMES, start=1))
    space.write({"MEMORY.md": "See jobs.md.\n", "jobs.md": f"Jobs run hourly.\n\n{stories}"}).sync()
    return space


def edit(space):
    space.write(
        {"jobs.md": space.read("jobs.md").replace(": Slow cart [[", ": Slow cart, ask Mira about it [[")}
    ).sync()


def test_a_status_line_that_someone_edited_is_not_rolled_up(shop):
    edit(shop)
    shop.configure("status_lines = 1")

    shop.sync()

    left = shop.read("jobs.md")
    assert "ask Mira" in left and "Empty feed" in left and "2 earlier items" in left and "Flat tyre" not in left


def test_an_edited_status_line_is_logged_when_it_is_deleted(shop):
    edit(shop)
    lines = shop.read("jobs.md").splitlines(keepends=True)

    shop.write({"jobs.md": "".join(line for line in lines if "Mira" not in line)}).sync()

    assert "ask Mira about it" in shop.log()


def test_a_fault_that_comes_again_in_another_note_stays_for_good(shop):
    shop.write({"cart.md": story("Slow cart", "2026-05-04")}).sync()

    assert f"- Happened before: [[2026-03-01 (shop)#^{shop.entry_ids()[0]}|2026-03-01]]\n\nTraced" in shop.read(
        "cart.md"
    )
    assert not shop.sync(at="2026-12-01T00:00:00+00:00")["changed"]
    shop.run("verify")


def test_the_entry_of_a_retired_note_has_the_note_and_its_pointer():
    body, pointer = story("Slow cart").replace("##", "#"), "- [Cart](cart.md) — the slow cart"

    (entry,) = planned({"MEMORY.md": pointer, "cart.md": body})[0].entries

    assert [passage.lines for passage in entry.passages] == [tuple(body.splitlines()), (pointer,)]


def test_open_work_that_later_text_closes_is_linked_to_that_text():
    told = "Since 2026-03-01 it hung twice a day, and we restarted it by hand each time.\n"
    notes = {"a.md": f"## Export hangs (#18) — ACTIVE\n{told}", "b.md": story("Stuck jobs (#18)", "2026-04-01")}

    (proposal,) = planned({"MEMORY.md": "See a.md and b.md.", **notes})[0].proposals.values()

    assert [relation.label for relation in proposal.entries[0].relations] == ["superseded by"]


def test_a_folder_that_the_settings_pin_keeps_its_stories():
    notes = {"MEMORY.md": "See ops/n.md.", "ops/n.md": story("Slow cart")}

    assert planned(notes)[0].files and not planned(notes, pinned=("ops",))[0].files
