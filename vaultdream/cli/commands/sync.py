"""The `sync` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from vaultdream.cli import reports, terminal
from vaultdream.cli.options import fitting, hinting, naming_a_project, which_project
from vaultdream.cli.terminal import say
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import count
from vaultdream.passes import registry
from vaultdream.planner.options import Options
from vaultdream.setup import unused_tables

if TYPE_CHECKING:
    from vaultdream.cycle.report import Report
    from vaultdream.setup.moves import Move
    from vaultdream.storage.state import Target


class Synced(NamedTuple):
    report: "Report"
    timing: dict[str, Any]  # With --if-due, this has `due` and `waits_for`.


class Failed(NamedTuple):
    project: str
    error: str


def _passes(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    names = [name.strip().lower() for value in values for name in value.split(",")]
    for name in names:
        if name not in registry.NAMES:
            raise click.BadParameter(f"there is no pass called {name!r}. The passes are {', '.join(registry.NAMES)}.")
    return names


@click.command(epilog="\b\nExample: vaultdream sync --dry-run --vault ~/Notes --memory ./memory --project shop")
@click.option("--dry-run", is_flag=True, help="Show each change with its reason, and write nothing.")
@click.option("--if-due", is_flag=True, help="Only if the schedule says so. Otherwise say what it waits for.")
@click.option(
    "--include",
    multiple=True,
    callback=_passes,
    metavar="PASS,..",
    help=f"Run only these of: {', '.join(registry.NAMES)}.",
)
@click.option("--exclude", multiple=True, callback=_passes, metavar="PASS,..", help="Leave these passes out.")
@click.option("--commit/--no-commit", default=None, help="Make the cycle one git commit of the notes that changed.")
@click.option("--from-git", is_flag=True, help="Also archive what past git commits deleted.")
@click.option("--redo", is_flag=True, help="Prune again what you undid or restored.")
@click.option("--adopt", is_flag=True, help="Take the project over from another machine or folder.")
@naming_a_project
def sync(
    vault: Path | None,
    memory: Path | None,
    project: str | None,
    as_json: bool,
    dry_run: bool,
    if_due: bool,
    include: list[str],
    exclude: list[str],
    **flags: Any,
) -> None:
    """Archive finished work, and make the index load whole.

    With no --project it covers all accepted projects, and lists new memory folders without touching them.
    """
    targets = fitting(project, vault, memory, needs_memory=True)
    if len(targets) > 1 and (flags["adopt"] or flags["redo"]):
        raise which_project(targets)
    options = Options([name for name in include or registry.NAMES if name not in exclude], explicit=not if_due, **flags)
    if not if_due:
        terminal.warn(move.notice() for move in _moves(targets))
    results: list[Synced | Failed] = []
    for target in targets:
        try:
            with hinting(target):
                results.append(_sync(target, options, dry_run, as_json))
        except BrokenPipeError:
            raise
        except (VaultdreamError, OSError) as error:
            if len(targets) == 1:
                raise click.ClickException(str(error)) from error
            say((f"{target.project}: ", "bold"), ("failed. ", "red"), str(error), error=True)
            results.append(Failed(target.project, str(error)))
    if not if_due:
        terminal.warn(unused_tables.notices(targets))
    new_folders = _new_folders(as_json) if project is None and not vault and not memory else None
    if as_json:
        _print_json(results, new_folders)
    if any(isinstance(result, Failed) for result in results):
        raise SystemExit(1)


def _print_json(results: list[Synced | Failed], new_folders: list[Path] | None) -> None:
    from vaultdream.cli.output.base import Failure
    from vaultdream.cli.output.cycles import Sync, SyncOfSeveral

    projects = [
        Sync.of(result.report, **result.timing)
        if isinstance(result, Synced)
        else Failure(project=result.project, error=result.error)
        for result in results
    ]
    output = projects[0] if len(projects) == 1 else SyncOfSeveral(projects=projects)
    terminal.print_json(output if new_folders is None else output.model_copy(update={"new_folders": new_folders}))


def _sync(target: "Target", options: Options, dry_run: bool, as_json: bool) -> Synced:
    """Sync one project unless the schedule holds it back, and show the result unless JSON is wanted."""
    from vaultdream.cycle.sync import run
    from vaultdream.reflect import background_run

    if not dry_run:
        unused_tables.require_none(target)
    timing = {} if options.explicit else _timing(target)
    if waits_for := timing.get("waits_for"):
        from vaultdream.cycle.report import Report

        if not as_json:
            state = "due, but not now" if timing["due"] else "not due"
            say((f"{target.project}: ", "bold"), f"{state}. It waits for {waits_for}.")
        return Synced(Report(target.project, dry_run=dry_run), timing)
    with terminal.Progress() as progress:
        report = run(target, options, dry_run, progress)
    if not (dry_run or report.deferred):
        background_run.start(target)
    if not as_json:
        reports.present(report, as_json=False)
    return Synced(report, timing)


def _timing(target: "Target") -> dict[str, Any]:
    from vaultdream.background.status import ProjectStatus

    standing = ProjectStatus(target)
    if not standing.decision.due:
        return {"due": False, "waits_for": standing.decision.why}
    return {"due": True, "waits_for": "the agent to be idle" if standing.is_in_use() else None}


def _moves(targets: list["Target"]) -> list["Move"]:
    from vaultdream import settings
    from vaultdream.setup import moves
    from vaultdream.storage.state import State

    return moves.concerning(State(settings.state_folder()), targets)


def _new_folders(as_json: bool) -> list[Path]:
    from vaultdream import settings
    from vaultdream.agents import discovery
    from vaultdream.storage.state import State

    folders = discovery.unaccepted(State(settings.state_folder()))
    if folders and not as_json:
        say(
            f"Left alone until you accept or decline with `vaultdream init`: {count(len(folders), 'new memory folder')}"
        )
        for folder in folders:
            say((f"  {folder}", "dim"))
    return folders
