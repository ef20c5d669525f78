"""`search`, `history` and `lineage`."""

from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from vaultdream.cli import options, terminal
from vaultdream.cli.terminal import Part, say
from vaultdream.errors import VaultdreamError

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project
    from vaultdream.lineage.graph import Graph
    from vaultdream.lineage.tracing import Branch
    from vaultdream.recall.searching import Hit

DAY = click.DateTime(["%Y-%m-%d"])
HITS = 10


@click.command(epilog='Example: vaultdream search "why did invoices stop" --since 2026-06-01')
@click.argument("words", nargs=-1)
@click.option("--since", type=DAY, metavar="DAY", help="From this day on, as in 2026-03-01.")
@click.option("--until", type=DAY, metavar="DAY", help="Up to and with this day.")
@click.option("--tier", type=click.IntRange(1, 3), help="Only this tier. Entries and notes are tier 1.")
@click.option(
    "--min-importance", type=click.IntRange(1, 10), help="Only what is rated this high. Tier 1 has no rating."
)
@click.option("--limit", type=click.IntRange(1), help=f"At most this many. By default {HITS}, or all of a period.")
@options.naming_a_project
def search(
    words: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    tier: int | None,
    min_importance: int | None,
    limit: int | None,
    as_json: bool,
    **named: Any,
) -> None:
    """Find entries, notes and reflections, in one project or in all.

    Ask in plain words. With only --since or --until, it lists that period in order.
    """
    from vaultdream.cycle import searching
    from vaultdream.cycle.place import Place
    from vaultdream.storage.search_index import Filters

    if not (words or since or until or tier or min_importance):
        raise click.UsageError("Give words to look for, or a period with --since and --until.")
    filters = Filters(str(since.date()) if since else None, str(until.date()) if until else None, tier, min_importance)
    targets = options.fitting(named["project"], named["vault"], named["memory"], needs_memory=False)
    hits: list[Hit] = []
    most = limit or (HITS if words else None)
    for target in targets:
        try:
            hits += searching.search(Place(target), " ".join(words), filters, _warn, most)
        except VaultdreamError as error:
            if len(targets) == 1:
                raise
            _warn(f"{target.project} was not searched. {error}")
    hits = sorted(hits, key=lambda hit: -hit.score if words else hit.document.date or "")[:most]
    if as_json:
        terminal.print_json({"results": [_hit_json(hit) for hit in hits]})
        return
    for hit in hits:
        _show_hit(hit, with_project=len(targets) > 1)
    if not hits:
        say("Nothing found.")


