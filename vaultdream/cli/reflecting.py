"""`reflect`, with `checkout` and `commit`."""

import json
from typing import IO, TYPE_CHECKING

import click

from vaultdream.cli import terminal
from vaultdream.cli.options import on_project
from vaultdream.errors import VaultdreamError

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


@click.group(epilog="Example: vaultdream reflect --dry-run")
def reflect() -> None:
    """Let your own model sum up the log, and help to prune."""


@reflect.command(epilog="Example: vaultdream reflect checkout > batch.json")
@click.option("--tier", type=click.IntRange(2, 3), help="Only work for this tier.")
@click.option("--prune", is_flag=True, help="Sentences and pairs to rule on, in place of a reflection.")
@on_project
def checkout(project: "Project", tier: int | None, prune: bool, as_json: bool) -> None:
    """Lease a batch for 15 minutes, and print it as JSON for any model to answer."""
    from vaultdream.reflect import batches

    tasks = batches.PRUNING if prune else [f"tier{tier}"] if tier else batches.REFLECTING
    terminal.print_json(batches.to_json(batches.checkout(project, tasks)))


@reflect.command(epilog="Example: vaultdream reflect commit b-3fa9c1d2e07b answer.json")
@click.argument("batch")
@click.argument("file", type=click.File("rb"))
@on_project
def commit(project: "Project", batch: str, file: IO[bytes], as_json: bool) -> None:
    """Check a batch's answer, and keep it. With - as FILE, it is read from stdin."""
    from vaultdream.reflect import batches

    try:
        answer = json.loads(file.read())
    except ValueError as error:
        raise VaultdreamError(
            f"The answer is not JSON ({error}). Nothing was changed. Answer the batch again."
        ) from None
    terminal.print_json({"ids": batches.commit(project, batch, answer)})
