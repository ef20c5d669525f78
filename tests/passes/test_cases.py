"""Memory before a sync, after it, and once its proposals are accepted."""

import casebook
import pytest
from casebook import changed, shown
from workspace import planned

FILES = [path for path in sorted(casebook.FOLDER.glob("*.md")) if path.name != "README.md"]
CASES = [case for path in (*FILES, casebook.FOLDER.parents[1] / "docs/passes.md") for case in casebook.read(path)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    before = casebook.with_index(case.before)

    outcome = casebook.run(before)

    assert shown(outcome.after) == changed(shown(before), case.after)
    assert shown(outcome.accepted) == changed(shown(before), case.after | case.accepted)
    if case.proposed:
        assert outcome.proposed == case.proposed["notes.md"].splitlines()
    assert not planned(outcome.after)[0].files
    assert not planned(outcome.accepted)[0].files
