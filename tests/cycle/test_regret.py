"""Taking back what was pruned, in any size, from the command line and from Obsidian."""

import re
import shutil
from datetime import date
from pathlib import Path

import pytest
from dreams import FINISHED, IMPORT, dream, edit
from shop import bare
from workspace import CRON, kinds, short, story, tree

from vaultdream.assets import bundled
from vaultdream.model import Entry, Passage
from vaultdream.passes.registry import CAPTURE
from vaultdream.passes.restored_text import put_back

LATER = "2026-08-20T12:00:00+00:00"
INDEX = "- [Ovens](ovens.md) — the bakery's ovens\n"
FAULTS = ["Cold deck", "Stuck door", "Loud fan", "Dead timer", "Burnt crust", "Wet flour", "Late steam", "Dim lamp"]
OVENS = "The ovens are lit at four.\n\n" + "\n".join(
    story(name, f"2026-03-0{day}") for day, name in enumerate(FAULTS, 1)
)
BOX = "- [ ] Put this back into memory"


def ovens(space, text=OVENS):
    space.write({"MEMORY.md": INDEX, "ovens.md": text}).sync()
    return space


def tick(space, page):
    space.edit_page(page, BOX, BOX.replace("[ ]", "[x]"))


def entry_on(space, day):
    return re.search(r"(?m)^\^(vd-\w+)$", space.page(day).read_text())[1]


def test_a_note_comes_back_whole_and_stays(space):
    assert "3 earlier items" in ovens(space).read("ovens.md")

    space.run("restore", "ovens")

    assert space.read("ovens.md") == OVENS
    assert not space.sync(at=LATER)["changed"]
    assert "is missing" in space.run("restore", "ovens.md").stdout
    space.run("verify")


def test_a_note_comes_back_from_many_syncs_and_keeps_what_was_written_since(space):
    ovens(space, "The ovens are lit at four.\n")
    stories = [story(name, f"2026-03-0{day}") for day, name in enumerate(FAULTS, 1)]
    for text in stories:
        space.write({"ovens.md": f"{space.read('ovens.md')}\n{text}"}).sync()
    space.write({"ovens.md": space.read("ovens.md").replace("at four", "at five")})

    space.run("restore", "ovens.md")

    written = OVENS.replace("at four", "at five").splitlines()
    assert sorted(filter(None, space.read("ovens.md").splitlines())) == sorted(filter(None, written))
    assert all(text in space.read("ovens.md") for text in stories)


def test_a_story_whose_part_was_archived_before_it_comes_back_once():
    inner = "- FIXED 2026-03-01: Cold deck [[2026-03-01 (shop)#^vd-000000000001|story]]"
    text = ("## Winter faults", "It was a long winter.", inner, "- Always warm the deck first.")
    day = date(2026, 3, 2)
    entry = Entry("vd-000000000002", "story", "LOGGED", "Winter", "", day, "", day, (Passage("n", text),))
    live = ("- LOGGED 2026-03-02: Winter [[a#^vd-000000000002|story]]", f"  {inner}", f"  {text[-1]}")

    assert put_back(live, text, entry.passages[0], entry) == text


def test_the_counter_follows_each_restore(space):
    ovens(space)
    counters = []
    for day in ("2026-03-08", "2026-03-02", "2026-03-02", "2026-03-01", "2026-03-03"):
        space.run("restore", entry_on(space, day))
        counters += re.findall(r"\d+ earlier items?", space.read("ovens.md")) or [None]

    assert counters == ["3 earlier items", "2 earlier items", "2 earlier items", "1 earlier item", None]


def test_a_status_line_that_the_agent_deleted_was_never_counted(space):
    ovens(space).write({"ovens.md": re.sub(r".*Dim lamp.*\n", "", space.read("ovens.md"))}).sync()

    space.run("restore", entry_on(space, "2026-03-08"))

    assert "3 earlier items" in space.read("ovens.md")


