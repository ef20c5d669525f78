"""Findings become proposals, which change memory only once they are accepted."""

from datetime import date, datetime

import pytest
from workspace import NOW, short, text

from vaultdream.model import Departure, File, Pages, Settings, Snapshot, Verdicts
from vaultdream.notes.record import Record
from vaultdream.passes.stale import proposals
from vaultdream.passes.stale.facts import Kind, Name
from vaultdream.planner import fixpoint
from vaultdream.planner.check import check
from vaultdream.planner.plan import Situation, conclude

DAY = date(2026, 4, 7)
DEPARTURES = {
    Name(Kind.PATH, "jobs/night.py"): Departure("a" * 40, DAY, "jobs/night.py", "worker/night.py"),
    Name(Kind.PATH, "jobs/"): Departure("a" * 40, DAY, "jobs", "worker"),
    Name(Kind.PATH, "night.py"): Departure("d" * 40, DAY, "night.py", "late/night.py"),
    Name(Kind.PATH, "seed.sh"): Departure("b" * 40, DAY, "seed.sh"),
    Name(Kind.PACKAGE, "tidal"): Departure("b" * 40, DAY, "requirements.txt"),
    Name(Kind.MERGED, "#41"): Departure("c" * 40, DAY),
}


def settled(notes, verdicts=Verdicts()):
    files = {path: File(path, tuple(text(body).splitlines()), mtime=date(2026, 3, 1)) for path, body in notes.items()}
    now = datetime.fromisoformat(NOW)
    departures = {name.key: departure for name, departure in DEPARTURES.items()}
    memory = (
        Situation(Snapshot(files), Record(), Pages("ferry"), Settings(), now, verdicts).knowing(departures).memory()
    )
    result = fixpoint.settle(memory, proposals.STEPS)
    check(memory.notes, result.memory.notes, conclude(memory, result.memory, result.changes), {})
    return result


def texts(result):
    return {path: "\n".join(note.lines) for path, note in result.memory.notes.items()}


def accepted(notes):
    offered = settled(notes)
    assert not offered.changes
    return settled(notes, Verdicts(accepted=frozenset(offered.proposals)))


def test_one_proposal_corrects_all_mentions_of_one_move_and_archives_the_old_lines():
    notes = {"a.md": "Jobs are in `jobs/`, such as `jobs/night.py:12`.", "b.md": "```\npython jobs/night.py\n```"}
    result = accepted(notes)
    assert texts(result) == {
        "a.md": "Jobs are in `worker/`, such as `worker/night.py:12`.",
        "b.md": "```\npython worker/night.py\n```",
    }
    (change,) = result.changes
    assert [passage.lines for entry in change.entries for passage in entry.passages] == [
        (notes["a.md"],),
        ("python jobs/night.py",),
    ]
    assert "aaaaaaaaaa on 2026-04-07" in change.reason


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Run `sh seed.sh -v` first.", "Run `sh seed.sh -v` (outdated since 2026-04-07) first."),
        ("See [the seed](seed.sh).", "See [the seed](seed.sh) (outdated since 2026-04-07)."),
        (
            "`seed.sh` needs tidal and `jobs/`.",
            "`seed.sh` (outdated since 2026-04-07) needs tidal (outdated since 2026-04-07) and `worker/`.",
        ),
        (
            "- PR #41 (night fares) is still open.\n- Run `jobs/`.",
            "- MERGED 2026-04-07: PR #41 (night fares) →\n- Run `worker/`.",
        ),
        ("- PR #41 for night fares is pending.", "- MERGED 2026-04-07: PR #41 for night fares →"),
        ("- Night fares: PR #41, awaiting review", "- MERGED 2026-04-07: Night fares: PR #41 →"),
        ("PR #41 is open. Never rebase it.", "PR #41 (outdated since 2026-04-07) is open. Never rebase it."),
        (
            "PR #41 is open and tolls are due in May.",
            "PR #41 (outdated since 2026-04-07) is open and tolls are due in May.",
        ),
        ("Jobs are in `night.py`.", "Jobs are in `late/night.py`."),
    ],
)
def test_an_accepted_proposal_leaves_nothing_to_propose(before, after):
    result = texts(accepted({"n.md": before}))
    assert short(result["n.md"]) == after
    assert not settled(result).proposals


def test_a_rejected_proposal_stays_dismissed_when_the_text_changes():
    rejected = Verdicts(rejected=frozenset(settled({"n.md": "Run `seed.sh` in `jobs/`."}).proposals))
    reworded = {"m.md": "# Setup\n\nFirst, `seed.sh` has to run.\nIt calls `jobs/night.py`."}
    assert len(settled(reworded).proposals) == 2
    assert not settled(reworded, rejected).proposals


@pytest.mark.parametrize(
    "body",
    ["---\npinned: true\n---\nRun `jobs/night.py`.", "<!-- keep -->\nRun `jobs/night.py`.", "```\nsh seed.sh\n```"],
)
def test_pinned_text_gets_no_proposal_and_code_gets_no_remark(body):
    assert not settled({"n.md": body}).proposals
