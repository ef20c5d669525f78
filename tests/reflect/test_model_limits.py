"""The limits on what a model is shown, and on what its labels do, each from both sides."""

from datetime import date, datetime

from casebook import filler
from workspace import NOW, planned

from vaultdream.model import File, Pages, Settings, Snapshot, Verdicts
from vaultdream.notes.record import Record
from vaultdream.passes.stories import labels
from vaultdream.planner.plan import Situation
from vaultdream.reflect.verdicts import sheets


def memory_of(notes, rulings=()):
    files = {path: File(path, tuple(body.splitlines()), mtime=date(2026, 6, 12)) for path, body in notes.items()}
    verdicts = Verdicts(rulings=dict(rulings))
    return Situation(
        Snapshot(files), Record(), Pages("shop"), Settings(), datetime.fromisoformat(NOW), verdicts
    ).memory()


def shown(body, **others):
    return sheets.sheets(memory_of({"n.md": body} | {f"{name}.md": text for name, text in others.items()}))


def sentences_of(memory):
    found = labels.of(memory, memory.notes["n.md"]).values()
    return [sentence for block in found for sentence in block.sentences]


def test_a_note_of_over_16000_characters_is_shown_in_parts():
    assert [len(shown(f"{filler(1000)}\n\n" * paragraphs)) for paragraphs in (15, 17)] == [1, 2]


def test_a_sentence_of_over_6000_characters_is_not_numbered():
    assert [len(shown(f"Short one.\n\n{filler(length)}\n")[0].keys) for length in (6000, 6001)] == [2, 1]


def test_a_part_lists_twenty_headings_of_the_others():
    def first_part(headings):
        later = "".join(f"## Bay {number}\nFull.\n\n" for number in range(headings))
        return shown(f"{filler(1000)}\n\n" * 12 + later)[0].text

    assert ["| … |" in first_part(headings) for headings in (20, 21)] == [False, True]


def test_a_note_is_shown_with_three_newer_ones():
    newer = {f"later{day}": f"Planted on 2026-04-0{day}.\n" for day in range(1, 6)}

    assert shown("Sowed on 2026-03-02.\n", **newer)[0].text.count("\n- later") == 3


def test_a_section_leaves_under_its_title_if_half_of_it_is_history():
    def keeps_its_heading(live):
        notes = {"MEMORY.md": "See n.md.\n", "n.md": f"Tides.\n\n## Harbour feed\n{filler(200)}\n\n{filler(live)}\n"}
        history = sentences_of(memory_of(notes))[1]
        verdicts = Verdicts(rulings={history.key: "story 2026-06-20"})
        result = planned(notes, verdicts=verdicts)[1]["n.md"]
        assert "LOGGED" in result
        return "## Harbour feed" in result

    assert [keeps_its_heading(live) for live in (190, 210)] == [False, True]


def test_labels_lapse_once_a_quarter_of_the_note_is_newer():
    def label_of_the_old_text(added):
        notes = {"n.md": f"{filler(300)}\n\n{filler(added)}\n"}
        old = sentences_of(memory_of(notes))[0]
        return sentences_of(memory_of(notes, {old.key: "live 2026-06-01"}))[0].label

    assert [label_of_the_old_text(added) for added in (99, 100)] == ["live", ""]
