"""What rises from daily notes into MEMORY.md, what does not, and what comes back from the archive."""

from datetime import date, datetime, timedelta
from itertools import pairwise

import pytest
from workspace import CRON, NOW, Workspace, kinds, tree

from vaultdream.cycle import freshness
from vaultdream.cycle.session import Session
from vaultdream.model import File, Pages, Recall, Settings, Snapshot
from vaultdream.notes.layouts import openclaw
from vaultdream.notes.record import Record
from vaultdream.passes.promote import score
from vaultdream.planner.plan import Situation, plan

MEMORY = "# Memory\n\n## People\n- Dana owns the bakery.\n"
DECISION = "Decided: flour orders go to Millbrook on Mondays."
REWORDED = [
    "We're going with Postgres for the job queue.",
    "Job queue stays on Postgres, Redis is out.",
    "Talked about ovens for a while. Confirmed again that Postgres backs the job queue.",
]


def daily(texts, last=date(2026, 6, 24)):
    return {f"memory/{last - timedelta(back)}.md": f"{text}\n" for back, text in enumerate(reversed(texts))}


def outcome(texts, memory=MEMORY, **settings):
    notes = {"MEMORY.md": memory, **daily(texts)}
    files = {path: File(path, tuple(text.splitlines()), read_only="/" in path) for path, text in notes.items()}
    snapshot, now = Snapshot(files), datetime.fromisoformat(NOW)
    result = plan(Situation(snapshot, Record(), Pages("claw"), Settings(**settings), now, layout=openclaw.LAYOUT))
    return "promote" if result.files else "propose" if result.proposals else "hold"


@pytest.fixture
def claw(tmp_path):
    return Workspace(tmp_path, "claw", "workspace").write({"MEMORY.md": MEMORY, **daily([f"- {DECISION}"] * 3)})


@pytest.fixture
def recalls(monkeypatch):
    """Look-ups, as if transcripts had told of them."""
    found, read = [], Session.read

    def with_recalls(session, *args, **options):
        reading = read(session, *args, **options)
        situation = reading.situation
        evidence = situation.snapshot.evidence._replace(recalls=tuple(found))
        return reading._replace(situation=situation._replace(snapshot=situation.snapshot._replace(evidence=evidence)))

    monkeypatch.setattr(Session, "read", with_recalls)
    monkeypatch.setattr(freshness.FreshnessCheck, "cached_report", lambda *_: None)  # No file shows the new ones.
    return found


@pytest.mark.parametrize(("days", "relevance", "expected"), [(3, 0.62, 0.675), (3, 1.0, 0.789), (5, 0.62, 0.806)])
def test_the_score_is_openclaws(days, relevance, expected):
    today = date(2026, 6, 25)
    seen = [score.Sighting(today - timedelta(back), relevance) for back in range(days)]
    assert score.total(score.parts(seen, concepts=6, today=today, half_life=14)) == expected


@pytest.mark.parametrize(
    "text",
    [
        DECISION,
        "Use pnpm, not npm.",
        "Decision (2026-06-2{n}): the API stays on REST.",
        "Never deploy on Fridays.",
        "Mara wants all reports in metric units.",
        "09:15 Decided to move the nightly backup to 03:00.",
        "We agreed that failed payments are retried twice.",
        "## Decisions\n- Staging gets rebuilt from a snapshot each sprint.",
        "Wir haben entschieden, Rechnungen nur noch als PDF zu senden.",
        "决定以后用 Postgres 做任务队列。",
    ],
)
def test_a_decision_restated_on_three_days_is_promoted(text):
    texts = [text.format(n=day) for day in range(3)]
    assert (outcome(texts[1:]), outcome(texts)) == ("hold", "promote")


@pytest.mark.parametrize(
    "texts",
    [
        REWORDED,
        ["We chose Hetzner for hosting the shop.", "Hosting for the shop will be Hetzner.", "Shop goes on Hetzner."],
        ["From now on releases ship on Tuesdays.", "Release day is Tuesday.", "We release on Tuesdays only."],
        ["Switched the newsletter from Mailchimp to Buttondown."] * 3,
        ["Use npm, not pnpm.", "Use npm, not pnpm.", "Use pnpm, not npm."],
        ["Invoices go out on the first of the month."] * 3,
        [*["Decided to use Redis for the job queue."] * 3, "Decided to use Postgres for the job queue."],
        [*["We will deploy the shop on Fridays."] * 2, "We will not deploy the shop on Fridays."],
    ],
)
def test_other_words_no_sign_of_a_decision_or_a_change_of_mind_make_a_proposal(texts):
    assert outcome(texts) == "propose"


