"""A seeded simulation of three machines that share a project through a careless sync service."""

import random
import re
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import count
from unittest.mock import patch

from faults import CAN_KILL, interrupted
from workspace import NOW, Workspace, story, tree

TOKEN = re.compile(r"(?m)^[> ]*(?:- Shelf|\\?#+ Jam|\*\*Jam) (q\d+x)\b")
WHOLE_ENTRY = re.compile(r"(?m)^\^(vd-\w{12})$")  # What a partial delivery cut off may stay beside it.
NOTES = ("MEMORY.md", "ovens.md", "vans.md", "tills.md")
SECRET = "The till password is: Zq81-{}-hunterWx7"


class Service:
    """Keeps one version of each file, and exchanges single files with a machine when it is told to."""

    def __init__(self, chance, tally):
        self.chance, self.tally, self.files, self.agreed = chance, tally, {}, {}

    def exchange(self, machine, share=1.0, cut=0.0):
        """Exchange that share of the files, of which the share `cut` arrives in part. Return how many differed."""
        here, moved = tree(machine.vault), 0
        for name in sorted(here.keys() | self.files.keys()):
            if "/." in f"/{name}" or self.chance.random() >= share:
                continue
            mine, theirs = here.get(name), self.files.get(name)
            was_mine, was_theirs = self.agreed.get((machine, name), (None, None))
            if mine != theirs:
                moved += 1
                if mine != was_mine:
                    is_conflict = theirs != was_theirs
                    theirs = self.files[name] = self._winner(name, mine, theirs) if is_conflict else mine
                if mine != theirs:
                    is_cut = theirs and self.chance.random() < cut
                    mine = theirs[: self.chance.randrange(len(theirs))] if is_cut else theirs
                    self.tally["partial deliveries"] += bool(is_cut)
                    _put(machine.vault / name, mine)
            self.agreed[machine, name] = mine, theirs if mine == theirs else b"incomplete"
        return moved

    def _winner(self, name, mine, theirs):
        """Either version may win, and the other becomes a conflict copy or is dropped without a word."""
        if mine is None or theirs is None:
            return mine or theirs
        winner, loser = self.chance.sample([mine, theirs], 2)
        self.tally["conflicts"] += 1
        if self.chance.random() < 0.6:
            self.files[f"{name[:-3]}.sync-conflict-20260101-{self.tally['conflicts']:06}-ABCDEFG.md"] = loser
        return winner


def _put(path, data):
    if data is None:
        path.unlink()
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


