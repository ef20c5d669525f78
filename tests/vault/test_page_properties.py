"""A page keeps its identity however Obsidian or the user rewrites its frontmatter."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultdream.markdown import page_properties


def page(*frontmatter):
    return ("---", *frontmatter, "---", "Text.")


@pytest.mark.parametrize(
    ("spelling", "value"),
    [
        (('vd_note: "a: b #c.md"',), "a: b #c.md"),
        (("vd_note: 'it''s.md'",), "it's.md"),
        (("vd_note: no",), "no"),
        (("vd_note: 0123",), "0123"),
        (('"vd_note": a.md',), "a.md"),
        (("vd_note: >-", "  a long", "  name.md"), "a long name.md"),
        (("vd_note: a.md # mine",), "a.md"),
    ],
)
def test_any_yaml_spelling_of_our_value_is_read_and_left_as_it_is(spelling, value):
    lines = page("tags:", "- kiln", *spelling, "rating: 3")
    assert page_properties.read(lines) == {"vd_note": value}
    assert page_properties.replace(lines, {"vd_note": value}) == lines


@pytest.mark.parametrize(
    "slip", ["aliases: [kiln", "title: a: b", 'why: "open', "=======", "\tcone: 6", "glaze: *blue"]
)
def test_a_slip_in_the_users_properties_hides_none_of_ours(slip):
    lines = page("rating: 3", slip, 'vd_id: "topic/n1"')
    assert page_properties.read(lines) == {"vd_id": "topic/n1"}
    assert page_properties.replace(lines, {"vd_id": "review"}) == page("rating: 3", slip, 'vd_id: "review"')


def test_our_properties_are_written_anew_when_they_are_broken(space):
    space.with_cron().run("sync")
    topic = space.page("cron")
    whole = topic.read_text()
    topic.write_text(whole.replace('vd_note: "cron.md"', 'vd_note: "cron.md'))
    space.run("sync")
    assert topic.read_text() == whole


@given(st.text() | st.integers() | st.booleans() | st.just(date(2026, 3, 2)))
def test_what_was_written_is_recognised_in_another_order(value):
    _, first, second, *_ = page_properties.replace((), {"vd_id": "x", "vd_note": value})
    assert page_properties.replace(page(second, first), {"vd_id": "x", "vd_note": value}) == page(second, first)
