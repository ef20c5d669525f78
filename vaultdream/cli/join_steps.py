"""Show what joining a project would do, ask, and join it. Both `join` and `init` do this."""

from vaultdream.cli import prompts, reports, terminal
from vaultdream.cli.prompts import paragraph, short
from vaultdream.cli.terminal import say
from vaultdream.cycle.machines import join
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError
from vaultdream.setup.joins import Offer


def is_agreed(project: Project) -> bool:
    preview = join.preview(project)
    reports.present(preview, as_json=False)
    has_nothing_to_do = any(notice.kind == "nothing" for notice in preview.notices)
    return not (preview.deferred or has_nothing_to_do) and prompts.confirm("Join the project?", default=True)


def carry_out(project: Project, as_json: bool = False) -> None:
    report = join.join(project)
    if report.deferred:
        raise VaultdreamError(f"{report.deferred} Nothing was changed. Run `vaultdream join` again later.")
    reports.present(report, as_json, "joined")


def settle(offer: Offer, asks: bool) -> bool:
    """Make an offer in `init`, and return whether it was taken.

    Joining sends this machine's notes to the others, so `--yes` does not cover it.
    """
    say((offer.target.project, "bold"), ("  is in the vault already, from another machine", "dim"))
    terminal.row("Project", short(offer.root), ("  the same repository", "dim"))
    terminal.row("Memory", short(offer.target.memory))
    try:
        with terminal.Progress() as progress:
            if asks and is_agreed(project := Project(offer.target, progress)):
                carry_out(project)
                say()
                return True
    except VaultdreamError as error:
        paragraph(f"! {error}", error=True)
    say("To share its memory between the machines:")
    terminal.verbatim("  ", offer.command)
    paragraph("For a history of its own, run `vaultdream init --memory DIR --project NAME` with another name.", "dim")
    say()
    return False