class Simulation:
    """Each line that an agent writes has a token of its own, by which it is followed."""

    def __init__(self, root, seed):
        self.chance, self.tally, self.numbers = random.Random(seed), Counter(), count()
        self.service = Service(self.chance, self.tally)
        self.machines = [Workspace(root / name) for name in ("desk", "laptop", "server")]
        self.skew = dict(zip(self.machines, (timedelta(0), timedelta(days=-3), timedelta(hours=40)), strict=True))
        self.time, self.offline = datetime.fromisoformat(NOW), set()
        self.unseen = {machine: set() for machine in self.machines}  # No whole sync has had the chance to copy these.
        self.facts, self.stories, self.deleted, self.secrets = set(), set(), set(), []
        # A note that is deleted or renamed stays whole if another machine has changed it, with all that it had there.
        self.ever_in, self.removed_notes = defaultdict(set), set()
        # Recovery cannot tell a line that a killed sync has yet to write from one that it wrote and someone deleted.
        self.killed, self.deleted_after_a_kill = set(), set()

    def run(self, steps):
        """The machines get their ids from the seed, since those decide which side of a merge comes first."""
        ids = {machine.memory.resolve(): f"m{self.chance.getrandbits(48):012x}" for machine in self.machines}
        with patch("vaultdream.agents.machine.owner", ids.get):
            self.live(steps)
            self.settle()
            self.check()
        return self.tally

    def live(self, steps):
        first, *others = self.machines
        first.write({name: f"{self.fact(first)}\n\n{self.fact(first)}\n" for name in NOTES})
        self.command(first, "sync")
        for machine in others:
            machine.write({"vans.md": f"{self.fact(machine)}\n"})
            self.service.exchange(first)
            self.service.exchange(machine)
            self.command(machine, "join")
        actions = {self.edit: 9, self.sync: 6, self.deliver: 9, self.kill: 2, self.regret: 1, self.go_on_or_offline: 1}
        for _ in range(steps):
            self.time += timedelta(hours=self.chance.randrange(6))
            (action,) = self.chance.choices(list(actions), list(actions.values()))
            action(self.chance.choice(self.machines))

    def token(self, machine, kind):
        kind.add(token := f"q{next(self.numbers)}x")
        self.unseen[machine].add(token)
        self.tally["lines"] += 1
        return token

    def fact(self, machine):
        token = self.token(machine, self.facts)
        return f"- Shelf {token} holds {token[1:]}y and {token[1:]}z."

    def command(self, machine, *args):
        machine.now = (self.time + self.skew[machine]).isoformat()
        report = machine.json(*args)
        if not report.get("deferred"):
            self.unseen[machine].clear()
            self.killed.discard(machine)
        self.tally["waits"] += any(notice["kind"] == "other-machine" for notice in report["notices"])
        return report

    def edit(self, machine):
        path = machine.memory / self.chance.choice([*NOTES, *tree(machine.memory)])
        lines = path.read_text().splitlines() if path.exists() else []
        tokens = set(TOKEN.findall("\n".join(lines)))
        self.ever_in[path.name] |= tokens
        copied = [
            at
            for at, line in enumerate(lines)
            if line.startswith("- Shelf") and line.split()[2] not in self.unseen[machine]
        ]
        kind = self.chance.choices(
            ["add", "replace", "cut", "story", "secret", "rename", "delete"], [8, 4, 3, 4, 1, 1, 1]
        )[0]
        may_go = lines and path.name != "MEMORY.md" and "password" not in "".join(lines) and not self.unseen[machine]
        if kind in ("rename", "delete") and may_go:
            self.removed_notes.add(path.name)
            if kind == "delete":
                self.deleted |= tokens
                path.unlink()
            else:
                path.rename(path.with_name(f"part{next(self.numbers)}.md"))
            return
        if kind in ("replace", "cut") and copied:
            at = self.chance.choice(copied)
            self.deleted.update(TOKEN.findall(lines[at]))
            if machine in self.killed:
                self.deleted_after_a_kill.update(TOKEN.findall(lines[at]))
            lines[at : at + 1] = [self.fact(machine)] if kind == "replace" else []
        elif kind == "story":
            lines += ["", *story(f"Jam {self.token(machine, self.stories)}").splitlines(), "", "## Stock"]
        elif kind == "secret":
            self.secrets.append((machine, secret := SECRET.format(next(self.numbers))))
            lines.insert(0, secret)
        else:
            lines.insert(self.chance.choice([0, *copied]), self.fact(machine))
        machine.write({path.name: "".join(f"{line}\n" for line in lines)}, (self.time + self.skew[machine]).isoformat())

    def sync(self, machine):
        """Some syncs do not prune, so that a story can reach two machines and be pruned on both."""
        self.tally["syncs"] += 1
        self.command(machine, "sync", *self.chance.choice([(), ("--include", "rescue")]))

    def kill(self, machine):
        machine.now = (self.time + self.skew[machine]).isoformat()
        if interrupted(machine, ["sync"], self.chance.randrange(120), kill=CAN_KILL):
            self.tally["kills"] += 1
            self.killed.add(machine)

    def regret(self, machine):
        """Take back what a sync has just pruned, or else restore a story that any machine pruned."""
        report = self.command(machine, "sync")
        entries = re.findall(r"#\^(vd-\w+)\|story", "".join(map(bytes.decode, tree(machine.memory).values())))
        if any(change["pass"] == "stories" for change in report["changes"]):
            self.tally["undos"] += 1
            self.command(machine, "undo")
        elif entries and not report["deferred"]:
            self.tally["restores"] += 1
            self.command(machine, "restore", self.chance.choice(entries))

    def deliver(self, machine):
        if machine not in self.offline:
            self.service.exchange(machine, self.chance.choice([0.5, 0.8, 1.0, 1.0]), self.chance.choice([0, 0, 0.2]))

    def go_on_or_offline(self, machine):
        self.offline ^= {machine}

    def settle(self):
        """With everything delivered, the machines have to stop writing, although their clocks still disagree."""
        for _ in range(8):
            moved = 0
            for machine in self.machines:
                moved += self.service.exchange(machine)
                self.command(machine, "sync")
                moved += self.service.exchange(machine)
            if not moved:
                return
        raise AssertionError("The machines keep rewriting pages.")

    def check(self):
        memories = [{name: data.decode() for name, data in tree(box.memory).items()} for box in self.machines]
        public = [{name: re.sub(r".*password.*\n", "", text) for name, text in notes.items()} for notes in memories]
        assert public[0] == public[1] == public[2], "The memories differ."
        first = self.machines[0]
        in_memory, in_log = (set(TOKEN.findall(text)) for text in ("\n".join(public[0].values()), first.log()))
        in_removed_notes = set().union(*(self.ever_in[name] for name in self.removed_notes))
        # A renamed note can end up beside its old self, and each machine may take out another copy of a line.
        merged_away = in_removed_notes & set(re.findall(r"(?m)^## DUPLICATE: Shelf (q\d+x)", first.log()))
        assert not (lost := self.facts - self.deleted - merged_away - in_memory), f"These left memory unasked: {lost}"
        in_pointers = set(re.findall(r"— Shelf (q\d+x) holds \w+ and \w+\.", public[0]["MEMORY.md"]))
        assert not (lost := (self.facts | self.stories) - in_memory - in_pointers - in_log), f"These are lost: {lost}"
        may_be_back = self.deleted_after_a_kill | in_removed_notes
        assert not (back := (self.deleted - may_be_back) & in_memory), f"These were deleted, and are back: {back}"
        for name, text in public[0].items():
            facts = Counter(line for line in text.splitlines() if line.startswith("- Shelf"))
            assert max(facts.values(), default=1) == 1, f"{name} has a line twice."
        for machine, secret in self.secrets:
            assert secret in "".join(memories[self.machines.index(machine)].values()), "A secret left its note."
        assert not any(b"hunterWx7" in data for data in tree(first.vault).values()), "A secret is in the vault."
        pages = (path for path in (first.folder / "Log").rglob("*.md") if "sync-conflict" not in path.name)
        entries = Counter(entry for path in pages for entry in WHOLE_ENTRY.findall(path.read_text()))
        assert max(entries.values(), default=1) == 1, "An entry is doubled."
        self.tally["entries"] += len(entries)
        self.tally["conflict copies left"] += sum("sync-conflict" in name for name in tree(first.vault))
        for machine in self.machines:
            audit = machine.json("verify", code=None)
            assert audit["entries"] == len(entries), "A machine does not know every entry."
            assert not audit["faults"], audit["faults"]
