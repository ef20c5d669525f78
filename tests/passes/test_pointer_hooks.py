"""What the pointer says that a note gets when the index does not lead to it."""

import pytest
from workspace import planned


@pytest.mark.parametrize(
    ("body", "hook"),
    [
        ("## Round 1\n\n- Prime the pump\n\n## Round 2\n\n- Bleed the valve\n", " — Prime the pump; Bleed the valve"),
        ("## Pumps\n\nThey are blue.\n\n## Earlier work\n\nSome.\n\n## Valves\n\nThey are red.\n", " — Pumps; Valves"),
        ("The pump was mended yesterday.\n", ""),
        ("The plant has two pumps:\n\n- North\n- South\n", " — The plant has two pumps"),
    ],
)
def test_a_hook_has_only_words_that_mean_something_in_the_index(body, hook):
    assert planned({"plant.md": body}, passes=["index"])[1]["MEMORY.md"] == f"- [plant](plant.md){hook}\n"