@click.command(epilog="Example: vaultdream history cron --as-of 2026-06-25")
@click.argument("note", required=False)
@click.option(
    "--as-of", type=DAY, metavar="DAY", help="Print the note, or all of memory, as it stood at the end of that day."
)
@options.on_vault
def history(project: "Project", note: str | None, as_of: datetime | None, as_json: bool) -> None:
    """Show the timeline of the project or a note, or its text on a past day."""
    from vaultdream.cycle import recalling
    from vaultdream.recall import history as past

    record = recalling.opened(project).record
    wanted = recalling.note(project, note).note if note else None
    if as_of:
        then = past.as_of(record, as_of.date()).values()
        notes = {
            each.path: "".join(f"{line}\n" for line in each.lines)
            for each in sorted(then, key=lambda each: each.path)
            if each.lines is not None and wanted in (None, each.note)
        }
        if wanted and not notes:
            raise VaultdreamError(
                f"{note} was not in memory on {as_of.date()}. `vaultdream history {note}` shows when it was."
            )
        if as_json:
            terminal.print_json(
                {
                    "project": project.name,
                    "as_of": as_of.date(),
                    "notes": [{"path": path, "text": text} for path, text in notes.items()],
                }
            )
        for path, text in () if as_json else notes.items():
            terminal.print_text(text if wanted else f"==> {path} <==\n{text}\n")
        return
    moments = past.timeline(record, wanted)
    if as_json:
        terminal.print_json({"project": project.name, "events": [moment._asdict() for moment in moments]})
        return
    for month, inside in groupby(
        moments, lambda moment: f"{moment.date:%B %Y}" if moment.date else "Before the first sync"
    ):
        say((month, "bold"))
        for moment in inside:
            place = f"  {moment.note}" if moment.note and not wanted else ""
            say(
                f"  {moment.date or 'undated'!s:10}  ",
                moment.text,
                (place, "cyan"),
                (f"  {moment.id}", "dim"),
            )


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

    An export with no ID or NOTE has the whole project.
    """
    from vaultdream.cycle import recalling
    from vaultdream.lineage import exports, tracing

    if not name and form == "tree" and not as_json:
        raise click.UsageError("Name an entry or a note, or export the whole project with --format.")
    graph, root = recalling.lineage(recalling.opened(project), name)
    if as_json or form == "json":
        terminal.print_json(exports.to_json(tracing.subgraph(graph, root)))
    elif form == "mermaid":
        terminal.print_text(exports.to_mermaid(tracing.subgraph(graph, root)) + "\n")
    elif form == "canvas":
        paths = {page.name: project.vault.shown(page.path) for page in project.vault.pages.values()}
        terminal.print_json(exports.to_canvas(tracing.subgraph(graph, root), paths))
    elif root:
        say(*_node(graph, root))
        groups = {title: branches for title, branches in tracing.trace(graph, root).items() if branches}
        for title, branches in groups.items():
            say((title, "bold"))
            _show_branches(graph, branches, "")
        if not groups:
            say("Nothing leads to it or from it.")


def _show_branches(graph: "Graph[str]", branches: tuple["Branch", ...], indent: str) -> None:
    for branch in branches:
        last = branch is branches[-1]
        say((f"{indent}{'└─' if last else '├─'} {branch.relation} ", "dim"), *_node(graph, branch.node))
        _show_branches(graph, branch.children, indent + ("   " if last else "│  "))


def _node(graph: "Graph[str]", node: str) -> list[Part]:
    data = graph.nodes[node]
    if data["kind"] == "note":
        return [
            (data["title"], "cyan"),
            (
                " (no longer in memory)" if data["gone"] else f" (last written {data['date']})" * bool(data["date"]),
                "dim",
            ),
        ]
    if data["kind"] == "gap":
        return [(f"gap: {data['title']}", "red"), (f"  {node}", "dim")]
    return [f"{data['date'] or 'undated'} {data['title']}", (f"  {node}" * (data["kind"] != "status"), "dim")]


def _warn(text: str) -> None:
    say(("! ", "yellow"), text, error=True)


def _hit_json(hit: "Hit") -> dict[str, Any]:
    found = hit.document
    head = {
        "id": found.id,
        "tier": found.tier,
        "date": found.date,
        "project": hit.project,
        "title": found.title,
        "text": found.text,
        "link": hit.link,
    }
    return head | {
        "kind": found.kind,
        "importance": found.importance,
        "since": found.since or found.date,
        "excerpt": "".join(text for text, _ in hit.excerpt),
        "superseded_by": found.successor or None,
    }


def _show_hit(hit: "Hit", with_project: bool) -> None:
    found = hit.document
    rating = [f"importance {found.importance}"] if found.importance else []
    where = " · ".join([*[hit.project] * with_project, f"tier {found.tier} {found.kind}", *rating, found.id])
    period = " to ".join(dict.fromkeys(filter(None, (found.since, found.date)))) or "undated"
    # A reflection is one line, which is its own title.
    say(period, (f"  {found.title}" if found.tier == 1 else "", "bold"), (f"  {where}", "dim"))
    say("  ", *((text, "bold yellow" if matches else "") for text, matches in hit.excerpt))
    if found.successor:
        say(("  Superseded by: ", "red"), found.successor)
    say((f"  {hit.link}\n", "dim"))
