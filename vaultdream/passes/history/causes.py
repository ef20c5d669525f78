"""The cause or reason that a text gives for what happened, under a label such as "Root cause"."""

from collections.abc import Iterator
from itertools import takewhile

from vaultdream.language import cues
from vaultdream.language.words import ends_in_a_colon, flat, plain, shorten, words
from vaultdream.markdown.blocks import Block
from vaultdream.notes.note import Note

LENGTH = 220


def of(note: Note, section: Block) -> str:
    """Return the cause or reason that a section gives under a label. If it gives several, none is that of the whole."""
    found = [cause for own in section.blocks for block in own.walk() for cause in _in_block(note, block)]
    found += [part.blocks[0].text for part in section.sections if part.blocks and _is_a_cause(note, part.title)]
    cause = plain(found[0][:2000]) if len(found) == 1 else ""
    return shorten(cause, LENGTH).rstrip(".") if len(words(cause)) > 2 and not ends_in_a_colon(cause) else ""


def _in_block(note: Note, block: Block) -> Iterator[str]:
    """Yield the text after each label such as "Root cause" in a block, up to the next label and with its list."""
    if block.kind == "code" or not note.says(block, "cause_label"):
        return
    lines = [flat([line]) for line in note.lines[block.start : block.body]]
    for at, line in enumerate(lines):
        label, cause = cues.lead_in(line)
        if _is_a_cause(note, label):
            wrapped = takewhile(lambda below: not cues.lead_in(below)[0], lines[at + 1 :])
            cause = " ".join((cause, *wrapped)).strip()
            listed = "; ".join(item.text.rstrip(".") for item in block.children)
            yield f"{cause} {listed}" if not cause or ends_in_a_colon(cause) else cause


def _is_a_cause(note: Note, label: str) -> bool:
    return cues.read(label, note.spoken).is_just("cause_label")
