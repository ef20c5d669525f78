"""Titles are quoted from the text, never made up."""

import re

from vaultdream.model import Lines
from vaultdream.text import header
from vaultdream.text.words import flat, plain, sentences, shorten

LENGTH = 90
EMPTY_BRACKETS = re.compile(r"[(（\[][\s,;:—–+/-]*+(?:(?:on|in|at|by|as of)\s*+)?[)）\]]")
EDGE = " \t,;:：—–-*_.✅✔✓☑\ufe0f"


def tidy(text: str) -> str:
    """What is left of a heading or sentence once its marker and date are cut out."""
    text = EMPTY_BRACKETS.sub("", re.sub(r"^\[[ xX]\] ", "", plain(text)))
    text = re.sub(r"([(（])[\s,;—–+-]++", r"\1", re.sub(r"(?<![\s,;—–-])[\s,;—–-]++([)）])", r"\1", text))
    text = re.sub(r" [—–-] ?(?=[—–(:]|- )| (?=[:,])", "", text).replace("[[", "[ [").replace("<!--", "")
    text = " ".join(re.sub(r"(?<=\w)\(", "(", text).split()).strip(EDGE)
    return shorten(re.sub(r"(?:^| )(?:on|in|at|as of)$", "", text).strip(EDGE), LENGTH).rstrip(".")


def opening(lines: Lines) -> str:
    """The first sentence that says something."""
    body = lines[header.find(lines).stop :]
    for at, line in enumerate(body):
        if len(flat([line]).strip(EDGE + "`|")) > 2 and not line.lstrip().startswith(("```", "~~~")):
            wrapped = [line]
            for more in () if line.startswith("#") else body[at + 1 : at + 4]:
                if not more.strip() or flat([more]) != " ".join(more.split()):
                    break
                wrapped.append(more)
            return tidy(sentences(flat(wrapped))[0]) or "Untitled"
    return "Untitled"
