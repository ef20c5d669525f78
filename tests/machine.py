"""A user's machine in a scratch folder: Obsidian's list of vaults, Claude Code's files, and programs on PATH."""

import json
import os
import shutil
from pathlib import Path

from click.testing import CliRunner
from windows import WINDOWS
from workspace import CRON, tree

from vaultdream import settings
from vaultdream.agents import claude
from vaultdream.cli import main, prompts
from vaultdream.storage.state import State

NOTES = {"MEMORY.md": "- [Cron](cron.md) — scheduled jobs\n", "cron.md": CRON}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=2)).encode())
    return path


def fill(folder, notes=NOTES):
    for name, body in notes.items():
        put(folder / name, body)
    return folder


class Machine:
    """PATH holds git and stand-ins alone, so no test reaches a real service manager or a real Claude Code."""

    def __init__(self, root, monkeypatch):
        self.root, self.home, self.monkeypatch = root, Path.home(), monkeypatch
        self.config, self.state = claude.config_folder(), State(settings.state_folder())
        self.programs = root / "bin"
        self.programs.mkdir()
        folders, git = [self.programs], shutil.which("git")
        if git and WINDOWS:  # There, git runs only from its own folder.
            folders.append(Path(git).parent)
        elif git:
            (self.programs / "git").symlink_to(git)
        monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
        self.vault = self.add_vault("Notes")

    def add_vault(self, name, place=".config"):
        (self.home / name / ".obsidian").mkdir(parents=True)
        file = self.home / place / "obsidian/obsidian.json"
        known = claude.read(file).get("vaults", {})
        put(file, {"vaults": known | {name: {"path": str(self.home / name), "ts": len(known)}}})
        return self.home / name

    def add_project(self, name, notes=NOTES):
        """Returns its memory folder."""
        root = self.home / name
        root.mkdir(parents=True, exist_ok=True)
        known = claude.read(claude.account_file()).get("projects", {})
        put(claude.account_file(), {"projects": known | {str(root): {}}})
        return fill(self.memory_of(root), notes)

    def memory_of(self, root):
        return self.config / "projects" / claude.slug(str(root)) / "memory"

    def stand_in(self, name, script=""):
        """Returns the file in which it lists its calls. Only a test that needs a POSIX shell may give a `script`."""
        calls = self.programs / f"{name}.calls"
        if WINDOWS:
            put(self.programs / f"{name}.cmd", f'@>> "{calls}" echo %*\r\n')
            return calls
        put(self.programs / name, f'#!/bin/sh\necho "$*" >> "{calls}"\n{script}\n').chmod(0o755)
        return calls

    def run(self, *args, code=0, typed=None):
        self.monkeypatch.setattr(prompts, "has_terminal", lambda: typed is not None)
        keys = "".join(f"{each}\n" for each in typed or ())
        result = CliRunner().invoke(main, [*map(os.fspath, args)], input=keys, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return " ".join(result.output.split()) if "--json" not in args else json.loads(result.stdout)

    def found(self, *args):
        return {each["name"]: each for each in self.run("init", "--dry-run", "--json", *args)["projects"]}

    def settings(self, project=""):
        return settings.load(settings.config_folder(), project)

    def files(self):
        return {name: data for name, data in tree(self.root).items() if not name.startswith("bin/")}
