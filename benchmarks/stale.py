"""Time `vaultdream stale` on a large invented repository, against one `git log --name-status` there.

python benchmarks/stale.py [--commits 50000] [--files 20000]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NOTES, MENTIONS_IN_A_NOTE = 50, 10
START = 1_600_000_000


def path_of(number, folder="src"):
    return f"{folder}/part{number % 40}/unit{number // 40 % 25}/module_{number}.py"


def source(number, version=0):
    return "".join(f"def handle_{number}_step{step}(order):\n    return order + {version}\n\n" for step in range(8))


def put(path, text):
    return f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"


def manifest(first):
    return json.dumps({"dependencies": {f"widget-{number}": "1" for number in range(first, first + 50)}})


def history(commits, files, gone):
    """Yield the stream for `git fast-import`. Each commit edits three files, and some also delete or move one."""
    chance, alive = random.Random(1), list(range(files + commits // 50))
    for number in range(commits):
        message = f"Change {number} (#{number})"
        yield f"commit refs/heads/main\ncommitter A <a@example.invalid> {START + 600 * number} +0000\n"
        yield f"data {len(message)}\n{message}\n"
        if number % 50 == 49:
            gone.append(alive.pop(chance.randrange(len(alive))))
            yield (
                f"D {path_of(gone[-1])}\n"
                if number % 100 == 49
                else f"R {path_of(gone[-1])} {path_of(gone[-1], 'lib')}\n"
            )
        if number % 100 == 0:
            yield put("package.json", manifest(number // 100))
        yield from (put(path_of(file), source(file, number)) for file in (chance.sample(alive, 3) if number else alive))


def write_memory(memory, files, gone):
    """One line in five is about a file that has gone."""
    chance = random.Random(2)
    memory.mkdir()
    for note in range(NOTES):
        numbers = [chance.randrange(files) if line % 5 else chance.choice(gone) for line in range(MENTIONS_IN_A_NOTE)]
        lines = [f"- `handle_{number}_step1` is the entry.\n- See `{path_of(number)}`." for number in numbers]
        lines += [f"- Tables use `widget-{note}`.", f"- PR #{100 + note} is still open."]
        (memory / f"note{note}.md").write_text("\n".join(lines) + "\n")


def timed(command, **options):
    started = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout
    return time.perf_counter() - started, output


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=50_000)
    parser.add_argument("--files", type=int, default=20_000)
    size = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, gone = Path(scratch), []
        homes = dict.fromkeys(("HOME", "CLAUDE_CONFIG_DIR", "VAULTDREAM_HOME"), str(root / "home"))
        inside = {"cwd": root / "code", "env": {"PATH": os.environ["PATH"], **homes}}
        inside["cwd"].mkdir()
        timed(["git", "init", "-q", "-b", "main"], **inside)
        timed(
            ["git", "fast-import", "--quiet"], input="".join(history(size.commits, size.files, gone)).encode(), **inside
        )
        write_memory(root / "memory", size.files, gone)
        log, _ = timed(["git", "log", "--name-status"], **inside)
        print(f"{size.commits:,} commits and {size.files:,} files. git log --name-status: {log:.2f} s")
        stale = [sys.executable, "-m", "vaultdream", "stale", "--memory", root / "memory", "--repo", ".", "--json"]
        for run in ("first", "second"):
            seconds, output = timed(stale, **inside)
            findings = len(json.loads(output)["findings"])
            print(f"stale, {run} run: {seconds:.2f} s, {seconds / log:.2f} times the log, {findings} findings")


if __name__ == "__main__":
    main()
