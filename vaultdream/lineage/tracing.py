"""The part of the graph that explains one entry, reflection or note: what came before it, and what after."""

from collections.abc import Iterator
from typing import NamedTuple

from vaultdream.lineage.graph import MENTION, NEWS, PLACE, SUMMARY, Graph

# How each relation reads from its far end.
REVERSED = {
    "from": "archived as",
    "superseded by": "supersedes",
    "supersedes": "superseded by",
    "merged into": "took in",
    "about": "pointer archived as",
    "happened before": "happened again in",
    "reflects on": "reflected in",
    "promoted from": "promoted to",
    SUMMARY: "summarised by",
    PLACE: "has the status line",
    MENTION: "linked from",
}
# Along these the source is the older text.
FORWARD = {"superseded by", "merged into", "about", PLACE}
MAX_DEPTH = 50
SIDEWAYS = {MENTION, "relates to"}


class Branch(NamedTuple):
    relation: str
    node: str
    edge: tuple[str, str, str]
    children: tuple["Branch", ...]


def trace(graph: "Graph[str]", root: str) -> dict[str, tuple[Branch, ...]]:
    """A note that is reached is followed on only by supersession: all of its entries would drown the rest."""
    seen = {root}

    def branches(node: str, older: bool, depth: int) -> tuple[Branch, ...]:
        found = []
        for relation, other, edge in _neighbours(graph, node):
            kinds = graph.nodes[node]["kind"], graph.nodes[other]["kind"]
            # An entry is its note's past, and the note is where the entry came from: each is a source of the other.
            leads_back = (edge[2] in FORWARD) != (edge[0] == node) or edge[2] == "from"
            stops = depth > 0 and kinds[0] == "note" and kinds[1] != "note"
            repeats = other in seen and (
                edge[2] == "from" or (depth > 0 and kinds != ("status", "note")) or other == root
            )
            if edge[2] not in SIDEWAYS and leads_back == older and not stops and not repeats:
                is_new = other not in seen
                seen.add(other)
                found.append(
                    Branch(
                        relation, other, edge, branches(other, older, depth + 1) if is_new and depth < MAX_DEPTH else ()
                    )
                )
        return tuple(found)

    related = tuple(
        Branch(relation, other, edge, ()) for relation, other, edge in _neighbours(graph, root) if edge[2] in SIDEWAYS
    )
    return {"Sources": branches(root, True, 0), "Successors": branches(root, False, 0), "Links": related}


def subgraph(graph: "Graph[str]", root: str | None) -> "Graph[str]":
    """All that `trace` reaches, with every edge between those nodes. With no root, the whole project."""
    nodes = {node for node in graph if graph.nodes[node]["kind"] != "day"}
    if root:
        nodes = {root, *(branch.node for branches in trace(graph, root).values() for branch in _walk(branches))}
    return graph.subgraph(nodes)


def _neighbours(graph: "Graph[str]", node: str) -> list[tuple[str, str, tuple[str, str, str]]]:
    """Status lines first, so that their entries hang below them; then by date."""
    found = [(key, target, (source, target, key)) for source, target, key in graph.out_edges(node, keys=True)]
    found += [
        (REVERSED.get(key, key), source, (source, target, key))
        for source, target, key in graph.in_edges(node, keys=True)
    ]
    return sorted(
        (each for each in found if each[2][2] != NEWS),
        key=lambda each: (graph.nodes[each[1]]["kind"] != "status", graph.nodes[each[1]]["date"] or "", each[1]),
    )


def _walk(branches: tuple[Branch, ...]) -> Iterator[Branch]:
    for branch in branches:
        yield branch
        yield from _walk(branch.children)
