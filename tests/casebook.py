"""Read and run the before-and-after cases of tests/cases/ and docs/passes.md. tests/cases/README.md has the format."""

import re
from pathlib import Path
from typing import NamedTuple

from workspace import planned, short

from vaultdream.model import Verdicts

FOLDER = Path(__file__).parent / "cases"
PARTS = re.compile(
    r"(?ms)^#{2,3} (?P<name>[^\n]+)$|^(?P<fence>`{3,})markdown (?P<info>[^\n]+)\n(?P<text>.*?)^(?P=fence)$"
)
RANGE = re.compile(r"\{(\d+)\.\.(\d+)\}")
FILLER = re.compile(r"\{(\d+) characters\}")


class Case(NamedTuple):
    name: str
    before: dict[str, str]
    after: dict[str, str]
    accepted: dict[str, str]
    proposed: dict[str, str]


class Outcome(NamedTuple):
    after: dict[str, str]
    accepted: dict[str, str]
    proposed: list[str]


def read(path):
    cases = []
    for part in PARTS.finditer(path.read_text(encoding="utf-8")):
        if part["name"]:
            cases.append(Case(f"{path.stem}: {part['name']}", {}, {}, {}, {}))
        else:
            stage, _, note = part["info"].partition(" ")
            getattr(cases[-1], stage)[note or "notes.md"] = expanded(part["text"])
    return [case for case in cases if case.before]


def expanded(text):
    lines = []
    for line in text.splitlines(keepends=True):
        if numbers := RANGE.search(line):
            lines += [RANGE.sub(str(number), line) for number in range(int(numbers[1]), int(numbers[2]) + 1)]
        else:
            lines.append(line)
    return FILLER.sub(lambda found: filler(int(found[1])), "".join(lines))


def filler(length):
    """Words that hold no cue."""
    return ("lorem ipsum " * length)[: length - 1] + "m"


def with_index(notes):
    return {"MEMORY.md": f"The notes are {', '.join(notes)}.\n"} | notes


def run(notes):
    plan, after = planned(notes)
    proposed = [f"{change.title} — {change.reason}" for change in plan.proposals.values()]
    accepted, answers = after, frozenset()
    while not answers.issuperset(plan.proposals):
        answers |= set(plan.proposals)
        plan, accepted = planned(notes, verdicts=Verdicts(accepted=answers))
    return Outcome(after, accepted, proposed)


def shown(notes):
    """The notes without the ids in their links, which depend on every byte of a passage."""
    return {path: re.sub(r"#\^vd-\w+", "", short(text)) for path, text in notes.items()}


def changed(notes, changes):
    return {path: text for path, text in (notes | changes).items() if text}
