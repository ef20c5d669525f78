"""How a trace walks a graph that has loops, shared sources and long chains."""

from itertools import pairwise

from vaultdream.recall.lineage import trace
from vaultdream.recall.lineage.graph import Graph


def graph_of(*edges):
    """A node whose name ends in `.md` is a note, and any other an entry."""
    graph = Graph()
    for source, relation, target in edges:
        for node in (source, target):
            graph.add_node(node, kind="note" if node.endswith(".md") else "entry", date=None)
        graph.add_edge(source, target, key=relation)
    return graph


def outline(branches):
    return {f"{branch.relation} {branch.node}": outline(branch.children) for branch in branches}


def test_a_loop_and_a_shared_source_are_shown_once():
    edges = [(newer, "supersedes", older) for newer, older in ("ab", "bc", "bd", "cd", "db")]
    assert outline(trace.trace(graph_of(*edges), "a")["Sources"]) == {
        "supersedes b": {"supersedes c": {"supersedes d": {}}}
    }


def test_a_note_that_is_reached_leads_on_to_notes_alone():
    graph = graph_of(("a", "from", "new.md"), ("b", "from", "new.md"), ("new.md", "supersedes", "old.md"))
    assert outline(trace.trace(graph, "a")["Sources"]) == {"from new.md": {"supersedes old.md": {}}}
    assert set(trace.subgraph(graph, "a")) == {"a", "new.md", "old.md"}


def test_a_very_long_chain_is_cut_off():
    graph = graph_of(*((str(newer), "supersedes", str(older)) for newer, older in pairwise(range(2000))))
    assert len(trace.subgraph(graph, "0")) == 1 + trace.MAX_DEPTH
