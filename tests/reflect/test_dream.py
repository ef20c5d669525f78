"""The `dream` command: what it sends, what it costs, and what the user has agreed to."""

import json

import pytest
from chat_server import ChatServer, completion
from client import Api, Client, needs_client
from dreams import FINISHED, IMPORT, TIDIED, checkout, commit, dream, edit, shown
from workspace import CRON, short, tree

from vaultdream.reflect import background_run
from vaultdream.storage.state import Target

APPLY = 'dream_edits = "apply"\nauto_reflect = false'


@pytest.fixture
def server():
    with ChatServer() as running:
        running.script = [completion({"edits": [FINISHED]})]
        yield running


def wings(number):
    """Return notes that have nothing to do with each other, and an index."""
    names = [f"wing{'abcdefgh'[at // 8]}{'aeioulmn'[at % 8]}" for at in range(number)]
    notes = {f"{name}.md": "".join(f"- The {name}{'x' * at} valve is blue.\n" for at in range(20)) for name in names}
    return notes | {"MEMORY.md": "".join(f"- [{name}]({name}.md) — valves\n" for name in names)}


def test_one_command_asks_syncs_and_says_what_changed_and_then_costs_nothing(space, server):
    space.write({"import.md": IMPORT}).configure(server.settings(APPLY))
    said = " ".join(space.run("dream").stdout.split())
    assert "import.md: Supplier import: a stray column was found" in said and "100 in, 20 out" in said
    assert short(space.read("import.md")) == TIDIED
    assert "none, since nothing was new" in space.run("dream").stdout and len(server.requests) == 1


def test_a_dry_run_says_what_would_be_sent_and_neither_sends_nor_writes(space, server):
    space.write({"import.md": IMPORT}).configure(server.settings(APPLY))
    before = tree(space.root)
    assert "would send about" in space.run("dream", "--dry-run").stdout
    assert "{7} Never run" in shown(space.json("dream", "--dry-run")["batches"][0])
    assert not server.requests and tree(space.root) == before


def test_with_no_runner_it_says_in_two_lines_how_to_get_one(space):
    said = space.write({"import.md": IMPORT}).run("dream", code=1).stderr.splitlines()
    assert len(said) == 2 and "/vaultdream:dream" in said[0] and "`runner`" in said[1]


def test_a_runner_that_was_set_up_without_consent_to_edits_only_proposes_them(space, server):
    space.write({"import.md": IMPORT}).configure(server.settings("auto_reflect = false"))
    assert 'set dream_edits = "apply"' in " ".join(space.run("dream").stdout.split())
    space.configure("")
    space.sync()
    assert space.read("import.md") == IMPORT and "stray column was found" in space.page("Review").read_text()
    space.configure(APPLY)
    space.sync()
    assert short(space.read("import.md")) == TIDIED


@pytest.mark.parametrize(("reply", "choice", "after"), [("y", "apply", TIDIED), ("n", "propose", IMPORT)])
def test_in_a_terminal_it_previews_the_edits_and_remembers_the_answer(space, server, monkeypatch, reply, choice, after):
    monkeypatch.setattr("vaultdream.cli.prompts.has_terminal", lambda: True)
    space.write({"import.md": IMPORT}).configure(server.settings("auto_reflect = false"))
    said = space.run("dream", stdin=f"{reply}\n").output
    assert said.index("good laugh") < said.index("Make these changes")
    assert short(space.read("import.md")) == after
    assert f'dream_edits = "{choice}"' in (space.state / "settings.toml").read_text()


def test_where_a_model_edits_the_rules_only_propose(space, server):
    space.with_cron().configure(server.settings(APPLY))
    assert len(space.sync()["proposals"]) == 1 and space.read("cron.md") == CRON


def test_rules_do_not_overrule_a_model_that_left_a_story_but_take_one_that_it_has_not_read(space):
    assert len(dream(space.with_cron())[1]) == 1 and space.read("cron.md") == CRON
    space.write({"mail.md": CRON.replace("Cron", "Mail").replace("invoices", "letters")}).sync()
    assert "|story]]" in space.read("mail.md") or "Happened before" in space.read("mail.md")


def test_a_background_run_edits_once_the_user_has_chosen(space, server, monkeypatch):
    space.write({"import.md": IMPORT} | wings(6)).configure(server.settings(APPLY))
    space.sync()
    for name, value in space.environment().items():
        monkeypatch.setenv(name, value)
    background_run.work(Target(space.project, space.vault, space.memory))
    space.sync()
    assert short(space.read("import.md")) == TIDIED and len(server.requests) == 1


def test_a_folder_over_the_budget_goes_in_parts_each_with_the_index_and_what_bears_on_it(space):
    notes = wings(24) | {"auth.md": "We use Sanctum for the API.\n", "zoo.md": "Sanctum gave way to Passport.\n"}
    space.write(notes).configure("dream_tokens = 3000")
    batches = list(iter(lambda: (batch := checkout(space))["batch_id"] and batch, None))
    texts = [shown(batch) for batch in batches]
    assert len(texts) > 2 and all("note: MEMORY.md" in text and len(text) < 3000 * 4 for text in texts)
    assert all(any(f"note: {name}" in text for text in texts) for name in notes)
    assert "We use Sanctum" in texts[-1]
    commit(space, batches[-1], edit("auth.md", 1, 1, "overtaken", "Passport replaced it", by="zoo.md:1"))
    space.sync()
    assert not (space.memory / "auth.md").exists() or "We use Sanctum" not in space.read("auth.md")


def test_a_later_run_sends_what_changed_and_what_relates_to_it(space):
    dream(space.write(wings(40) | {"auth.md": "We use Sanctum for the API.\n"}))
    assert not checkout(space)["batch_id"]
    text = shown(checkout(space.write({"zoo.md": "Sanctum gave way to Passport.\n"})))
    assert "gave way" in text and "{1} We use Sanctum" in text and "valve is blue" not in text


def test_recent_work_is_sent_once_more_when_it_may_be_edited(space):
    batch = checkout(space.write({"mail.md": "On 2026-06-23 we moved the relay.\n"}))
    assert "{-} (recent) On 2026" in shown(batch)
    commit(space, batch)
    assert not checkout(space)["batch_id"]
    space.now = "2026-07-05T12:00:00+00:00"
    assert "{1} On 2026" in shown(checkout(space))


def test_a_batch_tells_what_was_archived_before(space):
    space.with_cron().sync()
    space.write({"again.md": "The cron outage is back.\n"})
    assert "RESOLVED 2026-06-11: Cron outage" in checkout(space)["items"][0]["text"]


def test_an_answer_of_the_wrong_form_is_refused_and_can_be_given_again(space):
    batch = checkout(space.write({"import.md": IMPORT}))
    assert "refused" in space.run("reflect", "commit", batch["batch_id"], "-", stdin=json.dumps([]), code=1).stderr
    assert len(commit(space, batch, FINISHED)["ids"]) == 1


@needs_client
def test_claude_code_dreams_as_the_runner(space, monkeypatch):
    Client(space.root)
    space.write({"import.md": IMPORT}).configure(f'runner = "claude"\n{APPLY}')
    with Api([("StructuredOutput", {"edits": [FINISHED]})]) as api:
        for name, value in (api.environment() | {"TMPDIR": str(space.root / "tmp")}).items():
            monkeypatch.setenv(name, value)
        report = space.json("dream")
    assert short(space.read("import.md")) == TIDIED and report["tokens"]["in"] >= 11
