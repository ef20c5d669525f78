"""Writes, edits, conflict copies, damage, syncs, crashes, undo and restore in any order, holding the promises."""

import os
import re
import shutil
import tempfile
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

import pytest
from faults import interrupted
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from workspace import Workspace, tree

NOTES = st.sampled_from(["MEMORY.md", "garden.md", "sub/van.md"])
PAGES = st.sampled_from(["Changes", "Log", "."])
PICK = st.integers(0, 1000)
# Every piece of text has a word of its own, so that it can be followed.
WORD = re.compile(r"(?:told|rule|fact|typed|secret)\d+z")
STATUS_LINE = re.compile(r"(?m)^- (?P<marker>\w+) (?P<rest>.*) (?P<link>\[\[.*#\^vd-\w+\|story\]\])$")
STATUS_EDITS = [
    "- REOPENED {rest}, so always check {word} {link}",
    "- {marker} {rest} {link} Never forget {word}.",
    "- Always ask about {word}: {rest}",
]
COPY_NAMES = ["{} 2.md", "{} (1).md", "{}-LAPTOP-9X.md", "{}.sync-conflict-20260601-101500-ABCDEFG.md"]
TEXTS = [
    "## Leak in bay {0} — FIXED 2026-03-0{1}\nTraced told{0}z to a valve and replaced it.\n\n**Lesson:** never skip "
    "rule{0}z.\n",
    "### Session {0}\n- **Date**: 2026-04-0{1}\n- **Focus**: told{0}z\n- Repotted the seedlings.\n",
    "## Shelf {0}\nIt holds fact{0}z, and is {1} metres long.\n",
    "## Rules {0}\n- Always water rule{0}z first.\n",
    "## Access {0}\nSHED_PASSWORD=secret{0}z\n",
    "## Trays {0}\n" + "".join(f"- Tray {{0}}-{number} holds fact{{0}}z.\n" for number in range(90)),
]


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.space = Workspace(Path(tempfile.mkdtemp(dir=Path.cwd()))).write({"MEMORY.md": "# Nursery\n"})
        self.numbers = count(1)
        self.unseen, self.seen, self.must_stay, self.typed = set(), set(), set(), set()
        self.copies = {}
        self.agent_writes("garden.md", TEXTS[0])  # So that there is a status line and a log page from the start.
        self.syncs()

    def memory(self):
        """A conflict copy is no place for text to live on."""
        notes = tree(self.space.memory)
        return "".join(data.decode() for name, data in notes.items() if self.space.memory / name not in self.copies)

    def saw(self):
        self.seen |= self.unseen
        self.unseen = set()

    @rule(name=NOTES, template=st.sampled_from(TEXTS))
    def agent_writes(self, name, template):
        number = next(self.numbers)
        old = self.space.read(name) if (self.space.memory / name).exists() else ""
        new = template.format(number, number % 9 + 1)
        self.space.write({name: f"{old}\n{new}"})
        self.unseen |= {word for word in WORD.findall(new) if not word.startswith("secret")}
        self.must_stay |= {word for word in WORD.findall(new) if not word.startswith("told")}

    @rule(name=NOTES, pick=PICK, whole=st.booleans())
    def agent_removes(self, name, pick, whole):
        path = self.space.memory / name
        if path.exists():
            lines = path.read_text().splitlines(keepends=True)
            at = pick % max(len(lines), 1)
            kept = [] if whole and name != "MEMORY.md" else lines[:at] + lines[at + 1 :]
            gone = set(WORD.findall("".join(lines))) - set(WORD.findall("".join(kept)))
            self.unseen, self.must_stay = self.unseen - gone, self.must_stay - gone
            self.space.write({name: "".join(kept)}) if "".join(kept).strip() else name == "MEMORY.md" or path.unlink()

    @rule(pick=PICK)
    def user_types_in_the_vault(self, pick):
        pages = sorted(self.space.folder.rglob("*.md"))
        word = f"typed{next(self.numbers)}z"
        with pages[pick % len(pages)].open("a") as page:
            page.write(f"\nMy remark, {word}.\n")
        self.typed.add(word)

    @rule(pick=PICK, edit=st.sampled_from(STATUS_EDITS))
    def someone_edits_a_status_line(self, pick, edit):
        notes = [name for name in tree(self.space.memory) if self.space.memory / name not in self.copies]
        if lines := [(name, line) for name in notes for line in STATUS_LINE.finditer(self.space.read(name))]:
            (name, line), word = lines[pick % len(lines)], f"rule{next(self.numbers)}z"
            self.space.write({name: line.string.replace(line[0], edit.format(word=word, **line.groupdict()), 1)})
            self.unseen.add(word)
            self.must_stay.add(word)

    @rule(pick=PICK, name=st.sampled_from(COPY_NAMES), in_vault=st.booleans())
    def a_sync_service_drops_a_conflict_copy(self, pick, name, in_vault):
        """The next sync tells of it. The user deletes it, except in memory under a name that leaves no doubt."""
        originals = sorted(set((self.space.folder if in_vault else self.space.memory).rglob("*.md")) - set(self.copies))
        original = originals[pick % len(originals)]
        if not in_vault and not re.search(r"(?:rule|fact)\d+z", original.read_text()):
            return  # With no statement in common, an ambiguous name is a note's own.
        copy = original.with_name(name.format(original.stem))
        self.copies[copy] = original.read_bytes()
        copy.write_bytes(self.copies[copy])
        notices = self.space.sync()["notices"]
        self.saw()
        assert [notice for notice in notices if notice["path"].endswith(copy.name) and "copy" in notice["text"]]
        if in_vault or "sync-conflict" not in name:
            assert copy.read_bytes() == self.copies.pop(copy)
            copy.unlink()

    @rule(among=PAGES, pick=PICK, damage=st.sampled_from(["zeroed", "binary", "lost"]), journal_too=st.booleans())
    def a_page_is_damaged_and_repaired(self, among, pick, damage, journal_too):
        self.syncs()
        pages = sorted((self.space.folder / among).rglob("*.md"))
        page, memory = pages[pick % len(pages)], tree(self.space.memory)
        self.typed -= set(WORD.findall(page.read_text()))
        if damage == "lost":
            page.unlink()
        else:
            page.write_bytes(bytes(200) if damage == "zeroed" else bytes(range(256)))
        if journal_too:
            self.loses_its_state()
        self.space.run("verify", "--repair", code=None)  # A link in memory to a renamed page is left for a sync.
        assert tree(self.space.memory) == memory
        self.syncs()

    @rule(days=st.sampled_from([0, 1, 20]))
    def time_passes(self, days):
        self.space.now = (datetime.fromisoformat(self.space.now) + timedelta(days=days, hours=1)).isoformat()

    @rule()
    def syncs(self):
        self.space.sync()
        self.saw()
        once = self.space.both()
        self.space.sync()
        assert self.space.both() == once
        self.space.run("verify")

    @rule(at=st.integers(0, 70), command=st.sampled_from(["sync", "undo"]))
    def crashes(self, at, command):
        interrupted(self.space, [command], at, kill=False)

    @rule()
    def sync_and_undo_change_nothing(self):
        self.space.sync("--include", "rescue")
        self.saw()
        before = tree(self.space.memory)
        if self.space.sync()["changed"]:
            self.space.run("undo")
            assert tree(self.space.memory) == before
            assert not self.space.sync()["changed"]

    @rule()
    def undoes(self):
        self.space.run("undo")

    @precondition(lambda self: self.space.entry_ids())
    @rule(pick=PICK)
    def restores(self, pick):
        entries = self.space.entry_ids()
        self.space.run("restore", entries[pick % len(entries)])

    @rule()
    def loses_its_state(self):
        shutil.rmtree(self.space.state, ignore_errors=True)

    @invariant()
    def promises_hold(self):
        in_memory = set(WORD.findall(self.memory()))
        in_vault = set(WORD.findall("".join(data.decode(errors="replace") for data in tree(self.space.vault).values())))
        assert self.must_stay | self.unseen <= in_memory | set(WORD.findall(self.space.log())) - self.must_stay
        assert self.seen | self.typed <= in_vault
        assert {copy: copy.read_bytes() for copy in self.copies} == self.copies
        assert not [word for word in in_vault if word.startswith("secret")]
        assert len(self.space.entry_ids()) == len(set(self.space.entry_ids()))

    def teardown(self):
        self.syncs()
        assert self.seen <= set(WORD.findall(self.memory() + self.space.log()))


@pytest.mark.slow
def test_the_promises_hold_whatever_happens(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda handle: None)
    run_state_machine_as_test(Life, settings=settings(max_examples=40, stateful_step_count=25))
