"""What others remove from memory is archived, and what they only move or reshape is not."""

import shutil
from datetime import datetime

import pytest
from workspace import kinds, note, story

from vaultdream.cycle.project import Project
from vaultdream.cycle.sync import Options, sync
from vaultdream.storage.state import Target

FACTS = note(
    """
    # Packing

    Boxes come in three sizes, and the largest only fits the lower shelf of the van.

    - Tape is ordered by the dozen from the mill.
    - Labels are printed on the thermal printer.
    """,
    modified="2026-06-01T10:00:00.000Z",
)
BOXES = "Boxes come in three sizes, and the largest only fits the lower shelf of the van.\n"


@pytest.fixture
def packing(space):
    space.write(
        {"MEMORY.md": "See packing.md, other.md and moved.md.\n", "packing.md": FACTS, "other.md": "Other things.\n"}
    ).sync()
    space.now = "2026-06-26T12:00:00+00:00"
    return space


def test_removed_text_goes_to_the_log_of_that_day(packing):
    packing.write({"packing.md": FACTS.replace("- Tape is ordered by the dozen from the mill.\n", "")}).sync()

    page = packing.page("2026-06-26").read_text()
    assert "## REMOVED: Tape is ordered by the dozen from the mill" in page and "Labels" not in page
    packing.run("verify")


def test_replaced_text_is_archived_with_what_replaced_it(packing):
    packing.write({"packing.md": FACTS.replace(BOXES, "We use crates now.\n")}).sync()

    assert f"> {BOXES}>\n> > [!note]- Replaced by\n> > We use crates now." in packing.log()


@pytest.mark.parametrize("shape", ["## {}\n{}\n", "## {}\n\n{}\n", "{}\n---\n{}\n", "- **{}**\n  - {}\n"])
def test_work_that_the_agent_closes_in_one_edit_is_one_entry(packing, shape):
    begun = shape.format("Move the tape to the mill — IN PROGRESS", "Still to do: the cut-over.")
    done = shape.format("Move the tape to the mill — DONE 2026-06-26", "Compared both sides. Shipped in PR #1.")
    packing.write({"other.md": f"Other things.\n\n{begun}"}).sync()

    packing.write({"other.md": f"Other things.\n\n{done}"}).sync()

    before, after = packing.log().split("Replaced by")
    assert len(packing.entry_ids()) == 1 and "IN PROGRESS" in before and "the cut-over" in before
    assert "DONE 2026-06-26" in after and "Shipped in PR" in after
    packing.run("verify")


@pytest.mark.parametrize(
    "notes",
    [
        {"packing.md": FACTS.replace("sizes, and", "sizes,\nand")},
        {
            "packing.md": FACTS.replace("2026-06-01T10", "2026-06-26T10").replace(
                "type: project", "metadata:\n  type: project"
            )
        },
        {"packing.md": FACTS.replace("- ", "* ").replace("# Packing", "## Packing")},
        {
            "packing.md": FACTS.replace(BOXES, ""),
            "other.md": "Other things.\n\n" + BOXES.replace("sizes, ", "sizes,\n"),
        },
        {"packing.md": FACTS.replace("van.", "van. Crates do not.")},
        {"packing.md": FACTS.replace("\n", "\r\n").encode("utf-16")},
        {"packing.md": FACTS.replace(BOXES, f"<private>{BOXES}</private>\n")},
        {"packing.md": FACTS.replace(BOXES, ""), "other.md": f"---\nprivate: true\n---\nOther things.\n\n{BOXES}"},
    ],
    ids=["rewrap", "stamp", "bullets", "move", "addition", "encoding", "made private", "moved to a private note"],
)
def test_this_is_no_removal(packing, notes):
    assert packing.write(notes).sync()["entries"] == []
    packing.run("verify")