def test_a_deleted_note_comes_back_by_its_name(space):
    (ovens(space).memory / "ovens.md").unlink()
    space.write({"other.md": "The van is blue.\n"}).sync()

    space.run("restore", "ovens.md")

    assert space.read("ovens.md") == OVENS


@pytest.mark.parametrize(
    "answer",
    [
        FINISHED,
        FINISHED | {"text": "Do not run the importer twice."},
        FINISHED | {"text": "## Supplier import\n\n{7}"},
        edit("import.md", 3, 3, "overtaken", text="The mill delivers on Mondays.", by="import.md:11"),
    ],
)
@pytest.mark.parametrize("way", ["note", "box"])
def test_what_a_model_edited_comes_back(space, answer, way):
    text = f"{IMPORT}\n## Suppliers\n\nThe mill delivers on Mondays.\n"
    space.configure('dream_edits = "apply"')
    space.write({"MEMORY.md": "- [Import](import.md)\n", "import.md": text}).sync()
    assert dream(space, answer) == ([], [])
    assert space.read("import.md") != text

    if way == "note":
        space.run("restore", "import.md")
    else:
        for page in (space.folder / "Log").rglob("*.md"):
            page.write_text(page.read_text().replace("- [ ] Put", "- [x] Put"))
        space.sync()

    assert space.read("import.md") == text


def test_leaving_brings_everything_back_and_nothing_is_pruned_again(space):
    space.configure("signpost = true")
    shutil.copytree(bundled("sample_vault") / "memory", space.memory, dirs_exist_ok=True)
    before = space.write({"ovens.md": OVENS}).both()[0]
    space.sync()
    assert "Finished work is archived" in space.read("MEMORY.md")

    space.run("restore", "--everything")

    after = b"\n".join(tree(space.memory).values()).decode()
    assert not re.search(r"\^vd-|earlier item|Earlier work|vaultdream", after)
    assert {line for data in before.values() for line in data.decode().splitlines()} <= {
        *after.splitlines(),
        *re.sub(r" \(\d{4}-\d\d-\d\d\)", "", after).splitlines(),
    }
    space.write({"new.md": f"The van is blue.\n\n{story('Flat tyre')}"})
    assert not space.sync(at=LATER)["changed"]
    space.run("verify")


def test_leaving_keeps_the_words_of_an_edited_status_line(space):
    ovens(space).write({"ovens.md": space.read("ovens.md").replace("Dim lamp", "Dim lamp, see the fuse")}).sync()

    space.run("restore", "--everything")

    assert "- FIXED 2026-03-08: Dim lamp, see the fuse\n" in space.read("ovens.md")
    assert "Traced the dim lamp" in space.read("ovens.md") and "[[" not in space.read("ovens.md")


def test_leaving_names_a_note_that_cannot_be_written_and_restores_the_others(space):
    ovens(space.with_cron()).write({"cron.md": f"---\nprivate: true\n---\n{space.read('cron.md')}"})

    report = space.json("restore", "--everything")

    assert space.read("ovens.md") == OVENS
    assert any(notice["path"] == "cron.md" and notice["kind"] == "skipped" for notice in report["notices"])


def test_a_pin_on_the_topic_page_holds_through_a_rename_until_it_is_taken_off(space):
    rules = "".join(f"Oven {number} is lit at {number} in the morning by the first baker.\n" for number in range(9))
    ovens(space, rules).edit_page("ovens", "---\n", "---\npinned: true\n")
    (space.memory / "ovens.md").unlink()
    space.write({"hearth.md": f"{rules}\n{story('Cold deck')}"}).sync()
    assert "Traced" in space.read("hearth.md")

    space.edit_page("ovens", "pinned: true", "pinned: false")
    space.sync()

    assert "Traced" not in space.read("hearth.md")


def test_a_ticked_entry_comes_back_and_its_page_says_so(space):
    space.with_cron().sync()
    space.sync()
    tick(space, "2026-06-11")
    space.run("verify")
    assert space.sync("--dry-run")["changed"] == ["cron.md"]

    space.sync("--include", ",".join(CAPTURE))

    assert space.read("cron.md") == CRON
    assert "Back in memory since 2026-06-25." in space.log() and "Put this back" not in space.log()
    assert not space.sync(at=LATER)["changed"]
    space.run("undo")
    assert space.log().count(BOX) == 1 and not space.sync()["changed"]
    space.run("verify")


