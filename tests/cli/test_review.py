"""Proposals on the Review page and in the terminal, and edits on topic pages that flow back."""

import re
import shutil

import pytest
from workspace import CRON, kinds, note, story

from vaultdream import semantic
from vaultdream.semantic import entailment

OLD, NEW = "Labels are printed with Inkwell.", "Labels are printed with Stencil."
CONFLICT = f"## As of 2026-01-01\n\n- {OLD}\n\n## As of 2026-02-01\n\n- {NEW}\n"


@pytest.fixture
def proposed(space):
    space.write({"MEMORY.md": "See labels.md.\n", "labels.md": CONFLICT}).sync()
    return space


def box(space):
    return re.search(r"(?m)^- \[ \].*\n", space.page("Review").read_text())[0]


def test_a_proposal_shows_its_reason_and_effect_and_waits(proposed):
    page = proposed.page("Review").read_text()

    assert all(
        words in page
        for words in (
            "- [ ] **Retire** in [[labels (shop)]]",
            "says “Labels are printed with Stencil”",
            f"Goes to the log: As of 2026-01-01 {OLD}",
        )
    )
    assert "[[Review (shop)]] has 1 proposal waiting" in proposed.page("Overview").read_text()
    assert (
        proposed.sync(at="2026-09-01T00:00:00+00:00")["cycle"] is None and proposed.page("Review").read_text() == page
    )


def test_a_tick_is_applied_by_the_next_cycle(proposed):
    proposed.edit_page("Review", "- [ ]", "- [x]")

    proposed.sync()

    assert OLD not in proposed.read("labels.md") and OLD in proposed.log()
    assert "No proposal is waiting" in proposed.page("Review").read_text()
    proposed.run("verify")


@pytest.mark.parametrize("answer", [lambda line: line.replace("[ ]", "[-]"), lambda line: ""], ids=["dash", "deleted"])
def test_a_rejection_is_for_good(proposed, answer):
    proposed.edit_page("Review", box(proposed), answer(box(proposed)))
    proposed.sync()
    shutil.rmtree(proposed.state)
    assert "Why:" not in proposed.page("Review").read_text()
    proposed.page("Review").unlink()

    assert proposed.sync("--redo")["proposals"] == [] and proposed.read("labels.md") == CONFLICT


def test_deleting_the_page_decides_nothing(proposed):
    proposed.page("Review").unlink()

    assert len(proposed.sync()["proposals"]) == 1 and box(proposed)


def test_a_ticked_proposal_lapses_when_its_text_changes(proposed):
    proposed.edit_page("Review", "- [ ]", "- [x]")

    proposed.write({"labels.md": CONFLICT.replace("Inkwell", "Quill")}).sync()

    assert "Quill" in proposed.read("labels.md") and "Quill" in box(proposed)


def test_a_remark_among_the_proposals_is_kept(proposed):
    proposed.edit_page(
        "Review", box(proposed), box(proposed).replace("[ ]", "[x]") + "    - Ask the printer shop first.\n"
    )

    proposed.sync()

    assert proposed.page("Review").read_text().endswith("<!-- vaultdream:end -->\n\n- Ask the printer shop first.\n")


@pytest.mark.parametrize(
    ("keys", "retired", "waiting"), [("a\n", True, 0), ("r\n", False, 0), ("s\n", False, 1), ("", False, 1)]
)
def test_review_in_a_terminal(proposed, keys, retired, waiting):
    assert f"-- {OLD}" in proposed.run("review", stdin=keys).stdout

    assert (OLD not in proposed.read("labels.md"), len(proposed.json("review")["proposals"])) == (retired, waiting)


def test_review_by_id(proposed):
    (proposal,) = proposed.json("review")["proposals"]

    proposed.run("review", "--accept", "p-0000000000", code=1)
    assert proposed.json("review", "--accept", proposal["id"])["changed"] == ["labels.md"]


def test_a_setting_makes_every_change_a_proposal(space):
    bulk = "".join(f"- Tray {n} is full.\n" for n in range(170))
    space.write(
        {
            "MEMORY.md": f"See cron.md.\n\n## Trays\n{bulk}",
            "cron.md": f"{story('Slow cart')}\n{CRON}",
            "van.md": "Blue.\n",
        }
    ).configure("review_all = true")

    report = space.sync()

    assert not report["changed"] and sorted(each["pass"] for each in report["proposals"]) == [
        "index",
        "index",
        "stories",
        "stories",
    ]
    assert "waits for your review" in report["notices"][0]["text"]
    assert space.json("review", "--accept", "all")["after"]["index"]["lines"] < 140 and "Nightly" not in space.read(
        "cron.md"
    )


