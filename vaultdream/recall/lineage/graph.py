"""Build the graph from the text of the pages. An edge reads as a sentence: source, relation, target."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from networkx import MultiDiGraph as Graph

from vaultdream import ids
from vaultdream.language.words import nfc, plain
from vaultdream.markdown import links, page_properties
from vaultdream.markdown.links import Link
from vaultdream.model import File, Lines
from vaultdream.notes import principle_lines, promoted_lines, status_lines
from vaultdream.notes.note import Note

__all__ = ["FOLLOWS", "FROM", "MENTION", "NEWS", "PLACE", "SUMMARY", "Graph", "Source", "build"]

LABELLED = re.compile(
    r"(?i)\b(supersedes|superseded by|merged into|promoted from|reflects on|relates to|about)\W{0,3}$"
)
BLOCK_ID = re.compile(rf"\^({ids.ENTRY.pattern})\s*$")
REFLECTION = re.compile(
    r"[-*+] (?:by |[\d-]{10} to )?(?P<day>[\d-]{10}): (?P<text>.*) — reflects on .* "
    rf"\^(?P<id>{ids.ENTRY.pattern})\s*$"
)
ESCAPE = re.compile(r"\\(?=[^\w\s])")
RATING = re.compile(r" \(importance \d+\)$")
FROM, MENTION, SUMMARY, PLACE, NEWS = "from", "links to", "summarises", "stands in", "tells of"
FOLLOWS = "follows"


class Source(NamedTuple):
    """A page whose links go into the graph."""

    name: str
    lines: Lines


def build(sources: Iterable[Source]) -> "Graph[str]":
    """Build the graph. A node has a kind, title, date and link, and an edge lists the pairs of pages that it joins."""
    graph: Graph[str] = Graph()
    pages = [(source, page_properties.read(source.lines)) for source in sources]
    nodes = {nfc(source.name).lower(): _add_page(graph, source, properties) for source, properties in pages}
    spans = {source.name: list(_add_entries(graph, source, properties)) for source, properties in pages}
    reflections = [source for source, properties in pages if properties.get("vd_type") == "reflections"]
    _add_reflections(graph, nodes, reflections)
    for source in (source for source, _ in pages if source not in reflections):
        page = nodes[nfc(source.name).lower()]
        entry_at = {at: entry for entry, span in spans[source.name] for at in span}
        for at, line in enumerate(Note(File("", source.lines)).prose):
            for link in links.find(line):
                if link.wiki and (target := _target(graph, nodes, link)):
                    _add_link(graph, entry_at.get(at, page), target, line, link, source.name)
    return graph


def _add_page(graph: "Graph[str]", source: Source, properties: dict[str, str]) -> str:
    if path := properties.get("vd_note"):
        node = path if path not in graph else source.name
        gone = properties.get("vd_state") in ("gone", "private")
        graph.add_node(node, kind="note", title=path, date=properties.get("vd_updated"), link=source.name, gone=gone)
        return node
    graph.add_node(source.name, kind="day", title=source.name, date=properties.get("vd_date"), link=source.name)
    return source.name


def _add_entries(graph: "Graph[str]", source: Source, properties: dict[str, str]) -> Iterator[tuple[str, range]]:
    """Add a node for each entry on a page, and yield its id with the lines that it takes."""
    start = 0
    for at, line in enumerate(source.lines) if "vd_note" not in properties else ():
        if line.startswith("## "):
            start = at
        elif found := BLOCK_ID.match(line):
            forgotten = any(above.startswith("> [!missing]") for above in source.lines[start:at])
            title = "forgotten on request" if forgotten else plain(source.lines[start][3:].replace("\\", ""))
            graph.add_node(
                found[1],
                kind="gap" if forgotten else "entry",
                title=title,
                date=properties.get("vd_date"),
                link=f"{source.name}#^{found[1]}",
            )
            yield found[1], range(start, at)


def _add_reflections(graph: "Graph[str]", nodes: dict[str, str], pages: list[Source]) -> None:
    """Add a node for each reflection, which is one line of its page. One that rests on others is a principle."""
    found = [(page.name, match) for page in pages for match in map(REFLECTION.match, page.lines) if match]
    anchors = {f"^{match['id']}" for _, match in found}
    for page, match in found:
        is_gap = match["text"].strip("*_") == "(forgotten)"
        is_principle = any(link.anchor in anchors for link in links.find(match[0]))
        graph.add_node(
            match["id"],
            kind="gap" if is_gap else "principle" if is_principle else "reflection",
            title="a reflection, forgotten" if is_gap else ESCAPE.sub("", RATING.sub("", match["text"])),
            date=match["day"],
            link=f"{page}#^{match['id']}",
        )
    for page, match in found:
        for link in links.find(match[0][match.end("text") :]):
            if link.wiki and (target := _target(graph, nodes, link)):
                _edge(graph, match["id"], target, "reflects on", (page, graph.nodes[target]["link"].partition("#")[0]))


def _target(graph: "Graph[str]", pages: dict[str, str], link: Link) -> str | None:
    """Return the node that a link leads to. An entry that no page has gets a node that marks the gap."""
    if not link.anchor.startswith(ids.ENTRY_ANCHOR):
        return pages.get(nfc(link.target).rpartition("/")[2].removesuffix(".md").lower())
    if link.anchor[1:] not in graph:
        graph.add_node(
            link.anchor[1:], kind="gap", title="missing from the log", date=None, link=f"{link.target}#{link.anchor}"
        )
    return link.anchor[1:]


def _add_link(graph: "Graph[str]", source: str, target: str, line: str, link: Link, page: str) -> None:
    """Add the edge that a link stands for. Its relation follows from the kinds of its ends, and from its line."""
    kinds = graph.nodes[source]["kind"], graph.nodes[target]["kind"]
    pair = page, graph.nodes[target]["link"].partition("#")[0]
    ours = status_lines.parse(line.lstrip("> "))
    if kinds[0] == "day":
        if kinds[1] == "note":
            _edge(graph, source, target, NEWS, pair)
    elif kinds[0] == "note" and line.startswith("> - ") and line.endswith(" replaced ", 0, link.start):
        return  # The note's history links to the same entry, and names the relation.
    elif kinds[0] == "note" and line.startswith("> - ") and line.endswith(" after you said ", 0, link.start):
        _edge(graph, source, target, FOLLOWS, pair)
    elif principle_lines.parse(line) and kinds[0] == "note":
        _edge(graph, source, target, "promoted from", pair)
    elif ours and kinds[0] == "note":
        node = f"{target}@{source}"
        graph.add_node(
            node,
            kind="status",
            title=f"{ours.marker}: {plain(ours.title.replace(chr(92), ''))}",
            date=str(ours.day),
            link=page,
        )
        _edge(graph, node, target, SUMMARY, pair)
        _edge(graph, node, source, PLACE, None)
    elif kinds[0] == "note" and kinds[1] != "note" and promoted_lines.text_of(line):
        _edge(graph, source, target, promoted_lines.LABEL, pair)
    elif kinds[0] == "note" and kinds[1] != "note" and not status_lines.BEFORE.match(line):
        # A line of the note's history, which is the other end of a link in the entry.
        told = re.search(r"\]\] (superseded by|merged into|about) this note", line)
        _edge(graph, target, source, told[1] if told else FROM, pair)
    elif source != target:
        _edge(graph, source, target, _relation(kinds[0], line, link), pair)


def _relation(kind: str, line: str, link: Link) -> str:
    """Name a link's relation by the words before it on the page, unless those are only quoted from a note."""
    if status_lines.BEFORE.match(line):
        return "happened before"
    if line.startswith(("> [!quote]", "> > [!note]", "> **In ")):
        return FROM
    labelled = LABELLED.search(line[max(0, link.start - 30) : link.start])
    if not labelled or (kind == "entry" and line.startswith(">")) or (kind == "note" and labelled[1] == "about"):
        return MENTION
    return labelled[1].lower()


def _edge(graph: "Graph[str]", source: str, target: str, relation: str, pages: tuple[str, str] | None) -> None:
    graph.add_edge(source, target, key=relation)
    graph.edges[source, target, relation].setdefault("pages", set()).update([pages] if pages else [])
