"""Make an agent's Markdown safe to put in a vault: it reads the same, but nothing in it acts.

The result has the same lines as the source, plus one where a fence was left open.
"""

import re
import textwrap
from collections.abc import Callable

from vaultdream.language.words import blank_code
from vaultdream.markdown import links, parser
from vaultdream.markdown.links import Link
from vaultdream.model import Lines

LinkTo = Callable[[Link], str | None]
"""The wikilink target that a link should have in the vault, if it should stay a link."""

# Templater and Dataview read inside code, where a backslash would show. An invisible word joiner stops them.
JOINER = "\u2060"
ACTS_EVEN_IN_CODE = re.compile(r"<(?=\\*+%|!-- vaultdream)")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\x85\u2028\u2029\ufeff]")
PLAIN_LANGUAGES = frozenset(
    "bash c cpp cs csharp css diff dockerfile go html ini java javascript js json jsx julia kotlin lua make markdown "
    "php powershell py python r ruby rust sh shell sql swift text toml ts tsx typescript xml yaml yml zig zsh".split()
)
OPENING_FENCE = re.compile(r"(`{3,}+|~{3,}+).*")
INLINE = re.compile(
    rf"""(?P<escaped>\\[!-/:-@\[-`{{-~])
    | (?P<ticks>`++)
    | (?P<bang>!?)(?:{links.WIKILINK}|{links.MARKDOWN_LINK})
    | (?P<address>https?://[\w./?=:+~@,;*'()-]++(?:(?:\#|&(?!\#?\w{{1,32}};)|%(?!%))[\w./?=:+~@,;*'()-]*+)*+
        (?=[^\s\[<$%&^`\#\\]{{0,200}}+(?:\s|$)))  # A bare address would swallow the backslash of an escape after it.
    | (?P<active>[\[<$] | (?<=%)% | %(?=%) | &(?=\#?\w{{1,32}};) | (?<=:):(?=\s) | :(?=//) | (?<=\bwww)\.
        | \^(?=[\w-]++[ \t]*+$)
        | (?<![^\W_])\#(?![\s\#]|$|\d++(?:[\s.,;:)'!?]|$)))""",
    re.X | re.M,
)
SAFE_URL = re.compile(r"https?://[^\s<>`\\\[\]$|\"]++$")
BAR_OUTSIDE_A_LINK = re.compile(r"\|(?![^\[\]|\n]{0,300}+\]\])")
IN_A_LABEL = str.maketrans("[]|<>", "()¦‹›", "`\\")
CELL_BAR = re.compile(r"(?<!\\)\|")


def no_links(_: Link) -> None:
    return None


def disarm(lines: Lines, link_to: LinkTo = no_links) -> Lines:
    result = [line if line.isprintable() else _printable(line) for line in lines]
    text = "\n".join(result)
    if not _may_be_code_or_table(text) and not any("`" in blank_code(line) for line in result if "`" in line):
        # It is all prose and no code span crosses a line, so it need not be parsed.
        result = _inline(text, link_to).split("\n") if result else []
    else:
        _disarm_blocks(result, link_to)
    return tuple([(ACTS_EVEN_IN_CODE.sub("<" + JOINER, line) if "<" in line else line).rstrip() for line in result])


def _may_be_code_or_table(text: str) -> bool:
    return any(mark in text for mark in ("```", "~~~", "\t", "    ")) or bool(BAR_OUTSIDE_A_LINK.search(text))


def _disarm_blocks(result: list[str], link_to: LinkTo) -> None:
    for leaf in parser.leaves(result):
        start, end = leaf.start, leaf.end
        if leaf.kind == "prose":
            result[start:end] = _inline("\n".join(result[start:end]), link_to).split("\n")
        elif leaf.kind == "row":
            cells = CELL_BAR.split(result[start])
            result[start] = "|".join(CELL_BAR.sub(r"\\|", _inline(cell, link_to)) for cell in cells)
        else:
            _disarm_code(result, start, leaf)


