"""Half a year of an agent's writing, with a cycle each day. Does the index load, and is nothing lost or doubled?

    python benchmarks/half_year.py [DAYS] [SEED]

It exits with 1 if it finds a fault. The checks read the files themselves, and share no code with the passes.
"""

import os
import re
import sys
import tempfile
import time
from collections import Counter
from datetime import date, datetime, timedelta
from pathlib import Path

from click.testing import CliRunner
from generated import Writer

from vaultdream.background import worker
from vaultdream.background.status import ProjectStatus
from vaultdream.cli import main
from vaultdream.storage.state import Target

FIRST_DAY = date(2026, 1, 5)
INDEX = "MEMORY.md"
TOPICS = ("billing", "deploys", "search", "mail", "imports", "accounts")


class Agent:
    """Writes as agents do: it appends, starts notes and lists them, and now and then deletes or saves an old copy."""

    def __init__(self, memory, seed):
        self.memory, self.writer = memory, Writer(seed)
        self.chance = self.writer.random
        self.rules, self.stories, self.open_work, self.scratch = [], [], [], []
        self.old_copy, self.lines_in_index = None, 0
        self.day = FIRST_DAY
        self.write(INDEX, "# Memory\n")

    def work(self, day):
        self.day = day
        habits = {
            self.tell_a_story: 0.7,
            self.tell_a_story_in_the_index: 0.4,
            self.note_a_rule: 0.3,
            self.put_a_rule_in_the_index: 0.2,
            self.note_facts: 0.4,
            self.begin_work: 0.3,
            self.finish_work: 0.3,
            self.delete_a_note: 0.05,
            self.save_an_old_copy: 0.1,
        }
        for habit, often in habits.items():
            if self.chance.random() < often:
                habit()

    def tell_a_story(self):
        self.append(self.topic(), self.story())

    def tell_a_story_in_the_index(self):
        self.append(INDEX, self.story() + "\n## More notes\n")

    def note_a_rule(self):
        self.start(f"feedback_{self.writer.name()}_{self.day:%j}.md", "feedback", self.rule() + "\n")

    def put_a_rule_in_the_index(self):
        self.append(INDEX, f"- {self.rule()}\n", gap="")

    def note_facts(self):
        self.scratch.append(f"reference_{self.writer.name()}_{self.day:%j}.md")
        self.start(self.scratch[-1], "reference", "".join(f"- {self.writer.fact()}\n" for _ in range(3)))

    def begin_work(self):
        title = self.writer.fill("Move the {name} {part} to {second}")
        self.open_work.append((self.topic(), f"## {title} — IN PROGRESS\nStill to do: the cut-over.\n", title))
        self.append(*self.open_work[-1][:2])

    def finish_work(self):
        if self.open_work:
            name, begun, title = self.open_work.pop(0)
            assert begun in self.read(name), f"{self.day}: open work was changed: {title}"
            done = f"## {title} — DONE {self.day}\nMoved it over and compared both sides. Shipped in {self.mark()}.\n"
            self.write(name, self.read(name).replace(begun, done))

    def delete_a_note(self):
        if self.scratch:
            name = self.scratch.pop(0)
            (self.memory / name).unlink(missing_ok=True)
            self.write(INDEX, re.sub(rf"(?m)^- \[[^]]*\]\({name}\).*\n", "", self.read(INDEX)))

    def save_an_old_copy(self):
        """A story that was archived comes back, word for word."""
        if self.old_copy and self.old_copy[1].splitlines()[1] not in self.read(self.old_copy[0]):
            self.append(*self.old_copy)
            self.old_copy = None
        elif not self.old_copy:
            self.old_copy = self.topic(), self.story()
            self.append(*self.old_copy)

    def rule(self):
        self.rules.append(self.writer.rule())
        return self.rules[-1]

    def mark(self):
        self.stories.append(f"PR #{10_000 + len(self.stories)}")
        return self.stories[-1]

    def story(self):
        text = re.sub(r"PR #\d+", self.mark(), self.writer.story(self.day))
        told, _, lesson = text.partition("\n**Lesson:** ")
        if self.chance.random() < 0.6:
            return told
        self.rules.append(lesson.strip())
        return text

    def topic(self):
        name = f"{self.chance.choice(TOPICS)}.md"
        if not (self.memory / name).exists():
            self.start(name, "project", f"{self.writer.fact()}\n")
        return name

    def start(self, name, kind, body):
        about = self.writer.fill("How the {name} {part} {verb} the {second} {thing}")
        self.write(name, f"---\nname: {name[:-3]}\ndescription: {about}\ntype: {kind}\n---\n\n{body}")
        self.append(INDEX, f"- [{name[:-3]}]({name}) — {about}\n", gap="")

    def append(self, name, text, gap="\n"):
        self.lines_in_index += (gap + text).count("\n") * (name == INDEX)
        self.write(name, self.read(name) + gap + text)

    def read(self, name):
        return (self.memory / name).read_text(encoding="utf-8")

    def write(self, name, text):
        (self.memory / name).write_text(text, encoding="utf-8")
        os.utime(self.memory / name, (datetime.fromisoformat(f"{self.day}T11:00").timestamp(),) * 2)


