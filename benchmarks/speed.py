"""CPU time, wall time and peak memory of whole commands, beside two floors that are measured in the same run.

    python benchmarks/speed.py [--notes 100 1000 10000] [--memory DIR] [--basic-memory PROGRAM] [--quick] [--runs N]

--memory also measures a copy of a real folder. --basic-memory names the `bm` of an environment of its own
(`python3.12 -m venv bm && bm/bin/pip install basic-memory`), and runs it on 1,000 notes, which takes minutes.
Each figure is the median of its runs, and is shown with its target if it has one.
It needs Linux or macOS.
"""

import argparse
import multiprocessing
import os
import shutil
import statistics
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path
from subprocess import DEVNULL, Popen
from typing import NamedTuple

import generated

STAT_FLOOR = "import sys, pathlib\nfor path in pathlib.Path(sys.argv[1]).rglob('*.md'): path.stat()"
WORK_FLOOR = """
import sys, pathlib, sqlite3, markdown_it
parser = markdown_it.MarkdownIt('commonmark').enable('table').disable('inline')
out = pathlib.Path(sys.argv[2])
db = sqlite3.connect(out / 'index.db')
db.execute('CREATE VIRTUAL TABLE notes USING fts5(text)')
for number, path in enumerate(pathlib.Path(sys.argv[1]).rglob('*.md')):
    text = path.read_text(encoding='utf-8', errors='replace')
    parser.parse(text)
    (out / f'{number}.md').write_text(text, encoding='utf-8')
    db.execute('INSERT INTO notes VALUES (?)', (text,))
db.commit()
"""
# With these it neither updates itself nor sends analytics.
BASIC_MEMORY = {
    "BASIC_MEMORY_NO_PROMOS": "1",
    "BASIC_MEMORY_AUTO_UPDATE": "false",
    "BASIC_MEMORY_LOGFIRE_ENABLED": "false",
    "BASIC_MEMORY_FORCE_LOCAL": "true",
    "BASIC_MEMORY_DEFAULT_SEARCH_TYPE": "text",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
}
SLOW_RUNS = 7
# A target is the most CPU time that a command should take, as a multiple of its floor.
ANY_FOLDER = {"sync, nothing changed": 5, "search": 5, "status": 5, "hook": 2}
REAL_NOTES = ANY_FOLDER | {"first sync": 10}
THOUSAND_NOTES = ANY_FOLDER | {"first sync": 7, "capture, one note changed": 15}
MOST_GROWTH = 12  # Ten times the input should take at most so many times as long.
MOST_MEGABYTES = 400  # This holds for up to 10,000 notes.


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    cpu_floors: float = 0
    wall_floors: float = 0


def run(command, environment, stdin=DEVNULL):
    started = time.perf_counter()
    process = Popen(list(map(str, command)), env=environment, stdin=stdin, stdout=DEVNULL, stderr=DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} exited with {process.returncode}.")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss * unit / 1e6)


