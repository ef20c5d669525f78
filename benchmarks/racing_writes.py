"""Count the writes that are lost while a file is replaced under a racing writer.

    python benchmarks/racing_writes.py [--writes 20000]

One process makes numbered writes. Another prunes the same file as fast as it can, and archives what it read. A write is
lost when it ends in neither the archive nor the file. The control checks the bytes and then renames.
"""

import argparse
import multiprocessing
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from vaultdream.storage.swap import FileSwapper, Swap

HEAD = b"# Notes\n"
GAP = 0.0002


def append(path: Path, line: bytes) -> None:
    with path.open("ab") as file:
        file.write(line)


def held(path: Path, line: bytes) -> None:
    with path.open("ab") as file:
        time.sleep(GAP)
        file.write(line)


def in_place(path: Path, line: bytes) -> None:
    path.write_bytes(path.read_bytes() + line)


def rename(path: Path, line: bytes) -> None:
    staged = path.with_suffix(".tmp")
    staged.write_bytes(path.read_bytes() + line)
    staged.replace(path)


WRITERS = {"append": append, "held": held, "in place": in_place, "rename": rename}


def write_all(kind: str, path: Path, writes: int) -> None:
    pauses = random.Random(1)
    for number in range(writes):
        WRITERS[kind](path, b"write %d\n" % number)
        # Now and then long enough for a whole replacement, with its syncs to disk, to fit in.
        time.sleep(pauses.uniform(0, GAP) if pauses.random() < 0.7 else pauses.uniform(0, 20 * GAP))


def check_then_rename(path: Path, read: bytes) -> bool:
    staged = path.with_suffix(".new")
    staged.write_bytes(HEAD)
    if path.read_bytes() != read:
        return False
    staged.replace(path)
    return True


def race(kind: str, writes: int, control: bool) -> tuple[int, int]:
    """The writes that were lost, and the number of replacements."""
    with tempfile.TemporaryDirectory() as scratch:
        path, archive, replaced = Path(scratch, "note.md"), set[bytes](), 0
        path.write_bytes(HEAD)
        keeper = FileSwapper(Path(scratch, "kept"), seconds=0)
        writer = multiprocessing.get_context("spawn").Process(target=write_all, args=(kind, path, writes))
        writer.start()
        while writer.is_alive():
            read = path.read_bytes()
            if len(read) > len(HEAD):
                archive.update(read.splitlines())
                replaced += check_then_rename(path, read) if control else not keeper.swap([Swap(path, read, HEAD)])
        writer.join()
        if writer.exitcode:
            raise SystemExit(f"the {kind} writer failed")
        while keeper.await_late_writes():
            pass
        found = archive | set(path.read_bytes().splitlines())
        return sum(b"write %d" % number not in found for number in range(writes)), replaced


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--writes", type=int, default=20_000)
    writes = parser.parse_args().writes
    print(
        f"Lost writes per {writes:,} (replacements made), on {os.cpu_count()} "
        f"cores\n{'writer':10}{'vaultdream':>20}{'check, then rename':>24}"
    )
    ours = theirs = 0
    for kind in WRITERS:
        (lost, swaps), (control_lost, renames) = race(kind, writes, control=False), race(kind, writes, control=True)
        print(f"{kind:10}{f'{lost:,} ({swaps:,})':>20}{f'{control_lost:,} ({renames:,})':>24}", flush=True)
        ours, theirs = ours + lost + (not swaps), theirs + control_lost
    if not theirs:
        print("The control lost nothing, so this run shows nothing.")
    return int(ours > 0 or not theirs)


if __name__ == "__main__":
    sys.exit(main())
