"""Text as words and sentences, in spaced and unspaced scripts alike."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache, partial
from operator import itemgetter

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
UNSPACED = re.compile(f"([{CJK}])")
WORD, SPACED_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+"), re.compile(r"[^\W_]+")
SYMBOL_BEYOND_ASCII = re.compile(rf"[^\0-\x7f\w{CJK}]")
WITHOUT_ASCII_SYMBOLS = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256))
CODE_SPAN = re.compile(r"(`(?<![`\\]`)`{0,7}+)(?!`)(.{1,500}?)(?<!`)\1(?!`)", re.S)
MARKS = r"[ \t]*+(?:(?:[-*+](?!\S)|>|\#{1,6}+(?!\S)|\d{1,9}+[.)](?!\S))[ \t]*+)*+"
LINE_MARKS, NEXT_LINE_MARKS = re.compile(f"^{MARKS}", re.M), re.compile(f"\n{MARKS}", re.M)
LINK_TARGET = re.compile(r"\[([^\[\]\n]{0,300}+)\]\((?:[^()\n]|\([^()\n]{0,100}+\)){0,500}+\)")
WIKILINK_MARKS = re.compile(r"\[\[(?:[^\[\]|\n]{0,300}+\|)?([^\[\]\n]{0,300}+)\]\]")
BOLD_OR_STRUCK = re.compile(r"\*\*|~~")
SPANS = re.compile(r"\*\*[^*]{1,300}+\*\*|\([^()]{0,300}+\)|\$[^$]{1,200}+\$|\"[^\"]{1,200}+\"")
CLAUSE_ENDS = (r"[.!?;] |[。！？；]| [—–] | -- ", r": |：| \(|, (?:but|which|so|not|with|plus|then|because) |，")
"""Where a text may be cut, the cleanest places first."""
SHORTEST_CLAUSE = 12
INFLECTIONS = ("ing", "ed", "es", "s")
SENTENCE_END = re.compile(r"[.!?。！？](?:(?<=[.!?])[*_)\"”]{0,4}+\s++(?=[^a-z\s])|(?<![.!?])[*_）」]{0,4}+\s*+)")
ABBREVIATION = re.compile(r"(?i)(?:\b(?:e\.g|i\.e|vs|cf|etc|approx|incl|fig|eq|sec|no|al|resp|[a-z])|^\W*\d+)\.$")

nfc = partial(unicodedata.normalize, "NFC")
first_group = itemgetter(1)


def digest(*parts: str, length: int = 12) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:length]


def beyond_ascii(text: str) -> set[str]:
    """Return the characters of a text that are not ASCII."""
    return set() if text.isascii() else {letter for letter in set(text) if not letter.isascii()}


def is_unspaced(letter: str) -> bool:
    """Tell whether a letter belongs to a script that puts no spaces between its words."""
    return not letter.isascii() and bool(UNSPACED.match(letter))


def may_be_unspaced(text: str) -> bool:
    """Tell whether a text has any letter of a script that puts no spaces between its words."""
    return not text.isascii() and bool(UNSPACED.search(text))


def caseless(name: str) -> str:
    """Return what is the same for all the spellings that macOS and Windows take for one file name."""
    return nfc(name).casefold()


def words(text: str) -> list[str]:
    """Return the words of a text in lower case. In an unspaced script, each character is a word."""
    # These are the matches of `WORD`. Every pass asks for them, and to split is several times quicker than to match.
    text = nfc(text).lower()
    if not text.isascii():
        text = " ".join(UNSPACED.split(SYMBOL_BEYOND_ASCII.sub(" ", text)))
    return text.encode().translate(WITHOUT_ASCII_SYMBOLS).decode().split()


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Return an English word without its inflection, so that "locks" and "locked" compare as equal."""
    if not word.isalpha() or not word.isascii():
        return word
    word = (
        next((word[: -len(end)] for end in INFLECTIONS if word.endswith(end, 3)), word) if word[-1] in "gds" else word
    )
    return word[:-1] if (word[-1] == "e" and len(word) > 3) or word[-1] == word[-2:-1] else word


def triples(text: str) -> set[tuple[str, str, str]]:
    found = words(text)
    return set(zip(found, found[1:], found[2:], strict=False))


