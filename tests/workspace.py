"""A memory folder and a vault on disk, and the command line run against them."""

import json
import os
import re
import subprocess
import sys
from datetime import date, datetime
from textwrap import dedent

from click.testing import CliRunner
from windows import require_git

from vaultdream.cli import main
from vaultdream.model import File, Pages, Settings, Snapshot, Verdicts
from vaultdream.notes.record import Record
from vaultdream.planner.plan import Situation, plan

NOW = "2026-06-25T12:00:00+00:00"
WRITTEN = "2026-06-12T09:00:00+00:00"
LINK = re.compile(r" \[\[[^\]]*#\^vd-[0-9a-f]{12}\|story\]\]")

LEGWORK = "We had looked at the disks for an hour first, and found nothing there."

CRON = """\
## Cron outage — RESOLVED Jun 11, 2026
Nightly invoices stopped on the 9th. Suspected the queue first and restarted it, no change.
Traced it to a lock file left by a worker that the deploy had killed. Shipped in PR #212.

**Lesson:** after killing a worker, remove `schedule.lock` before restarting.
"""


def text(markdown):
    return dedent(markdown).lstrip("\n")


def note(body, kind="project", description="Working notes", **more):
    keys = "".join(f"{key}: {value}\n" for key, value in more.items())
    return f"---\ndescription: {description}\ntype: {kind}\n{keys}---\n\n{text(body)}"


def story(name, day="2026-03-02"):
    return f"## {name} — FIXED {day}\nTraced the {name.lower()} to a stale cache and cleared it in PR #7. {LEGWORK}\n"


def short(markdown):
    """Status lines without their links."""
    return LINK.sub(" →", markdown)


def planned(notes, passes=None, verdicts=Verdicts(), **settings):
    """The plan for these notes, with no disk involved, and the notes that it leaves."""
    files = {path: File(path, tuple(text(body).splitlines()), mtime=date(2026, 6, 12)) for path, body in notes.items()}
    situation = Situation(
        Snapshot(files), Record(), Pages("shop"), Settings(**settings), datetime.fromisoformat(NOW), verdicts
    )
    result = plan(situation, passes) if passes else plan(situation)
    assert not [notice for notice in result.notices if notice.kind == "unsafe"]
    after = {
        path: "".join(f"{line}\n" for line in file.lines) for path, file in (files | dict(result.files)).items() if file
    }
    return result, after


def after(body, path="n.md", **options):
    """One note after a plan, with short status lines."""
    return short(planned({"MEMORY.md": f"The notes are all kept in {path}.\n", path: body}, **options)[1].get(path, ""))


def tree(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in sorted(root.rglob("*"), key=lambda path: path.parts)  # Paths themselves ignore case on Windows.
        if path.is_file() and ".git" not in path.parts
    }


class Workspace:
    def __init__(self, root, project="shop", memory="memory"):
        self.root, self.project, self.now = root, project, NOW
        self.memory, self.vault, self.state = root / memory, root / "My Vault", root / "state"
        self.folder = self.vault / "Agent Memory" / project
        self.memory.mkdir(parents=True, exist_ok=True)
        (self.vault / ".obsidian").mkdir(parents=True, exist_ok=True)

    def write(self, notes, when=WRITTEN):
        for name, body in notes.items():
            path = self.memory / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(body if isinstance(body, bytes) else text(body).encode())
            os.utime(path, (datetime.fromisoformat(when).timestamp(),) * 2)
        return self

    def with_cron(self):
        return self.write({"MEMORY.md": "- [Cron](cron.md) — scheduled jobs\n", "cron.md": CRON})

    def read(self, name):
        return (self.memory / name).read_text()

    def configure(self, toml):
        self.state.mkdir(exist_ok=True)
        (self.state / "settings.toml").write_text(text(toml))

    def arguments(self, *args):
        return [*args, "--vault", str(self.vault), "--memory", str(self.memory), "--project", self.project]

    def environment(self):
        return {"VAULTDREAM_NOW": self.now, "VAULTDREAM_HOME": str(self.state)}

    def run(self, *args, code=0, stdin=None):
        result = CliRunner().invoke(
            main, self.arguments(*args), input=stdin, env=self.environment(), catch_exceptions=False
        )
        assert code is None or result.exit_code == code, result.output
        assert "fault in vaultdream" not in result.output
        return result

    def json(self, *args, code=0):
        return json.loads(self.run(*args, "--json", code=code).stdout)

    def sync(self, *args, at=None):
        self.now = at or self.now
        return self.json("sync", *args)

    def spawn(self, *args):
        command = [sys.executable, "-m", "vaultdream", *self.arguments(*args)]
        return subprocess.Popen(
            command,
            env=os.environ | self.environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def page(self, name):
        (path,) = self.vault.rglob(f"{name} ({self.project}).md")
        return path

    def edit_page(self, name, old, new):
        path = self.page(name)
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    def log(self):
        """The pages of the days, without the reports on the months."""
        pages = (path.read_text() for path in sorted((self.folder / "Log").rglob("*.md")))
        return "\n".join(page for page in pages if 'vd_type: "month"' not in page)

    def entry_ids(self):
        return re.findall(r"(?m)^\^(vd-\w+)$", self.log())

    def everything_but_memory(self):
        files = {**tree(self.vault), **tree(self.state)}
        return "\n".join([*files, *(data.decode(errors="replace") for data in files.values())])

    def both(self):
        return tree(self.memory), tree(self.vault)

    def git(self, *args, day="2026-06-01"):
        require_git()
        who = {
            f"GIT_{role}_{key}": value
            for role in ("AUTHOR", "COMMITTER")
            for key, value in (("NAME", "Test"), ("EMAIL", "test@example.invalid"), ("DATE", f"{day}T10:00:00+00:00"))
        }
        return subprocess.run(
            ["git", *args], cwd=self.root, env=os.environ | who, capture_output=True, encoding="utf-8", check=False
        ).stdout


def kinds(report):
    return [notice["kind"] for notice in report["notices"]]
