"""How soon a change reaches the vault, and what an idle watcher costs. It reads /proc, so it needs Linux.

    python benchmarks/watcher.py [--notes 10000] [--changes 5] [--idle 330] [--poll]

The settings are the defaults, but for the schedule, which is off. The idle time spans one of the watcher's rescans.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import generated

SETTLED = 8  # Seconds with no cycle, which is longer than the watcher waits after a page has changed.


def cpu_seconds(pid):
    """Its own, and that of the cycles that it has run."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def descriptors(pid):
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


def settle(watcher):
    since = time.monotonic()
    while time.monotonic() - since < SETTLED:
        time.sleep(0.1)
        if watcher.poll() is not None:
            sys.exit("The watcher ended.")
        if subprocess.run(["pgrep", "-P", str(watcher.pid)], capture_output=True).stdout:
            since = time.monotonic()


def delay(note, page, words):
    """From closing the note until its topic page shows the words."""
    with note.open("a") as file:
        file.write(f"\n{words}\n")
    started = time.monotonic()
    while words not in page.read_text():
        if time.monotonic() - started > 600:
            sys.exit(f"{page} never showed the change.")
        time.sleep(0.02)
    return time.monotonic() - started


def measure(root, options):
    memory, vault, state = root / "memory", root / "vault", root / "state"
    generated.write(memory, options.notes)
    (vault / ".obsidian").mkdir(parents=True)
    state.mkdir()
    (state / "settings.toml").write_text(f'schedule = "off"\nsemantic = false\npoll = {str(options.poll).lower()}\n')
    scratch = {"HOME": root, "CLAUDE_CONFIG_DIR": root / "claude", "VAULTDREAM_HOME": state, "PATH": os.environ["PATH"]}
    command = [sys.executable, "-m", "vaultdream"]
    project = ["--vault", vault, "--memory", memory, "--project", "large"]
    subprocess.run([*command, "sync", "--include", "rescue", *project], env=scratch, check=True, capture_output=True)
    watcher = subprocess.Popen([*command, "watch"], env=scratch, stdout=subprocess.DEVNULL)
    try:
        settle(watcher)
        delays, open_files = [], [descriptors(watcher.pid)]
        for number, note in enumerate(sorted(memory.glob("area-0/*-*.md"))[: options.changes]):
            page = next(vault.rglob(f"{note.stem} (large).md"))
            delays.append(delay(note, page, f"Never skip check {number}."))
            settle(watcher)
            open_files.append(descriptors(watcher.pid))
        before = cpu_seconds(watcher.pid)
        time.sleep(options.idle)
        share = (cpu_seconds(watcher.pid) - before) / options.idle
        open_files.append(descriptors(watcher.pid))
        print(f"notes            {options.notes:,}")
        print(f"change to vault  {statistics.median(delays):.2f} s median, {max(delays):.2f} s at most")
        print(f"idle             {share:.2%} of a core over {options.idle} s")
        print(f"memory           {peak_megabytes(watcher.pid):.0f} MB at most, without the cycles' own processes")
        print(f"descriptors      {min(open_files)} to {max(open_files)}")
    finally:
        watcher.terminate()
        watcher.wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"notes": 10_000, "changes": 5, "idle": 330}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--poll", action="store_true")
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), parser.parse_args())