@pytest.mark.parametrize(
    "text",
    [
        "backup finished OK",
        "Backup completed in {n}s, {n}00 files",
        "Checked email, nothing urgent.",
        "Server load is low.",
        "Certificate is valid for {n} more days",
        "Auto-triage decided to skip {n} emails",
        "Next check should run in 30 minutes.",
        "Posted the summary to the team channel.",
        "## Heartbeat\n- Nothing needs attention; will check again later.",
        "## Empty\n\n```sh\nrsync --always a b\n```",
        "- **Session Key**: agent:main:main\n- **Source**: telegram",
        "<!-- openclaw:dreaming:light:start -->\n- Candidate: Decided to use Postgres for the queue.",
    ],
)
def test_routine_output_is_neither_promoted_nor_proposed(text):
    assert {outcome([text.format(n=11 + 3 * day) for day in range(days)]) for days in (3, 5, 14)} == {"hold"}


def test_a_promotion_is_dated_linked_traced_and_made_once(claw):
    claw.write({"MEMORY.md": MEMORY.replace("\n", "\r\n").encode()}).sync()
    ids = claw.entry_ids()
    links = ", ".join(f"[[2026-06-{day} (claw)#^{entry}|2026-06-{day}]]" for day, entry in enumerate(ids, start=22))
    expected = f"{MEMORY}\n## Promoted from daily notes\n\n- 2026-06-24: {DECISION} (promoted from {links})\n"
    assert (claw.memory / "MEMORY.md").read_bytes() == expected.replace("\n", "\r\n").encode()
    edges = claw.json("lineage", "MEMORY.md")["edges"]
    assert sorted(each["target"] for each in edges if each["relation"] == "promoted from") == sorted(ids)
    claw.write(daily([f"- {DECISION}", *[expected.splitlines()[-1]] * 3], last=date(2026, 7, 20)))
    report = claw.sync(at="2026-07-21T12:00:00+00:00")
    assert report["changed"] == report["proposals"] == []
    assert [len(each["sources"]) for each in claw.json("promote")["candidates"]] == [4]
    claw.run("verify")


def test_ten_days_with_no_new_input_change_no_byte_and_raise_no_score(tmp_path):
    space = Workspace(tmp_path, "claw", "My Vault/workspace")
    space.write({"MEMORY.md": MEMORY, **daily([f"- {DECISION}\n- backup finished OK\n- {each}" for each in REWORDED])})
    assert len(space.sync()["proposals"]) == 1
    before, scores = tree(space.vault), []
    for day in range(1, 11):
        assert space.sync(at=(datetime.fromisoformat(NOW) + timedelta(day)).isoformat())["cycle"] is None
        scores.append({each["text"]: each["score"] for each in space.json("promote")["candidates"]})
    assert tree(space.vault) == before
    assert len(scores[0]) == 3
    assert all(later[text] < earlier[text] for earlier, later in pairwise(scores) for text in later)


@pytest.mark.parametrize("how", ["undo", "delete"])
def test_what_the_user_took_out_stays_out(claw, how):
    claw.sync()
    claw.run("undo") if how == "undo" else claw.write({"MEMORY.md": MEMORY})
    report = claw.write(daily([f"- {DECISION}"], last=date(2026, 6, 25))).sync()
    assert report["proposals"] == []
    assert claw.read("MEMORY.md") == MEMORY
    assert ("you undid it" if how == "undo" else "taken out") in claw.json("promote")["candidates"][0]["reason"]
    assert claw.sync("--redo")["changed"] == ["MEMORY.md"] * (how == "undo")


@pytest.mark.parametrize("answer", ["--accept", "--reject"])
def test_a_proposal_is_decided_once_however_often_it_comes_up_again(claw, answer):
    (proposal,) = claw.write(daily(REWORDED)).sync()["proposals"]
    claw.run("review", answer, proposal["id"])
    report = claw.write(daily(["Agreed once more: Postgres runs the job queue."], last=date(2026, 6, 25))).sync()
    assert report["changed"] == report["proposals"] == []
    assert claw.read("MEMORY.md").count("Postgres") == (answer == "--accept")


