"""A sync looks only at what has changed, and comes to the same result as one that looks at everything."""

import os
import random
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from workspace import CRON, kinds, note, story

from vaultdream.cycle import caches, publisher, sync, sync_plan
from vaultdream.markdown import parser
from vaultdream.passes.registry import CAPTURE
from vaultdream.planner.options import Options
from vaultdream.storage import stats, swap
from vaultdream.storage.cache import Cache
from vaultdream.storage.state import Target
from vaultdream.vault.page import Page
from vaultdream.vault.record import reader

HEAVY = (
    "vaultdream.notes.note",
    "filelock",
    "markdown_it",
    "jinja2",
    "pydantic",
    "rich",
    "networkx",
    "yaml",
    "vaultdream.planner.plan",
)
# Each of these does something to another, in the same note or not.
PIECES = (
    "Always run the linter before you push a branch.\n",
    "Before you push a branch, always run the linter.\n",
    "## 2026-03-01\nThe staging proxy listens on port 8001.\n",
    "## 2026-05-01\nThe staging proxy listens on port 8002.\n",
    "## Export hangs #41 — OPEN 2026-02-01\nLooked at the queue and restarted it twice, and found nothing there.\n",
    "## Export hangs #41 — FIXED 2026-06-24\nThe worker held a lock.\n",
    "## 2026-01-05\n`fastpath` is a dead end and does not work.\n",
    "## 2026-04-05\n`fastpath` works on the new driver.\n",
    "We shipped the importer yesterday.\n",
    "See [[a]], [[b]], [[session-2]] and [[missing]].\n",
    "- [ ] Move the invoices to the new queue.\n",
    story("Slow cart"),
    story("Slow cart", "2026-05-09"),
    story("Lost parcel", "2026-06-22"),
)
NAMES = ("a.md", "b.md", "sub/c.md", "session-1.md", "session-2.md")


def is_fresh(space, **options):
    return sync.is_needless(Target(space.project, space.vault, space.memory), Options(**options))


def drop_caches(space):
    found = list(space.state.rglob("*.cache"))
    assert found
    for path in found:
        path.unlink()


@pytest.fixture
def synced(space):
    others = {f"n{at}.md": note(f"The {at}th pump has its own valve number {at}.\n") for at in range(5)}
    space.with_cron().write(others).sync()
    assert is_fresh(space)
    return space


@pytest.mark.parametrize("seed", range(4))
def test_after_any_change_a_sync_with_no_caches_finds_nothing_more(space, seed):
    pick, texts = random.Random(seed), {"a.md": ["The van is red.\n"]}
    space.write({"MEMORY.md": "- [A](a.md)\n", "a.md": texts["a.md"][0]}).sync()
    for _ in range(12):
        path = space.memory / pick.choice(NAMES)
        if path.exists() and pick.random() < 0.15:
            path.unlink()
        else:
            old = path.read_text() + "\n" if path.exists() else ""
            space.write({path.relative_to(space.memory): old + pick.choice(PIECES)})
        if pick.random() < 0.3:
            space.sync("--include", ",".join(CAPTURE))
        space.sync()
        early, result = space.sync(), space.both()
        drop_caches(space)
        whole = space.sync()

        assert space.both() == result
        assert {**early, "notices": []} == {**whole, "notices": []}
        assert sorted(map(str, early["notices"])) == sorted(map(str, whole["notices"]))


def test_after_one_note_has_changed_no_other_is_parsed(synced, monkeypatch):
    synced.write({"door.md": "## Door — OPEN\nIt sticks.\n"}).sync()
    parsed, outline = [], parser.outline
    monkeypatch.setattr(parser, "outline", lambda lines, start: parsed.append(lines) or outline(lines, start))
    synced.write({"n1.md": synced.read("n1.md") + "\nThe 2th pump has its own spare valve.\n"})

    assert synced.sync()["cycle"] and "spare valve" in synced.page("n1").read_text()
    assert parsed and all("1th pump" in "".join(lines) for lines in parsed)


