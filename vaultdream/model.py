"""The frozen records that every layer shares."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from typing import Literal, NamedTuple

FORMAT = 1
"""The version of everything that vaultdream stores."""

INDEX = "MEMORY.md"

Lines = tuple[str, ...]
"""Text as lines without their endings."""

Progress = Callable[[str], None]
"""Is told what a command is doing."""


def index_path(paths: Iterable[str]) -> str:
    return min((path for path in paths if path.lower() == INDEX.lower()), default=INDEX)


def silent(doing: str) -> None:
    """Shows no progress."""


class Settings(NamedTuple):
    folder: str = "Agent Memory"
    keep_days: int = 7
    status_lines: int = 5
    pinned: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    not_private: tuple[str, ...] = ()
    commit: bool = False
    branches: tuple[str, ...] = ()
    journal_days: int = 90
    review_all: bool = False
    edits_flow_back: bool = True
    semantic: bool = True
    model_folder: str = ""
    search_model_folder: str = ""
    prune: bool = True
    schedule: Literal["off", "auto", "on"] = "auto"
    after_hours: int = 24
    after_sessions: int = 5
    interval: str = "24h"
    at: str = ""
    idle_minutes: int = 5
    quiet_seconds: float = 1.0
    poll: bool = False
    transcripts: bool = True
    promote_score: float = 0.8
    promote_recalls: int = 3
    promote_days: int = 3
    promote_half_life: int = 14
    promote_max_age: int = 30
    content_budget: int = 20_000
    runner: Literal["", "claude", "openai", "command"] = ""
    runner_model: str = ""
    runner_url: str = ""
    runner_key_variable: str = ""
    runner_command: tuple[str, ...] = ()
    runner_seconds: int = 300
    auto_reflect: bool = True
    dream_edits: Literal["", "apply", "propose"] = ""
    dream_tokens: int = 50_000
    signpost: bool = False


class Form(NamedTuple):
    """How a file was saved, so that it can be written back the same way."""

    encoding: str = "utf-8"
    bom: bool = False
    newline: str = "\n"
    final_newline: bool = True


class Written(NamedTuple):
    """The day by which a line had been written."""

    day: date
    vague: bool = False  # Only a file's age at the first sync says so.
    sure: bool = False  # It was written on that very day.


class File(NamedTuple):
    path: str
    lines: Lines
    form: Form = Form()
    mtime: date = date.max
    read_only: bool = False
    pinned: bool = False  # Its topic page says so.


class Commit(NamedTuple):
    """What one git commit did to the memory folder: each note's text before and after."""

    day: date
    notes: Mapping[str, tuple[Lines, Lines]]


class Git(NamedTuple):
    """What git knows of the memory folder. Empty where the folder is not tracked."""

    head: str = ""
    branch: str = ""
    busy: str = ""
    commits: tuple[Commit, ...] = ()
    shelved: tuple[Lines, ...] = ()  # Notes that a checkout, stash or rebase has put aside.


class Recall(NamedTuple):
    """The agent looked something up."""

    target: str  # A note's path, or an entry's id.
    day: date
    session: str
    query: str = ""
    lines: tuple[str, ...] = ()  # The keys of the lines that it asked for, if that was not the whole note.


class Signal(NamedTuple):
    """Something that the user typed, and would not want to say twice. It is redacted."""

    kind: str
    day: date
    session: str
    quote: str
    context: str = ""


class Departure(NamedTuple):
    """The commit that took something out of the code, or that merged it."""

    commit: str
    day: date
    place: str = ""  # The full path that it had, or the file that declared it.
    new_place: str = ""  # The full path that a moved file or folder has now.


class Evidence(NamedTuple):
    """What the agent's transcripts and the code's repository tell."""

    written: Mapping[str, date] = {}  # The day on which the agent wrote a line, by `tracking.line_hash`.
    drafts: tuple[Commit, ...] = ()  # Its writes that no cycle has looked at yet, oldest first.
    recalls: tuple[Recall, ...] = ()
    signals: tuple[Signal, ...] = ()
    departures: Mapping[str, Departure] = {}  # What memory names and the code has lost, by `Name.key`.


class Snapshot(NamedTuple):
    files: Mapping[str, File]
    skipped: Mapping[str, str] = {}  # Notes that exist but were not read, and why.
    git: Git = Git()
    evidence: Evidence = Evidence()


