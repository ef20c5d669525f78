"""Invented memory of any size, in the shapes that agents write: rules, references, open work and finished stories."""

import os
import random
from datetime import date, datetime, timedelta
from pathlib import Path

TODAY = date(2026, 6, 25)
PARTS = (
    "queue cache worker parser index schema router ledger importer exporter gateway scheduler mailer uploader".split()
)
THINGS = "token header cursor batch record retry timeout checksum manifest snapshot lease quota draft receipt".split()
VERBS = "reads writes checks drops sorts merges signs splits counts locks".split()
PAST = "Traced Restarted Replaced Moved Measured Reverted Patched Compared".split()
SYLLABLES = "ba be bo da di do fa fi ka ke ko la li lo ma mi mo na ne no pa pi ra re ro sa si ta te to va vi zu".split()
PER_FOLDER = 50


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def name(self):
        """Projects are full of their own names, and most are rare."""
        return "".join(self.random.choices(SYLLABLES, k=3))

    def fill(self, pattern):
        pick = self.random.choice
        values = {"part": pick(PARTS), "other": pick(PARTS), "thing": pick(THINGS), "more": pick(THINGS)}
        values |= {"verb": pick(VERBS), "past": pick(PAST), "name": self.name(), "second": self.name()}
        return pattern.format(**values, number=self.random.randrange(2, 900))

    def fact(self):
        return self.fill(
            self.random.choice(
                (
                    "The {name} {part} {verb} each {thing} before the {other} sees it, through `{second}_{more}()`.",
                    "A {thing} from {name} holds at most {number} items, because the {second} {other} {verb} it whole.",
                    "`{name}/{part}.py` {verb} the {thing}, and the {other} keeps its own {more} for {second}.",
                    "When {name} is slow, the {part} {verb} the {thing} twice, which is harmless for {second}.",
                )
            )
        )

    def rule(self):
        return self.fill(
            self.random.choice(
                (
                    "Never change the {name} {thing} without telling the {second} {part}.",
                    "Always run `{name} check` before the {part} {verb} a {thing} for {second}.",
                    "Do not let the {name} {part} retry a {thing} more than {number} times.",
                )
            )
        )

    def story(self, day):
        told = (
            self.fill("{past} the {name} {thing} in the {part}, which had failed for {number} {second} users.")
            for _ in range(3)
        )
        title = self.fill("The {name} {part} lost its {thing}")
        shipped = f"Shipped in PR #{self.random.randrange(9000)}."
        return f"## {title} — FIXED {day}\n{' '.join(told)} {shipped}\n\n**Lesson:** {self.rule()}\n"

    def section(self, links):
        facts = "\n".join(f"- {self.fact()}" for _ in range(2))
        see = ", ".join(f"[[{link}]]" for link in links)
        return f"## {self.fill('How {name} uses the {part}')}\n{self.fact()} {self.fact()}\n\n{facts}\n\nSee {see}.\n"

    def note(self, name, names, length=1, kind=None):
        """About 1.6 kB with five links. One in four has a finished story."""
        kind = kind or self.random.choices(("project", "feedback", "reference"), (76, 14, 10))[0]
        description = self.fill("How the {name} {part} {verb} the {second} {thing}")
        parts = [f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: {kind}\n---\n"]
        for _ in range(length):
            parts += [f"{self.rule()}\n\n**Why:** {self.fact()}\n\n**How to apply:** {self.rule()}\n"]
            parts += [self.section(self.random.choices(names, k=count)) for count in (2, 3)]
            if kind == "project" and self.random.random() < 0.33:
                parts.append(self.story(TODAY - timedelta(days=self.random.randrange(10, 200))))
        return "\n".join(parts)


def write_one(memory: Path, length: int) -> None:
    """One note, as long as so many usual ones."""
    _save(memory, {"MEMORY.md": "- [All](all.md)\n", "all.md": Writer(length).note("all", ["all"], length, "project")})


def write(memory: Path, notes: int) -> None:
    """Folders of fifty notes, each with a sub-index that the index leads to."""
    writer = Writer(notes)
    names = [f"{writer.name()}-{number}" for number in range(notes)]
    files = {"MEMORY.md": "# Memory\n\n"}
    for start in range(0, notes, PER_FOLDER):
        folder, inside = f"area-{start // PER_FOLDER}", names[start : start + PER_FOLDER]
        files |= {f"{folder}/{name}.md": writer.note(name, names) for name in inside}
        files[f"{folder}/index.md"] = "".join(f"- [{name}]({name}.md) — {writer.name()} notes\n" for name in inside)
        first = start // PER_FOLDER % 4 == 0
        files["MEMORY.md"] += ("- " if first else " · ") + f"[{folder}]({folder}/index.md)"
        files["MEMORY.md"] += "\n" * (start // PER_FOLDER % 4 == 3 or start + PER_FOLDER >= notes)
    _save(memory, files)


def _save(memory, files):
    written = datetime.fromisoformat(f"{TODAY - timedelta(days=1)}T12:00").timestamp()
    for name, text in files.items():
        (memory / name).parent.mkdir(parents=True, exist_ok=True)
        (memory / name).write_text(text, encoding="utf-8")
        os.utime(memory / name, (written, written))
