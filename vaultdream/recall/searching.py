"""Search entries and notes. A query is words, never syntax, so any text is a valid one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import log
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from vaultdream.storage.search_index import Document, Filters, SearchIndex
from vaultdream.text.patterns import lazily
from vaultdream.text.words import CJK, WORD, flat, nfc, plain, stem, words

if TYPE_CHECKING:
    from vaultdream.semantic.meaning import Embedder

EXCERPT = 200
MAX_TERMS = 40
ALL_WORDS = 0.4  # What having every word of a question adds to a nearness, which is at most about 1.
TERM = lazily(r"[^\W_]++(?:[-_./:][^\W_]++)*+")
FILLER = frozenset(
    """a about after again all always an and any are aren as at be because been being but by can could couldn did didn
    do does doesn don ever every for from get go got had happen happened has have her his how i if in inside into is isn
    it its me must my not of on or otherwise our out please s so some someone something t that the their them then there
    they thing this time to up us use was wasn we went were weren what when where which who why with would wouldn
    you""".split()
)
Matches = dict[Document, dict[str, float]]


class Hit(NamedTuple):
    project: str
    document: Document
    link: str
    score: float
    excerpt: list[tuple[str, bool]]  # Pieces of the text, and whether each is a match.


def search(
    index: SearchIndex,
    project: str,
    vault_name: str,
    query: str,
    filters: Filters,
    embedder: "Embedder | None",
    limit: int | None = None,
) -> list[Hit]:
    """The best hits first. With no words, the period in order."""
    terms = terms_of(query)
    starts = _starts(terms)
    matches = index.matching([*terms, *starts.values()], filters) if terms else {}
    if not query.strip():
        scored = dict.fromkeys(index.period(filters), 0.0)
    elif embedder and any(map(embedder.knows, terms)):
        scored = _by_meaning(index, query, filters, embedder, matches)
    else:
        scored = {document: _by_words(scores, terms, starts) for document, scores in matches.items()}
    best: dict[str, Document] = {}
    for document in sorted(scored, key=lambda document: -scored[document]):
        best.setdefault(document.id, document)
    address = f"obsidian://open?vault={quote(vault_name, safe='')}&file="
    return [
        Hit(project, each, address + quote(each.path, safe=""), scored[each], _excerpt(each.text, terms))
        for each in list(best.values())[:limit]
    ]


def terms_of(query: str) -> list[str]:
    """Phrases to look for: `ADR-0042` and `out.csv` stay whole, and a long run of Chinese goes by pairs."""
    text, found = nfc(query).lower(), list[str]()
    # The pattern is slow to compile, and most queries do without it.
    for at, piece in enumerate([text] if text.isascii() else re.split(f"([{CJK}]+)", text)):
        if at % 2:
            found += [" ".join(pair) for pair in pairwise(piece)] or [piece]
        else:
            found += [" ".join(words(term)) for term in TERM.findall(piece)]
    return list(dict.fromkeys([term for term in found if term not in FILLER] or found))[:MAX_TERMS]


def is_a_question(query: str) -> bool:
    """One word or name is looked up as it is, and the model knows no script but Latin."""
    return len(terms_of(query)) > 1 and all(letter < "\u0250" for letter in query if letter.isalpha())


def _by_meaning(
    index: SearchIndex, query: str, filters: Filters, embedder: "Embedder", matches: Matches
) -> dict[Document, float]:
    """One shared word adds next to nothing, and all the rare ones decide: the model cannot tell PR 173 from PR 175."""
    vectors = index.vectors(filters, embedder.name, lambda each: embedder.vectors(_prose(each)))
    having = Counter(term for scores in matches.values() for term in scores)
    rarity = {term: log(2 + len(vectors) / (having[term] + 0.5)) for term in terms_of(query)}

    def share(document: Document) -> float:
        return sum(rarity.get(term, 0) for term in matches.get(document, ())) / sum(rarity.values())

    nearness = embedder.nearness(query, list(vectors.values()))
    return {
        document: near + ALL_WORDS * share(document) ** 2
        for document, (near, is_related) in zip(vectors, nearness, strict=True)
        if is_related or share(document)
    }


def _prose(document: Document) -> str:
    """The title once, as a sentence of its own."""
    lines = [line for line in document.text[:10_000].split("\n") if not (line[:1] == "#" and document.title in line)]
    return plain(flat([f"{document.title}.", *lines]))


def _starts(terms: Sequence[str]) -> dict[str, str]:
    """The start of a word finds what a stemmer misses: "cancelled" for "cancellation", "certificate" for "cert"."""
    return {
        term: f"{term[: max(5, len(stem(term)) - 3)]}*"
        for term in terms
        if len(term) > 3 and term.isalpha() and len(terms) > 1
    }


def _by_words(scores: dict[str, float], terms: Sequence[str], starts: dict[str, str]) -> float:
    """Having more of the words counts for more than having one of them often."""
    each = [max(scores.get(term, 0), 0.6 * scores.get(starts.get(term, ""), 0)) for term in terms]
    return sum(each) * (0.5 + sum(score > 0 for score in each) / len(terms))


@lru_cache(maxsize=10_000)
def _folded(word: str) -> str:
    return stem(
        "".join(letter for letter in unicodedata.normalize("NFD", word.lower()) if not unicodedata.combining(letter))
    )


def _excerpt(text: str, terms: Sequence[str]) -> list[tuple[str, bool]]:
    line = plain(flat(text[:50_000].split("\n")))
    wanted = {_folded(word) for term in terms for word in term.split()}
    matches = [match for match in WORD.finditer(line) if _folded(match[0]) in wanted][:200]

    def variety(first: re.Match[str]) -> int:
        return len({_folded(each[0]) for each in matches if 0 <= each.start() - first.start() < EXCERPT - 40})

    start = max(0, max(matches, key=variety).start() - 40) if matches else 0
    start = line.rfind(" ", max(0, start - 20), start) + 1 or start if start else 0
    pieces, at, end = [("…" * bool(start), False)], start, start + EXCERPT
    for match in matches:
        if start <= match.start() and match.end() <= end:
            pieces += [(line[at : match.start()], False), (match[0], True)]
            at = match.end()
    return [*pieces, (line[at:end] + "…" * (len(line) > end), False)]