def _same_size_and_time(space):
    path = space.memory / "n0.md"
    info = path.stat()
    path.write_text(path.read_text().replace("pump", "lamp"))
    os.utime(path, ns=(info.st_atime_ns, info.st_mtime_ns))


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(_same_size_and_time, marks=pytest.mark.posix("a time of change that no program can set")),
        lambda space: space.write({"new/deep.md": "A fact.\n"}),
        lambda space: (space.memory / "n0.md").unlink(),
        lambda space: (space.memory / "n0.md").chmod(0o444),
        lambda space: space.edit_page("n0", "pump", "lamp"),
        lambda space: space.page("Overview").unlink(),
        lambda space: (space.vault / ".obsidian/daily-notes.json").write_text('{"folder": "Days"}'),
        lambda space: space.configure("keep_days = 1"),
        lambda space: next(space.state.rglob("kept-notes/*/0*")).write_text(CRON + "A late write.\n"),
        lambda space: next(space.state.rglob("report.cache")).write_bytes(b"damaged"),
    ],
)
def test_whatever_a_sync_depends_on_makes_it_needed_again(synced, change):
    change(synced)
    assert not is_fresh(synced)


def test_verify_uses_no_cache(synced, monkeypatch):
    monkeypatch.setattr(caches, "load", lambda cache: pytest.fail("A cache was loaded."))
    synced.edit_page("Changes 2026-06", "Suspected the queue", "Suspected the quail")

    assert "has been altered" in synced.run("verify", code=1).output


def test_freshness_ends_with_the_day_and_covers_no_more_than_was_done(synced, monkeypatch):
    assert is_fresh(synced, passes=CAPTURE, explicit=False)
    assert not is_fresh(synced, redo=True) and not is_fresh(synced, from_git=True)
    synced.write({"n9.md": "A fact.\n"}).sync("--include", "rescue")
    assert is_fresh(synced, passes=["rescue"]) and not is_fresh(synced)
    monkeypatch.setenv("VAULTDREAM_NOW", "2026-06-26T00:00:01+00:00")
    assert not is_fresh(synced, passes=["rescue"])


def test_a_write_during_a_sync_is_not_taken_for_its_own(space, monkeypatch):
    def publish_while_the_agent_writes(*args, publish=publisher.publish):
        space.write({"cron.md": space.read("cron.md") + "\nA new rule.\n"})
        return publish(*args)

    monkeypatch.setattr(publisher, "publish", publish_while_the_agent_writes)
    space.with_cron().sync()
    assert not is_fresh(space)


@pytest.mark.parametrize("command", ["sync", "status", "search lock", "hook"])
def test_the_quick_commands_import_nothing_heavy(synced, command):
    synced.configure("keep_days = 3\npinned = []\nsemantic = false")
    synced.spawn("sync").communicate()
    program = [sys.executable, "-X", "importtime", "-m", "vaultdream", *command.split()]
    environment = os.environ | {"VAULTDREAM_CHILD": "1"}  # So that the hook leaves no process behind.
    done = subprocess.run(
        program, env=environment, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=True
    )

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "vaultdream.settings" in imported and imported.isdisjoint(HEAVY)


