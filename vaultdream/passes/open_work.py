"""What a note plainly says is still to do. This is for reading, so it takes only clear signs."""

from collections.abc import Iterator

from vaultdream.language import cues
from vaultdream.language.words import plain, sentences, shorten
from vaultdream.markdown.blocks import Block
from vaultdream.notes import status_lines
from vaultdream.notes.note import Note

LENGTH = 160
PER_NOTE = 6
OPEN_LABELS = ("open_label", "next_label")


def items(note: Note) -> list[str]:
    """Return the first few things that a note says are still to do."""
    if note.is_timeless or not (note.blocks_with(*OPEN_LABELS) or any(map(cues.OPEN_BOX.search, note.lines))):
        return []
    return list(dict.fromkeys(_items(note, note.root, listed=False)))[:PER_NOTE]


def _items(note: Note, parent: Block, listed: bool) -> Iterator[str]:
    """Yield the open work inside a block. It is `listed` if a heading or label above it calls all of it open."""
    for block in parent.children:
        if not (listed or note.says(block, *OPEN_LABELS, "ledger_label") or block.text.startswith("[")):
            yield from _items(note, block, listed=False)
        elif block.kind == "section":
            heads_a_list = (listed or _says_open(block.title, note, most=4)) and not cues.marker(
                block.title, note.spoken
            )
            if not heads_a_list and _ends_open(block.title, note):
                yield shorten(plain(block.title), LENGTH)
            else:
                yield from _items(note, block, heads_a_list)
        elif block.kind in ("paragraph", "item") and not status_lines.is_ours(note.lines[block.start]):
            text = block.text
            label, rest = cues.lead_in(text)
            if cues.read(label, note.spoken).is_just("ledger_label"):
                continue
            labelled = _says_open(label, note, most=3) and bool(rest)
            done = cues.TICK.search(text[:6]) or text.startswith("~~") or cues.marker(label, note.spoken)
            if (
                not done
                and not text.endswith(":")
                and (cues.OPEN_BOX.match(text) or labelled or (listed and block.kind == "item"))
            ):
                yield shorten(plain("".join(sentences(cues.OPEN_BOX.sub("", text, count=1).strip())[:2])), LENGTH)
            else:
                yield from _items(note, block, _says_open(label, note, most=3) and not rest)
        else:
            yield from _items(note, block, listed=False)


def _says_open(label: str, note: Note, most: int) -> bool:
    reading = cues.read(label.partition("(")[0], note.spoken)
    return len(reading.words) <= most and reading.has(*OPEN_LABELS) and not reading.has("rule")


def _ends_open(title: str, note: Note) -> bool:
    """Tell whether a title ends by calling its work open, as "Export hangs — OPEN" does."""
    tail = title.replace("*", "").rstrip(" )").replace("(", "—").replace(" - ", "—").rpartition("—")
    return bool(tail[1]) and cues.read(tail[2], note.spoken).is_just("open_label")