def median(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def repeated(work):
    return median(work() for _ in range(3))


def in_turns(works, runs):
    """Time the commands in turns, the floor first.

    A shared machine's speed drifts, so each run is set against the floor of its own turn.
    """
    turns = [[work() for work in works.values()] for _ in range(runs)]
    compared = [
        [floor, *(Cost(*cost[:3], cost.cpu / floor.cpu, cost.wall / floor.wall) for cost in others)]
        for floor, *others in turns
    ]
    return dict(zip(works, map(median, zip(*compared, strict=True)), strict=True))


class Bench:
    """One memory folder, with a home and a vault of its own."""

    def __init__(self, root, fill, now=f"{generated.TODAY}T12:00"):
        self.root, self.fill, self.memory, self.writer = root, fill, root / "memory", generated.Writer(0)
        homes = {name: str(root / name) for name in ("HOME", "CLAUDE_CONFIG_DIR", "VAULTDREAM_HOME")}
        self.environment = homes | {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "VAULTDREAM_NOW": now}

    def start(self):
        shutil.rmtree(self.root, ignore_errors=True)
        (self.root / "vault/.obsidian").mkdir(parents=True)
        (self.root / "VAULTDREAM_HOME").mkdir()
        (self.root / "VAULTDREAM_HOME/settings.toml").write_text("semantic = false\n")
        # On Linux a command's peak memory is at least that of this process, which therefore has to stay small.
        filling = multiprocessing.get_context("fork").Process(target=self.fill, args=(self.memory,))
        filling.start()
        filling.join()
        if filling.exitcode:
            sys.exit(f"{self.memory} could not be filled.")
        os.sync()

    def command(self, *arguments):
        return run([Path(sys.executable).with_name("vaultdream"), *arguments], self.environment)

    def stat_floor(self):
        return run([sys.executable, "-c", STAT_FLOOR, self.memory], self.environment)

    def work_floor(self):
        with tempfile.TemporaryDirectory(dir=self.root) as out:
            return run([sys.executable, "-c", WORK_FLOOR, self.memory, out], self.environment)

    def first_sync(self):
        self.start()
        return self.command("sync", "--vault", self.root / "vault", "--memory", self.memory, "--project", "shop")

    def after_a_change(self, *arguments):
        notes = sorted(str(path) for path in self.memory.rglob("*.md") if path.stem.lower() not in ("memory", "index"))
        with Path(self.writer.random.choice(notes)).open("a", encoding="utf-8") as note:
            note.write(f"\n{self.writer.fact()}\n")
        return self.command(*arguments)

    def hook(self):
        cost = self.command("hook")
        time.sleep(0.5)  # For the worker that it started.
        return cost

    def measure(self, slow_runs):
        self.start()
        slow = {"read-parse-write-index floor": lambda: repeated(self.work_floor), "first sync": self.first_sync}
        quick = {
            "stat floor": lambda: repeated(self.stat_floor),
            "capture, one note changed": lambda: self.after_a_change("sync", "--include", "rescue,edits"),
            "sync, one note changed": lambda: self.after_a_change("sync"),
            "sync, nothing changed": lambda: self.command("sync"),
            "search": lambda: self.command("search", "why did the cache lose its snapshot"),
            "status": lambda: self.command("status"),
            "hook": self.hook,
        }
        return in_turns(slow, slow_runs) | in_turns(quick, 2 * slow_runs + 1)


def verdict(figure, target):
    return f"at most {target}: {'met' if figure <= target else 'MISSED'}" if target else ""


def show(title, costs, targets):
    print(f"\n{title:34} {'CPU s':>7} {'wall s':>7} {'MB':>5}   times the floor above, CPU and wall")
    for name, cost in costs.items():
        ratios = f"{cost.cpu_floors:6.1f} {cost.wall_floors:6.1f}" if cost.cpu_floors else ""
        against = verdict(cost.cpu_floors, targets.get(name))
        print(f"  {name:32} {cost.cpu:7.3f} {cost.wall:7.3f} {cost.megabytes:5.0f} {ratios}   {against}", flush=True)


def show_growth(title, small, large):
    print(f"\n{title}, times the CPU and wall time")
    for name in (name for name in small if not name.endswith("floor")):
        cpu, wall = large[name].cpu / small[name].cpu, large[name].wall / small[name].wall
        print(f"  {name:32} {cpu:6.1f} {wall:6.1f}   {verdict(cpu, MOST_GROWTH)}")


def with_log(years):
    """A hundred notes, and a finished story for every day."""

    def fill(memory):
        generated.write(memory, 100)
        notes, writer = sorted(memory.glob("area-*/*-*.md")), generated.Writer(years)
        notes = [note for note in notes if "type: project" in note.read_text(encoding="utf-8")]
        for age in range(10, 10 + 365 * years):
            with notes[age % len(notes)].open("a", encoding="utf-8") as note:
                note.write("\n" + writer.story(generated.TODAY - timedelta(days=age)).partition("\n\n")[0] + "\n")

    return fill


def copy_of(folder):
    def fill(memory):
        shutil.copytree(folder, memory, copy_function=shutil.copyfile)
        for path in (memory, *memory.rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o644)

    return fill


def basic_memory(program, root):
    generated.write(root / "notes", 1000)
    environment = BASIC_MEMORY | {"HOME": str(root), "PATH": os.environ["PATH"], "BASIC_MEMORY_HOME": f"{root}/notes"}
    run([program, "project", "list"], environment)
    return {
        "first index": run([program, "reindex", "--search"], environment),
        "index, nothing changed": repeated(lambda: run([program, "reindex", "--search"], environment)),
        "search": repeated(lambda: run([program, "tool", "search-notes", "snapshot", "--local"], environment)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--notes", type=int, nargs="*", default=[100, 1000, 10_000])
    parser.add_argument("--memory", type=Path)
    parser.add_argument("--basic-memory", type=Path)
    parser.add_argument("--quick", action="store_true", help="leave out the long note and the long log")
    parser.add_argument("--runs", type=int, default=SLOW_RUNS, help="how many first syncs to time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, found = Path(scratch, "bench"), {}
        for notes in options.notes:
            bench = Bench(root, lambda memory, notes=notes: generated.write(memory, notes))
            found[notes] = bench.measure(options.runs if notes <= 1000 else 1)
            show(f"{notes:,} notes", found[notes], THOUSAND_NOTES if notes == 1000 else {})
            peak = max(cost.megabytes for cost in found[notes].values())
            print(f"  peak memory: {peak:.0f} MB   {verdict(peak, MOST_MEGABYTES if notes <= 10_000 else None)}")
            if notes // 10 in found:
                show_growth("Ten times the notes", found[notes // 10], found[notes])
        if options.memory:
            bench = Bench(root, copy_of(options.memory), time.strftime("%Y-%m-%dT12:00"))
            show(options.memory.name, bench.measure(options.runs), REAL_NOTES)
        if not options.quick:
            long = (Bench(root, lambda memory, size=size: generated.write_one(memory, size)) for size in (50, 500))
            show_growth("One note ten times as long", *(bench.measure(1) for bench in long))
            show_growth("Ten years of log for one", *(Bench(root, with_log(years)).measure(1) for years in (1, 10)))
        if options.basic_memory:
            show("basic-memory, 1,000 notes", basic_memory(options.basic_memory, Path(scratch, "peer")), {})


if __name__ == "__main__":
    main()
