"""Search entries and notes. A query is words, never syntax, so any text is a valid one."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote

from vaultdream.semantic.meaning import Embedder
from vaultdream.storage.search_index import Document, Filters, SearchIndex
from vaultdream.text import languages
from vaultdream.text.words import CJK, WORD, flat, nfc, plain, stem, words

EXCERPT = 200
MAX_TERMS = 40
RELATED = 0.25  # Below this nearness, a text that has none of the words is no hit.
UNSPACED = re.compile(f"[{CJK}]")
TERM = re.compile(rf"[{CJK}]++|[^\W_{CJK}]++(?:[-_./:][^\W_{CJK}]++)*+")


class Hit(NamedTuple):
    project: str
    document: Document
    link: str
    score: float
    excerpt: list[tuple[str, bool]]  # Pieces of the text, and whether each is a match.


def search(
    index: SearchIndex, project: str, vault_name: str, query: str, filters: Filters, embedder: Embedder | None
) -> list[Hit]:
    """With no words, the period in order."""
    terms = terms_of(query)
    if terms:
        scored = {
            document: _score(scores, terms)
            for document, scores in index.matching([*terms, *_fallbacks(terms)], filters).items()
        }
    else:
        scored = dict.fromkeys(() if query.strip() else index.period(filters), 0.0)
    if embedder:
        scored = _with_meaning(scored, index, query, filters, embedder)
    best: dict[str, Document] = {}
    for document in sorted(scored, key=lambda document: -scored[document]):
        best.setdefault(document.id, document)
    address = f"obsidian://open?vault={quote(vault_name, safe='')}&file="
    return [
        Hit(project, each, address + quote(each.path, safe=""), scored[each], _excerpt(each.text, terms))
        for each in best.values()
    ]


def terms_of(query: str) -> list[str]:
    """Phrases to look for: `ADR-0042` and `out.csv` stay whole, and a long run of Chinese goes by pairs."""
    found: list[str] = []
    for term in TERM.findall(nfc(query).lower()):
        letters = words(term)
        long_run = UNSPACED.match(term) and len(letters) > 2
        found += [" ".join(pair) for pair in pairwise(letters)] if long_run else [" ".join(letters)]
    empty = {
        " ".join(phrase)
        for kind in ("common", "small", "asking")
        for phrase in languages.phrases(kind, languages.ENGLISH)
    }
    return list(dict.fromkeys([term for term in found if term not in empty] or found))[:MAX_TERMS]


def is_a_question(query: str) -> bool:
    """One word or name is looked up as it is, and the model knows no script but Latin."""
    return len(terms_of(query)) > 1 and all(letter < "\u0250" for letter in query if letter.isalpha())


def _with_meaning(
    scored: dict[Document, float], index: SearchIndex, query: str, filters: Filters, embedder: Embedder
) -> dict[Document, float]:
    """Meaning leads, and shared words add up to 0.2, on the same scale in every project."""
    vectors = index.vectors(filters, embedder.name, lambda each: embedder.vectors(_prose(each)))
    return {
        document: near + 0.2 * scored.get(document, 0) / (scored.get(document, 0) + 10)
        for document, near in zip(vectors, embedder.nearness(query, list(vectors.values())), strict=True)
        if near >= RELATED or document in scored
    }


def _prose(document: Document) -> str:
    """The title once, as a sentence of its own."""
    lines = [line for line in document.text[:10_000].split("\n") if not (line[:1] == "#" and document.title in line)]
    return plain(flat([f"{document.title}.", *lines]))


def _fallbacks(terms: Sequence[str]) -> list[str]:
    """The start of a long word finds its relatives, which a stemmer misses: "cancellation" and "cancelled"."""
    return [
        f"{term[: max(5, len(stem(term)) - 3)]}*"
        for term in terms
        if len(term) > 5 and term.isalpha() and len(terms) > 1
    ]


def _score(scores: dict[str, float], terms: Sequence[str]) -> float:
    """Having more of the words counts for more than having one of them often."""
    each = [
        max(scores.get(term, 0), *(0.6 * scores.get(start, 0) for start in _fallbacks([term, ""])), 0) for term in terms
    ]
    return sum(each) * (0.5 + sum(score > 0 for score in each) / len(terms))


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
