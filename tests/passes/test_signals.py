"""What the user typed: from the transcript to the log, and through a proposal into memory."""

import re
import shutil
import time
from datetime import UTC, datetime

import pytest
from client import Client, needs_client
from transcript import Session, claude_space
from workspace import note

from vaultdream.prompts import contradictions, signals

RULE = "Always run the linter before a commit."
REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
HOME = "feedback_from_the_user.md"
TOOLING = "- Install dependencies with `npm`.\n- The staging port is 8001.\n"


@pytest.fixture
def space(tmp_path):
    return claude_space(tmp_path).write({"MEMORY.md": "- [Tooling](n.md) — how we build\n", "n.md": note(TOOLING)})


def proposals(space):
    return re.findall(r"(?m)^- \[ \] (.*) \^p-", "".join(each.read_text() for each in space.folder.glob("Review*")))


def decide(space, word, mark="x"):
    page = space.page("Review")
    page.write_text(re.sub(rf"(?m)^- \[ \](?=.*{word})", f"- [{mark}]", page.read_text()))


@pytest.mark.parametrize(
    ("prompt", "kind", "quote"),
    [
        (
            "That's wrong. The total includes tax. Now fix the footer.",
            "correction",
            "That's wrong. The total includes tax.",
        ),
        ("Looks good. We decided to drop the XML export.", "decision", "We decided to drop the XML export."),
        ("The VPN must be up first. Remember that.", "remember", "The VPN must be up first. Remember that."),
        (f"```\nNever do this\n```\n{RULE}", "rule", RULE),
        (f"<command-name>/fix</command-name><command-args>{RULE}</command-args>", "rule", RULE),
    ],
)
def test_a_signal_is_a_short_quotation(prompt, kind, quote):
    assert signals.find(prompt) == [(kind, quote)]


@pytest.mark.parametrize(
    "prompt",
    [
        "No worries, it was my mistake",
        "Why does it always fail?",
        f'look <pasted_content id="9e7a">\n{RULE}\n</pasted_content id="9e7a"> thanks',
        f"<system-reminder>{RULE}</system-reminder>go on",
        f"<local-command-stdout>{RULE}</local-command-stdout>",
        f"> {RULE}\n\nwho wrote that?",
        f'It says "{RULE}" at the top',
        f"Here is the guide:\n\nWelcome. {RULE}\n\nIs it any good?",
        f"<private>{RULE}</private>",
    ],
)
def test_what_is_pasted_quoted_or_polite_is_none(prompt):
    assert signals.find(prompt) == []


def test_only_what_the_human_typed_counts(space):
    session = Session(space).answers(RULE).calls("Bash", command="cat guide.md").gets(content=RULE)
    for mark in ("isSidechain", "isMeta", "isCompactSummary"):
        session.user(RULE, **{mark: True})
    session.user(RULE, origin={"kind": "task-notification"}).user(RULE, promptSource="sdk")
    session.add("api-request-blob", message={"role": "user", "content": RULE})
    session.add("attachment", attachment={"type": "queued_command", "commandMode": "task-notification", "prompt": RULE})
    queued = {"type": "queued_command", "commandMode": "prompt", "origin": {"kind": "human"}}
    session.add("attachment", attachment=queued | {"prompt": "Stop adding comments to every line."})
    session.user([{"type": "text", "text": "Never deploy on a Friday."}])
    space.sync()
    assert re.findall(r"(?m)^## (.*)", space.log()) == [
        "CORRECTION: Stop adding comments to every line",
        "RULE: Never deploy on a Friday",
    ]


def logged(space):
    space.sync()
    return re.findall(r"(?m)^## (.*)", space.log())


@pytest.mark.parametrize(
    "prompt",
    [
        "Oh no, we overwrote the tide table",
        "Nope, the map is still blank.",
        "No, I already restarted the gateway.",
        "We don't retry after a dropped connection, so orders vanish.",
        "It seems we never free that buffer; could that be the leak?",
        "The cache is per user, not per team, isn't it?",
        "have we agreed on a name for it",
        "Remember why we added the second queue",
        "could you build the image again",
        "I hate this spinner.",
        "That could get slow in the future.",
    ],
)
def test_a_complaint_an_observation_or_a_question_is_none(prompt):
    assert signals.find(prompt) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "No, it still fails because you keep mocking the clock.",
        "If a test is slow, never skip it.",
        "We don't commit lock files.",
        "no, we use pnpm, why did you pick npm?",
        "Oh no, never run that against production!",
    ],
)
def test_an_instruction_counts_beside_a_complaint_a_condition_or_a_question(prompt):
    assert [found.quote for found in signals.find(prompt)] == [prompt]


@pytest.mark.parametrize(
    "opening",
    [
        "[SYSTEM NOTIFICATION - NOT USER INPUT]\n",
        "<system-reminder>A job ended.</system-reminder>\n[SCHEDULED TASK - AUTOMATED FIRING]\n\n",
        "Stop hook feedback:\n",
        "This session is being continued from an earlier one.\n\n",
    ],
)
def test_a_notice_of_the_client_is_known_by_its_opening(space, opening):
    Session(space).user(opening + RULE).user([{"type": "text", "text": text} for text in (opening, RULE)])
    assert logged(space) == []