def test_a_tick_waits_while_the_note_cannot_take_it(space):
    pruned = ovens(space).read("ovens.md")
    tick(space, "2026-03-01")

    assert "edit-waits" in kinds(space.write({"ovens.md": f"---\nprivate: true\n---\n{pruned}"}).sync())
    space.write({"ovens.md": pruned}).sync()

    assert "Traced the cold deck" in space.read("ovens.md") and "2 earlier items" in space.read("ovens.md")


def test_entries_without_a_box_get_one_and_a_forgotten_one_loses_it(space):
    space.with_cron().sync()
    page = space.page("2026-06-11")
    written = page.read_text()
    page.write_text(written.replace(f"{BOX}\n\n", ""))

    space.sync()
    assert page.read_text() == written

    space.run("forget", entry_on(space, "2026-06-11"), "--yes")
    assert "Put this back" not in page.read_text()


WORK = """\
# Ovens

## To do

- [ ] Order a new gasket for the left door
  - The supplier wants the serial number.
  - **Lesson:** never order gaskets by size alone.
- [ ] Descale the steam pipe

## Right deck heats unevenly — OPEN

The back corner stays pale.

## Hours

The ovens are lit at four.
"""


def tick_work(space, words):
    line = next(line for line in space.page("Overview").read_text().splitlines() if words in line and "[ ]" in line)
    space.edit_page("Overview", line, line.replace("[ ]", "[x]"))


def test_ticked_work_is_closed_with_a_status_line(space):
    ovens(space, WORK).sync()
    tick_work(space, "gasket")
    tick_work(space, "Right deck")

    assert "edited-page" not in kinds(space.sync())

    assert short(space.read("ovens.md")) == (
        "# Ovens\n\n## To do\n\n- DONE by 2026-06-25: Order a new gasket for the left door →\n"
        "  - **Lesson:** never order gaskets by size alone.\n- [ ] Descale the steam pipe\n\n"
        "## Earlier work\n\n- DONE by 2026-06-25: Right deck heats unevenly →\n\n"
        "## Hours\n\nThe ovens are lit at four.\n"
    )
    assert "serial number" in space.log() and "stays pale" in space.log()
    assert space.page("Overview").read_text().count("^open-") == 1
    space.run("verify")
    space.run("restore", "ovens.md")
    assert space.read("ovens.md") == WORK and not space.sync()["changed"]


def test_a_tick_outlives_a_sync_that_only_copies(space):
    ovens(space, WORK)
    tick_work(space, "Descale")
    space.write({"van.md": "The van is blue.\n"}).sync("--include", "rescue")
    assert space.read("ovens.md") == WORK

    space.sync()

    assert "DONE by 2026-06-25: Descale the steam pipe" in space.read("ovens.md")


def test_a_tick_closes_nothing_that_has_been_reworded_since(space):
    ovens(space, WORK)
    tick_work(space, "Descale")

    assert not space.write({"ovens.md": WORK.replace("steam pipe", "steam pipe and the tank")}).sync()["changed"]
    assert "[x]" not in space.page("Overview").read_text()


def test_the_permission_covers_only_a_project_that_was_moved_by_itself(space, monkeypatch):
    ovens(space)
    monkeypatch.setenv("VAULTDREAM_HOME", str(space.state))

    def allowed():
        (rule,) = re.findall(r"Read\(/(.*?)/\*\*\)", bare("connect", "permission", "--dry-run").stdout)
        return Path(rule).relative_to(space.vault).as_posix()

    (space.vault / "Work").mkdir()
    (space.vault / "Agent Memory").rename(space.vault / "Work/Agent Memory")
    assert allowed() == "Work/Agent Memory"
    (space.vault / "Work/Agent Memory/shop").rename(space.vault / "Work/shop")
    assert allowed() == "Work/shop"