def test_a_renamed_note_keeps_its_topic(packing):
    (packing.memory / "packing.md").rename(packing.memory / "moved.md")

    assert packing.sync()["entries"] == []
    assert 'vd_note: "moved.md"' in packing.page("packing").read_text()


def test_rewordings_reach_the_record_at_once_and_the_log_as_one_entry_when_the_day_ends(packing):
    def background(at):
        project = Project(Target("shop", packing.vault, packing.memory), now=datetime.fromisoformat(at))
        return sync(project, Options(explicit=False))

    packing.write({"packing.md": FACTS.replace("three", "four")})
    assert not background("2026-06-26T09:00:00+00:00").entries
    assert "+Boxes come in four sizes" in packing.page("Changes 2026-06").read_text()
    packing.write({"packing.md": FACTS.replace("three", "five").replace("dozen", "gross")})
    assert not background("2026-06-26T15:00:00+00:00").entries
    packing.run("verify")

    (entry,) = background("2026-06-27T00:05:00+00:00").entries

    assert entry.title.endswith("passages in packing.md")
    assert all(
        words in packing.page("2026-06-26").read_text()
        for words in ("[!quote]- ", "three sizes", "four sizes", "dozen")
    )
    assert not packing.sync(at="2026-06-28T12:00:00+00:00")["entries"]


def test_an_explicit_sync_folds_rewordings_at_once(packing):
    report = packing.write({"packing.md": FACTS.replace("three", "four"), "other.md": "Other things too.\n"}).sync()

    assert [entry["kind"] for entry in report["entries"]] == ["reworded"]


def test_a_vanished_rule_is_called_out(packing):
    packing.write({"water.md": note("Never water at noon.\n", "feedback")}).sync()
    (packing.memory / "water.md").unlink()

    said = packing.run("sync").stderr

    assert f"water.md: this feedback note has vanished. `vaultdream restore {packing.entry_ids()[0]}`" in said
    assert "Never water at noon." in packing.log() and "no longer in memory" in packing.page("water").read_text()


@pytest.mark.parametrize("how", ["missing", "empty", "truncated"])
def test_a_folder_that_is_suddenly_gone_is_not_the_new_truth(packing, how):
    names, vault = [path.name for path in packing.memory.iterdir()], packing.both()[1]
    shutil.rmtree(packing.memory)
    if how != "missing":
        packing.memory.mkdir()
        packing.write(dict.fromkeys(names if how == "truncated" else (), ""))

    assert "restore --all" in packing.run("sync", code=1).stderr
    assert packing.both()[1] == vault
    packing.run("restore", "--all")
    assert packing.read("packing.md") == FACTS


def test_a_note_that_only_looks_absent_is_not_taken_for_deleted(packing):
    (packing.memory / "packing.md").rename(packing.memory / ".packing.md.icloud")
    (packing.memory / "other.md").write_bytes(b"")

    report = packing.sync()

    assert report["entries"] == [] and kinds(report) == ["skipped", "skipped"]
    assert "three sizes" in packing.page("packing").read_text()


def test_a_note_saved_by_renaming_it_away_is_not_deleted(packing, monkeypatch):
    path = packing.memory / "packing.md"
    path.rename(packing.memory / "packing.md~")
    monkeypatch.setattr("vaultdream.agents.folder.time.sleep", lambda _: path.write_text(FACTS))

    assert packing.sync()["entries"] == []


def test_a_status_line_that_someone_edited_is_logged_when_it_is_deleted_and_one_of_ours_is_not(space):
    space.write({"MEMORY.md": "- [Jobs](jobs.md)\n", "jobs.md": f"Jobs.\n\n{story('Slow cart')}\n{story('Late mail')}"})
    space.sync()
    space.write({"jobs.md": space.read("jobs.md").replace("Slow cart", "Slow cart, so never cache the basket")}).sync()

    (entry,) = space.write({"jobs.md": "Jobs.\n"}).sync()["entries"]

    assert "never cache the basket" in entry["title"] and space.log().count("Late mail [") == 0
