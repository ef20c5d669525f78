"""The `verify` command."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from vaultdream.cli import hints, terminal
from vaultdream.cli.options import fitting, hinting, naming_a_project
from vaultdream.cli.terminal import say
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import count
from vaultdream.storage.state import Target

if TYPE_CHECKING:
    from vaultdream.cycle.verify import Audit


@click.command(epilog="Example: vaultdream verify --repair")
@click.option("--repair", is_flag=True, help="Put back what can be, set damaged pages aside, and mend links.")
@naming_a_project
def verify(vault: Path | None, memory: Path | None, project: str | None, repair: bool, as_json: bool) -> None:
    """Check that nothing is lost, altered or badly linked, and that a sync can run.

    With no --project it covers all projects. It exits 1 on a fault.
    """
    targets = fitting(project, vault, memory, needs_memory=True)
    results: list[tuple[str, Audit | VaultdreamError]] = []
    for target in targets:
        try:
            with hinting(target):
                results.append((target.project, _verify(target, repair, as_json)))
        except VaultdreamError as error:
            if len(targets) == 1:
                raise
            say((f"{target.project}: ", "bold"), ("failed. ", "red"), str(error), error=True)
            results.append((target.project, error))
    is_ok = not any(isinstance(result, VaultdreamError) or result.faults for _, result in results)
    if as_json:
        from vaultdream.cli.output.verification import FailedVerification, Verification, VerificationOfSeveral

        projects = [
            FailedVerification(ok=False, project=name, error=str(result))
            if isinstance(result, VaultdreamError)
            else Verification.of(result)
            for name, result in results
        ]
        terminal.print_json(projects[0] if len(projects) == 1 else VerificationOfSeveral(ok=is_ok, projects=projects))
    if not is_ok:
        raise SystemExit(1)


def _verify(target: Target, repair: bool, as_json: bool) -> "Audit":
    from vaultdream.cycle import verify as verification
    from vaultdream.cycle.project import Project

    with terminal.Progress() as progress:
        audit = verification.verify(Project(target, progress), repair)
    if not as_json:
        entries = count(audit.entries, "entry", "entries")
        checked = f"{count(audit.cycles, 'cycle')}, {entries} and {count(audit.links, 'link')}"
        if audit.faults:
            verdict = count(len(audit.faults), "fault"), "red"
        elif any(notice.kind == "not-owner" for notice in audit.notices):
            verdict = "syncs are blocked here, but nothing is damaged", "yellow"
        else:
            verdict = "no fault", "green"
        say((f"{audit.project}: ", "bold"), verdict, f" in {checked}.")
        for done in audit.repaired:
            say(("  repaired: ", "green"), done, hang=4)
        for fault in audit.faults:
            say(("  fault: ", "red"), (fault.path, "bold"), f": {hints.naming(audit.project, fault.text)}.", hang=4)
        terminal.warn(audit.notices, audit.project)
    return audit