def flat(lines: Iterable[str]) -> str:
    """Join lines into one, without their wrapping, indentation, bullets and heading marks."""
    return " ".join(NEXT_LINE_MARKS.sub(" ", nfc("\n" + "\n".join(lines))).split())


def ends_in_a_colon(text: str) -> bool:
    """Tell whether a text, bold or not, ends in a colon. It then introduces what follows, and must stay with it."""
    return text.rstrip("*").endswith((":", "："))


def blank_code(text: str, filler: str = "_") -> str:
    """Fill in the code spans of a text, so that offsets hold and nothing in them is taken for prose."""
    return CODE_SPAN.sub(lambda span: filler * len(span[0]), text) if "`" in text else text


def plain(text: str) -> str:
    """Return a line without its links, bold and strike-through, for use as a title."""
    text = LINK_TARGET.sub(first_group, text) if "](" in text else text
    text = WIKILINK_MARKS.sub(first_group, text) if "[[" in text else text
    return " ".join(outside_code(text, BOLD_OR_STRUCK, "").split())


def outside_code(text: str, pattern: re.Pattern[str], replacement: str) -> str:
    """Replace each match of a pattern, except in code spans."""
    if "`" not in text:
        return pattern.sub(replacement, text)
    pieces, at = [], 0
    for match in pattern.finditer(blank_code(text, "x")):
        pieces += [text[at : match.start()], replacement]
        at = match.end()
    return "".join(pieces) + text[at:]


def sentences(text: str) -> list[str]:
    """Split a text into sentences that join up to it again. None of them ends inside code or brackets."""
    if not SENTENCE_END.search(text):
        return [text] if text else []
    masked, pieces, start, depth, counted = blank_code(text, "X"), [], 0, 0, 0
    for end in SENTENCE_END.finditer(masked):
        between = masked[counted : end.end()]
        depth, counted = max(0, depth + between.count("(") - between.count(")")), end.end()
        if not depth and not ABBREVIATION.search(masked[max(start, end.start() - 11) : end.start() + 1]):
            pieces.append(text[start : end.end()])
            start = end.end()
    return [*pieces, text[start:]] if text[start:] else pieces


def shorten(text: str, limit: int) -> str:
    """Cut a text to `limit` characters: after a sentence, a clause or at least a word, and never inside markup."""
    if len(text) <= limit:
        return text
    head = _without_markup(text, limit)
    for pattern, least, tail in (
        (r"[.!?](?= )|[。！？]", 0.3, ""),
        (r"(?=; | — |；)", 0.4, ""),
        (r"(?=[ ，、])", 0.3, "…"),
    ):
        cuts = [cut.end() for cut in re.finditer(pattern, head) if not ABBREVIATION.search(head[: cut.end()][-12:])]
        if cuts and cuts[-1] >= limit * least:
            return text[: cuts[-1]].rstrip(" ,:;—–-" + tail) + tail
    cut = plain(text)[: limit - 1]
    return (cut.replace("`", "") if cut.count("`") % 2 else cut).rstrip() + "…"


def whole_clauses(text: str, limit: int) -> str:
    """Return as many whole sentences or clauses of a text as fit in `limit` characters, which may be none."""
    if len(text) <= limit:
        return text
    head = _without_markup(text, limit + 3)
    for pattern in CLAUSE_ENDS:
        cuts = [
            cut.start() for cut in re.finditer(pattern, head) if not ABBREVIATION.search(head[: cut.start() + 1][-12:])
        ]
        if cuts and SHORTEST_CLAUSE <= cuts[-1] <= limit:
            return text[: cuts[-1]].rstrip()
    return ""


def _without_markup(text: str, limit: int) -> str:
    """Return the first `limit` characters, with code, links, bold text and brackets filled in so that none is cut."""
    masked = blank_code(text[: limit + 600], "x")
    for markup in (LINK_TARGET, WIKILINK_MARKS, SPANS):
        masked = markup.sub(lambda match: "x" * len(match[0]), masked)
    return re.sub(r"x(?=x)", lambda x: "(" if text[x.start()] == "(" else "x", masked[:limit])


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def did_you_mean(name: str, names: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_lower = {known.lower(): known for known in sorted(names)}
    return "".join(f" (did you mean {by_lower[near]}?)" for near in get_close_matches(name.lower(), by_lower, 1))
