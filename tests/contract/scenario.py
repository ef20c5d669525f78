"""A fixed project, and a fixed series of commands on it. It runs on the released code and on today's."""

import json
import os
import re
import sys
from datetime import datetime
from pathlib import Path

from click.testing import CliRunner

from vaultdream.cli import main

FIRST_DAY, SECOND_DAY = "2026-06-25T12:00:00+00:00", "2026-06-26T12:00:00+00:00"
SETTINGS = "semantic = false\nauto_reflect = false\nkeep_days = 3\n"
DIARY = (
    "Spent the morning on a sample from the old ferry timetable, and the afternoon on its odd columns. "
    "Then came a long call with the harbour office about the ferry, and a second sample after lunch."
)
TIDES = "---\ndescription: The tide import\ntype: project\n---\n\nHeights are in metres. Times are local.\n"
# The release cut sentences out of the middle of a paragraph where a model had labelled them.
WOVEN_TIDES = TIDES.replace("Times are", f"{DIARY} Times are")
BUOYS = """\
Buoys report every ten minutes.

## Buoy outage — RESOLVED 2026-05-11
Readings stopped on the 9th. Suspected the radio first and restarted it, no change.
Traced it to a full disk on the relay and cleared it. Shipped in PR #41.

**Lesson:** after a restart, check the relay's disk.
"""
BERTHS = """\
## As of 2026-01-01

- Berths are booked with Mooring.
- Cargo is weighed with Tare.
- Pilots are paged with Beacon.
- Fuel is metered with Dipstick.

## As of 2026-02-01

- Berths are booked with Bollard.
- Cargo is weighed with Heft.
- Pilots are paged with Foghorn.
- Fuel is metered with Gauge.
"""
NOTES = {
    "MEMORY.md": "- [Buoys](buoys.md) — readings\n- [Tides](tides.md) — the import\n- [Berths](berths.md) — tools\n"
    "- [Crane](crane.md) — upkeep\n- [Locks](locks.md) — never written\n",
    "buoys.md": BUOYS,
    "tides.md": TIDES,
    "berths.md": BERTHS,
    "crane.md": "The crane is greased on Mondays.\n\nThe spare hook hangs in the north shed.\n\n"
    "- TODO: order a new cable.\n\n## Crane jam — FIXED 2026-04-02\n"
    "Traced the jam to a bent guide rail and replaced it in PR #17. We had looked at the motor for an hour first, "
    "and found nothing there.\n",
}
DAILY_NOTES = {
    f"memory/2026-06-{day}.md": "- Decided: rope orders go to Hemp & Co on Mondays.\n" for day in (22, 23, 24)
}
REFLECTION = {"entries": [{"text": "A bent guide rail jammed the crane.", "importance": 6, "sources": [1]}]}
PRINCIPLE = {"entries": [{"text": "Look at the guide rail before the motor.", "importance": 5, "sources": [1]}]}


class Site:
    """A vault, a memory folder and a state folder under one root. The environment has to be a scratch one."""

    def __init__(self, root: Path):
        self.root, self.now = root, FIRST_DAY
        self.vault, self.memory, self.state = root / "vault", root / "memory", root / "state"
        self.folders = ["--vault", str(self.vault), "--memory", str(self.memory), "--project", "harbour"]

    def create(self):
        (self.vault / ".obsidian").mkdir(parents=True)
        (self.vault / ".obsidian/app.json").write_text("{}\n")
        self.state.mkdir(exist_ok=True)
        (self.state / "settings.toml").write_text(SETTINGS)
        write(self.memory, NOTES)
        return self

    def run(self, *arguments, stdin=None, code=0):
        environment = {"VAULTDREAM_HOME": str(self.state), "VAULTDREAM_NOW": self.now}
        result = CliRunner().invoke(main, arguments, input=stdin, env=environment, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.stdout

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options))

    def commit(self, batch, answer):
        return self.json("reflect", "commit", batch["batch_id"], "-", stdin=json.dumps(answer))

    def note(self, name):
        return (self.memory / name).read_text(encoding="utf-8")

    def page(self, name):
        (path,) = self.vault.rglob(f"{name} (harbour).md")
        return path

    def drop_the_spare_hook(self):
        write(
            self.memory, {"crane.md": self.note("crane.md").replace("The spare hook hangs in the north shed.\n\n", "")}
        )

    def rule_on_everything(self):
        """Answer every pruning batch as a model would, and return one batch of each task."""
        batches = {}
        while (batch := self.json("reflect", "checkout", "--prune"))["batch_id"]:
            task = batch["contract"]["task"]
            ruling = _pair_ruling if task == "pairs" else _sentence_labels
            items = [{"item": number, **ruling(item["text"])} for number, item in enumerate(batch["items"], start=1)]
            self.commit(batch, {"items": items})
            batches.setdefault(task, batch)
        return batches