def test_the_models_answers_are_cached_and_a_missing_model_is_no_failure(space, monkeypatch):
    pair = CONFLICT.replace(OLD, "Orchids need rain water or their roots burn.").replace(
        NEW, "Orchid roots burn without rain water."
    )
    space.write({"MEMORY.md": "See n.md.\n", "n.md": pair}).configure('model_folder = "nowhere"')
    monkeypatch.setattr(semantic, "is_installed", lambda: True)
    report = space.sync()
    assert kinds(report) == ["model"] and len(report["proposals"]) == 1

    asked = []
    monkeypatch.setattr(entailment, "_load", lambda folder: lambda question: asked.append(question) or 0.5)
    space.sync()
    space.sync()

    assert len(asked) == 1 and space.read("n.md") == pair


VAN = note(
    "# Van\n\nIt is blue, and holds List<Tray> for $5. See [the jobs](cron.md).\n\n- Service is in March.\n"
    "- FUEL_TOKEN=abcd1234efgh is on the card.\n- Tyres are new.\n"
)


@pytest.fixture
def van(space):
    space.with_cron().write({"MEMORY.md": "See van.md.\n", "van.md": VAN}).sync()
    return space


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("is blue", "is green"),
        ("in March", "in < March"),
        ("- Service is in March.\n", ""),
        ("- Tyres are new.\n", "- Tyres are new.\n- The spare is flat.\n"),
        ("- Tyres are new.\n", "- Tyres are new.\n\n## Keys\n\nOn the hook.\n"),
    ],
)
def test_an_edit_on_a_topic_page_reaches_the_note_and_nothing_else_does(van, old, new):
    van.edit_page("van", old, new)

    assert not van.sync()["notices"]

    assert van.read("van.md") == VAN.replace(old, new)
    assert van.sync()["cycle"] is None
    van.run("verify")
    van.run("undo")
    assert van.read("van.md") == VAN and van.sync()["cycle"] is None


def test_an_edit_is_merged_with_what_the_agent_wrote_meanwhile(van):
    van.edit_page("van", "March", "April")

    van.write({"van.md": VAN.replace("Tyres are new", "Tyres are worn")}).sync()

    assert van.read("van.md") == VAN.replace("March", "April").replace("are new", "are worn")
    assert "Tyres are worn" in van.page("van").read_text()


def test_on_a_conflict_both_versions_are_kept_and_the_review_page_says_so(van):
    van.edit_page("van", "March", "April")

    assert kinds(van.write({"van.md": VAN.replace("March", "May")}).sync()) == ["conflict"]

    assert "- Service is in April.\n- Service is in May.\n" in van.read("van.md")
    assert "Yours: Service is in April." in van.page("Review").read_text()
    van.edit_page("van", "- Service is in May.\n", "")
    van.sync()
    assert "May" not in van.read("van.md") and "Conflicts" not in van.page("Review").read_text()


def test_a_formatter_changes_nothing(van):
    for old, new in (
        ("blue, and", "blue,\nand"),
        ("- Service", "* Service"),
        ("# Van\n\n", "# Van\n\n\n"),
        ("new.", "new.  "),
    ):
        van.edit_page("van", old, new)

    assert van.sync()["cycle"] is None and van.read("van.md") == VAN


def test_a_redaction_mark_never_reaches_memory(van):
    van.edit_page("van", "on the card", "in the glove box")
    van.edit_page("van", "March", "April")

    assert sorted(kinds(van.sync())) == ["edited-secret", "kept-edit"]
    assert van.read("van.md") == VAN.replace("March", "April") and "glove box" in van.page("van").read_text()


def test_deleting_a_page_deletes_no_memory(van):
    van.page("van").unlink()

    van.sync()

    assert van.read("van.md") == VAN and "Tyres" in van.page("van").read_text()


def test_a_setting_turns_it_off(van):
    van.configure("edits_flow_back = false")
    van.edit_page("van", "March", "April")

    assert kinds(van.sync()) == ["kept-edit"] and van.read("van.md") == VAN and "April" in van.page("van").read_text()