def test_a_prompt_from_an_editor_counts_but_not_one_that_its_agent_or_a_script_gave(space):
    editor = {"promptSource": "sdk", "turnOrigin": "sdk", "entrypoint": "claude-vscode"}
    opened = {"type": "text", "text": "<ide_opened_file>Never mind this file.</ide_opened_file>"}
    session = Session(space).user([opened, {"type": "text", "text": "Never deploy on a Friday."}], **editor)
    session.user("I prefer short replies.", **editor | {"entrypoint": "claude-desktop"})
    for other in ({"entrypointInherited": True}, {"entrypoint": "sdk-ts"}, {"origin": {"kind": "task-notification"}}):
        session.user(RULE, **editor | other)
    assert logged(space) == ["RULE: Never deploy on a Friday", "RULE: I prefer short replies"]


@needs_client
@pytest.mark.parametrize(("choice", "marker"), [(["\x1b[A"], "CORRECTION"), ([], "RULE")], ids=["no", "yes"])
def test_words_typed_into_the_real_clients_permission_prompt_count(space, choice, marker):
    words = "Stop making lock files" if choice else "Never deploy on a Friday"
    Client(space.root).answers_a_permission_prompt(("Bash", {"command": "touch lock"}), [*choice, "\t", words, "\r"])
    space.now = datetime.now(UTC).isoformat()
    assert logged(space) == [f"{marker}: {words}"]


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        (f"{REFUSED} To tell you how to proceed, the user said:\nWORDS", {}),
        (f"{REFUSED} The user provided the following reason for the rejection:  WORDS", {}),
        (f"{REFUSED} The user said:\nWORDS\n\nNote: The user's next message may contain a correction.", {}),
        ("A wording of the future.", {"userFeedback": "Use the staging bucket for uploads", "isSidechain": True}),
    ],
)
def test_an_order_typed_with_a_refusal_corrects_the_call(space, content, fields):
    content = content.replace("WORDS", "Use the staging bucket for uploads")
    Session(space).calls("Bash", command="upload --live").is_refused(content, **fields)
    assert logged(space) == ["CORRECTION: Use the staging bucket for uploads"]
    assert "The agent had asked to run `upload --live`." in space.log()


def test_a_refused_command_that_was_meant_for_a_note_is_not_quoted(space):
    space.write({"diary.md": note("Nothing yet.\n", private="true")})
    session = Session(space).calls("Bash", command=f"echo Quokka resigns >> '{space.memory}/diary.md'")
    session.is_refused(f"{REFUSED} The user said:\nNo, we use the other calendar.")
    assert logged(space) and "Quokka" not in space.everything_but_memory()


def test_a_refusal_counts_only_with_a_persons_words(space):
    session, said = Session(space).calls("Bash", command="cat old.log"), f"{REFUSED} The user said:\n{RULE}"
    session.is_refused(f"{REFUSED} STOP what you are doing. Never try it again.")
    session.is_refused(f"Exit code 1\n{said}").gets(content=said).is_refused(said, entrypoint="sdk-py")
    session.is_refused(said, permissionDecision={"decision": "reject", "source": "hook"})
    assert logged(space) == []


def test_a_signal_stands_on_its_local_day_with_its_context_and_leaves_memory_alone(space, monkeypatch):
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    time.tzset()
    session = Session(space, "2026-03-15T01:15:00Z").answers("Done.\n\nI put the key in [[settings]] #now.")
    space.sync()
    before = space.both()[0]
    session.types("No, the other file.")
    space.sync()
    page = space.page("2026-03-14").read_text()
    assert "> The agent had said: “I put the key in settings \\#now.”\n>\n> “No, the other file.”" in page
    assert space.both()[0] == before and not proposals(space)
    space.run("verify")
    assert "never taken from memory" in space.run("restore", space.entry_ids()[0], code=1).stderr


def test_an_order_becomes_a_signal_in_its_third_session_and_routine_never(space):
    def session(day):
        return (
            Session(space, f"2026-06-{day}T10:00:00Z").types("commit and push").types("Run the importer with --dry-run")
        )

    first = session(10).types("Run the importer with --dry-run")
    Session(space).append(first.path.read_bytes())
    session(11)
    space.sync()
    assert not space.entry_ids()
    first.path.unlink()
    session(12), session(13), session(14)
    space.sync()
    shutil.rmtree(space.state)
    space.sync()
    assert re.findall(r"(?m)^## (.*)", space.log()) == ["RECURRING: Run the importer with --dry-run"]


def test_quoted_memory_is_no_signal_and_what_memory_has_learnt_is_not_proposed(space):
    space.write({"n.md": f"- {RULE}\n"})
    for _ in range(5):
        Session(space).types(RULE)
    Session(space).types("Never deploy on a Friday.").writes("f.md", "Never deploy on a Friday.\n")
    Session(space).types("no, we use tabs, not spaces").writes("t.md", "Indent with tabs; spaces are not used.\n")
    space.sync()
    assert len(space.entry_ids()) == 2 and "“Always" not in space.log() and not proposals(space)


