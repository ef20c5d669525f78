"""The `lineage` command."""

from typing import TYPE_CHECKING

import click

from vaultdream.cli import options, terminal
from vaultdream.cli.terminal import Part, say

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project
    from vaultdream.notes.origins import Origin
    from vaultdream.recall.lineage.graph import Graph
    from vaultdream.recall.lineage.trace import Branch


@click.command(epilog="Example: vaultdream lineage cron --format canvas > ~/Notes/cron.canvas")
@click.argument("name", metavar="[ID|NOTE]", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["tree", "json", "mermaid", "canvas"]),
    default="tree",
    help="A tree, or an export.",
)
@options.on_vault
def lineage(project: "Project", name: str | None, form: str, as_json: bool) -> None:
    """Show where an entry, a reflection or a note came from, and what followed it.

    For a note, it also tells when each passage came, what it replaced and which of your corrections led to it.
    An export with no ID or NOTE has the whole project.
    """
    from vaultdream.cycle import queries
    from vaultdream.notes.note import Note
    from vaultdream.notes.origins import Origins
    from vaultdream.recall.lineage import exports, trace

    if not name and form == "tree" and not as_json:
        raise click.UsageError("Name an entry or a note, or export the whole project with --format.")
    session = queries.opened(project)
    graph, root = queries.lineage(session, name)
    revision = session.record.present.get(root or "")
    origins = Origins(session.record).of(revision, Note.of(revision)) if revision else []
    if as_json or form == "json":
        from vaultdream.cli.output.recall import Lineage

        exported = exports.to_json(trace.subgraph(graph, root))
        terminal.print_json(Lineage.model_validate({**exported, "passages": exports.passages(origins)}))
    elif form == "mermaid":
        terminal.print_text(exports.to_mermaid(trace.subgraph(graph, root)) + "\n")
    elif form == "canvas":
        paths = {page.name: session.vault.shown(page.path) for page in session.vault.pages.values()}
        terminal.print_json(exports.to_canvas(trace.subgraph(graph, root), paths))
    elif root:
        say(*_node(graph, root))
        groups = {title: branches for title, branches in trace.trace(graph, root).items() if branches}
        for title, branches in groups.items():
            say((title, "bold"))
            _show_branches(graph, branches, "")
        if not groups:
            say("Nothing leads to it or from it.")
        if origins:
            _show_origins(origins)


def _show_origins(origins: list["Origin"]) -> None:
    say(("Passages", "bold"))
    for origin in origins:
        say((f"line {origin.start + 1}, ", "dim"), f"{origin.when}: {origin.opening}")
        for relation, entries in (("replaced", origin.replaced), ("after you said", origin.corrections)):
            for entry in entries:
                say((f"   {relation} ", "dim"), f"{entry.day} {entry.title}", (f"  {entry.id}", "dim"))


def _show_branches(graph: "Graph[str]", branches: tuple["Branch", ...], indent: str) -> None:
    for branch in branches:
        last = branch is branches[-1]
        say((f"{indent}{'└─' if last else '├─'} {branch.relation} ", "dim"), *_node(graph, branch.node))
        _show_branches(graph, branch.children, indent + ("   " if last else "│  "))


def _node(graph: "Graph[str]", node: str) -> list[Part]:
    data = graph.nodes[node]
    if data["kind"] == "note":
        written = f" (last written {data['date']})" if data["date"] else ""
        return [(data["title"], "cyan"), (" (no longer in memory)" if data["gone"] else written, "dim")]
    if data["kind"] == "gap":
        return [(f"gap: {data['title']}", "red"), (f"  {node}", "dim")]
    return [f"{data['date'] or 'undated'} {data['title']}", ("" if data["kind"] == "status" else f"  {node}", "dim")]
