"""The `connect` command."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from vaultdream.cli import prompts, terminal
from vaultdream.cli.options import json_option
from vaultdream.cli.prompts import paragraph, short
from vaultdream.cli.terminal import say, verbatim
from vaultdream.language import shell

if TYPE_CHECKING:
    from vaultdream.setup.steps import Changes, Step

PARTS = ("hooks", "permission", "mcp", "service")
STYLES = {"+": "green", "-": "red", "@": "cyan"}


@click.command(epilog="Example: vaultdream connect hooks service --dry-run")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS), metavar="[PART]...")
@click.option("--remove", is_flag=True, help="Take out what was installed. With no part named, all of it.")
@prompts.yes_option
@click.option("--dry-run", is_flag=True, help="Show each change as a diff, and write nothing.")
@json_option
def connect(parts: Sequence[str], remove: bool, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Install or remove hooks, MCP or a service.

    Each change is shown first, and a backup is kept. With no part named, all but the service are installed.

    With `hooks`, Claude Code starts a sync after each turn. With `permission` the agent may read the archive, and
    with `mcp` it gets tools to search it. With `service`, the watcher runs from login on.
    """
    from vaultdream.setup import connections as setup_connections
    from vaultdream.setup.steps import Changes

    parts = list(dict.fromkeys(parts)) or setup_connections.usual(remove)
    for part in parts:
        setup_connections.plan(part, remove)  # A file that is refused stops all parts, before any is changed.
    may_ask, changes, results = prompts.has_terminal() and not (as_json or dry_run), Changes(), []
    for part in parts:
        plan = partial(setup_connections.plan, part, remove)
        step = plan()
        if not as_json:
            show(step, remove)
        outcome = "planned" if step.rewrites else "unchanged"
        question = f"{'Remove' if remove else 'Install'} this?"
        if step.rewrites and not dry_run and (yes or (may_ask and prompts.confirm(question, default=True))):
            step.remarks += changes.make(plan)
            if remove and part == "mcp":
                from vaultdream.setup import signposts

                step.remarks += signposts.withdraw_all()
            outcome = "removed" if remove else "installed"
        results.append((step, outcome))
        if not as_json:
            _conclude(step, outcome)
    cautions = [] if remove else setup_connections.cautions()
    if as_json:
        from vaultdream.cli.output.setup import Connect, Connection

        backups = [backup for backup in changes.backups.values() if backup]
        connections = [Connection.of(step, outcome) for step, outcome in results]
        terminal.print_json(Connect(dry_run=dry_run, parts=connections, backups=backups, notices=cautions))
    else:
        show_backups(changes)
        for caution in cautions:
            paragraph(f"! {caution}", error=True)
    if not (may_ask or yes) and any(outcome == "planned" for _, outcome in results):
        how = "without --dry-run" if dry_run else "in a terminal, or with --yes"
        paragraph(f"Nothing was changed. To go ahead, run it again {how}.", error=True)


def show(step: "Step", remove: bool = False) -> None:
    if not step.rewrites:
        say((f"{step.part}: ", "bold"), "nothing to remove." if remove else "in place already.")
        return
    paragraph(f"{step.part}: {'to be removed' if remove else step.purpose}.", "bold")
    for command in step.first:
        verbatim((f"$ {shell.join(command)}", "cyan"))
    for rewrite in step.rewrites:
        state = " (new)" if rewrite.before is None else " (deleted)" if rewrite.after is None else ""
        verbatim((f"--- {short(rewrite.path)}{state}", "bold"))
        for line in rewrite.diff():
            verbatim((line, STYLES.get(line[:1], "")))
    for command in step.then:
        verbatim((f"$ {shell.join(command)}", "cyan"))


def show_backups(changes: "Changes") -> None:
    for backup in filter(None, changes.backups.values()):
        say(("Backup: ", "dim"), short(backup))


def _conclude(step: "Step", outcome: str) -> None:
    if outcome in ("installed", "removed"):
        later = "" if step.part == "service" else " It takes effect with the next session."
        say((f"{outcome.capitalize()}.", "green"), later)
    for remark in step.remarks:
        paragraph(f"! {remark}", error=True)
    if step.rewrites:
        say()
