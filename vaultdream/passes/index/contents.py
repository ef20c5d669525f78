"""Plain words for what a note holds: a name for text that leaves the index, and the hook of the pointer to it."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date

from vaultdream.passes import titles
from vaultdream.text.markdown import links, pieces
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.meaning import dates
from vaultdream.text.note import Note
from vaultdream.text.ours import status
from vaultdream.text.words import count, plain, whole_clauses, words

NAME_LENGTH = 70
TOPIC_LENGTH = 60
HOOK_LENGTH = 260
ANY_DAY = date(2024, 12, 31)  # To cut a date out of a title, its year does not matter.
NUMBER = re.compile(r"\S*\d\S*")


def name(blocks: Sequence[Block], parent_title: str, is_dated: bool) -> str:
    """What to call these sections, or these blocks of the section called `parent_title`."""
    parent = _topic(parent_title, NAME_LENGTH)
    if blocks[0].kind != "section":
        if is_dated:
            return f"{parent}, older entries" if parent else "Older entries"
        return f"More on {parent}" if parent else "More notes"
    topics = [_topic(block.title, NAME_LENGTH) or "Notes" for block in blocks]
    if len(blocks) == 1:
        return topics[0]
    if parent:
        return f"{parent}, older entries" if is_dated else f"More on {parent}"
    if shared := _shared_words(topics):
        return shared
    if is_dated:
        return "Older entries"
    numbers = [found[0].strip(":,") for block in blocks if (found := NUMBER.match(block.title))]
    if len(numbers) > 3:
        return f"Notes on {min(numbers)} to {max(numbers)}"
    return (
        " and ".join(topics) if len(" and ".join(topics)) <= NAME_LENGTH and len(topics) == 2 else "Project reference"
    )


def hook(note: Note, blocks: Sequence[Block], shared_name: str = "") -> str:
    """What these sections or blocks hold, for a reader who has to decide whether to open them."""
    while len(blocks) == 1 and blocks[0].kind == "section" and blocks[0].children:
        blocks = blocks[0].children
    sections = [block for block in blocks if block.kind == "section"]
    blocks = sections if len(sections) > 1 else [block for block in blocks if block.kind not in ("rule", "html")]
    if len(blocks) == 1 and blocks[0].kind == "table":
        columns = [cell.strip() for cell in plain(note.lines[blocks[0].start]).strip("|").split("|")]
        return f"a table of {count(blocks[0].end - blocks[0].start - 2, 'row')}, with {_listed(columns, 100, ', ')}"
    topics = [_topic_of(note, block).replace(shared_name, "").strip(" :—-") for block in blocks]
    # Labels that come again and again are fields, such as "Name" and "Type". They say nothing of the subject.
    is_distinct = 2 * len(set(topics)) > len(topics)
    days = sorted(day for block in blocks for day in dates.full_dates(block.title or block.text[:160]))
    period = f" from {days[0]} to {days[-1]}" if 2 * len(days) > len(blocks) and days[0] < days[-1] else ""
    are_pointers = all(_leading_link(block) for block in blocks)
    what = count(
        len(blocks), *(("link",) if are_pointers else ("section",) if len(sections) > 1 else ("entry", "entries"))
    )
    listed = _listed([topic for topic in dict.fromkeys(topics) if topic], HOOK_LENGTH, "; ") if is_distinct else ""
    if listed and not period and not are_pointers:
        return listed
    return f"{what}{period}: {listed}" if listed else f"{what}{period}"


def _topic_of(note: Note, block: Block) -> str:
    if found := status.parse(note.lines[block.start]):
        return _topic(found.title, TOPIC_LENGTH)
    if block.kind in ("code", "table"):
        return ""
    link = _leading_link(block)
    return _topic(link.label if link else pieces.label_of(block) or block.text, TOPIC_LENGTH)


def _leading_link(block: Block) -> links.Link | None:
    link = next(links.find(block.text), None) if block.kind != "section" else None
    return link if link and link.start < 8 else None


def _topic(title: str, length: int) -> str:
    bare = re.sub(r"\s*+[(（][^()（）]*+[)）]", "", dates.without(plain(title[:600]), ANY_DAY))
    text = titles.without_scars(re.sub(r"^#+ | [—–-] see .*", "", bare))
    return (
        whole_clauses(text, length)
        or whole_clauses(text, 2 * length)
        or text.partition(": ")[0][: length * (": " in text[:length])]
    )


def _shared_words(topics: Sequence[str]) -> str:
    """The words that most of the titles have in common, such as "Protocol Quirks"."""
    times = Counter(word for topic in topics for word in set(words(topic)) if word.isalpha() and len(word) > 2)
    shared = {word for word, number in times.items() if 3 * number >= 2 * len(topics) and number > 1}
    fullest = max(topics, key=lambda topic: len(shared.intersection(words(topic))))
    found = [word for word in fullest.split() if words(word) and shared.issuperset(words(word))]
    common = " ".join(found).partition(":")[0].strip(",")
    return common if len(common) > 4 else ""


def _listed(names: Sequence[str], length: int, separator: str) -> str:
    shown, used = list[str](), 0
    for one in names:
        used += len(one) + len(separator)
        if shown and used > length:
            return f"{separator.join(shown)} and {len(names) - len(shown)} more"
        shown.append(one)
    return separator.join(shown)
