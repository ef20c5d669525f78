"""`connect` adds to other programs' files, and takes out exactly what it added."""

import json
import os
import plistlib
import shlex
import shutil
import subprocess
import sys
from pathlib import Path, PurePosixPath, PureWindowsPath
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from machine import Machine, put
from windows import WINDOWS

from vaultdream.agents import claude
from vaultdream.cli import prompts
from vaultdream.setup import claude_code, json_text, program, service
from vaultdream.storage import others_files
from vaultdream.storage.background import Background
from vaultdream.storage.lock import attempt

ANALYZE = shutil.which("systemd-analyze")
needs_systemd = pytest.mark.skipif(
    not ANALYZE and not (os.environ.get("CI") and sys.platform == "linux"), reason="needs systemd-analyze"
)
ODD = "my 100%h $HOME & <é>"
KEY = "sk-ant-api03-" + "aB3dE6gH9" * 5
THEIRS = {
    "model": "opus",
    "hooks": {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}]},
    "permissions": {"allow": ["Bash(ls)"], "deny": []},
    "env": {"ANTHROPIC_API_KEY": KEY, "GREETING": "héllo"},
}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path, monkeypatch)
    machine.run("init", "--yes")
    return machine


def outcomes(report):
    return {each["part"]: each["outcome"] for each in report["parts"]}


