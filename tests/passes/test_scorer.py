"""The scorer on an invented folder that it was not fitted on. Each paragraph and item is labelled by a comment."""

from itertools import product
from math import sqrt
from pathlib import Path

import pytest

from vaultdream.model import File
from vaultdream.notes.note import Note
from vaultdream.passes.stories import scorer, story

FOLDER = Path(__file__).parents[1] / "fixtures/labelled"


def scores(label):
    found = []
    for path in sorted(FOLDER.glob("*.md")):
        lines = path.read_text(encoding="utf-8").splitlines()
        note = Note(File(path.name, tuple(line.partition(" <!--")[0] for line in lines)))
        found += [
            scorer.score(note, [block])
            for block, _ in scorer.features(note)
            if lines[block.start].endswith(f"<!-- {label} -->")
        ]
    assert len(found) >= 15
    return found


def test_story_ranks_above_live_text_in_nine_pairs_of_ten():
    pairs = list(product(scores("story"), scores("live")))

    assert sum(told > live for told, live in pairs) >= 0.9 * len(pairs)


def test_most_story_is_likely_and_little_live_text_is():
    told, live = ([score >= story.LIKELY for score in scores(label)] for label in ("story", "live"))

    assert sum(told) >= 0.8 * len(told) and sum(live) <= 0.3 * len(live)


def test_rates_are_on_the_scale_that_the_weights_were_fitted_for():
    ((_, known),) = scorer.features(Note(File("n.md", ("Never water at noon today.",))))

    assert known["block_rule"] == pytest.approx(sqrt(20 / (5 + 20)))
