"""The `review` command."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vaultdream.cli import inbox, options, reports, terminal
from vaultdream.cli.terminal import say
from vaultdream.errors import VaultdreamError
from vaultdream.model import Change, Verdicts
from vaultdream.planner.options import Options

if TYPE_CHECKING:
    from vaultdream.storage.state import Target

EVERY_ONE = "all"


@click.command(epilog="Example: vaultdream review --accept p-3fa9c1d2e0")
@click.option(
    "--accept", multiple=True, metavar="ID", help="Accept this proposal without asking: an id, a note's file, or `all`."
)
@click.option(
    "--reject", multiple=True, metavar="ID", help="Reject this proposal for good: an id, a note's file, or `all`."
)
@options.naming_a_project
def review(
    vault: Path | None,
    memory: Path | None,
    project: str | None,
    accept: tuple[str, ...],
    reject: tuple[str, ...],
    as_json: bool,
) -> None:
    """Decide the changes that were too uncertain to make unasked.

    It goes through the proposals of all projects, best first, and shows each as it would change its note. They are also
    on each project's Review page, as checkboxes. A sync applies your answers when you are through.
    """
    targets = options.fitting(project, vault, memory, needs_memory=True)
    if accept or reject:
        target = options.meant(targets, {"accept": accept, "reject": reject}, only_reads=False)
        with options.hinting(target):
            waiting = _waiting(target)
            rejected = _chosen(reject, waiting)
            _apply(target, Verdicts(_chosen(accept, waiting) - rejected, rejected), as_json)
        return
    found, failures = _waiting_by_project(targets)
    if as_json:
        from vaultdream.cli.output.base import Failure
        from vaultdream.cli.output.cycles import Proposal, Review, ReviewOfSeveral

        reviews = [
            Review(project=target.project, proposals=Proposal.list_of(waiting)) for target, waiting in found.items()
        ]
        failed = [Failure(project=name, error=error) for name, error in failures.items()]
        terminal.print_json(reviews[0] if len(targets) == 1 else ReviewOfSeveral(projects=[*reviews, *failed]))
    else:
        answers = inbox.ask({target.project: waiting for target, waiting in found.items()})
        for target in found:
            if (verdicts := answers.get(target.project)) and (verdicts.accepted or verdicts.rejected):
                with options.hinting(target):
                    _apply(target, verdicts, as_json=False)
    if failures:
        raise SystemExit(1)


def _waiting_by_project(targets: list["Target"]) -> tuple[dict["Target", Mapping[str, Change]], dict[str, str]]:
    """Return the proposals of each project, and the error of each one that cannot be opened."""
    found, failures = {}, {}
    for target in targets:
        try:
            with options.hinting(target):
                found[target] = _waiting(target)
        except VaultdreamError as error:
            if len(targets) == 1:
                raise
            say((f"{target.project}: ", "bold"), ("failed. ", "red"), str(error), error=True)
            failures[target.project] = str(error)
    return found, failures


def _waiting(target: "Target") -> Mapping[str, Change]:
    from vaultdream.cycle.project import Project
    from vaultdream.cycle.sync import proposals

    with terminal.Progress() as progress:
        return proposals(Project(target, progress))


def _apply(target: "Target", verdicts: Verdicts, as_json: bool) -> None:
    from vaultdream.cycle.project import Project
    from vaultdream.cycle.sync import sync

    if verdicts.accepted or verdicts.rejected or as_json:
        with terminal.Progress() as progress:
            report = sync(Project(target, progress), Options(verdicts=verdicts))
        reports.present(report, as_json, f"{len(verdicts.accepted)} accepted, {len(verdicts.rejected)} rejected")


def _chosen(names: tuple[str, ...], waiting: Mapping[str, Change]) -> frozenset[str]:
    chosen: set[str] = set()
    for name in names:
        found = {proposal for proposal, change in waiting.items() if name in (proposal, change.path, EVERY_ONE)}
        if not found and name != EVERY_ONE:
            raise VaultdreamError(
                f"No proposal {name} is waiting; it lapses when its text changes. "
                "`vaultdream review --json` lists them."
            )
        chosen |= found
    return frozenset(chosen)
