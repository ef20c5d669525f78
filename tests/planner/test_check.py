"""The run-time check stops a plan that breaks a promise, whichever pass made it."""

import pytest
from click.testing import CliRunner
from workspace import CRON, note, story

from vaultdream.cli import main
from vaultdream.model import Change, Edit
from vaultdream.passes.stories.subjects import Subject
from vaultdream.planner import fixpoint
from vaultdream.vault.pages import log

BODY = "First fact.\n\nSecond fact.\n\nKEY_SECRET=abc123\n\n<!-- keep -->\nKept fact.\n"


def careless(*edits):
    def step(memory):
        note = memory.notes["n.md"]
        if memory.may_edit(note) and note.lines == tuple(BODY.splitlines()):
            yield Change("stories", "n.md", "title", "reason", edits)

    return step


def restless(memory):
    if memory.may_edit(memory.notes["n.md"]):
        yield Change("stories", "n.md", "title", "reason", (Edit("n.md", 0, 0, ("More.",)),))


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (careless(Edit("n.md", 2, 3)), "line 3 would be in neither memory nor the log"),
        (careless(Edit("n.md", 0, 1, ("First.",))), "line 1 would be in neither"),
        (careless(Edit("n.md", 4, 5), Edit("new.md", 0, 0, ("KEY_SECRET=abc123",))), "private text would be touched"),
        (careless(Edit("n.md", 7, 8), Edit("new.md", 0, 0, ("Kept fact.",))), "pinned or private text"),
        (restless, "does not come to rest"),
    ],
)
def test_a_bad_plan_leaves_that_note_alone_and_the_rest_goes_on(space, monkeypatch, step, cause):
    monkeypatch.setattr("vaultdream.passes.relative_dates.STEPS", (step,))
    space.with_cron().write({"MEMORY.md": "See cron.md and n.md.\n", "n.md": BODY})

    out = run(space)

    assert cause in out and space.read("n.md") == BODY and space.read("cron.md") != CRON


def run(space):
    return CliRunner().invoke(main, space.arguments("sync")).output


def test_a_change_outside_the_planned_edits_is_caught(space, monkeypatch):
    real = fixpoint.splice
    monkeypatch.setattr(
        fixpoint,
        "splice",
        lambda lines, edits: tuple(line.replace("  Indented", "Indented") for line in real(lines, edits)),
    )
    body = "  Indented.\n\n" + story("Slow cart")

    assert "outside the planned edits" in run(space.with_cron().write({"cron.md": body}))
    assert space.read("cron.md") == body


def test_memory_is_not_pruned_if_the_entry_cannot_be_read_back(space, monkeypatch):
    monkeypatch.setattr(log, "additions", lambda *_: [])

    assert "could not be read back" in space.with_cron().run("sync", code=1).stderr
    assert space.read("cron.md") == CRON


def test_a_title_that_quotes_private_text_is_caught(space, monkeypatch):
    monkeypatch.setattr("vaultdream.passes.stories.subjects.of", lambda *_: Subject("Slow cart at Marigold", True))
    before = note(f"Ask <private>Marigold</private> first.\n\n{story('Slow cart')}")
    space.write({"MEMORY.md": "- [Cart](cart.md)\n", "cart.md": before})
    assert "in a title" in run(space) and space.read("cart.md") == before