@pytest.mark.parametrize(
    ("settings", "notes", "gate"),
    [
        ("", {}, None),
        ("promote_score = 0.95", {}, "score"),
        ("review_all = true", {}, "certain"),
        ("promote_recalls = 4", {}, "recalls"),
        ("promote_days = 4", {}, "days"),
        ("promote_max_age = 0", {}, "age"),
        ("content_budget = 200", {}, "budget"),
        ("prune = false", {}, "writable"),
        ("", {"MEMORY.md": f"---\npinned: true\n---\n{MEMORY}"}, "writable"),
        ("", {"MEMORY.md": f"{MEMORY}- Flour orders go to Millbrook on Mondays, by phone.\n"}, "new"),
        ("", daily([f"Decided to use the token ghp_{'a1B2' * 9} for deploys."] * 3), "secrets"),
    ],
)
def test_the_explanation_the_dry_run_and_the_sync_agree(claw, settings, notes, gate):
    claw.write(notes).configure(settings)
    before = claw.both()
    (candidate,) = claw.json("promote")["candidates"]
    assert [each["name"] for each in candidate["gates"] if not each["passed"]] == [gate] * bool(gate)
    assert "ghp_" not in claw.run("promote", "decided").output
    assert claw.both() == before
    for report in (claw.sync("--dry-run"), claw.sync()):
        assert bool(report["changed"]) == (candidate["verdict"] == "promote") == (gate is None)
        assert [each["id"] for each in report["proposals"]] == [candidate["id"]] * (gate in ("score", "certain"))
        assert ("over-budget" in kinds(report)) == (gate == "budget")


def test_the_budget_goes_to_the_best_and_is_never_exceeded(claw):
    claw.write(daily([f"- {DECISION}\n- Never deploy on Fridays."] * 3)).configure("content_budget = 400")
    assert [each["verdict"] for each in claw.json("promote")["candidates"]] == ["promote", "hold"]
    claw.run("promote", "--apply")
    assert DECISION in claw.read("MEMORY.md")
    assert len(claw.read("MEMORY.md")) <= 400


def test_a_night_with_nothing_to_promote_says_so_and_writes_nothing(claw):
    before = claw.write(daily(["backup finished OK"] * 3)).both()
    output = claw.run("promote", "--apply").stdout
    assert output.startswith("claw: nothing to promote, 1 held.")
    assert "routine" in output
    assert claw.both() == before


def test_a_workspace_with_no_memory_md_gets_one(claw):
    (claw.memory / "MEMORY.md").rename(claw.memory / "SOUL.md")
    claw.sync("--include", "promote")
    assert claw.read("MEMORY.md").startswith(f"## Promoted from daily notes\n\n- 2026-06-24: {DECISION}")
    claw.run("verify")


def test_searches_count_for_the_passage_that_they_were_after(claw, recalls):
    claw.write(daily(["", "", "- The alarm panel is behind the flour silo door.\n- Rye loaves are the best sellers."]))
    claw.sync()
    queries = ("alarm panel", "where is the alarm", "panel location")
    recalls += [Recall(claw.entry_ids()[0], date(2026, 6, 25), "s1", query) for query in queries]
    recalls += [Recall("memory/2026-06-24.md", date(2026, 6, 25), f"s{n}") for n in range(5)]
    assert [each["title"] for each in claw.sync()["proposals"]] == ["The alarm panel is behind the flour silo door"]


@pytest.mark.parametrize(
    "note",
    [
        f"# Jobs\n\nJobs run on the worker.\n\n{CRON}",
        CRON.replace("\n\n**Lesson:**", "\n**Lesson:**"),
        CRON.partition("\n\n**Lesson")[0] + "\n",
    ],
)
def test_an_entry_that_keeps_being_recalled_is_proposed_for_return_and_then_stays(space, recalls, note):
    space.with_cron().write({"cron.md": note})
    before, (entry,) = tree(space.memory), space.sync()["entries"]
    pruned = tree(space.memory)
    recalls += [Recall(entry["id"], date(2026, 6, day), "s1") for day in (26, 27, 27)]
    assert space.sync(at="2026-06-28T12:00:00+00:00")["proposals"] == []
    recalls.append(Recall(entry["id"], date(2026, 6, 28), "s2"))
    (proposal,) = space.sync()["proposals"]
    assert tree(space.memory) == pruned
    space.run("review", "--accept", proposal["id"])
    assert tree(space.memory) == before
    report = space.sync(at="2026-09-01T12:00:00+00:00")
    assert report["changed"] == report["proposals"] == []
    space.run("verify")
    space.run("undo")
    assert space.sync(at="2026-06-29T12:00:00+00:00")["proposals"] == []
    assert tree(space.memory) == pruned
