"""Finding and reading transcripts, and the dates, recalls and drafts that they give."""

import json
import shutil
import time
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import pytest
from client import Client, needs_client
from hypothesis import given, settings
from hypothesis import strategies as st
from transcript import Session, claude_space, patch
from workspace import CRON, LEGWORK, note, short, story

from vaultdream.agents.transcripts import locations, patches, stream, versions
from vaultdream.agents.transcripts.tools import Wrote
from vaultdream.cycle.evidence import TranscriptEvidence
from vaultdream.cycle.project import Project
from vaultdream.cycle.session import Session as Opened
from vaultdream.storage.state import Target

INDEX = {"MEMORY.md": "- [Notes](n.md) — working notes\n"}
RULE = "Always run the linter before a commit."
DRAFT = "The supplier's sandbox drops every tenth request."


@pytest.fixture
def space(tmp_path):
    return claude_space(tmp_path).write(INDEX | {"n.md": "Prices are kept in cents.\n"})


def recalls(space):
    project = Project(Target(space.project, space.vault, space.memory))
    with Opened.reading(project) as session:
        return session.read().situation.snapshot.evidence.recalls


def lose_state(space):
    shutil.rmtree(space.state)


@needs_client
def test_the_real_client_dates_a_line_and_counts_a_recall(space, monkeypatch):
    client = Client(space.root)
    space.write({"cron.md": CRON})
    body = "Moved the queue to the new host yesterday.\n"
    client.session(
        f"No, wrong. {RULE}",
        [
            ("Read", {"file_path": str(space.memory / "cron.md")}),
            ("Read", {"file_path": str(space.memory / "n.md")}),
            (
                "Edit",
                {"file_path": str(space.memory / "n.md"), "old_string": "cents.", "new_string": f"cents.\n\n{DRAFT}"},
            ),
            ("Edit", {"file_path": str(space.memory / "n.md"), "old_string": f"{DRAFT}\n", "new_string": body}),
        ],
    )
    (file,) = locations.sessions(space.memory)
    stamps = [row["timestamp"] for row in map(json.loads, file.read_bytes().splitlines()) if "toolUseResult" in row]
    written = datetime.fromisoformat(stamps[-1]).astimezone(UTC)
    # Nothing but the transcript can give the day now.
    space.now = (written + timedelta(days=5)).isoformat()
    space.write({"n.md": space.read("n.md")}, when=space.now)
    monkeypatch.setenv("VAULTDREAM_NOW", space.now)

    assert [each.target for each in recalls(space)] == ["cron.md"]
    space.sync()

    assert f"yesterday ({written.date() - timedelta(days=1)})" in space.read("n.md")
    assert space.read("cron.md") == CRON
    assert DRAFT in space.log()
    assert "linter" not in space.log()  # The prompt of `claude -p` may be a script's.


@needs_client
def test_the_real_client_dates_only_the_new_line_of_a_large_note_and_loses_no_draft(space, monkeypatch):
    old, new = "Yesterday we moved the database.\n", "Yesterday we renewed the certificate.\n"
    body = f"{old}\n" + "".join(f"- Shelf {n} holds {n * 7} trays.\n\t- It faces aisle {n}.\n" for n in range(300))
    drafts = (f"\n{DRAFT}\n", "\nThe printer is on the second floor.\n")
    path = str(space.write({"big.md": body}).memory / "big.md")
    Client(space.root).session(
        calls=[
            ("Read", {"file_path": path}),
            ("Write", {"file_path": path, "content": body + drafts[0]}),
            ("Write", {"file_path": path, "content": f"{body}\n{new}"}),
            ("Edit", {"file_path": path, "old_string": new, "new_string": new + drafts[1]}),
            ("Edit", {"file_path": path, "old_string": new + drafts[1], "new_string": new}),
        ]
    )
    (file,) = locations.sessions(space.memory)
    writes = [row for row in map(json.loads, file.read_bytes().splitlines()) if "toolUseResult" in row][1:]
    assert [row["toolUseResult"]["originalFile"] for row in writes] == [None] * 4
    written = datetime.fromisoformat(writes[1]["timestamp"])
    space.now = (written + timedelta(days=5)).isoformat()
    monkeypatch.setenv("VAULTDREAM_NOW", space.now)
    space.write({"big.md": space.read("big.md")}, when=space.now).sync()

    assert (
        space.read("big.md")
        == f"{body}\nYesterday ({written.date() - timedelta(days=1)}) we renewed the certificate.\n"
    )
    assert all(draft.strip() in space.log() for draft in drafts) and len(space.entry_ids()) == 2


