"""Two machines' texts of one note become one."""

from hypothesis import given
from hypothesis import strategies as st

from vaultdream.planner.machines.texts import merge

OVEN, VAN, TILL = "The oven is gas.", "The van is blue.", "The till is new."
texts = st.lists(st.sampled_from([OVEN, VAN, TILL, "", "```", "## Stock", "The door sticks badly."]), max_size=8).map(
    tuple
)


@given(texts, texts, texts)
def test_what_a_side_added_or_both_kept_stays(base, one, other):
    kept = {line for line in set(one) & set(other) if base.count(line) == 1}
    assert set(merge(base, one, other).lines) >= ({*one, *other} - set(base)) | kept


def test_a_line_that_one_side_moved_and_the_other_deleted_is_gone():
    assert merge((OVEN, VAN, TILL), (VAN, TILL, OVEN), (VAN, TILL)).lines == (VAN, TILL)


def test_a_changed_note_outlives_its_deletion_and_an_unchanged_one_does_not():
    assert merge((OVEN,), None, (OVEN, VAN)).lines == merge((OVEN,), (OVEN, VAN), None).lines == (OVEN, VAN)
    assert merge((OVEN,), None, (OVEN,)).lines is merge((OVEN,), (OVEN,), None).lines is None
