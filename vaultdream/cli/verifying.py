"""`verify`."""

from typing import TYPE_CHECKING

import click

from vaultdream.cli import terminal
from vaultdream.cli.options import on_project
from vaultdream.cli.terminal import say
from vaultdream.text.words import count

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


@click.command(epilog="Example: vaultdream verify --repair")
@click.option("--repair", is_flag=True, help="Put back what the record or the journal still has.")
@on_project
def verify(project: "Project", repair: bool, as_json: bool) -> None:
    """Check that nothing is lost, altered or badly linked. Exits 1 on a fault."""
    from vaultdream.cycle import verifying

    audit = verifying.verify(project, repair)
    if as_json:
        lists = {key: [notice._asdict() for notice in getattr(audit, key)] for key in ("faults", "notices")}
        terminal.print_json({"ok": not audit.faults, **vars(audit), **lists})
    else:
        entries = count(audit.entries, "entry", "entries")
        checked = f"{count(audit.cycles, 'cycle')}, {entries} and {count(audit.links, 'link')}"
        verdict = (count(len(audit.faults), "fault"), "red") if audit.faults else ("no fault", "green")
        say((f"{audit.project}: ", "bold"), verdict, f" in {checked}.")
        for done in audit.repaired:
            say(("  repaired: ", "green"), done)
        for fault in audit.faults:
            say(("  fault: ", "red"), (fault.path, "bold"), f": {fault.text}.")
        terminal.warn(audit.notices)
    if audit.faults:
        raise SystemExit(1)
