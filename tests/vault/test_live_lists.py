"""Lists that are still in force stay whole, and a title loses only the scars of a cut."""

import pytest
from workspace import after

from vaultdream.passes import titles

FORMATS = """\
### Images (3)
- 1.0, 1.2, 1.3

### Archives (7)
- 2.0, 2.1, 2.2, 2.3
- 3.0.1, 3.0.2, 3.0.3

**Total: 40 test files**
"""


@pytest.mark.parametrize("heading", ["## Supported versions (complete)", "# Supported versions — complete"])
def test_complete_over_a_list_says_that_it_is_whole(heading):
    body = f"{heading}\n\n{FORMATS}"
    assert after(body) == body


def test_complete_over_an_account_still_says_that_it_is_finished():
    told = "We moved the orders to the new cluster and dropped the old tables in PR #31, then checked the totals.\n"
    assert "COMPLETE by" in after(f"Orders live in Postgres.\n\n## Order migration (complete)\n{told}")


def test_a_list_with_a_count_is_not_cut_in_half():
    listed = "### Migrated tables (2)\n- Moved orders in commit a1b2c3d and checked them\n- Never truncate invoices\n"
    told = "We copied the data on a Sunday, compared the totals, and dropped the old cluster in PR #31.\n" * 2
    left = after(f"Orders live in Postgres.\n\n## Migration — DONE 2026-03-02\n{told}\n{listed}")
    assert listed in left and "Sunday" not in left


def test_a_count_of_test_things_is_no_count_of_tests():
    fact = "- **Seats**: 4 admin seats at rows 10-13 (+4 for rows 10-22), 1 test seat at row 27. 139 seats (was 134).\n"
    body = "## Layout of 2026-03-02\n" + fact
    assert after(body) == body


@pytest.mark.parametrize(
    ("cut", "title"),
    [
        ("Offsets (+4 for rows, -2 for columns)", None),
        ("Push (--force) lost a commit", None),
        ("--force lost a commit", None),
        (".env was read twice", None),
        ("Session handoff - , r236", "Session handoff - r236"),
        ("Session handoff: , r236", "Session handoff: r236"),
        ("- Slow cart ( + tested) —", "Slow cart (tested)"),
    ],
)
def test_a_title_loses_the_scars_of_a_cut_and_nothing_else(cut, title):
    assert titles.tidy(cut) == (title or cut)
