"""An invented project in a real git repository, with a memory folder beside it."""

import json
import os
import subprocess

from click.testing import CliRunner
from windows import require_git
from workspace import text

from vaultdream.cli import main


class Codebase:
    def __init__(self, root, memory):
        self.root, self.memory = root, memory

    @classmethod
    def new(cls, folder):
        made = cls(folder / "ferry", folder / "memory")
        made.root.mkdir()
        made.memory.mkdir()
        made.git("init", "-q", "-b", "main")
        return made

    def git(self, *arguments, day="2026-03-02"):
        require_git()
        values = {"NAME": "Test", "EMAIL": "test@example.invalid", "DATE": f"{day}T10:00:00+00:00"}
        who = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in values.items()}
        done = subprocess.run(
            ["git", *map(str, arguments)], cwd=self.root, env=os.environ | who, capture_output=True, check=True
        )
        return done.stdout.decode().strip()

    def commit(self, files, message="Work", day="2026-03-02"):
        """Write the files, delete those given as None, and return the commit."""
        for name, content in files.items():
            if content is None:
                self.git("rm", "-rq", "--", f":(literal){name}")
            else:
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                (self.root / name).write_text(content, encoding="utf-8")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, day=day)
        return self.git("rev-parse", "HEAD")

    def add(self, *names):
        return self.commit({name: f"This is {name}.\n" * 5 for name in names})

    def move(self, old, new, day="2026-04-07"):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        self.git("mv", old, new)
        return self.commit({}, day=day)

    def remember(self, notes):
        for name, body in ({"n.md": notes} if isinstance(notes, str) else notes).items():
            (self.memory / name).write_text(text(body), encoding="utf-8")

    def run(self, *arguments):
        return CliRunner().invoke(
            main, ["stale", "--memory", str(self.memory), *map(str, arguments)], catch_exceptions=False
        )

    def findings(self, notes=None, repo=None):
        self.remember(notes or {})
        result = self.run("--repo", repo or self.root, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)["findings"]

    def subjects(self, notes=None, repo=None):
        return [finding["subject"] for finding in self.findings(notes, repo)]
