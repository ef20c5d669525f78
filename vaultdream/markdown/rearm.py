"""Put text that was typed on a page into a note's own terms: the reverse of `disarm`, guided by the note itself."""

import re
from collections.abc import Callable, Mapping, Sequence

from vaultdream.markdown import diff, disarm, formatting, links
from vaultdream.markdown.disarm import JOINER, LinkTo
from vaultdream.markdown.links import Link
from vaultdream.model import Lines

TOKEN = re.compile(r"\\[!-/:-@\[-`{-~]|[^\W_]++|[ \t]++|(?s:.)")
WORD = re.compile(r"[ \t]*+(?:<br ?/?>)?\n[\s>]*+|\s++|(?:(?!<br ?/?>\n)\S)++")
STYLE = re.compile(r"[*_\\<>]")
BULLET = re.compile(r"[ \t>]*+[-*+][ \t]++")


def relinked(lines: Lines, source: Lines, link_to: LinkTo, paths: Mapping[str, str]) -> Lines:
    """Turn the links to pages into links to notes, spelt as `source` spells them.

    `paths` has the note of each topic page, by the page's name in lower case.
    """

    def destination(target: str, anchor: str) -> str:
        return anchor if anchor.startswith("^vd-") else paths.get(_page_name(target), "")

    own: dict[str, dict[str, str]] = {}
    for line in source:
        for link in links.find(line):
            if page := link_to(link):
                spellings = own.setdefault(destination(*page.partition("#")[::2]), {})
                spellings.setdefault(_bare(disarm.label(link.label)), line[link.start : link.end])

    def respelt(link: Link, typed: str) -> str:
        goal = destination(link.target, link.anchor) if link.wiki else ""
        spellings = own.get(goal, {})
        if not goal or goal.startswith("^"):
            return spellings.get(_bare(link.label), typed) if goal else typed
        if not link.anchor and _bare(link.label) in spellings:
            return spellings[_bare(link.label)]
        if "|" in typed and not link.anchor and any(not known.startswith("[[") for known in spellings.values()):
            return f"[{link.label}](" + next(known for known in spellings.values() if "](" in known).rpartition("](")[2]
        return typed.replace(link.target, goal.removesuffix(".md"), 1)

    result = list(lines)
    for piece in formatting.pieces(lines):
        for at in () if piece.is_code else range(piece.start, piece.end):
            for link in reversed(list(links.find(lines[at]))):
                new = respelt(link, lines[at][link.start : link.end])
                result[at] = result[at][: link.start] + new + result[at][link.end :]
    return tuple(result)


def rearmed(source: Lines, shown: Lines, typed: Lines, lines: diff.Hunk) -> Lines:
    """Return the typed lines of a region for the note. What the user left standing gets the note's own bytes again.

    `shown` is `source` as the page had it, line for line.
    """
    own, before, after = (
        TOKEN.findall("\n".join(text))
        for text in (source[lines.start : lines.end], shown[lines.start : lines.end], typed)
    )
    ours = {token for token in TOKEN.findall("\n".join(shown)) if token[0] == "\\"} - {
        *TOKEN.findall("\n".join(source))
    }
    fresh = [token[-1] if token in ours else token.replace(JOINER, "") for token in after]
    text = _carried(before, _origins(before, own), after, fresh)
    # A line that was only moved or copied is the note's line too.
    whole = dict(zip(shown, source, strict=False)) | dict(
        zip(shown[lines.start : lines.end], source[lines.start : lines.end], strict=False)
    )
    result = text.split("\n") if typed else []
    if len(result) != len(typed):
        return tuple(result)
    return tuple(whole.get(line, new) if line.strip() else line for line, new in zip(typed, result, strict=True))


def restyled(shown: Lines, typed: Lines, keep_breaks: bool) -> Lines:
    """Return one edited block with the old spelling of each word and space that differs only in its formatting.

    With `keep_breaks`, the lines end where they were typed to end.
    """

    def key(word: str) -> str:
        if "\n" in word:
            return "\n" if keep_breaks else " "
        return " " if word.isspace() else _unstyled(word)

    old = "\n".join(shown).lstrip()
    before, after = WORD.findall(old), WORD.findall(_respaced(old, "\n".join(typed).lstrip()))
    indent = shown[0].removesuffix(shown[0].lstrip())
    return tuple((indent + _carried(before, before, after, after, key)).split("\n"))


def rebulleted(shown: Lines, page: Lines, lines: diff.Hunk) -> Lines:
    """Return the typed lines of a region, with the bullets that the nearest items had before a formatter ran."""
    old = {piece.meaning: piece for piece in formatting.pieces(shown)}
    bullets: dict[str, str] = {}
    for piece in sorted(formatting.pieces(page), key=lambda piece: abs(piece.start - lines.new_start)):
        was = BULLET.match(shown[old[piece.meaning].start]) if piece.meaning in old else None
        if was and (now := BULLET.match(page[piece.start])):
            bullets.setdefault(now[0], was[0])
    return tuple(
        bullets.get(bullet[0], bullet[0]) + line[bullet.end() :] if (bullet := BULLET.match(line)) else line
        for line in page[lines.new_start : lines.new_end]
    )


def _respaced(old: str, new: str) -> str:
    """Return the new text, with the old spaces wherever words were only joined or parted, as in a padded table."""
    before, after = (re.findall(r"\S++\s*+", text) for text in (old, new))
    bare, new_bare = ([word.rstrip() for word in words] for words in (before, after))
    for start, end, new_start, new_end in reversed(diff.hunks(bare, new_bare)):
        if "".join(bare[start:end]) == "".join(new_bare[new_start:new_end]):
            after[new_start:new_end] = before[start:end]
    return "".join(after)


def _carried(
    before: Sequence[str],
    spelt: Sequence[str],
    after: Sequence[str],
    fresh: Sequence[str],
    key: Callable[[str], str] = str,
) -> str:
    """Return the text of `after`. A token that `before` had comes from `spelt`, and a new one from `fresh`."""
    parts: list[str] = []
    at = 0
    for hunk in diff.hunks([*map(key, before)], [*map(key, after)]):
        parts += (*spelt[at : hunk.start], *fresh[hunk.new_start : hunk.new_end])
        at = hunk.end
    return "".join((*parts, *spelt[at:]))


def _origins(shown: Sequence[str], source: Sequence[str]) -> list[str]:
    """Return, for each token on the page, the text of the note that it stands for."""
    found: list[str] = []
    at = 0
    for hunk in diff.hunks([*map(_unescaped, shown)], [*map(_unescaped, source)]):
        found += source[at : hunk.new_start]
        text, at = "".join(source[hunk.new_start : hunk.new_end]), hunk.new_end
        if hunk.start < hunk.end:
            found += (text, *[""] * (hunk.end - hunk.start - 1))
        elif hunk.start < len(shown) and source[at] == "\n":
            found.append(text + "\n")  # Space at the end of a line is not shown.
            at += 1
        elif found:
            found[-1] += text
    return [*found, *source[at:]]


def _unescaped(token: str) -> str:
    return token[-1] if token[0] == "\\" else token


def _unstyled(word: str) -> str:
    if re.fullmatch(r"[-*+]|:?-+:?", word):
        return "-"
    return STYLE.sub("", word).translate(formatting.TYPOGRAPHY)


def _bare(label: str) -> str:
    return "".join(STYLE.sub("", label).translate(formatting.TYPOGRAPHY).split())


def _page_name(target: str) -> str:
    """Return the name of the page that a link means. Obsidian may spell it as a path, and ignores its case."""
    return target.rpartition("/")[2].removesuffix(".md").lower()
