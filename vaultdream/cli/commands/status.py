"""The `status` command."""

from pathlib import Path
from typing import Any

import click

from vaultdream import settings
from vaultdream.background import status as reporting
from vaultdream.cli import status_report, terminal
from vaultdream.cli.options import fitting, naming_a_project
from vaultdream.cli.terminal import say
from vaultdream.errors import VaultdreamError
from vaultdream.setup import moves, unused_tables
from vaultdream.storage.state import State, Target


@click.command(epilog="Example: vaultdream status --project shop --cycles")
@click.option("--cycles", is_flag=True, help="List past cycles, newest first.")
@click.option(
    "--limit", type=click.IntRange(0), default=20, metavar="N", help="With --cycles: how many. By default 20; 0 is all."
)
@naming_a_project
def status(
    cycles: bool, limit: int, vault: Path | None, memory: Path | None, project: str | None, as_json: bool
) -> None:
    """Show how each project stands, and what its next cycle waits for."""
    is_bare = project is None and not vault and not memory
    state = State(settings.state_folder())
    known = state.projects()
    targets = sorted(known.values()) if is_bare else fitting(project, vault, memory, needs_memory=True)
    machine, projects = reporting.of_machine(), [reporting.of_project(target) for target in targets]
    for target, found in zip(targets, projects, strict=True):
        found["watched"] = target.project in machine["watcher"]["projects"]
        if cycles:
            found |= _cycles(target, limit)
    notices = [*unused_tables.notices(targets), *(move.notice() for move in moves.concerning(state, targets))]
    if as_json:
        from vaultdream.cli.output.background import Status
        from vaultdream.cli.output.base import Notice

        terminal.print_json(
            Status.model_validate({"projects": projects, **machine, "notices": Notice.list_of(notices)})
        )
        return
    if not projects:
        say("There is no project yet. `vaultdream init` finds your vault and your agent's memory.")
    elif cycles:
        status_report.show_cycles(projects)
    else:
        status_report.show(projects, machine)
    terminal.warn(notices)


def _cycles(target: Target, limit: int) -> dict[str, Any]:
    from vaultdream.background.status import cycles

    try:
        found = cycles(target)
    except VaultdreamError as error:
        return {"cycles": [], "cycles_in_all": 0, "problem": str(error)}
    return {"cycles": found[: limit or None], "cycles_in_all": len(found)}
