"""`reflect`, with `checkout` and `commit`."""

from typing import IO, TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from vaultdream.cli import terminal
from vaultdream.cli.options import naming_a_project, on_project
from vaultdream.errors import VaultdreamError

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


@click.group(
    invoke_without_command=True,
    subcommand_metavar="[COMMAND [ARGS]...]",
    epilog="Example: vaultdream reflect --dry-run",
)
@click.option("--dry-run", is_flag=True, help="Say what would be sent, and send nothing.")
@click.option("--tier", type=click.IntRange(2, 3), help="Only reflections of this tier.")
@click.option("--prune/--no-prune", default=None, help="Only help to prune, or only reflect. By default both.")
@click.option("--batches", type=click.IntRange(1), metavar="N", help="Stop after this many batches.")
@click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="Send nothing that would pass this total.")
@naming_a_project
@click.pass_context
def reflect(context: click.Context, /, **options: Any) -> None:
    """Let your own model sum up the log, and help to prune.

    The setting `runner` names the model. With none, any agent can answer through checkout and commit.
    """
    if not context.invoked_subcommand:
        _reflect(**options)
    elif any(context.get_parameter_source(name) is ParameterSource.COMMANDLINE for name in options):
        raise click.UsageError(f"Options go after `{context.invoked_subcommand}`.")


@on_project
def _reflect(
    project: "Project",
    dry_run: bool,
    tier: int | None,
    prune: bool | None,
    batches: int | None,
    max_tokens: int | None,
    as_json: bool,
) -> None:
    from vaultdream.cli import reflect_report
    from vaultdream.reflect import model_run

    tasks, limits = model_run.tasks_for(tier, prune), model_run.Limits(batches, max_tokens)
    if dry_run:
        reflect_report.preview(project, model_run.waiting(project, tasks), limits, as_json)
        return
    report = model_run.run(project.target, tasks, limits, project.progress)
    reflect_report.present(project.name, report, as_json)
    if report.error:
        raise VaultdreamError(report.error)
    if report.given_up:
        raise SystemExit(1)


@reflect.command(epilog="Example: vaultdream reflect checkout > batch.json")
@click.option("--tier", type=click.IntRange(2, 3), help="Only work for this tier.")
@click.option("--prune", is_flag=True, help="Sentences and pairs to rule on, in place of a reflection.")
@click.option("--edit", is_flag=True, help="Notes to edit, as `dream` sends them, in place of a reflection.")
@on_project
def checkout(project: "Project", tier: int | None, prune: bool, edit: bool, as_json: bool) -> None:
    """Lease a batch for any model to answer.

    It is printed as JSON, and its lease lasts 15 minutes.
    """
    from vaultdream.cli.output.reflection import Checkout
    from vaultdream.reflect import batches

    tasks = batches.tasks_named(tier, prune, edit)
    terminal.print_json(Checkout.model_validate(batches.to_json(batches.checkout(project, tasks))))


@reflect.command(epilog="Example: vaultdream reflect commit b-3fa9c1d2e07b answer.json")
@click.argument("batch")
@click.argument("file", type=click.File("rb"))
@on_project
def commit(project: "Project", batch: str, file: IO[bytes], as_json: bool) -> None:
    """Check a batch's answer, and keep it. With - as FILE, it is read from stdin."""
    from vaultdream.cli.output.reflection import Commit, CommitOfEdits
    from vaultdream.markdown import encoding
    from vaultdream.reflect import batches
    from vaultdream.reflect.runners import messages

    answer = messages.answer_in(encoding.as_text(file.read()))
    ids, dropped = batches.commit(project, batch, answer)
    terminal.print_json(CommitOfEdits(ids=ids, dropped=dropped) if dropped else Commit(ids=ids))
