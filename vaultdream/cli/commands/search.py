"""The `search` command."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from vaultdream.cli import options, terminal
from vaultdream.cli.terminal import say
from vaultdream.errors import VaultdreamError

if TYPE_CHECKING:
    from vaultdream.recall.search import Hit

HITS = 10
PLACES = {"entry": "log", "event": "log"}


@click.command(epilog='Example: vaultdream search "why did invoices stop" --since 2026-06-01')
@click.argument("words", nargs=-1)
@click.option("--since", type=options.DAY, metavar="DAY", help="From this day on, as in 2026-03-01.")
@click.option("--until", type=options.DAY, metavar="DAY", help="Up to and with this day.")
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
    from vaultdream.cycle import search as searching
    from vaultdream.cycle.project import Project
    from vaultdream.storage.search_index import Filters

    if not (words or since or until or tier or min_importance):
        raise click.UsageError("Give words to look for, or a period with --since and --until.")
    filters = Filters(str(since.date()) if since else None, str(until.date()) if until else None, tier, min_importance)
    targets = options.fitting(named["project"], named["vault"], named["memory"], needs_memory=False)
    hits: list[Hit] = []
    most = limit or (HITS if words else None)
    for target in targets:
        try:
            hits += searching.search(Project(target), " ".join(words), filters, _warn, most, may_download=True)
        except VaultdreamError as error:
            if len(targets) == 1:
                raise
            _warn(f"{target.project} was not searched. {error}")
    hits = sorted(hits, key=lambda hit: -hit.score if words else hit.document.date or "")[:most]
    if as_json:
        from vaultdream.cli.output import recall

        terminal.print_json(recall.Search(results=[recall.Hit.of(hit) for hit in hits]))
        return
    for hit in hits:
        _show_hit(hit, with_project=len(targets) > 1)
    if not hits:
        say("Nothing found.")


def _warn(text: str) -> None:
    say(("! ", "yellow"), text, error=True)


def _show_hit(hit: "Hit", with_project: bool) -> None:
    found = hit.document
    rating = [f"importance {found.importance}"] if found.importance else []
    project = [hit.project] if with_project else []
    where = " · ".join([*project, PLACES.get(found.kind, found.kind), *rating, found.id])
    period = " to ".join(dict.fromkeys(filter(None, (found.since, found.date)))) or "undated"
    # A reflection or an event is one line, which is its own title.
    has_a_title = found.tier == 1 and found.kind != "event"
    say(period, (f"  {found.title}" if has_a_title else "", "bold"), (f"  {where}", "dim"))
    say("  ", *((text, "bold yellow" if matches else "") for text, matches in hit.excerpt))
    if found.successor:
        say(("  Superseded by: ", "red"), found.successor)
    terminal.verbatim((f"  {hit.link}\n", "dim"))
