"""The inert, exact form in which the record holds text: any line goes in, and the same line comes out."""

import re

from vaultdream.model import Lines

MARK = "\u241b"
# Trailing space is marked too, because editors and formatters trim it.
UNSAFE = re.compile(rf"[\x00-\x08\x0a-\x1f\x7f\x85\u2028\u2029\ufeff{MARK}]|\s\Z")
MARKED = re.compile(rf"(?:{MARK}[0-9a-f]{{2}})++")
TEMPLATER = re.compile(r"<(?=\\*+%)")
ESCAPED_TEMPLATER = re.compile(r"<\\(?=\\*+%)")


def escape(line: str) -> str:
    if line.isprintable() and MARK not in line and "<" not in line and not line.endswith(" "):
        return line
    marked = UNSAFE.sub(lambda match: "".join(f"{MARK}{byte:02x}" for byte in match[0].encode()), line)
    return TEMPLATER.sub(r"<\\", marked)


def escaped(lines: Lines) -> str:
    return "\n".join(map(escape, lines))


def unescaped(text: str) -> Lines:
    lines = text.split("\n")
    return tuple(map(unescape, lines) if MARK in text or "<\\" in text else lines)


def unescape(line: str) -> str:
    line = ESCAPED_TEMPLATER.sub("<", line) if "<" in line else line
    if MARK not in line:
        return line
    return MARKED.sub(lambda match: bytes.fromhex(match[0].replace(MARK, "")).decode(errors="replace"), line)


def fence_for(text: str) -> str:
    return "`" * max([3, *(len(run) + 1 for run in re.findall("```+", text))])
