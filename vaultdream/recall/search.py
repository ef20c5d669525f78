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

from vaultdream.language.words import CJK, WORD, flat, nfc, plain, stem, words
from vaultdream.storage.search_index import Document, Filters, SearchIndex

if TYPE_CHECKING:
    from vaultdream.semantic.embeddings import Embedder

EXCERPT = 200
MAX_TERMS = 40
ALL_WORDS = 0.4  # What having every word of a question adds to a nearness, which is at most about 1.
TERM = re.compile(r"[^\W_]++(?:[-_./:][^\W_]++)*+")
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
    """Return the best hits first. For an empty query, return all that the filters allow, in order of time."""
    terms = terms_of(query)
    starts = _starts(terms)
    matches = index.matching([*terms, *starts.values()], filters) if terms else {}
    if not query.strip():
        scored = dict.fromkeys(index.period(filters), 0.0)
    elif embedder and any(map(embedder.knows, terms)):
        scored = _by_meaning(index, query, filters, embedder, matches)
    else:
        scored = {document: _by_words(scores, terms, starts) for document, scores in matches.items()}
    best: dict[tuple[str, ...], Document] = {}
    for document in sorted(scored, key=lambda document: -scored[document]):
        is_listed = document.kind == "event" and not query.strip()  # A period lists each of a note's events.
        best.setdefault((document.id, str(document.date), document.text) if is_listed else (document.id,), document)
    address = f"obsidian://open?vault={quote(vault_name, safe='')}&file="
    return [
        Hit(project, found, address + quote(found.path, safe=""), scored[found], _excerpt(found.text, terms))
        for found in list(best.values())[:limit]
    ]


def terms_of(query: str) -> list[str]:
    """List the phrases to look for. `ADR-0042` and `out.csv` stay whole, and Chinese goes by pairs."""
    text, found = nfc(query).lower(), list[str]()
    # The pattern is slow to compile, and most queries do without it.
    for at, piece in enumerate([text] if text.isascii() else re.split(f"([{CJK}]+)", text)):
        if at % 2:
            found += [" ".join(pair) for pair in pairwise(piece)] or [piece]
        else:
            found += [" ".join(words(term)) for term in TERM.findall(piece)]
    return list(dict.fromkeys([term for term in found if term not in FILLER] or found))[:MAX_TERMS]


def is_a_question(query: str) -> bool:
    """Whether to search by meaning. One word or name is looked up as it is, and the model knows only Latin script."""
    return len(terms_of(query)) > 1 and all(letter < "\u0250" for letter in query if letter.isalpha())


def _by_meaning(
    index: SearchIndex, query: str, filters: Filters, embedder: "Embedder", matches: Matches
) -> dict[Document, float]:
    """Score documents by their nearness to the query, and by their share of its rare words.

    The model cannot tell PR 173 from PR 175, so having all the rare words decides. One shared word adds little.
    """
    vectors = index.vectors(filters, embedder.name, lambda document: embedder.vectors(_prose(document)))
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
    """Return the text that the model reads. It has the title once, as a sentence of its own."""
    lines = [line for line in document.text[:10_000].split("\n") if not (line[:1] == "#" and document.title in line)]
    return plain(flat([f"{document.title}.", *lines]))


def _starts(terms: Sequence[str]) -> dict[str, str]:
    """Give each word a prefix query, which finds what a stemmer misses, such as "certificate" for "cert"."""
    return {
        term: f"{term[: max(5, len(stem(term)) - 3)]}*"
        for term in terms
        if len(term) > 3 and term.isalpha() and len(terms) > 1
    }


def _by_words(scores: dict[str, float], terms: Sequence[str], starts: dict[str, str]) -> float:
    """Score a document by its words. Having more of them counts for more than having one of them often."""
    by_term = [max(scores.get(term, 0), 0.6 * scores.get(starts.get(term, ""), 0)) for term in terms]
    return sum(by_term) * (0.5 + sum(score > 0 for score in by_term) / len(terms))


@lru_cache(maxsize=10_000)
def _folded(word: str) -> str:
    return stem(
        "".join(letter for letter in unicodedata.normalize("NFD", word.lower()) if not unicodedata.combining(letter))
    )


def _excerpt(text: str, terms: Sequence[str]) -> list[tuple[str, bool]]:
    """Cut out the stretch of text that has the most of the terms, in pieces that either are a match or are not."""
    line = plain(flat(text[:50_000].split("\n")))
    wanted = {_folded(word) for term in terms for word in term.split()}
    matches = [match for match in WORD.finditer(line) if _folded(match[0]) in wanted][:200]

    def variety(first: re.Match[str]) -> int:
        return len({_folded(near[0]) for near in matches if 0 <= near.start() - first.start() < EXCERPT - 40})

    start = max(0, max(matches, key=variety).start() - 40) if matches else 0
    if (space := line.rfind(" ", max(0, start - 20), start)) >= 0:
        start = space + 1
    pieces, at, end = [("…" if start else "", False)], start, start + EXCERPT
    for match in matches:
        if start <= match.start() and match.end() <= end:
            pieces += [(line[at : match.start()], False), (match[0], True)]
            at = match.end()
    return [*pieces, (line[at:end] + ("…" if len(line) > end else ""), False)]
