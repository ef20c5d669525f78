"""Under WSL, Obsidian is a Windows program. Scripts stand in for `wslpath` and `cmd.exe`."""

import pytest
from machine import Machine, put

from vaultdream.background.events import Events
from vaultdream.storage import wsl

pytestmark = pytest.mark.posix("shell scripts")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path, monkeypatch)
    (machine.home / ".config/obsidian/obsidian.json").unlink()
    drive = tmp_path / "mnt/c"
    machine.vault = drive / "Users/Zoë Ли/My Notes"
    (machine.vault / ".obsidian").mkdir(parents=True)
    vaults = {"a": {"path": r"C:\Users\Zoë Ли\My Notes", "ts": 1}, "b": {"path": r"Z:\Not mounted", "ts": 2}}
    put(drive / "Users/Zoë Ли/AppData/Roaming/obsidian/obsidian.json", {"vaults": vaults})
    answer = tmp_path / "answer"
    answer.write_bytes("APPDATA=C:\\Users\\Zoë Ли\\AppData\\Roaming\r\n".encode("utf-16-le"))
    put(drive / "Windows/System32/cmd.exe", f'#!/bin/sh\n/bin/cat "{answer}"\n').chmod(0o755)
    machine.stand_in(
        "wslpath", rf"""case "$2" in C:*) printf '%s\n' "{drive}${{2#C:}}" | /usr/bin/tr '\\' / ;; *) exit 1 ;; esac"""
    )
    monkeypatch.setenv("WSL_DISTRO_NAME", "Ubuntu")
    machine.add_project("shop")
    return machine


def test_init_finds_the_vault_that_windows_lists(machine):
    machine.run("init", "--yes")
    assert machine.state.projects()["shop"].vault == machine.vault


def test_init_asks_for_the_vault_if_windows_programs_cannot_run(machine):
    (machine.root / "mnt/c/Windows/System32/cmd.exe").chmod(0o644)
    assert "--vault" in machine.run("init", "--yes", code=2)


@pytest.mark.parametrize("kind", ["9p", "drvfs", "virtiofs"])
def test_only_folders_on_a_windows_drive_are_polled(tmp_path, monkeypatch, kind):
    pages, memory = tmp_path / "my drive/Notes", tmp_path / "my drive/linux/memory"
    pages.mkdir(parents=True), memory.mkdir(parents=True)
    drive = rf"{tmp_path}/my\040drive"
    mounts = f"/dev/sdc / ext4 rw 0 0\nC:\\134 {drive} {kind} rw,noatime 0 0\n/dev/sdd {drive}/linux ext4 rw 0 0\n"
    monkeypatch.setattr(wsl, "MOUNTS", put(tmp_path / "mounts", mounts))
    events = Events()
    events.follow({pages, memory})
    events.close()
    assert list(events.refused) == [pages]
