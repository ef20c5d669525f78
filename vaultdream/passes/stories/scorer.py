"""How likely each block of a note is to be only history, by logistic regression over its cues and surroundings.

The weights are data. `benchmarks/fit_scorer.py` fits them, and has to be run again when a feature changes.
"""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from importlib.resources import files

from vaultdream.language import cues, figures, numbered_titles
from vaultdream.language.cues import Spoken
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.notes import pieces, status_lines
from vaultdream.notes.note import Note
from vaultdream.passes.stories import markers

Features = dict[str, float]
Counts = Mapping[str, int]

TEXT_CUES = (
    *("past", "present", "done", "shelved", "rule", "weak_rule", "open", "weak_open"),
    *("dead_end", "general", "teller", "order", "success", "failure", "change"),
)
TITLE_CUES = (
    *("done", "shelved", "story_label", "ledger_label", "live_label", "rule"),
    *("next_label", "open_label", "state_open", "session", "diary", "retro", "report"),
)
FIGURES = {
    "hash": figures.HASH,
    "tests": figures.TEST_COUNT,
    "pull_request": figures.PULL_REQUEST,
    "date": figures.FULL_DATE,
    "measured": figures.MEASURED,
    "tick": cues.TICK,
    "code": re.compile("`[^`]++`"),
    "line_number": re.compile(r"(?i)\blines? \d|\.\w{1,4}:\d"),
}
SMOOTHING = 20  # Words. They are added to every text, so that one cue in a scrap does not count as a high rate.


def score(note: Note, blocks: Iterable[Block]) -> float:
    """Return the mean score of these blocks and all that they hold, by length. Blocks with no text do not count."""
    by_line = note.fact(_by_line)
    lines = [at for block in blocks for at in range(block.start, block.end) if by_line[at] is not None]
    size = sum(len(note.lines[at]) for at in lines)
    return sum(len(note.lines[at]) * (by_line[at] or 0.0) for at in lines) / size if size else 0.0


def features(note: Note) -> Iterator[tuple[Block, Features]]:
    """Yield each block that has text of its own, with what the scorer knows about it."""
    counts = {block.start: _counts(block, note.spoken) for block in note.root.walk() if _has_text(note, block)}
    name = re.sub(r"[_/-]", " ", note.path.removesuffix(".md"))
    about_note = {
        "constant": 1.0,
        "index": float(note.is_index),
        **_rates("note", _total(counts.values())),
        **_of_title("name", f"{'' if note.is_index else name} {note.top.title}", note.spoken),
        **_of_title("description", note.description, note.spoken),
    }
    return _in_section(note, counts, note.root, about_note, 0)


def _in_section(
    note: Note, counts: Mapping[int, Counts], section: Block, above: Features, stack: int
) -> Iterator[tuple[Block, Features]]:
    """Yield the features of a section's blocks. `stack` counts the sections that are like it or like one above it."""
    title = _of_title("heading", section.title, note.spoken) if section != note.top else {}
    inside = [block for top in section.blocks for block in top.walk() if block.start in counts]
    shared = above | title | _rates("section", _total(counts[block.start] for block in inside))
    shared["stack"] = math.log1p(stack)
    for piece in pieces.of(note.lines, section.blocks, note.spoken):
        lead = _of_title("lead", pieces.label_of(piece.blocks[0]), note.spoken)
        for block in piece.walk():
            if _has_text(note, block):
                own = _rates("block", counts.get(block.start) or _counts(block, note.spoken))
                yield block, shared | lead | own | {f"is_{block.kind}": 1.0}
    deeper = above | {name.replace("heading", "above"): value for name, value in title.items()}
    shapes = Counter(map(_shape, section.sections))
    for child in section.sections:
        yield from _in_section(note, counts, child, deeper, max(stack, shapes[_shape(child)] - 1))


def _by_line(note: Note) -> tuple[float | None, ...]:
    weights = _weights()
    scores: list[float | None] = [None] * len(note.lines)
    for block, known in features(note):
        total = sum([weights.get(name, 0.0) * value for name, value in known.items()])
        scores[block.start : block.body] = [round(1 / (1 + math.exp(-total)), 3)] * (block.body - block.start)
    return tuple(scores)


@cache
def _weights() -> Mapping[str, float]:
    weights: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_text(encoding="utf-8"))
    return weights


def _has_text(note: Note, block: Block) -> bool:
    return block.kind not in ("section", "rule", "html") and not status_lines.is_ours(note.lines[block.start])


def _counts(block: Block, spoken: Spoken) -> Counts:
    """Count a block's words, and the cues and figures that it has."""
    if block.kind == "code":
        return {}
    reading = cues.read(block.text, spoken)
    kinds = [hit.kind for hit in reading.hits]
    counts = {kind: kinds.count(kind) for kind in TEXT_CUES if kind in reading.kinds}
    counts["past"], counts["present"] = cues.tenses(block.text, spoken)
    counts |= {name: len(pattern.findall(block.text)) for name, pattern in FIGURES.items()}
    counts["link"], counts["words"] = len(list(links.find(block.text))), len(reading.words)
    return {name: times for name, times in counts.items() if times}


def _total(counts: Iterable[Counts]) -> Counts:
    total: dict[str, int] = defaultdict(int)
    for more in counts:
        for name, times in more.items():
            total[name] += times
    return total


def _rates(scope: str, counts: Counts) -> Features:
    """Return the cues for each twenty words. The square root keeps a flood of one cue from drowning the others."""
    size = (counts.get("words", 0) + SMOOTHING) / 20
    return {f"{scope}_{name}": math.sqrt(times / size) for name, times in counts.items() if name != "words"}


@lru_cache(maxsize=1024)
def _of_title(scope: str, title: str, spoken: Spoken) -> Features:
    reading = cues.read(title, spoken)
    found = [kind for kind in TITLE_CUES if kind in reading.kinds]
    found += [name for name in ("date", "hash", "tick") if FIGURES[name].search(title)]
    if cues.marker(title, spoken) or markers.is_qualified(title, spoken):
        found.append("marker")
    if numbered_titles.session(title, spoken) or numbered_titles.step(title, spoken):
        found.append("numbered")
    return {f"{scope}_{name}": 1.0 for name in found}


def _shape(section: Block) -> str:
    """Return what the headings of one stack have in common: their first words, up to a number."""
    first = re.sub(r"\d+", "0", " ".join(section.title.split()[:2]))
    return first.partition("0")[0] + "0" if "0" in first else section.title
