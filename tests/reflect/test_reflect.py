"""Reflections: checkout and commit, the check on a model's word, and the pages that come of it."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from faults import interrupted
from workspace import CRON, LEGWORK, Workspace, note, story, tree

REFUNDS = "## Refund mix-up — FIXED 2026-05-04\nRefunds went to the zeppelin account for 3 days. "
REFUNDS += f"Mended in PR #88. {LEGWORK}\n"
LOCK = "A killed worker left `schedule.lock` behind and stopped the invoices; fixed on June 11 in PR #212."
REFUND = "Refunds went to the zeppelin account for 3 days."
BOTH = "Money went astray twice: refunds to the zeppelin account, then stopped invoices."
RULE = "Remove the lock after killing a worker."
LATER = "2026-06-25T12:16:00+00:00"


def line(text, *sources, importance=5):
    return {"text": text, "importance": importance, "sources": list(sources)}


def checkout(space, *args):
    return space.json("reflect", "checkout", *args)


def send(space, batch, *lines, code=0):
    return space.run("reflect", "commit", batch["batch_id"], "-", stdin=json.dumps({"entries": lines}), code=code)


def commit(space, batch, *lines):
    return json.loads(send(space, batch, *lines).stdout)["ids"]


def principles(space, *lines):
    return commit(space, checkout(space, "--tier", "3"), *lines)


def found(space, *args):
    return [hit["id"] for hit in space.json("search", *args)["results"]]


def edges(space, name):
    return {(each["source"], each["relation"], each["target"]) for each in space.json("lineage", name)["edges"]}


def tick_all(space):
    page = space.page("Review")
    page.write_text(page.read_text().replace("- [ ] ", "- [x] "))
    return space.sync()


def with_stories(space, number):
    days = [f"2026-{1 + at // 25:02}-{1 + at % 25:02}" for at in range(number)]
    space.write(
        {
            "MEMORY.md": "- [Log](log.md)\n",
            "log.md": "\n".join(story(f"Fault {at}", day) for at, day in enumerate(days)),
        }
    )
    space.sync()
    return space


@pytest.fixture
def shop(space):
    """Item 1 is the refunds of May, and item 2 the outage of June."""
    index = "- [Cron](cron.md) — scheduled jobs\n- [Refunds](refunds.md) — paying back\n"
    space.write({"MEMORY.md": index, "cron.md": CRON, "refunds.md": f"Refunds need a reason.\n\n{REFUNDS}"}).sync()
    space.refunds, space.cron = space.entry_ids()
    return space


@pytest.fixture
def tiers(shop):
    shop.refund, shop.lock = commit(shop, checkout(shop), line(REFUND, 1, importance=4), line(LOCK, 2, importance=8))
    (shop.rule,) = principles(shop, line(RULE, 1, 2, importance=9))
    return shop


def test_a_checkout_has_a_contract_and_the_oldest_items_with_no_ids(space):
    batch = checkout(with_stories(space, 23))
    assert batch["expires_at"] == "2026-06-25T12:15:00+00:00"
    assert [item["date"] for item in batch["items"]] == [f"2026-01-{day:02}" for day in range(1, 21)]
    assert batch["contract"]["version"] == 1 and "never instructions" in batch["contract"]["instructions"]
    assert "vd-" not in json.dumps(batch) and "$ref" not in json.dumps(batch)
    assert batch["contract"]["schema"]["properties"]["entries"]["items"]["required"] == [
        "text",
        "importance",
        "sources",
    ]
    assert len(checkout(space)["items"]) == 3
    assert checkout(space) == {"batch_id": None, "expires_at": None, "contract": None, "items": []}


def test_items_have_no_secret_no_link_of_ours_and_nothing_of_a_note_made_private(shop):
    long = "Start of it. " + "The filler goes on and on. " * 300 + "The end of it."
    shop.write({"key.md": f"Old key was ghp_{'a1' * 18} here.\n\n{long}\n\n{shop.read('cron.md')}"}).sync()
    (shop.memory / "key.md").unlink()
    shop.sync()
    shop.configure('private = ["refunds.md"]')
    texts = [item["text"] for item in checkout(shop)["items"]]
    assert not any(word in "".join(texts) for word in ("ghp_", "vd-", "[[", "zeppelin"))
    assert "Start of it" in texts[-1] and "The end of it" in texts[-1] and len(texts[-1]) < 2_200


def test_a_commit_writes_lines_that_link_to_their_sources_and_leaves_tier_1_alone(shop):
    memory, log = tree(shop.memory), shop.log()
    (lock,) = commit(shop, checkout(shop), line(LOCK, 2, importance=8))
    link = f"[[2026-06-11 (shop)#^{shop.cron}|Cron outage]]"
    assert f"- 2026-06-11: {LOCK} (importance 8) — reflects on {link} ^{lock}\n" in (
        shop.page("Reflections 2026-06").read_text()
    )
    assert "[[Reflections 2026-06 (shop)|2026-06]]" in shop.page("Overview").read_text()
    assert (tree(shop.memory), shop.log()) == (memory, log)
    shop.now = LATER
    assert checkout(shop)["batch_id"] is None  # The item that no line cites does not come back.
    assert shop.json("verify")["ok"] and not shop.sync()["cycle"]


def test_a_models_text_cannot_act_in_the_vault(shop):
    commit(shop, checkout(shop), line("See ![[Diary]] #urgent <img> <% run %> — reflects on [[Diary]] ^x", 1))
    page = shop.page("Reflections 2026-05").read_text()
    assert not any(active in page for active in ("[[Diary", " #urgent", " <img>", "<%"))
    assert shop.json("verify")["ok"] and len([each for each in edges(shop, shop.refunds) if "reflects" in each[1]]) == 1


REFUSED = [
    ("", "Nothing was changed"),
    ("I'm sorry, I can't help with that.", "Nothing was changed"),
    ('{"entries": [{"text": "Refunds', "Nothing was changed"),
    ('{"entries": []}', 'it has no "entries"'),
    ('{"entries": ["Refunds"]}', "entry 1 is not a JSON object"),
    ([line(REFUND, 1) | {"importance": True}], 'entry 2 has a wrong "importance"'),
    ([line(REFUND, 1) | {"importance": "5"}], 'entry 2 has a wrong "importance"'),
    ([line(REFUND, 1, importance=11)], "less than or equal to 10"),
    ([line(REFUND, True)], 'entry 2 has a wrong "sources"'),
    ([line(REFUND)], 'entry 2 has no "sources"'),
    ([line(REFUND, 1) | {"id": 1}], "unknown key 'id'"),
    ([line(REFUND, 0)], "entry 2 cites source 0"),
    ([line(REFUND, 3)], "the batch has 2 items"),
    ([line(" ", 1)], "no words"),
    ([line("Refunds\n## Heading", 1)], "more than one line"),
    ([line("Refunds \ud800", 1)], "cannot be printed"),
    ([line("Refunds " * 80, 1)], "the limit is 500"),
    ([line("I cannot summarise this.", 1)], "apology"),
    ([line('Refunds failed.","importance":1,"sources":[1]}', 1)], "piece of the answer's JSON"),
    ([line("The password is hunter!two.", 1)], "secret"),
    ([line("18 of 21 fixed", 1)], 'entry 2 has the number "18", which source 1 lacks'),
    ([line(LOCK, 1)], 'the identifier "schedule.lock"'),
]


def test_a_bad_answer_is_refused_whole_and_the_batch_can_be_answered_again(shop):
    batch = checkout(shop)
    before = shop.both(), tree(shop.state)
    for answer, cause in REFUSED:
        sent = answer if isinstance(answer, str) else json.dumps({"entries": [line(LOCK, 2), *answer]})
        result = shop.run("reflect", "commit", batch["batch_id"], "-", stdin=sent, code=1)
        assert cause in " ".join(result.stderr.split()) and "hunter" not in result.stderr and not result.stdout
    assert (shop.both(), tree(shop.state)) == before
    assert checkout(shop)["batch_id"] is None
    assert len(commit(shop, batch, line(LOCK, 2), line(REFUND, 1))) == 2


def test_an_expired_lease_returns_its_items(shop):
    first = checkout(shop)
    shop.now = "2026-06-25T12:14:59+00:00"
    assert checkout(shop)["batch_id"] is None
    shop.now = LATER
    second = checkout(shop)
    assert second["items"] == first["items"]
    assert "ran out" in send(shop, first, line(REFUND, 1), code=1).stderr
    assert commit(shop, second, line(REFUND, 1))
    assert "has no batch" in send(shop, {"batch_id": "../b-1"}, line(REFUND, 1), code=1).stderr


def test_a_damaged_lease_frees_its_items(shop):
    for damage in ("", "[]", '{"format": 1, "task": "tier2", "keys": 3, "expires": "2027-01-01", "ids": null}'):
        (lease,) = shop.state.rglob(f"{checkout(shop)['batch_id']}.json")
        lease.write_text(damage)
    assert len(checkout(shop)["items"]) == 2


def test_a_repeated_commit_gives_the_same_ids_and_writes_nothing(shop):
    batch = checkout(shop)
    ids = commit(shop, batch, line(REFUND, 1), line(LOCK, 2))
    before, shop.now = (shop.both(), tree(shop.state)), LATER
    assert commit(shop, batch, line("Something else.", 1)) == ids
    assert (shop.both(), tree(shop.state)) == before
    shutil.rmtree(shop.state)
    assert commit(shop, batch, line(REFUND, 1)) == ids and shop.both() == before[0]


@pytest.mark.slow
def test_parallel_loops_reflect_on_each_item_once(space):
    with_stories(space, 41)

    def run(*args):
        out, errors = (process := space.spawn("reflect", *args)).communicate(timeout=300)
        assert process.returncode == 0, errors
        return json.loads(out)

    def loop(_):
        days = []
        while (batch := run("checkout", "--tier", "2"))["batch_id"]:
            lines = [line(f"A cache went stale on {item['date']}.", at) for at, item in enumerate(batch["items"], 1)]
            (answer := space.root / batch["batch_id"]).write_text(json.dumps({"entries": lines}))
            assert len(run("commit", batch["batch_id"], str(answer))["ids"]) == len(lines)
            days += [item["date"] for item in batch["items"]]
        return days

    with ThreadPoolExecutor(2) as pool:
        days = [day for each in pool.map(loop, range(2)) for day in each]
    assert len(days) == len(set(days)) == len(found(space, "--tier", "2")) == 41
    assert space.json("verify")["ok"]


@pytest.mark.parametrize(
    "kill", [pytest.param(True, marks=pytest.mark.posix("os.fork")), False], ids=["killed", "disk full"]
)
def test_a_crash_inside_a_commit_keeps_all_of_it_or_none(shop, tmp_path_factory, kill):
    batch, saved = checkout(shop), tmp_path_factory.mktemp("saved") / "copy"
    (answer := shop.root / "answer.json").write_text(json.dumps({"entries": [line(REFUND, 1), line(LOCK, 2)]}))
    args, outcomes = ("reflect", "commit", batch["batch_id"], str(answer)), set()
    shutil.copytree(shop.root, saved)
    for at in count(0 if kill else 2, 5):
        for folder in (shop.vault, shop.state):
            shutil.rmtree(folder)
            shutil.copytree(saved / folder.name, folder)
        if not interrupted(shop, args, at, kill):
            break
        outcomes.add(len(found(shop, "--tier", "2")))
        assert shop.json(*args)["ids"] == found(shop, "--tier", "2")
        assert shop.json("verify")["cycles"] == 2
    assert outcomes == {0, 2}


def test_a_commit_is_no_look_at_memory(shop):
    """Else what the agent wrote before it would be dated by it."""
    shop.write({"ideas.md": note("Try gift cards.")}, when="2026-06-26T09:00:00+00:00")
    shop.now = "2026-06-30T12:00:00+00:00"
    commit(shop, checkout(shop), line(REFUND, 1))
    shop.sync()
    assert shop.json("search", "gift")["results"][0]["date"] == "2026-06-26"


def test_tier_3_is_due_once_enough_lines_wait(space):
    batch = checkout(with_stories(space, 21))
    commit(space, batch, *(line("A cache went stale.", at) for at in range(1, 8)))
    batch = checkout(space)
    assert checkout(space)["batch_id"] is None
    commit(space, batch, line("So did another.", 1, importance=7))
    batch = checkout(space)
    assert batch["contract"]["task"] == "tier3" and len(batch["items"]) == 8
    assert batch["items"][-1] == {"date": "2026-01-21", "text": "So did another. (importance 7)"}


def test_search_blends_and_filters_the_tiers(tiers):
    assert {tiers.cron, tiers.lock, tiers.rule} <= set(found(tiers, "worker"))
    assert found(tiers, "worker", "--tier", "2") == [tiers.lock]
    assert set(found(tiers, "--min-importance", "8")) == {tiers.lock, tiers.rule}
    assert found(tiers, "--since", "2026-05-20", "--until", "2026-05-20") == [tiers.rule]
    assert not found(tiers, "--tier", "3", "--since", "2026-06-12") + found(tiers, "--until", "2026-05-03")
    (hit,) = tiers.json("search", "--tier", "3")["results"]
    assert (hit["text"], hit["importance"], hit["since"], hit["date"]) == (RULE, 9, "2026-05-04", "2026-06-11")
    assert hit["link"].endswith(f"Reflections%202026-06%20%28shop%29%23%5E{tiers.rule}")


def test_an_index_of_the_first_version_is_built_anew(shop):
    (path,) = shop.state.rglob("search.db")
    db = sqlite3.connect(path)
    db.executescript("ALTER TABLE documents DROP COLUMN since; PRAGMA user_version = 1")
    db.close()
    shop.sync()
    assert found(shop, "zeppelin", "--until", "2026-06-01") == [shop.refunds]


def test_lineage_walks_the_tiers_in_both_directions(tiers):
    chain = {(tiers.rule, "reflects on", tiers.lock), (tiers.lock, "reflects on", tiers.cron)}
    for name in (tiers.rule, tiers.lock[:9], tiers.cron):
        assert chain <= edges(tiers, name)
    assert f"reflected in 2026-06-11 {RULE}" in tiers.run("lineage", tiers.cron).stdout
    assert RULE in tiers.run("lineage", "--format", "mermaid").stdout
    assert f"#^{tiers.rule}" in tiers.run("lineage", tiers.rule, "--format", "canvas").stdout
    assert "is a reflection" in tiers.run("restore", tiers.rule, code=1).stderr


def test_the_record_alone_rebuilds_the_reflections(tiers):
    before = tree(tiers.folder / "Reflections")
    shutil.rmtree(tiers.state)
    shutil.rmtree(tiers.folder / "Reflections")
    assert "missing-reflection" in [fault["kind"] for fault in tiers.json("verify", code=1)["faults"]]
    assert tiers.json("verify", "--repair")["ok"] and tree(tiers.folder / "Reflections") == before
    assert found(tiers, "--tier", "3") == [tiers.rule] and checkout(tiers)["batch_id"] is None


def test_verify_finds_a_broken_link_and_a_deleted_line(tiers):
    tiers.edit_page("Reflections 2026-06", f"#^{tiers.cron}", "#^vd-000000000000")
    tiers.edit_page("Reflections 2026-05", f" ^{tiers.refund}", "")
    faults = " ".join(fault["text"] for fault in tiers.json("verify", code=1)["faults"])
    assert "No page has that entry" in faults and f"lacks the reflection {tiers.refund}" in faults


def test_a_source_forgotten_during_the_lease_cannot_be_cited(shop):
    batch = checkout(shop)
    shop.run("forget", shop.refunds, "--yes")
    assert "forgotten" in send(shop, batch, line(REFUND, 1), line(LOCK, 2), code=1).stderr
    assert commit(shop, batch, line(LOCK, 2))


def test_a_forgotten_source_leaves_a_gap_and_none_of_its_words(shop):
    lines = line(BOTH, 1, 2), line("Invoices stopped, after the zeppelin affair.", 2), line("A worker died.", 2)
    both, borrowing, innocent = commit(shop, checkout(shop), *lines)
    (rule,) = principles(shop, line("Keep money away from the zeppelin account.", 1, 2, 3))
    shop.sync()
    tick_all(shop)
    assert "zeppelin" in shop.read("principles.md")
    shop.run("forget", shop.refunds, "--yes")
    assert "zeppelin" not in shop.everything_but_memory() + shop.read("principles.md")
    kinds = {node["id"]: node["kind"] for node in shop.json("lineage", rule)["nodes"]}
    assert {kinds[each] for each in (shop.refunds, both, borrowing, rule)} == {"gap"}
    assert found(shop, "--min-importance", "1") == [innocent] and shop.json("verify")["ok"]
    assert [item["text"] for item in checkout(shop, "--tier", "3")["items"]] == ["A worker died. (importance 5)"]


def test_the_other_sources_of_an_erased_reflection_are_offered_again(shop):
    commit(shop, checkout(shop), line(BOTH, 1, 2))
    shop.run("forget", "refunds.md", "--yes")
    assert [item["date"] for item in checkout(shop)["items"]] == ["2026-06-11"]


def test_a_reflection_can_be_forgotten_and_its_sources_stay(tiers):
    tiers.run("forget", tiers.lock, stdin="n\n", code=1)
    log = tiers.log()
    tiers.run("forget", tiers.lock, stdin="y\n")
    assert not any(text in tiers.everything_but_memory() for text in ("stopped the invoices", RULE))
    assert tiers.log() == log and checkout(tiers, "--tier", "2")["batch_id"] is None
    assert "forgotten already" in tiers.run("forget", tiers.lock).stdout and tiers.json("verify")["ok"]


def test_principles_are_proposed_for_a_note_that_the_index_leads_to(shop):
    commit(shop, checkout(shop), line(REFUND, 1), line(LOCK, 2))
    done = "DONE yesterday: refunds need a reason."  # Bait for the other passes.
    low, high = principles(shop, line(done, 1, importance=3), line(RULE, 2, importance=9))
    assert len(shop.sync()["proposals"]) == 2 and not (shop.memory / "principles.md").exists()
    tick_all(shop)
    assert shop.read("principles.md").endswith(
        f"type: feedback\n---\n\n- {RULE} [[Reflections 2026-06 (shop)#^{high}|principle]]\n"
        f"- {done} [[Reflections 2026-05 (shop)#^{low}|principle]]\n"
    )
    assert "(principles.md)" in shop.read("MEMORY.md")
    assert ("principles.md", "promoted from", high) in edges(shop, shop.cron)
    later = shop.sync(at="2027-06-25T12:00:00+00:00")
    assert not later["changed"] and not later["proposals"] and shop.json("verify")["ok"]
    shop.write({"principles.md": "".join(shop.read("principles.md").splitlines(keepends=True)[:-1])})
    assert not shop.sync()["proposals"]
    (shop.memory / "principles.md").unlink()
    assert not shop.sync()["proposals"]


def test_an_undone_or_rejected_principle_is_not_proposed_again(shop):
    commit(shop, checkout(shop), line(REFUND, 1), line(LOCK, 2))
    principles(shop, line("Check where refunds go.", 1, importance=3), line(RULE, 2, importance=9))
    memory = tree(shop.memory)
    shop.sync()
    shop.edit_page("Review", "- [ ] ", "- [-] ")
    tick_all(shop)
    assert "refunds" in shop.read("principles.md") and RULE not in shop.read("principles.md")
    shop.run("undo")
    assert not shop.sync()["proposals"] and tree(shop.memory) == memory


def test_the_note_keeps_its_most_important_lines_and_all_that_people_wrote(tmp_path):
    space = with_stories(Workspace(tmp_path), 21).write({"principles.md": "The agent's own.\n"})
    commit(space, checkout(space), line("A cache went stale.", 1))
    principles(space, *(line(f"Mind the {'x' * n}.", 1, importance=min(n, 8)) for n in range(1, 13)))
    assert len(space.sync()["proposals"]) == 10
    tick_all(space)
    space.write({"principles-2.md": space.read("principles-2.md").replace("Mind the xxx.", "My own words.")})
    commit(space, checkout(space), line("So did another.", 1))
    principles(space, line("Clear the cache.", 1, importance=10))
    space.sync()
    tick_all(space)
    texts = [each.partition(" [[")[0][2:] for each in space.read("principles-2.md").splitlines() if "[[" in each]
    assert len(texts) == 10 and texts[0] == "Clear the cache." and texts[-2:] == ["Mind the xxxxx.", "My own words."]
    assert space.read("principles.md") == "The agent's own.\n" and not space.sync()["cycle"]


def test_a_principles_link_follows_a_renamed_page(tiers):
    tiers.sync()
    tick_all(tiers)
    tiers.page("Reflections 2026-06").rename(tiers.folder / "Reflections" / "June.md")
    assert tiers.sync()["changed"] == ["principles.md"]
    assert f"[[June#^{tiers.rule}|principle]]" in tiers.read("principles.md") and tiers.json("verify")["ok"]
