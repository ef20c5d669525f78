"""A block as the sentences, table rows or fences that a model is asked to label."""

import re
from typing import NamedTuple

from vaultdream.language.words import blank_code, sentences
from vaultdream.markdown.blocks import Block
from vaultdream.model import Lines

BULLET = re.compile(r"[ \t]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++(?:\[.\] )?)?")
LABEL = re.compile(r"\*\*[^*]{1,160}?(?:[:：]\*\*|\*\*[ ]?[:：]|\*\* [—–-](?=\s))\s*+")
FIELD = re.compile(rf"(?<=\n)(?=[ \t]*+{LABEL.pattern})")
# At the start of a line, these would begin another block.
OPENS_A_BLOCK = re.compile(r"(?:[-*+]|\d{1,9}[.)]|#{1,6})(?:\s|$)|[>|<]|```|~~~|[-=*_ ]{3,}+(?:\n|$)|\[[^\]]*+\]:")
ITALICS = re.compile(r"(?<![\w*/.])[*_](?=\w)|(?<=[\w.!?)`\"])[*_](?![\w*/])")


class Part(NamedTuple):
    """A sentence, a table row, or a whole fence or quotation, with the space after it."""

    text: str
    label: str = ""  # The bold label that it stands under.
    opens: bool = False  # The label stands right before it.


class Parted(NamedTuple):
    head: str  # A bullet, or a table's first two lines.
    parts: list[Part]


def of(lines: Lines, block: Block) -> Parted:
    own = lines[block.start : block.body]
    if block.kind == "table":
        rows = [Part(f"{row}\n") for row in own[2:-1]] + [Part(row) for row in own[2:][-1:]]
        return Parted("\n".join((*own[:2], "")), rows) if rows else Parted("", [Part("\n".join(own))])
    text = "\n".join(own)
    bullet = BULLET.match(text)
    head = bullet[0] if bullet else ""
    if block.kind not in ("paragraph", "item") or OPENS_A_BLOCK.match(text, len(head)):
        return Parted("", [Part(text)])
    parts, label = [], ""
    for sentence in _whole_sentences(text[len(head) :]):
        found = LABEL.match(sentence)
        opens = bool(found and sentence[found.end() :] and not OPENS_A_BLOCK.match(sentence, found.end()))
        label = found[0] if found and opens else label
        parts.append(Part(sentence.removeprefix(label) if opens else sentence, label, opens))
    return Parted(head, parts)


def _whole_sentences(text: str) -> list[str]:
    """Split a text into sentences that never end inside emphasis, a quotation or a link.

    A line that starts with a label starts a sentence.
    """
    found: list[str] = []
    for piece in (piece for sentence in sentences(text) for piece in FIELD.split(sentence)):
        bare = piece.lstrip()
        if found:
            found[-1] += piece[: len(piece) - len(bare)]
        if found and (_is_open(found[-1]) or OPENS_A_BLOCK.match(bare)):
            found[-1] += bare
        elif bare:
            found.append(bare if found else piece)
    return found


def _is_open(text: str) -> bool:
    prose = blank_code(text, "x")
    return (
        any(prose.count(mark) % 2 for mark in ("**", "~~", '"', "`"))
        or any(
            prose.count(opening) > prose.count(closing) for opening, closing in ("[]", "“”", "「」", ("<!--", "-->"))
        )
        or bool(len(ITALICS.findall(prose.replace("**", ""))) % 2)
    )
