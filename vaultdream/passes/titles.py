"""Titles are quoted from the text, never made up."""

import re

from vaultdream.language.words import flat, outside_code, plain, sentences, shorten
from vaultdream.markdown import frontmatter
from vaultdream.model import Lines

LENGTH = 90
EDGE = " \t,;:：—–-*_.✅✔✓☑\ufe0f"
DANGLING = r"(?i:on|in|at|by|as of|all|and|&|\+|was|is)"
# What a cut leaves behind, and what takes its place.
SCARS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^\[[ xX]?\] ?|<!--|[✅✔✓☑]", ""),
        (rf"(?<=\s)[(（\[][\s,;:—–+/-]*+(?:{DANGLING}\s*+)?[)）\]]|（[\s，]*+）", ""),
        (r"(?<=[(（])(?:[\s,;—–]|\+(?!\d)|-(?![\w-]))++", ""),  # The sign in "(+4" or "(--force" is text.
        (r"(?:(?<=\s[—–-])|(?<=:))\s*+[,;]", ""),
        (rf"(?<![\s,;—–-])[\s,;—–-]++(?:{DANGLING}\s*+)?(?=[)）])", ""),
        (r"(?<=\s)[—–-]\s++(?=[—–(:]|- )|(?<!\s)\s++(?=[:,;](?:\s|$))|(?<=,),|,(?= [—–] )", ""),
        (r"(?<=\[)(?=\[)", " "),
        (r"(?<=（)[，\s]++|\s*+[(（][^()（）]{0,40}?[:=]\s*+[)）]", ""),
    )
]


def tidy(text: str) -> str:
    """A heading or sentence as a title, cut short if need be."""
    return shorten(without_scars(text), LENGTH).rstrip(".")


def without_scars(text: str) -> str:
    """A heading or sentence without the empty brackets and stray dashes that cutting out a marker or date leaves."""
    text = plain(text[:2000])
    for pattern, replacement in SCARS:
        text = outside_code(text, pattern, replacement)
    return _trimmed(re.sub(rf"(?:^|[ ,]){DANGLING}$", "", _trimmed(" ".join(text.split()))))


def _trimmed(text: str) -> str:
    """Without marks at either end, except the start of "--force", "-5" or ".env"."""
    rest = text.lstrip(EDGE)
    own = re.search(r"(?<!\S)(?:--?|\.)$", text[: len(text) - len(rest)]) if rest[:1].isalnum() else None
    return ((own[0] if own else "") + rest).rstrip(EDGE)


def subject(title: str) -> str:
    """A title up to its first dash or bracket, after which it only says when and how things stand."""
    return re.split(r" [—–(]", title)[0]


def opening(lines: Lines) -> str:
    """The first sentence that says something."""
    body = lines[frontmatter.find(lines).stop :]
    for at, line in enumerate(body):
        if len(flat([line]).strip(EDGE + "`|")) > 2 and not line.lstrip().startswith(("```", "~~~")):
            wrapped = [line]
            for more in () if line.startswith("#") else body[at + 1 : at + 4]:
                if not more.strip() or flat([more]) != " ".join(more.split()):
                    break
                wrapped.append(more)
            return tidy(sentences(flat(wrapped))[0]) or "Untitled"
    return "Untitled"
