"""`dream`."""

from pathlib import Path

import click

from vaultdream.cli import terminal
from vaultdream.cli.options import fitting, hinting, naming_a_project


@click.command(epilog="Example: vaultdream dream --dry-run")
@click.option("--dry-run", is_flag=True, help="Say what would be sent, and send nothing.")
@click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="Send nothing that would pass this total.")
@naming_a_project
def dream(
    vault: Path | None, memory: Path | None, project: str | None, as_json: bool, dry_run: bool, max_tokens: int | None
) -> None:
    """Let your own model tidy memory, and keep every original.

    It asks the model about what is new, checks each edit against the folder, and syncs. With no --project it covers
    all accepted projects.
    """
    from vaultdream.cli import dream_steps
    from vaultdream.cli.output.reflection import Dream, DreamOfSeveral, ReflectPreview
    from vaultdream.reflect.model_run import Limits

    results: list[Dream | ReflectPreview] = []
    for target in fitting(project, vault, memory, needs_memory=True):
        with hinting(target):
            results.append(
                (dream_steps.preview if dry_run else dream_steps.run)(target, Limits(tokens=max_tokens), as_json)
            )
    if as_json:
        terminal.print_json(results[0] if len(results) == 1 else DreamOfSeveral(projects=results))
    if any(isinstance(result, Dream) and result.error for result in results):
        raise SystemExit(1)