def within_reach(memory):
    """The text of the index, and of every note that a chain of links leads to from there."""
    notes = {path.name: path.read_text(encoding="utf-8") for path in memory.rglob("*.md")}
    reached = [INDEX]
    for name in reached:
        reached += [
            each for each in dict.fromkeys(re.findall(r"[\w-]+\.md", notes.get(name, ""))) if each not in reached
        ]
    return "\n".join(notes.get(name, "") for name in reached)


def faults_in_memory(agent):
    index, text = agent.read(INDEX).strip(), within_reach(agent.memory)
    if index.count("\n") >= 200 or len(index.encode("utf-16-le")) > 50_000:
        yield "the index does not load whole"
    yield from (f"a rule is out of reach: {rule}" for rule in agent.rules if rule not in text)


def faults_in_vault(agent, entries):
    ids = Counter(entry.rpartition("^")[2] for entry in entries)
    yield from (f"{each} stands {times} times in the log" for each, times in ids.items() if times > 1)
    memory = within_reach(agent.memory)
    # An entry may quote what replaced its passage. That is context, and no second copy.
    entries = [re.split(r"> \[!note\]- Replaced by|\*\*After:\*\*", entry)[0] for entry in entries]
    for mark in agent.stories:
        times = sum(mark in entry for entry in entries)
        if times > 1 or not (times or mark in memory):
            yield f"the story of {mark} is in {times} entries"


def simulate(root, days, seed=1, backlog=0):
    """`VAULTDREAM_HOME` has to be a scratch folder. Returns the figures and the faults.

    `backlog` is days of writing before the first cycle, so that a short run meets a full index too.
    """
    target = Target("shop", root / "vault", root / "memory")
    for folder in (target.vault / ".obsidian", target.memory, Path(os.environ["VAULTDREAM_HOME"])):
        folder.mkdir(parents=True, exist_ok=True)
    Path(os.environ["VAULTDREAM_HOME"], "settings.toml").write_text('schedule = "on"\nat = "23:00"\nsemantic = false\n')
    agent, faults, longest, left = Agent(target.memory, seed), {}, 0, []
    for number in range(backlog):
        agent.work(FIRST_DAY - timedelta(days=backlog - number))
    for day in (FIRST_DAY + timedelta(days=number) for number in range(days)):
        agent.work(day)
        longest = max(longest, agent.read(INDEX).count("\n"))
        found = list(faults_in_memory(agent)) if day > FIRST_DAY else []
        os.environ["VAULTDREAM_NOW"] = f"{day}T23:00"
        decision = ProjectStatus(target).decision
        outcome = worker.cycle(target, decision.why)
        found += [*["no cycle was due"] * (not decision.due), *[outcome.line] * outcome.failed]
        found += [*(each for each in outcome.warnings if "fault in vaultdream" in each), *faults_in_memory(agent)]
        faults = dict.fromkeys(found, day) | faults
        left.append(agent.read(INDEX).count("\n"))
    log = "\n".join(path.read_text(encoding="utf-8") for path in sorted(target.vault.glob("*/shop/Log/**/*.md")))
    entries = re.findall(r"(?ms)^## .*?^\^vd-\w+$", log)
    verified = CliRunner().invoke(main, ["verify", "--project", "shop"])
    found = [*faults_in_vault(agent, entries), *[verified.output] * bool(verified.exit_code)]
    figures = {
        "rules written": len(agent.rules),
        "stories written": len(agent.stories),
        "stories in the log": sum(mark in log for mark in agent.stories),
        "entries": len(entries),
        "lines added to the index": agent.lines_in_index,
        "most lines in the index": longest,
        "most after a cycle": max(left),
        "days left at 160 or more": sum(lines >= 160 for lines in left),
        "rules left in the index": sum(rule in agent.read(INDEX) for rule in agent.rules),
        "pointers to rules in it": agent.read(INDEX).count("](feedback_"),
    }
    return figures, [*(f"{day}: {fault}" for fault, day in faults.items()), *found]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update({name: f"{scratch}/{name}" for name in ("HOME", "CLAUDE_CONFIG_DIR", "VAULTDREAM_HOME")})
        figures, faults = simulate(Path(scratch), *map(int, sys.argv[1:] or [180]))
    for name, figure in (figures | {"seconds of CPU": round(time.process_time()), "faults": len(faults)}).items():
        print(f"{name:26}{figure:6}")
    sys.exit("\n".join(faults) or 0)
