"""A next step that would leave with its session is asked about only once."""

from workspace import planned

from vaultdream.model import Verdicts

WORK = ("tide tables", "berth maps", "fuel prices", "crew lists")
LOG = "\n".join(
    f"### Session {number}\n- **Date**: 2026-03-0{number}\n- **Focus**: {WORK[number - 1]}\n"
    f"- **Work done**: Added the {WORK[number - 1]} and merged them as PR #{number}.\n- **Next**: {WORK[number]}\n"
    for number in (1, 2, 3)
)
NOTES = {"MEMORY.md": "- [Log](log.md)\n", "log.md": LOG}


def test_a_next_step_is_proposed_by_itself_only_once_its_session_is_to_stay():
    first = planned(NOTES)[0].proposals
    second = planned(NOTES, verdicts=Verdicts(rejected=frozenset(first)))[0].proposals

    assert [change.rule for change in first.values()] == ["stories", "stories"]
    assert [change.rule for change in second.values()] == ["supersede", "supersede"]