def installed_at(monkeypatch, path, script="exit 0"):
    put(path, f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setattr(sys, "argv", [str(path)])
    return path


@pytest.mark.parametrize(
    "text",
    [
        None,
        "{}",
        '{"hooks": {"Stop": []}, "permissions": {}}\n',
        json.dumps(THEIRS),
        json.dumps(THEIRS, indent="\t", ensure_ascii=False) + "\n\n",
        "\ufeff" + json.dumps(THEIRS, indent=4).replace("\n", "\r\n"),
        '{ "n" : 1.50, "n":1e3 ,\n  "permissions": { "allow": [ "mcp__vaultdream__read" ] } }',
    ],
    ids=["missing", "empty", "empty parts", "one line", "tabs", "windows", "by hand"],
)
def test_connecting_twice_is_once_and_removing_gives_back_every_byte(machine, text):
    if text:
        put(claude.settings_file(), text)
    before = machine.files()
    assert set(outcomes(machine.run("connect", "--yes", "--json")).values()) == {"installed"}
    settings, connected = claude.read(claude.settings_file()), machine.files()
    folder = f"/{machine.vault.drive[0].lower()}{machine.vault.as_posix()[2:]}" if WINDOWS else machine.vault
    assert claude.has_hooks() and set(settings["hooks"]) == {"SessionStart", "Stop", "SessionEnd"}
    assert f"Read(/{folder}/Agent Memory/**)" in settings["permissions"]["allow"]
    assert claude.read(claude.account_file())["mcpServers"]["vaultdream"]["args"][-1] == "mcp"
    assert machine.settings().signpost
    assert set(outcomes(machine.run("connect", "--yes", "--json")).values()) == {"unchanged"}
    assert machine.files() == connected
    machine.run("connect", "--remove", "--yes")
    left = {name: data for name, data in machine.files().items() if others_files.BACKUP not in name}
    assert left.pop("state/connections.json") and left == before and not claude.has_hooks()


@pytest.mark.posix("file modes")
def test_the_diff_comes_first_with_no_key_in_it_and_a_backup_is_kept(machine):
    file = put(claude.settings_file(), json.dumps(THEIRS))
    before = machine.files()
    for args, typed in ((["--dry-run", "--yes"], None), ([], None), ([], ["n", "n", "n"])):
        said = machine.run("connect", *args, typed=typed)
        assert '"SessionEnd"' in said and "+signpost = true" in said and KEY not in said
        assert machine.files() == before
    (backup,) = machine.run("connect", "--yes", "--json")["backups"]
    assert (file.parent / backup).read_text() == json.dumps(THEIRS) and (
        file.parent / backup
    ).stat().st_mode & 0o77 == 0
    assert not [
        name for name, data in machine.files().items() if KEY.encode() in data and not name.startswith("claude/")
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{\n  // mine\n  "model": "opus"\n}', "not valid JSON (line 2"),
        (b'{"mcpServers": {},}', "not valid JSON (line 1"),
        (b'{"a": NaN}', "NaN is not JSON"),
        (b"[]", "does not hold a JSON object"),
        (b'{"mcpServers": []}', '"mcpServers" that is not an object'),
        ("{}".encode("utf-16"), "has to be UTF-8"),
    ],
)
def test_a_file_that_cannot_be_trusted_stops_every_part(machine, data, cause):
    put(claude.account_file(), "").write_bytes(data)
    before = machine.files()
    said = machine.run("connect", "--yes", code=1)
    assert str(claude.account_file()) in said and cause in said and machine.files() == before


@pytest.mark.posix("file modes")
def test_what_others_write_meanwhile_or_afterwards_stays(machine, monkeypatch):
    real = put(machine.home / "dotfiles/settings.json", {"model": "opus"})
    real.chmod(0o640)
    machine.config.mkdir()
    claude.settings_file().symlink_to(real)
    monkeypatch.setattr(prompts, "confirm", lambda *_, **__: put(real, {"model": "haiku"}))
    machine.run("connect", "hooks", typed=[])
    settings = claude.read(real)
    by_hand = {"type": "command", "command": "nice vaultdream hook"}
    settings["hooks"]["Stop"][0]["hooks"].append(by_hand)
    put(real, settings)
    machine.run("connect", "--remove", "--yes")
    assert claude.read(real) == {"model": "haiku", "hooks": {"Stop": [{"hooks": [by_hand]}]}}
    assert claude.settings_file().is_symlink() and real.stat().st_mode & 0o777 == 0o640


def test_removal_needs_no_receipt(machine):
    put(claude.settings_file(), THEIRS)
    machine.run("connect", "--yes")
    put(machine.state.folder / "connections.json", "damaged")
    machine.run("connect", "--remove", "--yes")
    assert claude.read(claude.settings_file()) == THEIRS


@pytest.mark.posix("shell scripts")
def test_connecting_again_follows_a_move_of_the_program_or_the_vault(machine, monkeypatch):
    machine.run("connect", "--yes")
    moved = installed_at(monkeypatch, machine.root / "new/vaultdream")
    machine.run("init", "--yes", "--vault", machine.add_vault("Work [2026]"))
    machine.run("connect", "--yes")
    settings = claude.read(claude.settings_file())
    ((group,),) = [settings["hooks"]["Stop"]]
    assert f" {moved} hook" in group["hooks"][0]["command"]
    assert [rule for rule in settings["permissions"]["allow"] if rule.startswith("Read")] == [
        rf"Read(/{machine.home}/Work \[2026\]/Agent Memory/**)"
    ]
    assert claude_code.read_rule(PureWindowsPath(r"C:\Users\me\My Vault")) == "Read(//c/Users/me/My Vault/**)"


@pytest.mark.posix("shell scripts")
def test_a_hook_gets_its_folders_and_is_silent_when_the_program_fails_or_is_gone(machine, monkeypatch):
    seen, home = machine.root / "seen", machine.root / f"{ODD} 'state'"
    script = f'echo "$1|$VAULTDREAM_HOME|$CLAUDE_CONFIG_DIR" > {seen}; echo Usage >&2; exit 2'
    path = installed_at(monkeypatch, machine.root / f"{ODD}'s/vaultdream", script)
    monkeypatch.setenv("VAULTDREAM_HOME", home.name)
    machine.run("connect", "hooks", "mcp", "--yes")
    command = claude.read(claude.settings_file())["hooks"]["Stop"][0]["hooks"][0]["command"]
    for _ in range(2):
        done = subprocess.run(command, shell=True, env={}, capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
        path.unlink(missing_ok=True)
    assert seen.read_text() == f"hook|{home}|{machine.config}\n" and claude.has_hooks()
    assert claude.read(claude.account_file())["mcpServers"]["vaultdream"]["env"]["VAULTDREAM_HOME"] == str(home)


def test_with_no_shell_a_hook_gets_its_folders_as_arguments(machine, monkeypatch):
    monkeypatch.setattr(claude_code, "HAS_SHELL", False)
    home = machine.root / "100% it's a=b & é"
    monkeypatch.setenv("VAULTDREAM_HOME", str(home))
    machine.run("init", "--yes")
    machine.run("connect", "hooks", "--yes")
    (handler,) = claude.read(claude.settings_file())["hooks"]["Stop"][0]["hooks"]
    monkeypatch.delenv("VAULTDREAM_HOME")

    with attempt(Background(home).worker):  # No worker starts, so the request stays.
        done = subprocess.run([handler["command"], *handler["args"]], input=b"{}", capture_output=True)

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert Background(home).asked() == ["capture"] and claude.has_hooks()


@pytest.mark.parametrize("upgrades", [False, True])
def test_hooks_for_git_bash_are_upgraded_or_removed_and_those_by_hand_stay(machine, monkeypatch, upgrades):
    monkeypatch.setattr(claude_code, "HAS_SHELL", False)
    released = "VAULTDREAM_HOME='C:\\my state' 'C:/My Tools/vaultdream.exe' hook 2>/dev/null || true"
    hooks = {event: [{"hooks": [{"type": "command", "command": released}]}] for event in claude_code.EVENTS}
    by_hand = {"hooks": [{"type": "command", "command": "vaultdream", "args": ["hook"]}]}
    hooks["Stop"].insert(0, by_hand)
    put(claude.settings_file(), {"hooks": hooks})

    if upgrades:
        machine.run("connect", "hooks", "--yes")
        hooks = claude.read(claude.settings_file())["hooks"]
        assert [len(groups) for groups in hooks.values()] == [1, 2, 1] and "/dev/null" not in str(hooks)
        assert outcomes(machine.run("connect", "hooks", "--yes", "--json")) == {"hooks": "unchanged"}
    machine.run("connect", "--remove", "--yes")

    assert [group for groups in claude.read(claude.settings_file())["hooks"].values() for group in groups] == [by_hand]


def test_nothing_is_installed_twice_beside_the_plugin(machine):
    put(claude.settings_file(), {"enabledPlugins": {"vaultdream@vaultdream": True}})
    assert "plugin brings the hooks" in machine.run("connect", "hooks", "mcp", "--yes")
    settings = claude.read(claude.settings_file())
    assert claude.has_hooks() and "hooks" not in settings and not claude.account_file().exists()
    assert (
        "mcp__plugin_vaultdream_vaultdream__search" in settings["permissions"]["allow"] and machine.settings().signpost
    )
    put(claude.settings_file(), settings | {"disableAllHooks": True})
    assert not claude.has_hooks()


@pytest.mark.parametrize(
    ("platform", "manager", "file", "start", "stop"),
    [
        ("linux", "systemctl", "home/.config/systemd/user/vaultdream.service", "--user enable --now", "--user disable"),
        ("darwin", "launchctl", "home/Library/LaunchAgents/vaultdream.watch.plist", "bootstrap gui/", "bootout gui/"),
        ("win32", "schtasks", "state/vaultdream-task.xml", "/Create /TN vaultdream /XML", "/Delete /TN vaultdream"),
    ],
)
@pytest.mark.posix("shell scripts")
def test_the_service_is_started_once_and_stopped(machine, monkeypatch, platform, manager, file, start, stop):
    monkeypatch.setattr(service, "PLATFORM", platform)
    calls, before = machine.stand_in(manager), machine.files()
    assert start in machine.run("connect", "service", "--dry-run") and not calls.exists()
    machine.run("connect", "service", "--yes"), machine.run("connect", "service", "--yes")
    assert calls.read_text().count(start) == 1 and stop not in calls.read_text() and file in machine.files()
    machine.run("connect", "service", "--remove", "--yes")
    assert stop in calls.read_text() and machine.files() == before


@pytest.mark.posix("shell scripts")
def test_a_service_that_cannot_start_is_taken_back(machine, monkeypatch):
    monkeypatch.setattr(service, "PLATFORM", "linux")
    before = machine.files()
    assert "no systemctl on PATH" in machine.run("connect", "service", "--yes", code=1)
    machine.stand_in("systemctl", "echo 'Failed to connect to bus' >&2; exit 1")
    assert "Failed to connect to bus" in machine.run("connect", "service", "--yes", code=1)
    assert machine.files() == before


@needs_systemd
@pytest.mark.parametrize("folder", ["my 100%h & <é>", f'{ODD} "it\'s" \\'])
def test_systemd_accepts_the_unit_and_reads_back_its_paths(machine, monkeypatch, folder):
    path = installed_at(monkeypatch, machine.root / folder / "vaultdream")
    monkeypatch.setenv("VAULTDREAM_HOME", str(machine.root / folder))
    machine.stand_in("systemctl")
    machine.run("connect", "service", "--yes")
    unit = machine.home / ".config/systemd/user/vaultdream.service"

    def verify(**more):  # It reads unit files, and talks to no running systemd.
        environment = os.environ | {"XDG_RUNTIME_DIR": str(machine.root)} | more
        return subprocess.run(
            [ANALYZE, "--user", "verify", unit], env=environment, capture_output=True, encoding="utf-8"
        )

    done = verify()
    assert done.returncode == 0 and "vaultdream" not in done.stdout + done.stderr, done.stderr
    parsed = verify(SYSTEMD_LOG_LEVEL="debug").stdout
    assert f"Environment: VAULTDREAM_HOME={machine.root / folder}\n" in parsed
    words = shlex.split(parsed.partition("Command Line: ")[2].partition("\n")[0].replace("\\$\\$", "$"))
    assert words[-2:] == [str(path), "watch"]
    unit.write_text(unit.read_text().replace('ExecStart="', 'ExecStart="/missing'))
    assert verify().returncode != 0


def test_launchd_gets_each_path_as_it_is():
    command, environment = [f"/Users/{ODD}/vaultdream", "watch"], {"VAULTDREAM_HOME": f'/{ODD}"'}
    job = plistlib.loads(service.property_list(command, environment, PurePosixPath(f"/{ODD}/log")))
    assert (job["ProgramArguments"], job["EnvironmentVariables"]) == (command, environment)
    assert job["StandardErrorPath"] == f"/{ODD}/log"


@pytest.mark.posix("shell scripts")
def test_the_launchd_job_may_download_from_icloud_and_finds_its_log_and_the_runner(machine, monkeypatch):
    monkeypatch.setattr(service, "PLATFORM", "darwin")
    runner = put(machine.home / "tools/ask-model", "#!/bin/sh\n")
    runner.chmod(0o755), machine.stand_in("launchctl")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{runner.parent}")
    put(machine.state.folder / "settings.toml", 'runner = "command"\nrunner_command = ["ask-model"]\n')

    machine.run("connect", "service", "--yes")

    job = plistlib.loads((machine.home / "Library/LaunchAgents/vaultdream.watch.plist").read_bytes())
    assert job["MaterializeDatalessFiles"] is True
    assert Path(job["StandardErrorPath"]).parent.stat().st_mode & 0o777 == 0o700
    assert shutil.which("ask-model", path=job["EnvironmentVariables"]["PATH"]) == str(runner)


def test_a_windows_task_hands_its_folders_to_the_watcher(tmp_path):
    python, home = r"C:\Program Files\A & B\pythonw.exe", rf"C:\Users\%TEMP% it's {ODD}\new"
    task = ElementTree.fromstring(service.task(python, {"VAULTDREAM_HOME": home}, r"PC\me", tmp_path / "log"))
    arguments = task.findtext(".//{*}Arguments")
    assert task.findtext(".//{*}Command") == f'"{python}"' and "%" not in arguments and arguments.count('"') == 2
    flags, code, _ = arguments.split('"')
    stand_in = (
        "import os\ndef main(args): open('seen', 'wb').write(f'{args} {os.environ[\"VAULTDREAM_HOME\"]}'.encode())"
    )
    put(tmp_path / "path/vaultdream/cli.py", stand_in), put(tmp_path / "path/vaultdream/__init__.py", "")
    subprocess.run([sys.executable, "-S", *flags.split(), code], env=os.environ | {"PYTHONPATH": "path"}, check=True)
    assert (tmp_path / "seen").read_text() == f"['watch'] {home}"


def test_a_windows_task_is_started_again_and_logs_why_it_ended(space):
    space.with_cron().sync()
    files = Background(space.state)
    task = ElementTree.fromstring(service.task(sys.executable, {}, "me", files.log))
    assert task.findtext(".//{*}TimeTrigger/{*}Repetition/{*}Interval") == "PT5M"
    assert task.findtext(".//{*}MultipleInstancesPolicy") == "IgnoreNew"
    flags, code, _ = task.findtext(".//{*}Arguments").split('"')
    files.note("An earlier line.")

    with attempt(files.watcher):
        ended = subprocess.run([sys.executable, *flags.split(), code], capture_output=True)

    earlier, last = files.log.read_text().splitlines()
    assert ended.returncode == 1 and "An earlier line." in earlier and "A watcher is already running" in last


def test_without_a_script_the_module_is_run(monkeypatch, tmp_path):
    monkeypatch.setattr(program.sysconfig, "get_path", lambda _: str(tmp_path))
    put(tmp_path / "vaultdream/__main__.py", "print('the project of the same name')")
    assert "version" in subprocess.run([*program.command(), "--version"], capture_output=True, encoding="utf-8").stdout
    assert claude.is_our_hook(claude_code.hook_handler(program.command(), {}))


LEAVES = st.none() | st.booleans() | st.integers(0, 1) | st.text('a",\\é}\n', max_size=3)
KEYS = st.sampled_from(["a", "b", '"', ""])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=8)


@given(st.dictionaries(KEYS, VALUES), st.dictionaries(KEYS, VALUES), st.sampled_from([None, 0, 2, "\t"]))
def test_any_json_can_be_given_any_value(old, new, indent):
    written = json.loads(json_text.rewritten(json.dumps(old, indent=indent), new))
    assert json.dumps(written, sort_keys=True) == json.dumps(new, sort_keys=True)


@pytest.mark.posix("shell scripts")
def test_the_service_finds_the_users_runner_and_lets_a_cycle_finish(machine, monkeypatch):
    tools = machine.home / "tools"
    put(tools / "ask-model", "#!/bin/sh\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{tools}")
    monkeypatch.setattr(service, "PLATFORM", "linux")
    put(machine.state.folder / "settings.toml", '[projects.shop]\nrunner = "command"\nrunner_command = ["ask-model"]\n')

    unit = service.step(remove=False).rewrites[0].after.decode()

    assert f":{tools}:" in unit and "\nKillMode=mixed\n" in unit
