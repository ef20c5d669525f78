"""Plain words for what a note holds: a name for text that leaves the index, and the hook of the pointer to it."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from vaultdream.language import dates
from vaultdream.language.words import count, plain, whole_clauses, words
from vaultdream.markdown import links
from vaultdream.markdown.blocks import Block
from vaultdream.notes import pieces, status_lines
from vaultdream.notes.note import Note
from vaultdream.passes import titles

NAME_LENGTH = 70
TOPIC_LENGTH = 60
SHORT_LABEL = 24
HOOK_LENGTH = 300
ONLY_A_NUMBER = re.compile(r"\w+ #?\d{1,2}")  # A heading such as "Iteration 2" says nothing of what is under it.
ANY_DAY = date(2024, 12, 31)  # To cut a date out of a title, its year does not matter.
NUMBER = re.compile(r"\S*\d\S*")


class Name(NamedTuple):
    of_note: str  # Later text of the same kind joins the note of this name.
    of_part: str


def name(blocks: Sequence[Block], parent_title: str, days: Sequence[date]) -> Name:
    """Return a name for these sections, or for these blocks of the section called `parent_title`.

    `days` are those of entries.
    """
    topics = [_topic(block.title, NAME_LENGTH) or "Notes" for block in blocks if block.kind == "section"]
    if len(blocks) == len(topics) == 1:
        return Name(topics[0], topics[0])
    parent = _topic(parent_title, NAME_LENGTH)
    kind = parent or _shared_words(topics)
    if days:
        period = f"{min(days)} to {max(days)}" if min(days) < max(days) else str(days[0])
        return Name(f"{kind}, older entries" if kind else "Older entries", f"{kind or 'Entries'}, {period}")
    numbers = [found[0].strip(":,") for block in blocks if (found := NUMBER.search(block.title))]
    if len(numbers) == len(topics) > 2 and not parent:
        numbers.sort(key=lambda number: [int(digits) for digits in re.findall(r"\d{1,9}", number)])
        span = f"{kind or 'Notes on'} {numbers[0]} to {numbers[-1]}"
        return Name(kind or span, span)
    both = " and ".join(topics) if len(topics) == 2 and sum(map(len, topics)) <= NAME_LENGTH else ""
    if words(parent) in (["notes"], ["more", "notes"]):
        return Name("More notes", "More notes")
    text = f"More on {parent}" if parent else kind or both or ("Project reference" if topics else "More notes")
    return Name(text, text)


def hook(note: Note, blocks: Sequence[Block]) -> str:
    """Return what these sections or blocks hold, for a reader who has to decide whether to open them."""
    while len(blocks) == 1 and blocks[0].kind == "section" and blocks[0].children:
        blocks = blocks[0].children
    sections = [block for block in blocks if block.kind == "section"]
    if len(sections) > 1 and all(ONLY_A_NUMBER.fullmatch(_topic(block.title, TOPIC_LENGTH)) for block in sections):
        return hook(note, [child for section in sections for child in section.children] or sections[:1])
    blocks = sections if len(sections) > 1 else [block for block in blocks if block.kind not in ("rule", "html")]
    if len(blocks) == 1 and blocks[0].kind == "table":
        columns = [cell.strip() for cell in plain(note.lines[blocks[0].start]).strip("|").split("|")]
        return f"a table of {count(blocks[0].end - blocks[0].start - 2, 'row')}, with {_listed(columns, 100, ', ')}"
    topics = [topic for block in blocks if (topic := _topic_of(note, block))]
    # Labels that come again and again are fields, such as "Name" and "Type". They say nothing of the subject.
    if 2 * len(set(topics)) <= len(topics) or not topics:
        return count(len(blocks), "section") if len(sections) > 1 else count(len(blocks), "entry", "entries")
    listed = _listed(_without_shared_labels(list(dict.fromkeys(topics))), HOOK_LENGTH, "; ")
    return f"links to {listed}" if all(map(_leading_link, blocks)) else listed


def _without_shared_labels(topics: list[str]) -> list[str]:
    """Drop a label that several topics have. In "Decision: this" and "Decision: that", the rest tells them apart."""
    labels = Counter(topic.partition(": ")[0] for topic in topics)
    return [
        topic.partition(": ")[2] if ": " in topic and labels[topic.partition(": ")[0]] > 1 else topic
        for topic in topics
    ]


def _topic_of(note: Note, block: Block) -> str:
    if found := status_lines.parse(note.lines[block.start]):
        return _topic(found.title, TOPIC_LENGTH)
    if block.kind in ("code", "table") or block.title == status_lines.FINISHED_HEADING:
        return ""
    link = _leading_link(block)
    return _topic(link.label if link else pieces.label_of(block) or block.text, TOPIC_LENGTH)


def _leading_link(block: Block) -> links.Link | None:
    link = next(links.find(block.text), None) if block.kind != "section" else None
    return link if link and link.start < 8 else None


def _topic(title: str, length: int) -> str:
    bare = re.sub(r"\s*+[(（][^()（）]*+[)）]", "", dates.without(plain(title[:600]), ANY_DAY))
    text = titles.without_scars(re.sub(r"^#+ |^\d+[.)] | [—–-] see .*", "", bare))
    label, _, rest = text.partition(": ")
    if rest and len(label) <= SHORT_LABEL:  # A cut at its colon would leave the label alone.
        return (
            f"{label}: {short}" if (short := whole_clauses(rest, length) or whole_clauses(rest, 2 * length)) else label
        )
    return whole_clauses(text, length) or whole_clauses(text, 2 * length)


def _shared_words(topics: Sequence[str]) -> str:
    """Return the words that most of the titles have in common, such as "Protocol Quirks"."""
    if not topics:
        return ""
    times = Counter(word for topic in topics for word in set(words(topic)) if word.isalpha() and len(word) > 2)
    shared = {word for word, number in times.items() if 3 * number >= 2 * len(topics) and number > 1}
    fullest = max(topics, key=lambda topic: len(shared.intersection(words(topic))))
    found = [word for word in fullest.split() if words(word) and shared.issuperset(words(word))]
    common = " ".join(found).partition(":")[0].strip(",")
    return common if len(common) > 5 else ""


def _listed(names: Sequence[str], length: int, separator: str) -> str:
    shown, used = list[str](), 0
    for one in names:
        used += len(one) + len(separator)
        if shown and used > length:
            return f"{separator.join(shown)} and {len(names) - len(shown)} more"
        shown.append(one)
    return separator.join(shown)
