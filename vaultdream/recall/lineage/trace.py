"""The part of the graph that explains one entry, reflection or note: what came before it, and what after."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import networkx

from vaultdream.recall.lineage.graph import FOLLOWS, FROM, MENTION, NEWS, PLACE, SUMMARY, Graph

REVERSED = {
    FROM: "archived as",
    "superseded by": "supersedes",
    "supersedes": "superseded by",
    "merged into": "took in",
    "about": "pointer archived as",
    "happened before": "happened again in",
    "reflects on": "reflected in",
    "promoted from": "promoted to",
    FOLLOWS: "led to",
    SUMMARY: "summarised by",
    PLACE: "has the status line",
    MENTION: "linked from",
}
"""How each relation reads from its far end."""

FORWARD = {"superseded by", "merged into", "about", PLACE}
"""Along these relations, an edge's source is the older text."""

SIDEWAYS = {MENTION, "relates to"}
"""These relations say nothing of age, so they are listed and not followed."""

MAX_DEPTH = 51


class Edge(NamedTuple):
    source: str
    target: str
    relation: str


class Branch(NamedTuple):
    """One step to `node`, with the relation as it reads in that direction, and the steps that go on from there."""

    relation: str
    node: str
    edge: Edge
    children: tuple["Branch", ...] = ()


def trace(graph: "Graph[str]", root: str) -> dict[str, tuple[Branch, ...]]:
    """Return the root's sources and successors as trees, and its other links as a list. No node is opened twice."""
    shown = {root}
    return {
        "Sources": _tree(graph, root, shown, to_older=True),
        "Successors": _tree(graph, root, shown, to_older=False),
        "Links": tuple(branch for branch in _neighbours(graph, root) if branch.edge.relation in SIDEWAYS),
    }


def subgraph(graph: "Graph[str]", root: str | None) -> "Graph[str]":
    """Return all that `trace` reaches, with every edge between those nodes. With no root, it is the whole project."""
    if not root:
        return graph.subgraph(node for node in graph if graph.nodes[node]["kind"] != "day")
    return graph.subgraph({root, *(node for branches in trace(graph, root).values() for node in _nodes(branches))})


def _tree(graph: "Graph[str]", root: str, shown: set[str], to_older: bool) -> tuple[Branch, ...]:
    """Walk depth first in one direction of time, and add the nodes that are reached to `shown`."""
    steps: networkx.DiGraph[str] = networkx.DiGraph()
    steps.add_node(root)
    for node in {root, *(graph.nodes - shown)}:
        for branch in _neighbours(graph, node):
            if _is_followed(graph, root, node, branch, to_older):
                steps.add_edge(node, branch.node)
                steps.edges[node, branch.node].setdefault("branches", []).append(branch)
    below: dict[str, list[Branch]] = defaultdict(list)
    # An edge is reported for the last time when all that lies beyond it has been walked.
    for node, other, label in networkx.dfs_labeled_edges(steps, root, depth_limit=MAX_DEPTH):
        if label == "forward" or node == other:
            continue
        branches = steps.edges[node, other]["branches"]
        if label != "nontree" and other not in shown:
            shown.add(other)
            first, *branches = branches
            below[node].append(first._replace(children=tuple(below[other])))
        below[node] += [branch for branch in branches if _is_worth_repeating(graph, root, node, branch)]
    return tuple(below[root])


def _is_followed(graph: "Graph[str]", root: str, node: str, branch: Branch, to_older: bool) -> bool:
    """Whether a walk in that direction of time takes this step from `node`."""
    relation = branch.edge.relation
    if relation in SIDEWAYS or branch.node == root:
        return False
    if node != root and graph.nodes[node]["kind"] == "note" and graph.nodes[branch.node]["kind"] != "note":
        return False  # All the entries of a note that is merely reached would drown the rest.
    # An entry is its note's past, and the note is where the entry came from, so each is a source of the other.
    leads_to_older = relation == FROM or (relation in FORWARD) != (branch.edge.source == node)
    return leads_to_older == to_older


def _is_worth_repeating(graph: "Graph[str]", root: str, node: str, branch: Branch) -> bool:
    """Whether a step is listed although its end is shown elsewhere: one from the root, or a status line's place."""
    is_a_place = (graph.nodes[node]["kind"], graph.nodes[branch.node]["kind"]) == ("status", "note")
    return branch.edge.relation != FROM and (node == root or is_a_place)


def _neighbours(graph: "Graph[str]", node: str) -> list[Branch]:
    """List every step from a node. Status lines come first, so that their entries hang below them, and then by date."""
    outgoing = map(Edge._make, graph.out_edges(node, keys=True))
    incoming = map(Edge._make, graph.in_edges(node, keys=True))
    found = [Branch(edge.relation, edge.target, edge) for edge in outgoing]
    found += [Branch(REVERSED.get(edge.relation, edge.relation), edge.source, edge) for edge in incoming]

    def order(branch: Branch) -> tuple[bool, str, str]:
        other = graph.nodes[branch.node]
        return other["kind"] != "status", other["date"] or "", branch.node

    return sorted((branch for branch in found if branch.edge.relation != NEWS), key=order)


def _nodes(branches: tuple[Branch, ...]) -> Iterator[str]:
    for branch in branches:
        yield branch.node
        yield from _nodes(branch.children)
