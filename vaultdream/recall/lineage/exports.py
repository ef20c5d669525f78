"""A lineage graph as JSON, as Mermaid, and as a laid-out JSON Canvas."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from vaultdream.language.words import digest, shorten
from vaultdream.markdown import disarm
from vaultdream.notes.origins import Origin
from vaultdream.recall.lineage.graph import Graph

COLUMNS = {"principle": -2, "reflection": -1, "entry": 0, "gap": 0, "status": 1, "note": 2}
COLOURS = {"principle": "2", "reflection": "3", "entry": "5", "gap": "1", "status": "4", "note": "6"}
SHAPES = {
    "principle": "[[{}]]",
    "reflection": "({})",
    "entry": "[{}]",
    "gap": "{{{{{}}}}}",
    "status": "([{}])",
    "note": "[({})]",
}
WIDTH, HEIGHT, GAP_X, GAP_Y = 420, 180, 220, 40


def to_json(graph: "Graph[str]") -> dict[str, Any]:
    return {
        "nodes": [
            {"id": node, **{key: graph.nodes[node][key] for key in ("kind", "title", "date", "link")}}
            for node in _ordered(graph)
        ],
        "edges": [
            {"source": source, "target": target, "relation": relation}
            for source, target, relation in sorted(graph.edges(keys=True))
        ],
    }


def to_mermaid(graph: "Graph[str]") -> str:
    names = {node: f"n{number}" for number, node in enumerate(_ordered(graph))}
    lines = ["flowchart LR"]
    for node, name in names.items():
        data = graph.nodes[node]
        label = shorten(" ".join(filter(None, [data["date"] if data["kind"] != "note" else "", data["title"]])), 70)
        # Entities keep the user's text from being read as Mermaid or HTML.
        safe = re.sub(r"[^\w .,:/'—…-]", lambda match: f"#{ord(match[0])};", label)
        lines.append(f"    {name}" + SHAPES[data["kind"]].format(f'"{safe}"'))
    lines += [
        f"    {names[source]} -->|{relation}| {names[target]}"
        for source, target, relation in sorted(graph.edges(keys=True))
    ]
    return "\n".join(lines)


def to_canvas(graph: "Graph[str]", paths: Mapping[str, str]) -> dict[str, Any]:
    """Lay the graph out with a column for each kind of node, oldest first. `paths` gives each page's file by name."""
    rows: Counter[int] = Counter()
    nodes = []
    for node in _ordered(graph):
        data = graph.nodes[node]
        column, (page, _, block) = COLUMNS[data["kind"]], data["link"].partition("#")
        box = {"x": column * (WIDTH + GAP_X), "y": rows[column] * (HEIGHT + GAP_Y), "width": WIDTH, "height": HEIGHT}
        if data["kind"] not in ("status", "gap") and page in paths:
            content = {"type": "file", "file": paths[page]} | ({"subpath": f"#{block}"} if block else {})
        else:
            content = {"type": "text", "text": disarm.inline(f"{data['date'] or ''} {data['title']}")}
        nodes.append({"id": digest(node, length=16), **content, **box, "color": COLOURS[data["kind"]]})
        rows[column] += 1
    edges = []
    for source, target, relation in sorted(graph.edges(keys=True)):
        step = COLUMNS[graph.nodes[target]["kind"]] - COLUMNS[graph.nodes[source]["kind"]]
        sides = {"fromSide": "left" if step < 0 else "right", "toSide": "left" if step > 0 else "right"}
        ends = {"fromNode": digest(source, length=16), "toNode": digest(target, length=16)}
        edges.append({"id": digest(source, target, relation, length=16), **ends, **sides, "label": relation})
    return {"nodes": nodes, "edges": edges}


def _ordered(graph: "Graph[str]") -> list[str]:
    return sorted(graph, key=lambda node: (graph.nodes[node]["date"] or "", node))


def passages(origins: list[Origin]) -> list[dict[str, object]]:
    return [
        {
            "line": origin.start + 1,
            "last_line": origin.end,
            "opening": origin.opening,
            "date": origin.written.day,
            "exact": origin.written.sure,
            "replaced": [entry.id for entry in origin.replaced],
            "corrections": [entry.id for entry in origin.corrections],
        }
        for origin in origins
    ]
