"""`review`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from vaultdream.cli import reports, terminal
from vaultdream.cli.options import on_project
from vaultdream.cli.terminal import say
from vaultdream.errors import VaultdreamError
from vaultdream.model import Change, Options, Verdicts
from vaultdream.text import actions
from vaultdream.text.words import count

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project

QUESTION = "[a]ccept, [r]eject for good, [s]kip or [q]uit"


@click.command(epilog="Example: vaultdream review --accept p-3fa9c1d2e0")
@click.option("--accept", multiple=True, metavar="ID", help="Accept this proposal without asking; `all` for every one.")
@click.option("--reject", multiple=True, metavar="ID", help="Reject this proposal for good; `all` for every one.")
@on_project
def review(project: "Project", accept: tuple[str, ...], reject: tuple[str, ...], as_json: bool) -> None:
    """Decide the changes that were too uncertain to make unasked.

    They are also on the project's Review page, as checkboxes. A sync applies your answers when you are through.
    """
    from vaultdream.cycle.sync import proposals, sync

    waiting = proposals(project)
    if accept or reject:
        rejected = _chosen(reject, waiting)
        verdicts = Verdicts(_chosen(accept, waiting) - rejected, rejected)
    elif as_json:
        terminal.print_json({"project": project.name, "proposals": reports.proposals_json(waiting)})
        return
    else:
        say(
            (f"{project.name}: ", "bold"),
            f"{count(len(waiting), 'proposal')} to decide." if waiting else "nothing waits for review.",
        )
        verdicts = _ask(waiting)
    if verdicts.accepted or verdicts.rejected or as_json:
        what = f"{len(verdicts.accepted)} accepted, {len(verdicts.rejected)} rejected"
        reports.present(sync(project, Options(verdicts=verdicts)), as_json, what)


def _chosen(names: tuple[str, ...], waiting: Mapping[str, Change]) -> frozenset[str]:
    for name in set(names) - {*waiting, "all"}:
        raise VaultdreamError(
            f"No proposal {name} is waiting; it lapses when its text changes. `vaultdream review --json` lists them."
        )
    return frozenset(waiting if "all" in names else names)


def _ask(waiting: Mapping[str, Change]) -> Verdicts:
    """With no one to answer, all of them are listed."""
    answers: dict[str, str] = {}
    asking = True
    for proposal, change in waiting.items():
        say((f"\n{proposal} ", "dim"))
        reports.show_change(change, actions.name(change))
        try:
            if asking:
                choices = click.Choice("arsq", case_sensitive=False)
                answers[proposal] = click.prompt(QUESTION, "s", type=choices, show_choices=False, err=True)
        except click.Abort as stop:
            if isinstance(stop.__context__, KeyboardInterrupt):
                raise
            asking = False
        if answers.get(proposal) == "q":
            break
    accepted, rejected = (
        frozenset(proposal for proposal, answer in answers.items() if answer == each) for each in "ar"
    )
    return Verdicts(accepted, rejected)