@pytest.mark.parametrize(
    "result",
    [
        {},
        {"type": "update", "originalFile": None},
        {"type": "update", "originalFile": "", "structuredPatch": []},
        {"type": "update", "structuredPatch": [{"oldStart": 1, "newStart": 1, "lines": ["+Another text."]}]},
    ],
)
def test_a_write_whose_earlier_text_is_unknown_dates_no_line(space, result):
    body = "Yesterday we moved the database.\n"
    Session(space).calls("Write", file_path=str(space.memory / "n.md"), content=body).gets(result)
    space.write({"n.md": body}).sync()
    assert space.read("n.md") == body


def test_a_line_that_is_only_indented_or_bulleted_keeps_its_day(space):
    Session(space, "2026-06-06T10:00:00Z").writes("d.md", "Yesterday we moved the database.\n")
    Session(space, "2026-06-20T10:00:00Z").edits("d.md", "Yesterday", "- Yesterday")
    space.sync()
    assert space.read("d.md") == "- Yesterday (2026-06-05) we moved the database.\n"


@settings(max_examples=60)
@given(st.lists(st.lists(st.sampled_from(["a", "b", "", "- c", "+d", "\\ e"]), max_size=20), min_size=2, max_size=5))
def test_every_version_of_a_note_comes_back_from_its_patches(texts):
    texts = [tuple(lines) for lines in texts]
    day, files = date(2026, 6, 20), ["".join(f"{line}\n" for line in lines) for lines in texts]
    writes = [(day, Wrote("n.md", patch=patches.read({"structuredPatch": patch(*pair)}))) for pair in pairwise(files)]
    expected = [(day, text) for pair in pairwise(texts) for text in pair]

    assert versions.of_note(writes, texts[-1]) == expected
    assert versions.of_note([(day, Wrote("n.md", (), texts[0], whole=True)), *writes], None)[2:] == expected


@pytest.mark.parametrize("tool", ["Write", "Edit"])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_private_text_that_a_patch_shows_without_its_tags_stays_out(space, tool, is_deleted):
    filler = "".join(f"Locker {n} is empty.\n\n" for n in range(5))
    space.write({"big.md": f"<private>\n{filler}Quokka is leaving in May.\n\n{filler}</private>\n"})
    Session(space).changes_a_large_note(tool, "big.md", "Quokka is leaving in May.\n", "")
    if is_deleted:
        (space.memory / "big.md").unlink()
    space.sync()
    assert "Quokka" not in space.everything_but_memory()


@needs_client
@pytest.mark.parametrize(
    "variable", ["CLAUDE_CODE_PROJECT_DIR_NAME", "CLAUDE_CODE_REMOTE_MEMORY_DIR", "CLAUDE_COWORK_MEMORY_PATH_OVERRIDE"]
)
def test_memory_that_a_variable_moves_is_found_where_the_real_client_has_it(space, monkeypatch, variable):
    Session(space, cwd=space.root / "another-project").types("Hi")
    monkeypatch.setenv(variable, "moved" if variable.endswith("NAME") else str(space.root / "moved"))
    memory = locations.memory_of(space.cwd)
    memory.mkdir(parents=True)
    (memory / "MEMORY.md").write_text(f"- {RULE}\n")

    assert RULE in Client(space.root).session().sent
    (file,) = locations.sessions(memory)
    assert memory != space.memory and b'"Hello"' in file.read_bytes()