def write(folder, notes):
    written = datetime.fromisoformat("2026-06-12T09:00:00+00:00").timestamp()
    for name, text in notes.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
        os.utime(folder / name, (written, written))


def _pair_ruling(text):
    return {"ruling": "yes" if "Dipstick" in text else "no" if "Beacon" in text else "unsure"}


def _sentence_labels(text):
    sentences = re.findall(r"(?s)\{(\d+)\} (.*?)(?=\{[\d-]+\} |\Z)", text)
    return {"story": ", ".join(number for number, sentence in sentences if "ferry" in sentence), "unsure": ""}


def outputs(site):
    """Run every command that prints JSON, and return what each printed."""
    printed = {}

    def run(*arguments, name=None, **options):
        name = name or " ".join(arguments)
        printed[name] = site.json(*arguments, **options)
        return printed[name]

    run("init", "--dry-run", *site.folders, name="init --dry-run")
    run("sync", "--dry-run", *site.folders, name="sync --dry-run")
    first = run("sync", *site.folders, name="sync")
    crane, buoys = sorted(first["entries"], key=lambda entry: entry["date"])
    run("sync", name="sync with nothing to do")
    run("sync", "--if-due")
    waiting = run("review")["proposals"]
    run("diff")
    run("reflect", "--dry-run")
    for task, batch in site.rule_on_everything().items():
        printed[f"reflect checkout of {task}"] = batch
    run("reflect", "checkout", "--prune", name="reflect checkout with nothing due")
    printed["reflect commit"] = site.commit(run("reflect", "checkout", "--tier", "2"), REFLECTION)
    printed["reflect commit of a principle"] = site.commit(run("reflect", "checkout", "--tier", "3"), PRINCIPLE)
    site.now = SECOND_DAY
    site.drop_the_spare_hook()
    run("sync", name="sync after an edit")
    run("diff", name="diff after an edit")
    run("review", "--accept", next(one["id"] for one in waiting if "Mooring" in one["title"]), name="review --accept")
    run("status")
    run("status", "--cycles")
    run("search", "guide rail")
    run("history")
    run("history", "--as-of", "2026-06-25", "buoys")
    run("lineage", crane["id"], name="lineage")
    printed["lineage --format canvas"] = json.loads(site.run("lineage", "buoys", "--format", "canvas"))
    run("undo")
    run("restore", buoys["id"], name="restore")
    run("forget", crane["id"], "--yes", name="forget")
    run("verify")
    site.page("2026-05-11").unlink()
    run("verify", name="verify with a fault", code=1)
    run("verify", "--repair")
    run("schedule", "on", "--at", "03:00", "--project", "harbour", name="schedule on")
    run("schedule")
    run("connect", "hooks", "--dry-run")

    workspace = site.root / "workspace"
    write(workspace, {"MEMORY.md": "# Memory\n\n## People\n- Ines runs the chandlery.\n", **DAILY_NOTES})
    chandlery = ["--vault", str(site.vault), "--memory", str(workspace), "--project", "chandlery"]
    run("promote", *chandlery, name="promote")
    run("promote", "--apply", *chandlery, name="promote --apply")
    for command in ("sync", "verify", "status"):
        run(command, name=f"{command} of two projects")
    workspace.rename(site.root / "moved away")
    run("sync", name="sync with a failure", code=1)
    run("init", "--remove", "chandlery")
    command = json.dumps([sys.executable, "-c", f"print({json.dumps(REFLECTION)!r})"])
    (site.state / "settings.toml").write_text(f'{SETTINGS}runner = "command"\nrunner_command = {command}\n')
    write(site.memory, {"winch.md": NOTES["crane.md"].replace("2026-04-02", "2026-01-05").replace("Crane", "Winch")})
    site.run("sync")
    run("reflect", "--tier", "2", "--no-prune", name="reflect")
    run("demo", str(site.root / "demo"), name="demo")
    return printed
