"""What `reflect` shows: what would be sent, or what came of it."""

from itertools import accumulate, groupby

from vaultdream.cli import hints, terminal
from vaultdream.cli.output.reflection import Reflect, ReflectPreview, SentBatch
from vaultdream.cli.terminal import say
from vaultdream.cycle.project import Project
from vaultdream.language.words import count
from vaultdream.reflect import batches
from vaultdream.reflect.model_run import Answered, Limits, Report, Waiting

NOTHING = "Nothing waits for a model."


def within(waiting: list[Waiting], limits: Limits) -> list[Waiting]:
    """Return the batches that a run with these limits would send."""
    totals = enumerate(accumulate(each.tokens for each in waiting), start=1)
    return waiting[: sum(not limits.passed_by(number, tokens) for number, tokens in totals)]


def preview_json(project: Project, waiting: list[Waiting], limits: Limits) -> ReflectPreview:
    sent = within(waiting, limits)
    listed = [
        {"task": task, "tokens": size, "items": [{"date": item.date, "text": item.text} for item in items]}
        for task, items, size in sent
    ]
    head = {"project": project.name, "dry_run": True, "runner": project.settings.runner or None}
    tokens = _tokens(sum(each.tokens for each in sent), 0, estimated=True)
    return ReflectPreview.model_validate(head | {"batches": listed, "left": len(waiting) - len(sent), "tokens": tokens})


def report_json(project: str, report: Report) -> Reflect:
    tokens_in, tokens_out = sum(e.tokens_in for e in report.batches), sum(e.tokens_out for e in report.batches)
    head = {"project": project, "dry_run": False, "runner": report.runner}
    tail = {"limit": report.limit or None, "error": report.error or None}
    used = _tokens(tokens_in, tokens_out, report.estimated)
    sent = [SentBatch.model_validate(batch, from_attributes=True) for batch in report.batches]
    return Reflect.model_validate(head | {"batches": sent, "tokens": used} | tail)


def preview(project: Project, waiting: list[Waiting], limits: Limits, as_json: bool) -> None:
    sent = within(waiting, limits)
    tokens, left = sum(each.tokens for each in sent), len(waiting) - len(sent)
    if as_json:
        terminal.print_json(preview_json(project, waiting, limits))
        return
    if not waiting:
        say(NOTHING)
        return
    say((f"Would send {_batches(len(sent))} of {project.name}, about {tokens:,} tokens.", "bold"))
    for task, group in groupby(sent, lambda each: each.task):
        same = list(group)
        days = sorted({item.date for each in same for item in each.items if item.date})
        period = " to ".join(dict.fromkeys(days[:1] + days[-1:]))
        size = f"{count(sum(len(each.items) for each in same), 'item')} in {_batches(len(same))}"
        say(f"  {_title(task)}: {size}", (f", {period}" if period else "", "dim"))
    if left:
        say(f"Your limit leaves {_batches(left)} for later.")
    say("Nothing was sent. --json shows the text, with secrets taken out.")
    say(("Answers and second tries add tokens, and so does tier 3 once tier 2 has grown.", "dim"))
    if not project.settings.runner:
        say(hints.naming(project.name, "No model is set up yet. `vaultdream reflect` says how."))


def present(project: str, report: Report, as_json: bool) -> None:
    tokens_in, tokens_out = sum(e.tokens_in for e in report.batches), sum(e.tokens_out for e in report.batches)
    if as_json:
        terminal.print_json(report_json(project, report))
        return
    for each in report.batches:
        _show(each)
    committed = [each for each in report.batches if each.ids is not None]
    if report.tokens:
        say((f"Committed {len(committed)} of {_batches(len(report.batches))}, with {report.runner}.", "bold"))
        say(f"Tokens: {tokens_in:,} in, {tokens_out:,} out{' (estimated)' if report.estimated else ''}.")
    if any(each.task in batches.PRUNING for each in committed):
        say("Rulings on pruning take effect at the next sync. `vaultdream sync --dry-run` shows how.")
    if report.given_up:
        say("What was refused changed nothing, and waits for the next run. A stronger model may do better.")
    if report.limit:
        how = hints.naming(project, "`vaultdream reflect --dry-run` says how much.")
        say(f"Stopped at --{report.limit}, with more waiting. {how}")
    elif not report.batches:
        say(NOTHING)


def _show(done: Answered) -> None:
    head = f"{_title(done.task)}: {count(done.items, 'item')}"
    tries = f" ({count(done.tries, 'try', 'tries')})" if done.tries > 1 else ""
    if done.ids is None:
        say(head, (f", refused{tries}. " if done.refused else ", not answered.", "yellow"), done.refused)
    else:
        result = "ruled on" if done.task in batches.PRUNING else count(len(done.ids), "reflection")
        say(head, (f", {result}", "green"), (tries, "dim"))


def _title(task: str) -> str:
    return f"Pruning ({task})" if task in batches.PRUNING else task.replace("tier", "Tier ")


def _batches(number: int) -> str:
    return count(number, "batch", "batches")


def _tokens(tokens_in: int, tokens_out: int, estimated: bool) -> dict[str, int]:
    return {"in": tokens_in, "out": tokens_out, "estimated": estimated}