def test_sessions_in_subfolders_and_worktrees_count_and_those_of_siblings_do_not(space):
    root, shop = space.cwd.parent, space.cwd
    for folder in ("shop/api", "shop/2", "shop/.git/worktrees/far", "far", "shop-2/.git", "shop-plain", "shop/lib"):
        (root / folder).mkdir(parents=True)
    (root / "far/.git").write_text(f"gitdir: {shop}/.git/worktrees/far\n")
    (shop / ".git/worktrees/far/commondir").write_text("../..\n")
    (shop / "lib/.git").write_text("gitdir: ../.git/modules/lib\n")
    ours = [Session(space, cwd=root / each).types("Hi") for each in ("shop", "shop/api", "shop/2", "far", "shop/gone")]
    loaded = {"type": "instructions", "files": [{"path": str(space.memory / "MEMORY.md"), "type": "AutoMem"}]}
    ours.append(Session(space, cwd=root / "removed-worktree").add("attachment", attachment=loaded))
    sibling, *_ = (Session(space, cwd=root / each).types("Hi") for each in ("shop-2", "shop-plain", "shop/lib"))

    assert locations.sessions(space.memory) == sorted(each.path for each in ours)
    assert sibling.path.parent == ours[2].path.parent
    assert locations.sessions(sibling.path.parent / "memory") == [sibling.path]


@pytest.mark.posix("symbolic links")
def test_a_chosen_or_linked_memory_folder_has_its_sessions_and_any_other_has_none(space):
    session, root = Session(space).types("Hi"), space.root
    for name in ("chosen", "linked", "other/memory", "shop/.claude"):
        (root / name).mkdir(parents=True)
    (root / "other/data.jsonl").write_text("{}\n")
    assert locations.sessions(root / "other/memory") == locations.sessions(root / "chosen") == []
    shutil.rmtree(space.memory)
    space.memory.symlink_to(root / "linked")
    assert locations.sessions(root / "linked") == [session.path]
    (root / "shop/.claude/settings.local.json").write_text(json.dumps({"autoMemoryDirectory": str(root / "chosen")}))
    assert locations.sessions(root / "chosen") == [session.path]


def test_odd_records_enormous_lines_and_a_partial_last_line_are_harmless(space, monkeypatch):
    monkeypatch.setattr(stream, "LONGEST_LINE", 2_000)
    session = Session(space).append(b'\xff\x00"user"\n["user"]\n\n{"type":"user"}\n{"type":"user","message":7}\n')
    session.add("novel", message={"role": "user", "content": "Never use the novel record."})
    session.user("Never use a broken clock.", timestamp="soon").user([{"type": "tool_result", "tool_use_id": 3}])
    session.calls("Write", file_path=["n.md"]).gets().types("Never use this enormous prompt. " + "x" * 9_000)
    session.types("Never log \ud83d card numbers.")
    last = session.line("user", message={"role": "user", "content": RULE})
    session.append(last[:-40])
    space.sync()
    assert "card numbers" in space.log() and len(space.entry_ids()) == 1

    session.append(last[-40:])
    space.sync()
    assert RULE in space.log() and len(space.entry_ids()) == 2


def test_only_what_was_appended_is_read_unless_the_file_was_written_anew(space):
    session = Session(space).types("Hello there, how is it all going today?").answers("x" * 900)
    space.sync()
    session.path.write_bytes(
        session.path.read_bytes().replace(b"Hello there, how is it all going today?", RULE.encode() + b" ")
    )
    session.types("Never deploy on a Friday.")
    space.sync()
    assert "Friday" in space.log() and RULE not in space.log()

    session.path.write_bytes(session.path.read_bytes()[:-30])
    space.sync()
    assert RULE in space.log()


def test_a_call_and_its_result_may_be_read_by_different_cycles(space):
    session = Session(space).calls("Read", file_path=str(space.memory / "n.md"))
    space.sync()
    assert not recalls(space)
    session.gets()
    assert [each.target for each in recalls(space)] == ["n.md"]


