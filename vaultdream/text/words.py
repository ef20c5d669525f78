"""Text as words and sentences, in spaced and unspaced scripts alike."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache, partial
from operator import itemgetter

from vaultdream.text.patterns import lazily

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
ASCII, NOT_CJK_IN_UTF8 = bytes(range(128)), bytes([*range(0xE3), *range(0xEE, 0x100)])
WORD, SPACED_WORD = lazily(rf"[{CJK}]|[^\W_{CJK}]+"), lazily(r"[^\W_]+")
CODE_SPAN = lazily(r"(`(?<![`\\]`)`{0,7}+)(?!`)(.{1,500}?)(?<!`)\1(?!`)", re.S)
MARKS = r"[ \t]*+(?:(?:[-*+](?!\S)|>|\#{1,6}+(?!\S)|\d{1,9}+[.)](?!\S))[ \t]*+)*+"
LINE_MARKS, NEXT_LINE_MARKS = lazily(f"^{MARKS}", re.M), lazily(f"\n{MARKS}", re.M)
ASCII_WORDS = bytes(
    ord(" " if letter.isascii() and not letter.isalnum() else letter) for letter in map(chr, range(256))
).lower()
LINK_TARGET = lazily(r"\[([^\[\]\n]{0,300}+)\]\((?:[^()\n]|\([^()\n]{0,100}+\)){0,500}+\)")
WIKILINK_MARKS = lazily(r"\[\[(?:[^\[\]|\n]{0,300}+\|)?([^\[\]\n]{0,300}+)\]\]")
BOLD_OR_STRUCK = lazily(r"\*\*|~~")
SPANS = lazily(r"\*\*[^*]{1,300}+\*\*|\([^()]{0,300}+\)|\$[^$]{1,200}+\$|\"[^\"]{1,200}+\"")
CLAUSE_ENDS = (r"[.!?;] |[。！？；]| [—–] | -- ", r": |：| \(|, (?:but|which|so|not|with|plus|then|because) |，")
"""Where a text may be cut, the cleanest places first."""
SHORTEST_CLAUSE = 12
INFLECTIONS = ("ing", "ed", "es", "s")
SENTENCE_END = lazily(r"[.!?。！？](?:(?<=[.!?])[*_)\"”]{0,4}+\s++(?=[^a-z\s])|(?<![.!?])[*_）」]{0,4}+\s*+)")
ABBREVIATION = lazily(r"(?i)(?:\b(?:e\.g|i\.e|vs|cf|etc|approx|incl|fig|eq|sec|no|al|resp|[a-z])|^\W*\d+)\.$")

nfc = partial(unicodedata.normalize, "NFC")
first_group = itemgetter(1)  # Quicker in `sub` than a template.


def digest(*parts: str, length: int = 12) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:length]


def beyond_ascii(text: str) -> set[str]:
    return set() if text.isascii() else set(text.encode(errors="replace").translate(None, ASCII).decode())


def is_unspaced(letter: str) -> bool:
    return any(first <= letter <= last for first, last in zip(CJK[::3], CJK[2::3], strict=True))


def may_be_unspaced(text: str) -> bool:
    """If not, a pattern can do without `CJK`, which takes milliseconds to compile wherever it stands."""
    return not text.isascii() and bool(text.encode(errors="replace").translate(None, NOT_CJK_IN_UTF8))


class _Spacing(dict[int, str]):
    """For `str.translate`: what `WORD` leaves out becomes a space, and a character that is a word stands apart."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        self[code] = found = f" {letter} " if is_unspaced(letter) else letter if letter.isalnum() else " "
        return found


_SPACING = _Spacing()


def words(text: str) -> list[str]:
    """What `WORD` finds, in lower case. Cutting the bytes at ASCII marks is several times quicker."""
    if text.isascii() or (text := text.replace("—", " ").replace("→", " ")).isascii():
        return text.encode().translate(ASCII_WORDS).decode().split()
    pieces = nfc(text).encode(errors="replace").translate(ASCII_WORDS).decode().split()
    return " ".join([piece if piece.isascii() else piece.lower().translate(_SPACING) for piece in pieces]).split()


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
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
    """One line of text, blind to wrapping, indentation, bullets and heading levels."""
    text = "\n" + "\n".join(lines)
    text = NEXT_LINE_MARKS.sub(" ", nfc(text)).strip()
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def ends_in_a_colon(text: str) -> bool:
    """Also in bold. Such text introduces what follows, and the two must not part."""
    return text.rstrip("*").endswith((":", "："))


def blank_code(text: str, filler: str = "_") -> str:
    """Code spans filled in, so that offsets hold and nothing in them is taken for prose."""
    return CODE_SPAN.sub(lambda span: filler * len(span[0]), text) if "`" in text else text


def plain(text: str) -> str:
    """A line for use as a title: no links and no bold."""
    text = LINK_TARGET.sub(first_group, text) if "](" in text else text
    text = WIKILINK_MARKS.sub(first_group, text) if "[[" in text else text
    if "~~" in text or "**" in text[text.find("`") : text.rfind("`")]:
        text = outside_code(text, BOLD_OR_STRUCK, "")
    else:
        text = text.replace("**", "")
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def outside_code(text: str, pattern: re.Pattern[str], replacement: str) -> str:
    if "`" not in text:
        return pattern.sub(replacement, text)
    pieces, at = [], 0
    for match in pattern.finditer(blank_code(text, "x")):
        pieces += [text[at : match.start()], replacement]
        at = match.end()
    return "".join(pieces) + text[at:]


def sentences(text: str) -> list[str]:
    """Pieces that join up to `text` again. None ends inside code or brackets."""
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
    """At most `limit` characters, cut after a sentence, a clause or at least a word, and never inside markup."""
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
    """The most of a text that fits `limit` and ends where a sentence or clause does. It is empty if no clause fits."""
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
    """The first `limit` characters, with code, links, bold text and brackets filled in so that none is cut."""
    masked = blank_code(text[: limit + 600], "x")
    for markup in (LINK_TARGET, WIKILINK_MARKS, SPANS):
        masked = markup.sub(lambda match: "x" * len(match[0]), masked)
    return re.sub(r"x(?=x)", lambda x: "(" if text[x.start()] == "(" else "x", masked[:limit])


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def did_you_mean(name: str, names: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_lower = {each.lower(): each for each in sorted(names)}
    return "".join(f" (did you mean {by_lower[each]}?)" for each in get_close_matches(name.lower(), by_lower, 1))
