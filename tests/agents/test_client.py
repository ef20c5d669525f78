"""The real Claude Code client, before and after `init` and `connect`."""

import json
import re
from importlib.metadata import version
from pathlib import Path

import pytest
from client import Client, needs_client
from dreams import FINISHED, IMPORT, TIDIED
from machine import NOTES, fill, put
from unattended import until
from workspace import Workspace, short

from vaultdream import settings
from vaultdream.agents import claude
from vaultdream.setup import claude_code
from vaultdream.storage.background import Background
from vaultdream.storage.lock import is_held

CHECKOUT = Path(__file__).parents[2]
PLUGIN = CHECKOUT / "plugin"
RULE = "Never run migrations against the production ledger by hand."
FACT = "The staging gateway drops idle sockets after ninety seconds."


class User(Workspace):
    """Has Claude Code and a vault, and names no folder."""

    def __init__(self, root):
        super().__init__(root / "Docs (old) [1]")
        self.client, self.state = Client(root), settings.state_folder()
        self.memory = self.client.memory
        self.configure("semantic = false\n")

    def arguments(self, *args):
        return [*args, "--yes", *(["--vault", str(self.vault)] if args[0] == "init" else [])]

    def set_up(self, *parts):
        fill(self.memory, NOTES)
        put(claude.account_file(), {"projects": {str(self.client.project): {}}})
        self.run("init")
        if parts:
            self.run("connect", *parts)


@pytest.fixture
def user(tmp_path):
    yield User(tmp_path)
    files = Background(settings.state_folder())
    until(lambda: not files.asked() and not is_held(files.worker))


def results(api):
    """What the tools gave back."""
    blocks = [block for message in api.requests[-1]["messages"] for block in message["content"]]
    return json.dumps([each for each in blocks if isinstance(each, dict) and each["type"] == "tool_result"])


@needs_client
def test_a_rule_at_the_end_of_an_oversized_index_reaches_the_model_only_after_a_sync(user):
    stories = [f"- FIXED 2026-03-02: export {n} timed out, and was shipped in PR #{n}.\n" for n in range(230)]
    user.write({"MEMORY.md": f"## Done\n{''.join(stories)}\n## Rules\n- {RULE}\n"})
    before = user.client.session().sent
    assert "export 100 timed out" in before and RULE not in before
    (project,) = user.json("init")["projects"]  # The project is named from what the client itself wrote down.
    assert (project["name"], project["paths"]) == ("shop", [str(user.client.project)])
    assert RULE in user.client.session().sent and "export 100 timed out" in user.log()


@needs_client
@pytest.mark.parametrize("has_shell", [True, False], ids=["through a shell", "as on Windows"])
def test_a_note_that_the_client_writes_and_deletes_ends_in_the_log_through_the_hooks(user, monkeypatch, has_shell):
    monkeypatch.setattr(claude_code, "HAS_SHELL", has_shell)
    user.configure("semantic = false\ntranscripts = false\n")  # So only the hooks can have seen the note.
    user.set_up("hooks")
    note = user.memory / "gateway.md"
    first = user.client.session(calls=[("Write", {"file_path": str(note), "content": f"{FACT}\n"})])
    until(lambda: list(user.folder.glob("Topics/gateway*")))
    assert FACT not in user.log()
    second = user.client.session(calls=[("Bash", {"command": f"rm -- '{note}'"})], args=("--allowedTools", "Bash"))
    assert not note.exists()
    until(lambda: FACT in user.log())
    assert [(each.done.stdout, each.done.stderr) for each in (first, second)] == [("Done.\n", "")] * 2
    assert "hook success" not in first.sent


@needs_client
def test_the_agent_can_read_and_search_the_archive_once_connected_and_nothing_else_in_the_vault(user):
    user.set_up()
    diary = put(user.vault / "Diary.md", "Dear diary.")
    reads = [("Read", {"file_path": str(path)}) for path in (user.page("2026-06-11"), diary)]
    assert "Suspected the queue" not in results(user.client.session(calls=reads))
    user.run("connect", "permission", "mcp")
    got = results(user.client.session(calls=[*reads, ("mcp__vaultdream__search", {"query": "invoices"})]))
    assert "Suspected the queue" in got and "Archived text from shop" in got and "Dear diary" not in got


@needs_client
def test_the_plugin_is_valid_installs_and_works(user):
    for folder in (PLUGIN, CHECKOUT):
        assert "Validation passed" in user.client.run("plugin", "validate", "--strict", folder).done.stdout
    user.set_up()
    user.client.run("plugin", "marketplace", "add", CHECKOUT)
    user.client.run("plugin", "install", "vaultdream@vaultdream")
    assert claude.has_hooks()
    user.write({"gateway.md": f"{FACT}\n"})
    api = user.client.session("/vaultdream:reflect", [("mcp__plugin_vaultdream_vaultdream__checkout", {"prune": True})])
    assert "Answer vaultdream's waiting batches" in api.sent and "batch_id" in results(api)
    until(lambda: list(user.folder.glob("Topics/gateway*")))


@needs_client
def test_the_plugin_dreams_with_the_sessions_own_model_which_sees_a_large_batch_whole(user):
    user.set_up()
    user.client.run("plugin", "marketplace", "add", CHECKOUT)
    user.client.run("plugin", "install", "vaultdream@vaultdream")
    valves = "".join(
        f"- Valve {number} of the east wing feeds tank {number * 7}, through the blue pipe.\n" for number in range(2000)
    )
    user.write({"import.md": IMPORT, "valves.md": f"{valves}\n{FACT}\n"})

    def answer(api):
        return {"batch_id": re.search(r"b-[0-9a-f]{12}", results(api))[0], "answer": {"edits": [FINISHED]}}

    tool = "mcp__plugin_vaultdream_vaultdream__"
    calls = [(f"{tool}checkout", {"edit": True}), (f"{tool}commit", answer), ("Bash", {"command": "vaultdream sync"})]
    api = user.client.session("/vaultdream:dream", calls)
    assert FACT in results(api)
    assert short(user.read("import.md")) == TIDIED and "good laugh" in user.log()


@needs_client
@pytest.mark.parametrize(
    ("command", "shell"), [("preview", "sync --dry-run"), ("run", "sync --project shop"), ("status", "status")]
)
def test_a_slash_command_runs_without_asking_for_permission(user, command, shell):
    user.set_up()
    put(claude.settings_file(), {"disableAllHooks": True})
    calls = [("Bash", {"command": f"vaultdream {shell}"})]
    api = user.client.session(f"/vaultdream:{command}", calls, ("--plugin-dir", PLUGIN, "--strict-mcp-config"))
    assert "loads whole" in results(api)


@needs_client
def test_a_session_goes_on_when_the_program_of_a_hook_with_no_shell_is_gone(user, monkeypatch):
    monkeypatch.setattr(claude_code, "HAS_SHELL", False)
    monkeypatch.setattr(claude_code.program, "command", lambda: [str(user.root / "gone/vaultdream")])
    user.set_up("hooks")
    api = user.client.session()
    assert api.done.stdout == "Done.\n" and len(api.requests) == 1 and "gone/vaultdream" not in api.sent


def test_the_plugins_hooks_need_no_shell():
    hooks = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    assert set(hooks) == {"SessionStart", "Stop", "SessionEnd"}
    for (group,) in hooks.values():
        assert [(each["command"], each["args"]) for each in group["hooks"]] == [("vaultdream", ["hook"])]
    assert claude.read(PLUGIN / ".claude-plugin/plugin.json")["version"] == version("vaultdream")