def test_the_setting_turns_it_off_and_a_dry_run_writes_nothing(space):
    Session(space).types(RULE)
    assert "linter" in space.run("sync", "--dry-run").stdout and not space.state.exists()
    space.configure("transcripts = false")
    space.sync()
    assert not space.entry_ids() and not list(space.state.rglob("transcripts.json"))


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"format": 1, "cursors": {"a": 3}}'])
def test_damaged_state_doubles_nothing(space, damage):
    Session(space).types(RULE).edits("n.md", "cents.", f"cents.\n\n{DRAFT}").edits("n.md", f"\n{DRAFT}\n", "")
    space.sync()
    before = space.both()
    next(space.state.rglob("transcripts.json")).write_bytes(damage)
    space.sync()
    assert space.both() == before and len(space.entry_ids()) == 2


def test_a_write_dates_a_status_line_on_the_local_day(space, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Shanghai")
    time.tzset()
    body = "## Cache bug — FIXED\nTraced the wrong totals to a stale cache and cleared it in PR #7. " + LEGWORK + "\n"
    Session(space, "2026-06-09T19:50:00Z").writes("n.md", f"Prices are kept in cents.\n\n{body}")
    Session(space, "2026-06-10T19:50:00Z").calls("Write", file_path=str(space.memory / "n.md"), content=body).gets(
        failed=True
    )
    space.sync()
    assert "- FIXED by 2026-06-10: Cache bug →" in short(space.read("n.md"))


def test_recalls_are_counted_by_session_and_outlive_the_transcripts(space):
    space.write(dict.fromkeys(("cat.md", "edited.md", "injected.md", "appended.md", "failed.md"), "A fact.\n"))
    first = Session(space).reads("n.md").reads("n.md").reads("edited.md").edits("edited.md", "A", "One")
    first.runs(f"cd '{space.memory}' && grep -i fact cat.md 2>/dev/null | head; echo more >> appended.md")
    first.calls("Read", file_path=str(space.memory / "failed.md")).gets(failed=True).runs("cat n.md")
    second = Session(space).reads("n.md").calls("mcp__vaultdream__read", id="vd-0123456789ab").gets()
    second.runs("vaultdream lineage vd-aaaaaaaaaaaa; vaultdream forget vd-bbbbbbbbbbbb")
    injected = {"type": "relevant_memories", "memories": [{"path": str(space.memory / "injected.md")}]}
    second.add("attachment", attachment=injected)
    fork = Session(space).append(first.path.read_bytes())
    space.sync()
    for session in (first, second, fork):
        session.path.unlink()
    space.sync()

    found = sorted(each.target for each in recalls(space))
    assert found == ["cat.md", "injected.md", "n.md", "n.md", "vd-0123456789ab", "vd-aaaaaaaaaaaa"]
    assert {each.day for each in recalls(space)} == {date(2026, 6, 20)}


def test_a_recalled_story_stays_until_it_is_left_alone_for_two_weeks(space):
    space.write({"n.md": CRON})
    Session(space).reads("n.md")
    space.sync()
    assert space.read("n.md") == CRON
    space.sync(at="2026-07-04T12:00:00+00:00")
    assert "- RESOLVED 2026-06-11: Cron outage →" in short(space.read("n.md"))


def test_a_long_note_that_every_session_opens_keeps_only_the_story_that_was_asked_for(space):
    stories = [story(f"Fault {chr(97 + number)}x in the checkout") for number in range(24)]
    space.write({"n.md": "Prices are kept in cents.\n\n" + "\n".join(stories)})
    for _ in range(3):
        Session(space).reads("n.md")
    Session(space).reads("n.md", 6, 7)
    space.sync()
    assert [each for each in stories if each in space.read("n.md")] == [stories[1]]


def test_text_written_and_removed_between_two_cycles_is_archived_once(space):
    space.sync(at="2026-06-18T12:00:00+00:00")
    space.now = "2026-06-21T12:00:00+00:00"
    session = Session(space).edits("n.md", "cents.", f"cents.\n\n{DRAFT}\n\nRefunds take three days.")
    session.writes("n.md", "Refunds take three days.\n").writes("gone.md", "The printer is on the second floor.\n")
    (space.memory / "gone.md").unlink()
    space.sync()

    assert [space.log().count(f"> {each}") for each in (DRAFT, "Prices are", "The printer")] == [1, 1, 1]
    assert DRAFT in space.page("2026-06-20").read_text()
    space.run("verify")
    before = space.both()
    lose_state(space)
    space.sync()
    assert space.both() == before
    space.run("restore", space.json("search", "sandbox")["results"][0]["id"])
    assert DRAFT in space.read("n.md")


def test_rewordings_are_logged_only_after_the_first_sync(space):
    def reword(at, *numbers):
        session = Session(space, at).writes("r.md", "The import runs with 1 worker on the old host.\n")
        for old, new in zip(("1", *numbers), numbers, strict=False):
            session.edits("r.md", old, new)

    reword("2026-06-20T10:00:00Z", "2", "3")
    space.sync()
    assert not space.entry_ids()
    space.now = "2026-06-28T12:00:00+00:00"
    reword("2026-06-27T10:00:00Z", "7", "3")
    space.sync()
    assert "7 worker" in space.page("2026-06-27").read_text() and "2 worker" not in space.log()


def test_drafts_and_signals_wait_for_their_pass_even_if_the_transcript_goes(space):
    session = Session(space).types(RULE).edits("n.md", "cents.", f"cents.\n\n{DRAFT}").edits("n.md", DRAFT, "")
    space.sync("--include", "edits")
    session.path.unlink()
    space.sync("--include", "rescue,edits")
    assert DRAFT in space.log() and RULE not in space.log()
    space.sync()
    assert RULE in space.log()
    assert "linter" not in next(space.state.rglob("transcripts.json")).read_text()


def test_a_write_that_comes_after_the_snapshot_is_not_taken_for_a_removal(space, monkeypatch):
    gather = TranscriptEvidence._gather

    def late(self):
        Session(space).edits("n.md", "cents.", f"cents.\n\n{DRAFT}")
        gather(self)

    with monkeypatch.context() as patched:
        patched.setattr(TranscriptEvidence, "_gather", late)
        space.sync()
    space.sync()
    assert DRAFT in space.read("n.md") and not space.entry_ids()


@pytest.mark.parametrize("passes", [(), ("--include", "edits")])
def test_private_text_and_secrets_reach_neither_vault_nor_state(space, passes):
    token = "ghp_" + "a1B2" * 9
    session = Session(space).writes("diary.md", note("Quokka is leaving in May.\n", private="true"))
    session.writes("diary.md", note("The wombat code is 77413 for the side door.\n", private="true"))
    session.writes("was.md", "Numbat earns the most.\n").writes("was.md", note("Nothing.\n", private="true"))
    (space.memory / "was.md").unlink()
    session.writes("n.md", f"Dingo has the spare key.\n\nDeploy with {token} set.\n")
    session.writes("n.md", "<private>\nDingo has the spare key.\n</private>\n").writes("n.md", "Nothing new.\n")
    session.answers("So the marsupial resigns.").types("No, that is wrong, use the other calendar.")
    other = Session(space).answers("I tried 77413.").types("No, we use badges, not codes.")
    other.types("Remember that the wombat code is 77413.").types(f"Never print {token} <private>near Bilby</private>.")
    space.sync(*passes)

    everything = space.everything_but_memory()
    assert "badges" in everything and "Deploy with" in everything and "other calendar" in everything
    for word in ("Quokka", "wombat", "77413", "Numbat", "Dingo", "marsupial", "Bilby", token):
        assert word not in everything


def test_ten_idle_days_change_no_byte(space):
    for _ in range(3):
        Session(space).types(RULE).types("Run the importer with --dry-run first.").reads("n.md")
    Session(space).writes("d.md", f"{DRAFT}\n").writes("d.md", "Refunds take three days.\n")
    assert len(space.sync()["proposals"]) == 2
    before = space.both(), next(space.state.rglob("transcripts.json")).read_bytes(), recalls(space)
    for day in range(1, 11):
        space.sync(at=(datetime(2026, 6, 25, 12, tzinfo=UTC) + timedelta(days=day)).isoformat())
    assert (space.both(), next(space.state.rglob("transcripts.json")).read_bytes(), recalls(space)) == before
