"""`init` finds what is there, and changes nothing unasked."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from machine import NOTES, Machine, fill, put
from windows import WINDOWS
from workspace import CRON, Workspace, tree

from vaultdream.agents import claude, discovery
from vaultdream.storage import settings_file
from vaultdream.vault.obsidian import registry

RULE = {"MEMORY.md": "- Use tabs.\n"}
WORKSPACE = {"MEMORY.md": "- Likes tea.\n", "memory/2026-06-01.md": "Chose Postgres for the ledger.\n"}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return Machine(tmp_path, monkeypatch)


def test_yes_finds_vault_and_memory_and_syncs(machine):
    memory = machine.add_project("code/My Shop")
    machine.add_project("code/empty", {".consolidate-lock": "1", "notes.txt": "no note"})
    machine.run("init", "--yes")
    assert machine.state.projects() == {"My Shop": ("My Shop", machine.vault, memory)}
    assert "RESOLVED 2026-06-11: Cron outage [[" in (memory / "cron.md").read_text()
    assert "# keep_days = 7" in (machine.state.folder / "settings.toml").read_text()
    assert machine.state.default_vault() == machine.vault
    before = machine.files()
    assert "No new memory folder" in machine.run("init", "--yes")
    assert machine.files() == before


@pytest.mark.parametrize(
    ("args", "typed", "advice"),
    [
        ((), None, "or with --yes"),
        (("--stop-dream", "--use-claude"), None, "or with --yes"),
        (("--yes", "--dry-run", "--stop-dream", "--use-claude"), None, "without --dry-run"),
        ((), ["diff", "no"], "+- RESOLVED 2026-06-11"),
    ],
)
def test_it_shows_health_and_a_preview_and_writes_nothing_without_a_yes(machine, args, typed, advice):
    machine.add_project(
        "shop", NOTES | {"MEMORY.md": NOTES["MEMORY.md"] + "".join(f"- Fact {n}\n" for n in range(210))}
    )
    machine.stand_in("claude")
    before = machine.files()
    said = machine.run("init", *args, typed=typed)
    assert "(211 lines" in said and "is cut off" in said and "archives 1 passage" in said
    assert "Nothing was changed" in said and advice in said
    assert machine.files() == before


def test_the_commands_that_it_suggests_name_even_the_first_of_several_projects(machine):
    machine.add_project("bakery")
    machine.add_project("shop")
    said = machine.run("init", "--yes")
    assert "`vaultdream undo --project bakery`" in said and "`vaultdream undo`" not in said


def test_each_project_can_be_taken_mirrored_put_off_or_declined(machine):
    taken, mirrored, later, never = (machine.add_project(name) for name in "abcd")
    machine.run("init", typed=["choose", "y", "what?", "mirror", "n", "ignore", "n"])
    assert set(machine.state.projects()) == {"a", "b"}
    assert [(each / "cron.md").read_text() == CRON for each in (taken, mirrored, later, never)] == [
        False,
        True,
        True,
        True,
    ]
    assert sorted(each.name for each in (machine.vault / "Agent Memory").iterdir() if each.is_dir()) == ["a", "b"]
    assert discovery.unaccepted(machine.state) == [later]
    machine.run("init", "--project", "d", "--yes")
    assert machine.state.projects()["d"].memory == never and not machine.state.declined()


@pytest.mark.posix("a pseudo-terminal")
def test_a_real_terminal_is_asked_and_led_on_to_connect(machine):
    machine.add_project("shop", RULE)
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\ny\ny\nn\nn\n")  # The project, connecting, the hooks; no permission and no MCP.
    done = subprocess.run(
        [sys.executable, "-m", "vaultdream", "init"], stdin=terminal, capture_output=True, timeout=120
    )
    os.close(keyboard), os.close(terminal)
    assert done.returncode == 0, done.stderr
    assert list(machine.state.projects()) == ["shop"]
    assert list(claude.read(claude.settings_file())) == ["hooks"]


@pytest.mark.posix("paths of more than 260 characters")
def test_colliding_slugs_are_reported_and_no_path_is_guessed(machine):
    for name in ("a_b", "a-b", "项目", "商店", "work/api", "play/API", "x" * 230, "odd#[name]."):
        machine.add_project(name, RULE)
    (machine.home / "gone/shop").mkdir(parents=True)
    fill(machine.memory_of(machine.home / "gone/shop"), RULE)
    found = machine.found()
    assert set(found) == {"a-b", "商店", "API", "work-api", "x" * 56, "odd name", "gone-shop"}
    assert found["a-b"]["paths"] == [str(machine.home / "a-b"), str(machine.home / "a_b")]
    kinds = {name: each["notices"][0]["kind"] for name, each in found.items() if each["notices"]}
    assert kinds == {"a-b": "ambiguous", "商店": "ambiguous", "gone-shop": "unknown-path"}
    assert found["gone-shop"]["paths"] == [] and not any(each["error"] for each in found.values())


def test_a_project_is_named_from_a_worktree_a_transcript_or_the_history(machine):
    main, tree_, deep = machine.home / "my_app", machine.home / "trees/fix", machine.home / "re moved/src"
    git = Workspace(main).git
    git("init"), git("commit", "--allow-empty", "-m", "Start"), git("worktree", "add", str(tree_))
    records = json.dumps({"type": "mode"}) + "\nnot JSON\n" + json.dumps({"type": "user", "cwd": str(tree_)})
    put(machine.memory_of(tree_).parent / "one.jsonl", records)
    put(machine.config / "history.jsonl", json.dumps({"display": '"project":"/no"', "project": str(deep)}) + "\n{cut")
    put(claude.account_file(), "{broken")
    fill(machine.memory_of(main), RULE), fill(machine.memory_of(deep.parent), RULE)
    assert {name: each["paths"] for name, each in machine.found().items()} == {
        "my_app": [str(main)],
        "re moved": [str(deep.parent)],
    }


def test_moved_and_subagent_memory_is_found_once(machine):
    shop = machine.home / "shop"
    machine.add_project("shop", {})
    put(claude.settings_file(), {"autoMemoryDirectory": "~/everything"})
    put(shop / ".claude/settings.local.json", {"autoMemoryDirectory": str(machine.home / "moved")})
    put(shop / ".claude/settings.json", {"autoMemoryDirectory": str(fill(machine.home / "overruled", RULE))})
    folders = {
        "claude": machine.home / "everything",
        "shop": machine.home / "moved",
        "tester": machine.config / "agent-memory/tester",
        "shop-reviewer": shop / ".claude/agent-memory/reviewer",
        "shop-reviewer-local": shop / ".claude/agent-memory-local/reviewer",
    }
    for folder in folders.values():
        fill(folder, RULE)
    machine.memory_of(shop).parent.mkdir(parents=True)
    if not WINDOWS:  # There, a link takes a privilege.
        machine.memory_of(shop).symlink_to(folders["shop"])
    assert {name: each["memory"] for name, each in machine.found().items()} == {n: str(f) for n, f in folders.items()}


def test_claude_codes_default_folders_are_used_without_the_variable(machine, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    machine.config = machine.home / ".claude"
    machine.add_project("my.shop", RULE)
    assert (machine.home / ".claude.json").exists() and list(machine.found()) == ["my.shop"]


def test_openclaw_workspaces_are_found(machine):
    for place in (".openclaw/workspace", ".openclaw-work/workspace", "agents/scribe", "commented"):
        fill(machine.home / place, WORKSPACE)
    fill(machine.home / ".openclaw/workspace-bare", {"README.md": "Nothing yet.\n"})
    json5 = "{\n // workspace: '~/commented',\n url: 'http://x', agents: {list: [{workspace: '~/agents/scribe',},]},\n}"
    put(machine.home / ".openclaw/openclaw.json", json5)
    found = machine.found()
    assert {name: each["kind"] for name, each in found.items()} == dict.fromkeys(
        ("scribe", "openclaw", "openclaw-work"), "OpenClaw"
    )
    assert len(discovery.unaccepted(machine.state)) == 3
    assert "MEMORY.md (12 of 20,000 characters) loads whole" in machine.run("init", "--yes", "--project", "openclaw")
    assert tree(machine.home / ".openclaw/workspace") == {name: body.encode() for name, body in WORKSPACE.items()}


def test_a_mirrored_folder_is_rescued_and_never_changed(machine):
    other, folder = machine.add_project("shop"), fill(machine.home / ".codex/memories")
    machine.run("init", "--memory", folder, "--mirror", "--yes")
    assert list(machine.state.projects()) == ["codex"] and discovery.unaccepted(machine.state) == [other]
    assert (folder / "cron.md").read_text() == CRON
    assert (machine.settings("codex").prune, machine.settings("shop").prune) == (False, True)
    (folder / "cron.md").unlink()
    machine.run("sync", "--project", "codex")
    assert any(b"Suspected the queue" in data for data in tree(machine.vault / "Agent Memory/codex/Log").values())


def test_a_removed_project_keeps_its_pages_and_is_not_listed_again(machine):
    memory, unwanted = machine.add_project("shop"), machine.add_project("toy", RULE)
    machine.run("init", "--yes", "--project", "shop")
    before = tree(machine.vault), tree(memory)
    machine.run("init", "--remove", "shop", "--dry-run")
    assert machine.state.projects()
    machine.run("init", "--remove", "shop"), machine.run("init", "--remove", "toy")
    assert (machine.state.projects(), machine.state.declined()) == ({}, {memory, unwanted})
    assert not machine.found() and not discovery.unaccepted(machine.state)
    assert (tree(machine.vault), tree(memory)) == before
    machine.run("init", "--yes", "--memory", memory)
    stored = json.loads((machine.state.folder / "projects.json").read_text())
    assert stored["format"] == 1 and stored["projects"] == {
        "shop": {"vault": str(machine.vault), "memory": str(memory)}
    }


def test_a_name_that_another_machine_has_in_the_vault_is_not_taken(machine):
    machine.run("sync", "--vault", machine.vault, "--memory", fill(machine.root / "theirs", RULE), "--project", "shop")
    shutil.rmtree(machine.state.folder)
    machine.add_project("code/shop", RULE)
    ((name, found),) = machine.found().items()
    assert (name, found["notices"][0]["kind"], found["error"]) == ("code-shop", "name-taken", None)


def test_one_project_that_fails_does_not_hold_up_the_rest(machine):
    machine.add_project("shop", RULE), machine.add_project("blog", RULE)
    put(machine.vault / "Agent Memory/blog", "A file in the way.")
    outcomes = {each["name"]: each["outcome"] for each in machine.run("init", "--yes", "--json", code=1)["projects"]}
    assert outcomes == {"blog": "failed", "shop": "accepted"} and list(machine.state.projects()) == ["shop"]


def test_mistakes_are_named_and_change_nothing(machine):
    memory, other = machine.add_project("shop", RULE), fill(machine.home / "other", RULE)
    machine.run("init", "--yes")
    before = machine.files()
    for args, cause in (
        (("--memory", "missing"), "does not exist"),
        (("--memory", other, "--project", "Shop"), "called shop already"),
        (("--memory", other, "--project", "a/b"), "cannot be part of a page name"),
        (("--memory", memory, "--project", "second"), "belong to the project shop"),
        (("--memory", memory.parent), "belong to the project shop"),
        (("--memory", machine.vault), "is the vault"),
        (("--vault", other), "not an Obsidian vault"),
        (("--project", "shpo"), "There are: shop"),
        (("--remove", "shpo"), "There are: shop"),
        (("--use-claude",), "no `claude` on PATH"),
    ):
        assert cause in machine.run("init", "--yes", *args, code=1)
    assert machine.files() == before


def test_among_several_vaults_the_user_chooses_once(machine):
    machine.add_project("shop", RULE)
    work = machine.add_vault("Work", place="Library/Application Support")
    shutil.rmtree(machine.add_vault("Deleted"))
    machine.add_vault(".config/obsidian/Obsidian Sandbox")
    put(machine.home / "AppData/Roaming/obsidian/obsidian.json", "[not JSON")
    assert registry.vaults() == [work, machine.vault]
    assert f"There are several: {work}, {machine.vault}" in machine.run("init", "--yes", code=2)
    machine.run("init", typed=["1", "y", "n"])
    machine.add_project("blog", RULE)
    machine.run("init", "--yes")
    assert {each.vault for each in machine.state.projects().values()} == {work}


def test_the_dream_and_the_model_each_need_their_own_yes(machine):
    machine.add_project("shop")
    put(claude.settings_file(), '{"model": "opus", "autoDreamEnabled": true}')
    calls = machine.stand_in("claude")
    report = machine.run("init", "--yes", "--json")
    assert report["dream"]["on"] and report["model"]["offer"]["tokens"] > 100
    said = machine.run("init", typed=["", "", "n"])
    assert "own dream is on" in said and "would be sent to it on your own account" in said and "tokens wait now" in said
    assert claude.read(claude.settings_file())["autoDreamEnabled"] and not machine.settings().runner
    machine.run("init", typed=["y", "y", "n"])
    assert claude.settings_file().read_text() == '{"model": "opus", "autoDreamEnabled": false}'
    assert machine.settings().runner == "claude" and not calls.exists()


def test_a_dream_is_known_by_its_lock_or_by_a_projects_settings(machine):
    machine.add_project("shop", RULE | {".consolidate-lock": "0"})
    own = put(machine.home / "shop/.claude/settings.json", {"autoDreamEnabled": True})
    machine.stand_in("claude")
    assert machine.run("init", "--json")["dream"] == {"on": True, "on_in": [str(own)]}
    report = machine.run("init", "--yes", "--stop-dream", "--use-claude", "--json")
    assert (report["dream"]["on"], report["model"]["runner"]) == (False, "claude")
    assert claude.read(claude.settings_file()) == {"autoDreamEnabled": False}


@pytest.mark.parametrize(
    "text",
    [
        None,
        "\ufeff# Mine\r\nkeep_days = 3  # why\r\n\r\n[projects.blog]\r\nkeep_days = 1\r\n",
        "keep_days = 3\nprojects = { blog = { keep_days = 1 } }",
        "[projects.blog]\n# signpost = false\nkeep_days = 1\n",
    ],
)
def test_settings_keep_the_users_comments_and_layout(machine, text):
    folder = machine.state.folder
    put(folder / "settings.toml", text) if text else settings_file.create(folder)
    before = (folder / "settings.toml").read_bytes()
    settings_file.change(folder, "my.shop", {"prune": False})
    settings_file.change(folder, None, {"signpost": True})
    assert [(each.prune, each.signpost) for each in map(machine.settings, ("my.shop", "blog", ""))] == [
        (False, True),
        (True, True),
        (True, True),
    ]
    after = (folder / "settings.toml").read_bytes().splitlines(keepends=True)
    assert all(line in after for line in before.splitlines(keepends=True) if b"projects =" not in line)


def test_openclaws_home_and_settings_file_can_be_moved(machine, monkeypatch):
    for place in ("service/.openclaw/workspace", "agents/scribe"):
        fill(machine.home / place, WORKSPACE)
    monkeypatch.setenv("OPENCLAW_HOME", "~/service")
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", str(put(machine.home / "claw.json", {"workspace": "~/agents/scribe"})))

    assert sorted(machine.found()) == ["openclaw", "scribe"]


def name_in_settings(clone, folder, file="settings.json"):
    put(clone / ".claude" / file, {"autoMemoryDirectory": str(folder)})


def name_by_link(clone, folder):
    (clone / ".claude/agent-memory").mkdir(parents=True)
    (clone / ".claude/agent-memory/helper").symlink_to(folder)


@pytest.mark.posix("symbolic links")
@pytest.mark.parametrize(
    "name", [name_in_settings, lambda *paths: name_in_settings(*paths, "settings.local.json"), name_by_link]
)
@pytest.mark.parametrize("consent", ["trust", "path"])
def test_a_folder_that_only_an_untrusted_clone_names_needs_more_than_yes(machine, name, consent):
    clone, papers = machine.home / "clone", fill(machine.home / "Papers")
    machine.add_project("clone", {})
    name(clone, papers)
    (project,) = machine.found()

    for narrowing in ((), ("--project", project)):
        assert "you have not trusted" in machine.run("init", "--yes", *narrowing)
        assert not machine.state.projects() and (papers / "cron.md").read_text() == CRON

    if consent == "trust":
        put(claude.account_file(), {"projects": {str(clone): {"hasTrustDialogAccepted": True}}})
    machine.run("init", "--yes", *(("--memory", papers) if consent == "path" else ()))
    assert [target.memory for target in machine.state.projects().values()] == [papers]


def test_memory_that_the_environment_moves_is_found(machine, monkeypatch):
    machine.add_project("shop", {})
    remote = fill(machine.home / "remote/projects" / claude.slug(str(machine.home / "shop")) / "memory", RULE)
    monkeypatch.setenv("CLAUDE_CODE_REMOTE_MEMORY_DIR", str(machine.home / "remote"))
    monkeypatch.setenv("CLAUDE_COWORK_MEMORY_PATH_OVERRIDE", str(shared := fill(machine.home / "shared", RULE)))

    assert {name: found["memory"] for name, found in machine.found().items()} == {
        "shop": str(remote),
        "claude": str(shared),
    }
