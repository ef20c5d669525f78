"""The `join` command."""

from pathlib import Path

import click

from vaultdream import settings
from vaultdream.cli import options, prompts, reports, terminal
from vaultdream.storage.state import State, Target


@click.command(epilog="\b\nExample: vaultdream join --vault ~/Notes --memory ./memory --project shop")
@click.option("--dry-run", is_flag=True, help="Show what would come into memory, and write nothing.")
@prompts.yes_option
@options.naming_a_project
def join(vault: Path | None, memory: Path | None, project: str | None, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Share a project that another machine keeps in the vault.

    It fills the memory folder from the vault and merges the notes that are there. In a terminal it shows that first,
    and asks. From then on, each sync carries the other machines' changes in. In a clone of the project's repository,
    it needs no options.
    """
    from vaultdream.cli import join_steps
    from vaultdream.cycle.machines.join import preview
    from vaultdream.cycle.project import Project

    offered = [] if memory else _offered_here(vault, project)
    target = options.meant(offered or options.fitting(project, vault, memory, needs_memory=True), {}, only_reads=False)
    with terminal.Progress() as progress, options.hinting(target):
        joining = Project(target, progress)
        if dry_run:
            reports.present(preview(joining), as_json)
        elif yes or as_json or not prompts.has_terminal() or join_steps.is_agreed(joining):
            join_steps.carry_out(joining, as_json)


def _offered_here(vault: Path | None, project: str | None) -> list[Target]:
    """Return the projects that the vault has for the repository that the user stands in."""
    from vaultdream.agents import claude, origin
    from vaultdream.setup import joins, survey

    state, memory = State(settings.state_folder()), origin.memory_for(claude.root_of(Path.cwd()))
    vaults = [survey.typed_path(vault)] if vault else survey.vaults(state)
    return [offer.target for each in vaults for offer in joins.find(state, each, memory, project)]