def quoted(lines: Lines, link_to: LinkTo = no_links) -> Lines:
    """Disarm a passage for the inside of a callout. Its headings become bold, so that they stay out of the outline."""
    result = textwrap.dedent("\n".join(map(_printable, lines))).strip("\n").split("\n")
    outline = list(filter(None, parser.outline(tuple(result), 0)))
    items = {start for kind, start, *_ in outline if kind == "item"}
    for _, start, end, level, title in reversed(outline):
        if level and start not in items:
            prose_follows = end == len(result) or re.match(r"$|[^\W\d]|\*\*", result[end])
            title = title.replace("**", "")
            bold = f"**{title}**" if title else ""
            result[start:end] = [bold] if prose_follows else [bold, ""]
    # The callout's title is a paragraph, and only prose may follow a paragraph without a gap.
    return disarm(tuple(result if re.match(r"[^\W\d]|\*\*", result[0]) else ["", *result]), link_to)


def inline(text: str, link_to: LinkTo = no_links) -> str:
    """Disarm text for the middle of a line."""
    return ACTS_EVEN_IN_CODE.sub("<" + JOINER, _inline(" ".join(_printable(text).split()), link_to)).removesuffix("\\")


def label(text: str) -> str:
    """Disarm text for a wikilink's label, which has no escapes."""
    text = " ".join(_printable(text).translate(IN_A_LABEL).replace("**", "").split())
    return text.replace("%%", f"%{JOINER}%").replace("$", "＄") or "…"


def _printable(line: str) -> str:
    text = line if line.isprintable() else CONTROL.sub("\ufffd", line.rstrip("\r"))
    # Tab stops would shift behind the `> ` of a callout.
    return re.sub(r"^[ \t>*+\d.)-]*+", lambda lead: lead[0].expandtabs(4), text) if "\t" in text else text


def _disarm_code(lines: list[str], start: int, code: parser.Leaf) -> None:
    language = lines[start].partition(code.fence)[2].strip() if code.fence else ""
    if language and language.lower() not in PLAIN_LANGUAGES:
        lines[start] = OPENING_FENCE.sub(r"\1text", lines[start])
    if code.opening.startswith(("=", "$=")):
        first = next(at for at in range(start + bool(code.fence), len(lines)) if "=" in lines[at])
        lines[first] = re.sub(r"\$?=", JOINER + r"\g<0>", lines[first], count=1)
    if code.is_left_open:
        lines.append(code.fence)


def _inline(text: str, link_to: LinkTo) -> str:
    pieces, at = [], 0
    unmatched: set[str] = set()
    while match := INLINE.search(text, at):
        pieces.append(text[at : match.start()])
        at = match.end()
        if ticks := match["ticks"]:
            close = None if ticks in unmatched else re.compile(rf"{ticks}(?<!`{ticks})(?!`)").search(text, at)
            if close:
                code = text[at : close.start()]
                pieces.append(ticks + (JOINER if code.lstrip(" \n>").startswith(("=", "$=")) else "") + code + ticks)
                at = close.end()
            else:
                unmatched.add(ticks)
                pieces.append("\\`" * len(ticks))
        elif match["bang"] is not None:
            written = _link(match, link_to)
            if written:
                pieces.append(f"\\!{written}" if match["bang"] else written)
            else:
                # What is not kept as a link loses its first bracket, and the rest is read as text.
                pieces.append(match["bang"] + "\\[")
                at = match.end("bang") + 1
        else:
            pieces.append("\\" + match[0] if match["active"] else match[0])
    return "".join(pieces) + text[at:]


def _link(match: re.Match[str], link_to: LinkTo) -> str:
    if match["url"] and SAFE_URL.match(match["url"]) and "%%" not in match["url"] and len(match["label"]) > 1:
        text = _inline(match["label"].replace("[", "(").replace("]", ")"), no_links).removesuffix("\\")
        return f"[{text}]({match['url']})"
    link, shown = _whole_link(match[0][len(match["bang"]) :])
    target = link_to(link) if link else None
    return f"[[{target}|{shown}]]" if target else ""


def _whole_link(source: str) -> tuple[Link | None, str]:
    """Return the link that takes up all of `source`, with a label that is safe in a wikilink."""
    link = next(links.find(source), None)
    return (link, label(link.label)) if link and link.end - link.start == len(source) else (None, "")
