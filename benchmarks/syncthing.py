"""Let two homes share a project through two real Syncthing processes, which talk only to each other, on loopback.

    python benchmarks/syncthing.py [--program syncthing]

Discovery, relays, NAT traversal, usage and crash reports, upgrades and the web interface are off.
"""

import argparse
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

CONFIG = """\
<configuration version="36">
  <folder id="vault" path="{vault}" type="sendreceive" rescanIntervalS="1" fsWatcherEnabled="false">
    {sharers}
    <maxConflicts>10</maxConflicts>
  </folder>
  {devices}
  <gui enabled="false"></gui>
  <options>
    <listenAddress>tcp://127.0.0.1:{port}</listenAddress>
    <globalAnnounceEnabled>false</globalAnnounceEnabled>
    <localAnnounceEnabled>false</localAnnounceEnabled>
    <announceLANAddresses>false</announceLANAddresses>
    <relaysEnabled>false</relaysEnabled>
    <natEnabled>false</natEnabled>
    <stunKeepaliveStartS>0</stunKeepaliveStartS>
    <urAccepted>-1</urAccepted>
    <crashReportingEnabled>false</crashReportingEnabled>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
    <startBrowser>false</startBrowser>
    <reconnectionIntervalS>5</reconnectionIntervalS>
  </options>
</configuration>
"""
STORY = """
## {0} — FIXED 2026-03-02
Traced the {0} to a stale cache and cleared it in PR #7. We had looked at the disks for an hour first.
"""
PATIENCE = 120


class Home:
    def __init__(self, root: Path, program: str) -> None:
        self.root, self.vault, self.memory, self.program = root, root / "vault", root / "memory", program
        for folder in (self.vault / ".obsidian", self.memory):
            folder.mkdir(parents=True)
        scratch = {name: str(root / name.lower()) for name in ("CLAUDE_CONFIG_DIR", "VAULTDREAM_HOME")}
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(root), "STNOUPGRADE": "1", **scratch}
        # Syncthing 1 calls this option --skip-port-probing, and Syncthing 2 --no-port-probing.
        no_probing = re.findall(r"--(?:skip|no)-port-probing", self.call(program, "generate", "--help"))[0]
        self.call(program, "generate", "--home", str(root / "syncthing"), no_probing)
        self.device = re.findall(r'<device id="([A-Z0-9-]+)"', (root / "syncthing/config.xml").read_text())[0]
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def call(self, *command: str) -> str:
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        return done.stdout

    def vaultdream(self, *args: str) -> None:
        places = ("--vault", str(self.vault), "--memory", str(self.memory), "--project", "shop")
        self.call(sys.executable, "-m", "vaultdream", *args, *places)

    def configure(self, homes: list["Home"]) -> None:
        sharers = "".join(f'<device id="{home.device}"></device>' for home in homes)
        devices = "".join(
            f'<device id="{home.device}"><address>tcp://127.0.0.1:{home.port}</address></device>' for home in homes
        )
        config = CONFIG.format(vault=self.vault, sharers=sharers, devices=devices, port=self.port)
        (self.root / "syncthing/config.xml").write_text(config)

    @contextmanager
    def online(self) -> Iterator[None]:
        command = (self.program, "serve", "--home", str(self.root / "syncthing"), "--no-browser", "--no-restart")
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL) as process:
            try:
                yield
            finally:
                process.terminate()

    def change(self, old: str, new: str) -> None:
        note = self.memory / "shop.md"
        note.write_text(note.read_text().replace(old, new))


def notes(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.md")}


def await_delivery(homes: list[Home]) -> None:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        time.sleep(2)
        try:
            if notes(homes[0].vault) == notes(homes[1].vault):
                return
        except FileNotFoundError:  # Syncthing has just replaced a page.
            continue
    sys.exit("Syncthing did not make the two vaults equal.")


@contextmanager
def connected(homes: list[Home]) -> Iterator[None]:
    with ExitStack() as stack:
        for home in homes:
            stack.enter_context(home.online())
        await_delivery(homes)
        yield


def share(desk: Home, laptop: Home) -> None:
    homes = [desk, laptop]
    for home in homes:
        home.configure(homes)
    (desk.memory / "MEMORY.md").write_text("- [Shop](shop.md) — the shop\n")
    (desk.memory / "shop.md").write_text(f"The van is blue.\n{STORY.format('slow cart')}\n## Till\nThe till is new.\n")
    desk.vaultdream("sync", "--include", "rescue")
    with connected(homes):
        laptop.vaultdream("join")
        await_delivery(homes)
    # While they are apart, both prune one story, and each writes a fact and a story of its own.
    desk.change("blue.\n", f"red.\n{STORY.format('cold oven')}")
    laptop.change("new.\n", f"old.\n{STORY.format('stuck drawer')}")
    for home in homes:
        home.vaultdream("sync")
    with connected(homes):
        copies = len(list(desk.vault.rglob("*.sync-conflict-*")))
        for rounds in range(1, 7):
            before = notes(desk.vault)
            for home in homes:
                home.vaultdream("sync")
            await_delivery(homes)
            if notes(desk.vault) == before:
                print(f"Syncthing made {copies} conflict copies. Round {rounds} of syncs changed no page.")
                break
        else:
            sys.exit("The machines keep rewriting pages.")
    for home in homes:
        home.vaultdream("verify")
    text = (desk.memory / "shop.md").read_text()
    entries = [entry for page in notes(desk.vault).values() for entry in re.findall(rb"(?m)^\^vd-\w+$", page)]
    is_merged = "van is red" in text and "till is old" in text and text.count("|story]]") == 3
    if not is_merged or notes(desk.memory) != notes(laptop.memory) or len(entries) != len(set(entries)):
        sys.exit(f"The memories did not converge, or an entry is doubled:\n{text}")
    left = len(list(desk.vault.rglob("*.sync-conflict-*")))
    print(f"The memories are equal, each of {len(entries)} entries stands once, and {left} conflict copies are left.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--program", default="syncthing")
    program = parser.parse_args().program
    with tempfile.TemporaryDirectory() as root:
        share(Home(Path(root) / "desk", program), Home(Path(root) / "laptop", program))


if __name__ == "__main__":
    main()