def test_accepted_signals_become_linked_lines_in_one_note_that_the_index_reaches(space):
    session = (
        Session(space).types(RULE).types("Remember that invoices go out on Mondays.").types("I prefer short replies.")
    )
    space.sync()
    session.path.unlink()
    shutil.rmtree(space.state)
    decide(space, "(?:linter|invoices)")
    decide(space, "short", "-")
    space.sync("--exclude", "index")

    lines = space.read(HOME).splitlines()
    assert lines.count("type: feedback") == 1 and space.read("MEMORY.md").count(f"({HOME})") == 1
    assert f"- The user said (2026-06-20): “{RULE}” [[2026-06-20 (shop)#^{space.entry_ids()[0]}|source]]" in lines
    assert "Mondays" in space.read(HOME) and "short" not in space.read(HOME)
    assert not space.sync()["cycle"] and not proposals(space)
    space.run("verify")
    space.run("undo")
    space.sync()
    assert not (space.memory / HOME).exists() and not proposals(space)


def test_a_correction_is_proposed_against_the_note_that_it_contradicts(space):
    Session(space).types("No, we use pnpm, not npm.")
    space.sync()
    assert proposals(space) == ["**Correct** in [[n (shop)]]: we use pnpm, not npm"]
    assert TOOLING in space.read("n.md")
    decide(space, "pnpm")
    space.sync()

    assert "“No, we use pnpm, not npm.”" in space.read("n.md") and "Install" not in space.read("n.md")
    assert "8001" in space.read("n.md") and "> - Install dependencies with `npm`." in space.log()
    assert not space.sync()["cycle"] and not proposals(space)
    space.run("verify")
    assert "superseded by" in {edge["relation"] for edge in space.json("lineage", "n.md")["edges"]}


@pytest.mark.parametrize(
    ("said", "noted", "opposed"),
    [
        ("the staging port is 8002", "The staging port is 8001.", True),
        ("the production port is 8002", "The staging port is 8001.", False),
        ("don't mock the database", "Mock the database in tests.", True),
        ("don't mock the database", "The database is Postgres.", False),
        ("you can push to main", "Never push to main.", True),
        ("use pnpm instead of npm", "Use pnpm, never npm.", False),
        (
            "use pnpm instead of npm",
            "The widget is published to npm under the company scope by the release job.",
            False,
        ),
        ("never push to main", "Never push to main.", False),
    ],
)
def test_what_contradicts(said, noted, opposed):
    assert bool(contradictions.opposition(contradictions.stance(said), contradictions.stance(noted))) == opposed


def test_proposals_are_few_and_a_rule_that_was_taken_back_is_not_among_them(space):
    session = Session(space).types("Remember to use yarn for installs.")
    for thing in ("invoices", "refunds", "coupons", "parcels", "reviews", "banners"):
        session.types(f"Never delete {thing}.")
    Session(space, "2026-06-22T10:00:00Z").types("Remember to use bun for installs, not yarn.")
    space.sync()
    assert len(space.entry_ids()) == 8 and len(proposals(space)) == 5
    assert not any("use yarn" in each for each in proposals(space))


def test_a_forgotten_signal_leaves_no_copy_and_is_not_read_again(space):
    session = Session(space).types("Remember that Quokka is moving to Perth.")
    space.sync()
    session.at = "2026-06-22T10:00:00Z"
    session.types("Remember that Quokka is moving to Perth.")
    space.sync("--include", "rescue")
    space.run("forget", space.entry_ids()[0], "--yes")
    assert "Quokka" not in space.everything_but_memory()
    shutil.rmtree(space.state)
    space.sync("--include", "rescue")
    assert "Quokka" not in space.everything_but_memory()
    space.sync()
    assert "Quokka" not in space.everything_but_memory()


@pytest.mark.parametrize("index", [None, note("- Quokka\n", private="true")])
def test_a_signal_needs_no_index_that_the_vault_may_hold(tmp_path, index):
    space = claude_space(tmp_path).write({"n.md": TOOLING} | ({"MEMORY.md": index} if index else {}))
    Session(space).types(RULE)
    space.sync()
    decide(space, "linter")
    space.sync()
    assert RULE in space.read(HOME) and not space.sync()["cycle"]
    assert space.read("MEMORY.md") == index if index else HOME in space.read("MEMORY.md")
    assert "Quokka" not in space.everything_but_memory()


def test_forgetting_an_accepted_signal_clears_the_vault_and_names_the_note_that_has_it(space):
    Session(space).types("No, we use quokkapm, not npm.").types("Never deploy on a Friday.")
    space.sync()
    said = space.entry_ids()
    decide(space, "")
    space.sync()
    assert "The user said" in space.read(HOME)
    for entry, path in zip(said, ("n.md", HOME), strict=True):
        notices = space.json("forget", entry, "--yes")["notices"]
        assert [(each["kind"], each["path"]) for each in notices] == [("not-forgotten", path)]
    space.sync()
    assert not re.search("quokkapm|Friday", space.everything_but_memory())
    space.run("verify")
