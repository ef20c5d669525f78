"""How fast a sync reads transcripts, in how much memory, and how much of them a second sync reads.

python benchmarks/transcripts.py [MEGABYTES]

The transcripts are made up, in the client's format: 6 MB a session, one of them with a line of 144 MB. Each sync is a
process of its own, and the figures are for all that it does. Bytes read are the system's count, so this needs Linux.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from vaultdream.agents import claude

SESSION, LONG_LINE = 6_000_000, 144_000_000
WORDS = "cart price refund ledger parcel queue worker cache schema route token export coupon stock order user".split()
SYNC = """
import sys
from vaultdream.cli import main
main(sys.argv[1:], standalone_mode=False)
facts = dict(line.split(":") for name in ("io", "status") for line in open(f"/proc/self/{name}"))
print(facts["rchar"].strip(), facts["VmHWM"].split()[0], file=sys.stderr)
"""


class Writer:
    def __init__(self, memory, cwd):
        self.memory, self.cwd, self.random, self.number = memory, str(cwd), random.Random(1), 0
        self.code = "\n".join(f'    {self.words(3, "_")} = load("{self.words(4)}")' for _ in range(2_000))

    def words(self, number, between=" "):
        return between.join(self.random.choices(WORDS, k=number))

    def record(self, kind, content, **more):
        self.number += 1
        message = {"role": kind, "content": content}
        head = {"parentUuid": f"{self.number - 1:036}", "isSidechain": False, "type": kind, "message": message}
        tail = {"uuid": f"{self.number:036}", "timestamp": "2026-06-20T10:00:00Z", "cwd": self.cwd, "version": "2"}
        return json.dumps(head | tail | more, separators=(",", ":")) + "\n"

    def tool(self, name, given, output, result):
        call = {"type": "tool_use", "id": f"toolu_{self.number:024}", "name": name, "input": given}
        answer = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
        blob = json.dumps({"type": "api-request-blob", "message": {"role": "user", "content": [answer]}}) + "\n"
        return self.record("assistant", [call]) + self.record("user", [answer], toolUseResult=result) + blob

    def turn(self):
        """A prompt, ten calls with their output, and an answer. One in twenty reads and edits one of forty notes."""
        opening = "Never touch the" if self.random.random() < 0.03 else "Please have a look at the"
        text = self.record(
            "user", f"{opening} {self.words(8)}. Then fix the {self.words(12)}.", origin={"kind": "human"}
        )
        for _ in range(10):
            output = self.code[: int(self.random.lognormvariate(7, 1.2))]
            text += self.tool("Bash", {"command": f"cat src/{self.words(2, '/')}.py"}, output, {"stdout": output})
        if self.random.random() < 0.05:
            path = self.memory / f"note-{self.random.randrange(40)}.md"
            old = path.read_text() if path.exists() else "".join(f"- The {self.words(12)}.\n" for _ in range(30))
            path.write_text(new := f"{old}- The {self.words(12)}.\n")
            text += self.tool("Read", {"file_path": str(path)}, old, {"file": {"content": old, "startLine": 1}})
            text += self.tool("Write", {"file_path": str(path), "content": new}, "ok", {"originalFile": old})
        return text + self.record("assistant", [{"type": "text", "text": self.words(120)}])

    def session(self, path, size):
        with path.open("a") as file:
            end = file.tell() + size
            while file.tell() < end:
                file.write(self.turn())


def sync(root, memory, label):
    homes = {"HOME": "home", "CLAUDE_CONFIG_DIR": "claude", "VAULTDREAM_HOME": "state"}
    environment = {name: str(root / folder) for name, folder in homes.items()} | {"VAULTDREAM_NOW": "2026-06-25T12:00"}
    target = ["--vault", root / "vault", "--memory", memory, "--project", "shop"]
    started, before = time.perf_counter(), os.times()
    done = subprocess.run(
        [sys.executable, "-c", SYNC, "sync", "--json", "--include", "rescue,signals", *target],
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    )
    wall, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])
    read, peak = map(int, done.stderr.split()[-2:])
    entries = len(json.loads(done.stdout)["entries"])
    print(
        f"{label:<22} {wall:5.1f} s, {cpu:5.1f} s of CPU, "
        f"{read / 1e6:7.1f} MB read, peak {peak / 1e3:.0f} MB, {entries} entries"
    )
    return wall, cpu


def main(megabytes):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        memory = root / "claude/projects" / claude.slug(str(root / "shop")) / "memory"
        for folder in (memory, root / "vault/.obsidian", root / "state"):
            folder.mkdir(parents=True)
        (root / "state/settings.toml").write_text("semantic = false\n")
        writer, first = Writer(memory, root / "shop"), memory.parent / "0.jsonl"
        long_line = min(LONG_LINE, megabytes * 144_000)
        first.write_text(writer.record("user", "Hello") + writer.record("user", "x" * long_line))
        for number in range((megabytes * 1_000_000 - long_line) // SESSION + 1):
            writer.session(memory.parent / f"{number}.jsonl", SESSION)
        size = sum(path.stat().st_size for path in memory.parent.glob("*.jsonl")) / 1e6
        wall, cpu = sync(root, memory, f"{size:.0f} MB")
        print(f"{'':<22} {size / wall:.0f} MB/s by the clock, {size / cpu:.0f} MB/s by CPU time")
        sync(root, memory, "nothing appended")
        writer.session(first, 10_000_000)
        sync(root, memory, "10 MB appended")
        print(f"state: {next((root / 'state').rglob('transcripts.json')).stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000)