def test_a_record_that_is_damaged_during_a_sync_is_mended_by_the_next(synced, monkeypatch):
    def plan_while_a_page_goes(*args, plan=sync_plan.plan, **options):
        synced.page("Changes 2026-06").unlink()
        return plan(*args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(sync_plan, "plan", plan_while_a_page_goes)
        synced.write({"n9.md": "A fact.\n"}).sync()
    assert "mended" in kinds(synced.sync())
    synced.run("verify")


def test_times_in_whole_seconds_are_not_trusted_while_they_are_fresh(space, monkeypatch):
    second = time.time_ns() // 10**9 * 10**9
    clock = iter([second])  # The sync starts in the second of the last write, and ends long after.
    monkeypatch.setattr(stats, "time", SimpleNamespace(time_ns=lambda: next(clock, second + 60 * 10**9)))
    monkeypatch.setattr(stats, "_stat", lambda info, real=stats._stat: (*real(info)[:3], second)[: len(real(info))])
    space.with_cron().sync()
    assert not is_fresh(space)
    space.sync()
    assert is_fresh(space)


def test_reading_on_notices_a_lost_page_while_another_grows_in_two_copies(synced, tmp_path):
    def pages(**texts):
        folder = tmp_path / "-".join(texts)
        folder.mkdir()
        for name, data in texts.items():
            (folder / name).write_bytes(data)
        return {name: Page.holding(folder / name, data) for name, data in texts.items()}

    first = synced.page("Changes 2026-06").read_bytes()
    synced.write({"n9.md": "A fact.\n"}).sync()
    earlier = reader.read(pages(one=first, two=synced.page("Changes 2026-06").read_bytes()[len(first) :]))
    later = reader.read_on(earlier, pages(one=first + b"\nA remark.\n", copy=first + b"\nAnother.\n"))
    assert (len(earlier.cycles), len(later.cycles)) == (2, 1)


def test_a_cache_that_is_cut_short_or_altered_anywhere_is_missing(tmp_path):
    cache, path = Cache(tmp_path), tmp_path / "facts.cache"
    cache.save("facts", {"all": ["one", "two"]}, "today")
    data = path.read_bytes()
    assert cache.load("facts", "today") == {"all": ["one", "two"]} and cache.load("facts", "tomorrow") is None

    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + b"?" + data[at + 1 :], data[:at] + b"9" * 14 + data[at:]):
            path.write_bytes(damaged)
            assert damaged == data or cache.load("facts", "today") is None


def test_no_cache_holds_private_text_or_its_marks(space):
    private = "84. Left\n\n-*-##|x12\n\n## Spare quokka #7 — OPEN\n`quokka` works, see [[quokka]].\n\n```quokka\n```"
    space.write({"door.md": f"# Door\n\nIt sticks.\n\n<private>\n\n{private}\n\n</private>\n"}).sync()
    space.write({"other.md": "A fact.\n"}).sync()

    stored = b"".join(path.read_bytes() for path in space.state.rglob("*.cache"))
    assert b"It sticks." in stored and not [each for each in (b"84. ", b"-*-##|x12", b"quokka") if each in stored]


def test_a_page_that_could_not_follow_a_new_link_does_so_later(synced, monkeypatch):
    synced.write({"n0.md": synced.read("n0.md") + "\nSee [[later]].\n"}).sync()
    with monkeypatch.context() as patch:
        patch.setattr(
            swap, "_swap", lambda one, *rest, real=swap._swap: "n0 (" not in one.path.name and real(one, *rest)
        )
        synced.write({"later.md": "A fact.\n"}).sync()
        synced.write({"n2.md": synced.read("n2.md") + "\nIt is red.\n"}).sync()
    assert "[[later (" not in synced.page("n0").read_text()

    synced.write({"n1.md": synced.read("n1.md") + "\nIt is blue.\n"}).sync()
    assert "[[later (" in synced.page("n0").read_text()


def test_an_older_page_that_is_put_back_follows_its_links_again(synced, monkeypatch):
    monkeypatch.setattr(caches, "RECENT_SHARE", 0)
    synced.write({"n0.md": synced.read("n0.md") + "\nSee [[later]].\n"}).sync()
    older = synced.page("n0").read_bytes()
    monkeypatch.setattr(caches, "RECENT_SHARE", 1)  # What was known of that page stays in the cache.
    synced.write({"later.md": "A fact.\n"}).sync()
    synced.write({"n1.md": synced.read("n1.md") + "\nIt is blue.\n"}).sync()
    synced.page("n0").write_bytes(older)
    synced.sync()

    assert b"[[later (" not in older and "[[later (" in synced.page("n0").read_text()
