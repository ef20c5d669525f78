"""Secrets as people write them are redacted, and what only looks like one is not. All values here are made up."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vaultdream.notes import secrets

VALUES = {
    "WORD": "Vq7!otterK2",
    "HEX": "c41d8e07b5a9f3620d7e1b84a6c95f02",
    "RANDOM": "h3Kq9ZtB1mXw7RcV5nLp2YdG8sFj4TaE",
}


def forms(name):
    lines = (Path(__file__).parents[1] / "secret_forms" / name).read_text(encoding="utf-8").splitlines()[1:]
    return [re.sub("(?<=‹)(WORD|HEX|RANDOM)(?=›)", lambda word: VALUES[word[0]], line) for line in lines]


def as_lines(form):
    return tuple(re.sub("[‹›]", "", form).split("⏎"))


@pytest.mark.parametrize("form", forms("secrets.txt"))
def test_no_part_of_the_secret_is_left(form):
    shown = "\n".join(secrets.redact(("Before.", "", *as_lines(form), "", "After.")))

    around = re.sub("‹.*?›", " ", form)
    parts = re.findall(r"\w{3,}", " ".join(re.findall("‹(.*?)›", form)))
    assert [part for part in parts if part in shown and part not in around] == []
    assert shown.startswith("Before.") and shown.endswith("After.") and secrets.REDACTED in shown


@pytest.mark.parametrize("form", forms("harmless.txt"))
def test_a_look_alike_is_left_as_it_is(form):
    assert secrets.redact(as_lines(form)) == as_lines(form)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*forms("secrets.txt"), *forms("harmless.txt")]), max_size=5), st.sampled_from(" ⏎"))
def test_redaction_keeps_every_line_in_its_place_and_is_final(chosen, between):
    lines = as_lines(between.join(chosen))

    shown = secrets.redact(lines)

    assert [bool(line.strip()) for line in shown] == [bool(line.strip()) for line in lines]
    assert secrets.redact(shown) == shown