class Pages(NamedTuple):
    """The page names that the vault has today, so that a plan's links fit pages that the user has renamed."""

    project: str
    logs: Mapping[str, str] = {}  # By key, where entries may still be added.
    entries: Mapping[str, str] = {}  # By entry id.
    topics: Mapping[str, str] = {}  # By note id.
    taken: frozenset[str] = frozenset()  # Every page name in the vault, in lower case.
    reflections: Mapping[str, str] = {}  # By month.

    def log(self, key: str) -> str:
        return self.logs.get(key) or self.free(key)

    def entry(self, entry: "Entry") -> str:
        return self.entries.get(entry.id) or self.log(entry.page)

    def topic(self, revision: "Revision") -> str:
        return self.topics.get(revision.note, revision.topic)

    def reflection(self, reflection: "Reflection") -> str:
        return self.reflections.get(reflection.month) or self.free(f"Reflections {reflection.month}")

    def free(self, title: str) -> str:
        name, part = f"{title} ({self.project})", 1
        while name.lower() in self.taken:
            part += 1
            name = f"{title} part {part} ({self.project})"
        return name


class Revision(NamedTuple):
    """A note as the vault knows it: redacted, and with a day for each line. `lines` is None once it is gone."""

    note: str
    path: str
    topic: str
    lines: Lines | None
    written: tuple[Written, ...] = ()
    form: Form = Form()
    private: bool = False


class Passage(NamedTuple):
    note: str
    lines: Lines
    replaced_by: Lines = ()


class Relation(NamedTuple):
    """A labelled link from an entry to a note or to another entry, with the words found there."""

    label: str
    target: str
    text: str = ""


EntryKind = Literal["story", "duplicate", "superseded", "pointer", "removed", "reworded", "signal", "daily"]


class Entry(NamedTuple):
    """What a log page holds under one block id."""

    id: str
    kind: EntryKind
    marker: str
    title: str
    reason: str
    day: date
    page: str  # The log page's key: a day, or "Before" and a day.
    archived: date
    passages: tuple[Passage, ...]
    exact: bool = True  # Whether `day` is the event's own, and not just a day by which it had happened.
    relations: tuple[Relation, ...] = ()
    seal: str = ""  # A fingerprint of the entry as it was written to its page.


class Reflection(NamedTuple):
    """A model's summary of entries (tier 2), or of such summaries (tier 3)."""

    id: str
    tier: int
    text: str
    importance: int
    sources: tuple[str, ...]
    since: date  # The period that it covers.
    until: date
    batch: str

    @property
    def month(self) -> str:
        """The page that it stands on."""
        return f"{self.until:%Y-%m}"


class Event(NamedTuple):
    kind: str
    id: str
    lines: Lines = ()
    replaced_by: Lines = ()


class Edit(NamedTuple):
    """Replace lines `start` to `end` of a note. A note that does not exist yet is created."""

    path: str
    start: int
    end: int
    lines: Lines = ()
    under: str = ""  # A heading that goes first, once for all edits at this place.
    delete: bool = False
    exact: bool = False  # Leave the blank lines around it as they are.
    old: Lines = ()  # What it replaces, filled in by the plan for the user to read.


class Change(NamedTuple):
    """One decision of one pass, applied whole or not at all."""

    rule: str
    path: str
    title: str
    reason: str
    edits: tuple[Edit, ...] = ()
    entries: tuple[Entry, ...] = ()
    keys: tuple[str, ...] = ()  # What to remember, beside the returned lines, if the user takes it back.
    doubt: float = 0.0  # Above zero it is only proposed, and the least doubtful come first.
    about: str = ""  # What it is known by as a proposal, where that is not its text.
    returns: tuple[Entry, ...] = ()  # Entries whose text it brings back.
    destinations: tuple[str, ...] = ()  # The notes that it moves text to, word for word.
    is_by_a_model: bool = False
    gives_way: bool = False  # It is not proposed while another proposal would take its text along.


class ModelEdit(NamedTuple):
    """An edit of whole blocks by the user's model, checked and waiting for a sync."""

    kind: str  # "finished", "overtaken", "duplicate" or "pointer".
    path: str
    start: int  # Where `old` stood when the edit was handed in.
    old: Lines
    new: Lines  # Without the status line, and without the indentation of `old`.
    written: Lines  # The part of `new` that is in the model's own words.
    why: str
    group: str  # The edits of one group are made together or not at all.
    by_path: str = ""  # The note, or the id of the user's own words, that overtook it or says the same.
    by: Lines = ()
    marker: str = ""  # With a marker, the edit leaves a status line.
    title: str = ""
    day: date | None = None
    doubt: str = ""  # Why it is only proposed, if it is.
    was_invited: bool = False  # No runner was set up, so the user or their agent asked for this very answer.


