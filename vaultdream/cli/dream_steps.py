"""The steps of `dream`, as the user sees them. `init` takes the same steps before a project's first sync."""

from collections.abc import Sequence

from vaultdream import settings
from vaultdream.cli import hints, prompts, reflect_report, reports, terminal
from vaultdream.cli.output import cycles
from vaultdream.cli.output.reflection import Dream, ReflectPreview
from vaultdream.cli.terminal import row, say
from vaultdream.cycle import sync
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import count
from vaultdream.model import Change
from vaultdream.passes import registry
from vaultdream.passes.dream.changes import AWAITS_CONSENT
from vaultdream.planner.options import Options
from vaultdream.reflect import batches, model_run
from vaultdream.reflect.model_run import Limits, Report
from vaultdream.setup import offers, unused_tables
from vaultdream.storage.state import Target

MOST_LISTED, MOST_SHOWN = 20, 5


def no_runner() -> str:
    return (
        "No model is set up. Run `vaultdream init --use-claude`, or with the plugin /vaultdream:dream in Claude Code.\n"
        f"For Ollama or any other model, set `runner` in {settings.config_folder() / settings.FILE}."
    )


def preview(target: Target, limits: Limits, as_json: bool) -> ReflectPreview:
    project = Project(target)
    waiting = model_run.waiting(project, batches.EDITING)
    sent = reflect_report.within(waiting, limits)
    if not as_json and not waiting:
        say((f"{project.name}: ", "bold"), "nothing is new, so nothing would be sent.")
    elif not as_json:
        tokens, size = sum(each.tokens for each in sent), count(len(sent), "batch", "batches")
        say((f"{project.name}: ", "bold"), f"would send about {tokens:,} tokens, in {size}. Nothing was sent.")
        notes = {item.text.partition("\n")[0] for each in sent for item in each.items[1:]}
        row("Notes", f"{len(notes)}, less secrets and private or pinned text. --json shows the text")
        if len(sent) < len(waiting):
            row("Later", f"{count(len(waiting) - len(sent), 'batch', 'batches')}, past your limit")
        if not project.settings.runner:
            say(no_runner())
    return reflect_report.preview_json(project, waiting, limits)


def run(target: Target, limits: Limits, as_json: bool) -> Dream:
    """Ask the model, and sync. What it has answered is used even if a later batch fails."""
    chosen = Project(target).settings
    if not chosen.runner:
        raise VaultdreamError(no_runner())
    unused_tables.require_none(target)
    answered = ask(target, limits)
    if not (chosen.dream_edits or as_json) and prompts.has_terminal():
        ask_for_consent([target])
    with terminal.Progress() as progress:
        synced = sync.run(target, Options(), progress=progress)
    if not as_json:
        reports.present(synced, as_json=False)
        _list([change for change in synced.changes if change.is_by_a_model])
        show_cost(target, answered)
        is_undecided = not Project(target).settings.dream_edits
        if is_undecided and any(change.doubt == AWAITS_CONSENT for change in synced.proposals.values()):
            say('Your model\'s edits are only proposed. To have them made, set dream_edits = "apply".')
    error = answered.error or next((each.refused for each in answered.given_up), None)
    sent = reflect_report.report_json(target.project, answered).model_dump(by_alias=True)
    return Dream.model_validate(sent | {"error": error, "sync": cycles.Report.of(synced)})


def ask(target: Target, limits: Limits) -> Report:
    with terminal.Progress() as progress:
        return model_run.run(target, batches.EDITING, limits, progress)


def ask_for_consent(targets: Sequence[Target]) -> None:
    """Show what the model would change, and keep the user's answer in the settings."""
    proposed = (change for target in targets for change in sync.proposals(Project(target)).values())
    waiting = [change for change in proposed if change.doubt == AWAITS_CONSENT]
    if not waiting:
        return
    for change in waiting[:MOST_SHOWN]:
        reports.show_change(change, registry.action_of(change))
        say()
    _list(waiting[MOST_SHOWN:])
    prompts.paragraph(
        f"Your model would make {count(len(waiting), 'change')}. Each original goes to the vault first, and "
        "`vaultdream undo` takes them back. If you say no, its edits wait for you in `vaultdream review`."
    )
    offers.let_the_model_edit(prompts.confirm("Make these changes, and later ones without asking?", False))


def show_cost(target: Target, answered: Report) -> None:
    for cause in (cause for each in answered.batches for cause in each.dropped):
        row("Dropped", cause)
    tokens_in, tokens_out = (
        sum(getattr(each, key) for each in answered.batches) for key in ("tokens_in", "tokens_out")
    )
    used = f"{tokens_in:,} in, {tokens_out:,} out{' (estimated)' if answered.estimated else ''}, with {answered.runner}"
    row("Tokens", used if answered.batches else "none" if answered.limit else "none, since nothing was new")
    if answered.limit:
        say(hints.naming(target.project, "Stopped at --max-tokens. `vaultdream dream --dry-run` says what is left."))
    for problem in filter(None, (answered.error, *(each.refused for each in answered.given_up))):
        say((problem, "red"), error=True)


def _list(changes: Sequence[Change]) -> None:
    for change in changes[:MOST_LISTED]:
        row(registry.action_of(change), f"{change.path}: {change.title}", (f" — {change.reason}", "dim"))
    if len(changes) > MOST_LISTED:
        row("", f"and {len(changes) - MOST_LISTED} more")