class Verdicts(NamedTuple):
    """What the user and the model have answered."""

    accepted: frozenset[str] = frozenset()
    rejected: frozenset[str] = frozenset()
    entails: Mapping["Question", float] | None = None  # None where there is no model to ask.
    rulings: Mapping[str, str] = {}  # What the user's own model said of a sentence or a pair, by a hash of the text.
    edits: tuple[ModelEdit, ...] = ()
    read: frozenset[str] = frozenset()  # The keys of the lines that the editing model has read.
    put_back: frozenset[str] = frozenset()  # The entries whose box is ticked.
    closed: frozenset[str] = frozenset()  # The keys of the open work that is ticked.


class Question(NamedTuple):
    """Does one statement say all that another does?"""

    premise: str
    hypothesis: str


class PageEdit(NamedTuple):
    """A topic page whose text the user has changed: the revision that it showed, as rendered and as it is now."""

    id: str
    base: Revision
    rendered: Lines
    edited: Lines


class Summary(NamedTuple):
    """A change as the record tells it."""

    rule: str
    path: str
    title: str
    reason: str
    entry: str = ""


NoticeKind = Literal[
    "altered-entry",
    "ambiguous",
    "blocked",
    "branch",
    "busy",
    "changed-meanwhile",
    "conflict",
    "conflict-copy",
    "credentials",
    "doubled-entry",
    "edit-waits",
    "edited-page",
    "edited-secret",
    "encoding",
    "git",
    "git-failed",
    "gone",
    "kept-edit",
    "link",
    "mended",
    "missing-entry",
    "missing-reflection",
    "missing-target",
    "model",
    "moved",
    "moved-page",
    "name-taken",
    "no-repository",
    "not-forgotten",
    "not-owner",
    "nothing",
    "other-machine",
    "over-budget",
    "private",
    "read-only",
    "record",
    "redacted",
    "reflections",
    "resumed",
    "rules-behind-a-list",
    "secret",
    "shared",
    "skipped",
    "unaccounted",
    "unavailable",
    "undated",
    "unknown-path",
    "unknown-project",
    "unmatched",
    "unreachable",
    "unsafe",
    "untrusted",
    "vanished-rule",
]
"""Each is explained in `cli/output/base.py`."""


class Notice(NamedTuple):
    """Something that the user should know, about one file."""

    kind: NoticeKind
    path: str
    text: str


CycleKind = Literal["sync", "undo", "restore", "forget", "reflect", "repair", "merge"]


class Cycle(NamedTuple):
    """One section of the record."""

    id: str
    number: int
    kind: CycleKind
    time: datetime
    owner: str
    seen: tuple[Revision, ...] = ()  # What others changed since the cycle before.
    changed: tuple[Revision, ...] = ()  # What this cycle changed.
    summaries: tuple[Summary, ...] = ()
    entries: tuple[Entry, ...] = ()
    events: tuple[Event, ...] = ()
    head: str = ""
    branch: str = ""
    finished: bool = True
    reflections: tuple[Reflection, ...] = ()


class Plan(NamedTuple):
    """All that one cycle will do. A dry run prints it; a real run applies it."""

    seen: tuple[Revision, ...] = ()
    changes: tuple[Change, ...] = ()
    files: Mapping[str, File | None] = {}  # The new text of each changed note.
    changed: tuple[Revision, ...] = ()
    events: tuple[Event, ...] = ()
    notices: tuple[Notice, ...] = ()
    proposals: Mapping[str, Change] = {}  # By id, best first.
    questions: tuple[Question, ...] = ()
    reflections: tuple[Reflection, ...] = ()

    @property
    def entries(self) -> tuple[Entry, ...]:
        return tuple({entry.id: entry for change in self.changes for entry in change.entries}.values())

    @property
    def summaries(self) -> tuple[Summary, ...]:
        return tuple(
            Summary(each.rule, each.path, each.title, each.reason, *(entry.id for entry in each.entries[:1]))
            for each in self.changes
        )
