"""Show the memory folders that `init` found, and ask which of them to set up."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from vaultdream.cli import prompts, reports, summary, terminal
from vaultdream.cli.prompts import paragraph, short
from vaultdream.cli.terminal import Part, say
from vaultdream.cycle.report import Extent, Report
from vaultdream.language.words import count
from vaultdream.notes import budget
from vaultdream.setup.memory_folders import CLAUDE_KINDS
from vaultdream.setup.offers import Backlog
from vaultdream.setup.survey import Candidate, typed_path
from vaultdream.storage.state import State

DREAM = (
    "Claude Code's own dream is on. It rewrites and deletes notes and keeps no archive. "
    "vaultdream waits while it runs and rescues what it removes, but cannot keep it from dropping a rule."
)
MODEL = (
    "Claude Code is installed, and vaultdream works best with it as the editor. A model can read the history that is "
    "woven into prose and see that two notes disagree, which rules cannot. The notes and archived passages of all your "
    "projects, less secrets and private text, would be sent to it on your own account."
)


def show(state: State, vault: Path, candidates: Sequence[Candidate]) -> None:
    say(("Vault: ", "dim"), short(vault))
    if known := state.projects():
        paragraph(f"Set up already: {', '.join(sorted(known))}", "dim")
    if declined := state.declined():
        paragraph(f"Left out, as you chose: {', '.join(map(short, sorted(declined)))}", "dim")
    if not candidates:
        new = "new " if known or declined else ""
        paragraph(
            f"No {new}memory folder with notes was found. To add a folder by its path: vaultdream init --memory DIR"
        )
    for candidate in candidates:
        say()
        mirror = ", mirror only" if candidate.mirror else ""
        say((candidate.target.project, "bold"), (f"  {candidate.found.kind}{mirror}", "dim"))
        for label, *parts in _rows(candidate):
            terminal.row(label, *parts)
        terminal.warn(candidate.found.notices)


def show_result(candidate: Candidate) -> None:
    say()
    if candidate.report:
        reports.present(candidate.report, as_json=False)
    else:
        say((f"{candidate.target.project}: ", "bold"), (f"not set up. {candidate.error}", "red"), error=True)


def model_offer(backlog: Backlog) -> str:
    rounded, batches = float(f"{backlog.tokens:.2g}"), count(backlog.batches, "batch", "batches")
    now = f"About {rounded:,.0f} tokens wait now, in {batches}" if backlog.batches else "Nothing waits now"
    return f"{MODEL} {now}; later runs send what is new or changed."


def chosen_vault(vaults: Sequence[Path], may_ask: bool) -> Path:
    if not may_ask:
        found = f"There are several: {', '.join(map(str, vaults))}" if vaults else "Obsidian lists none on this machine"
        raise click.UsageError(f"Say which vault, with --vault DIR. {found}.")
    for number, vault in enumerate(vaults, start=1):
        say(f"  {number}  {short(vault)}", error=True)
    question = "Which vault? Give its number or a path" if vaults else "Where is your Obsidian vault?"
    answer = click.prompt(question, "1" if vaults else None, err=True).strip().strip("'\"")
    numbered = {str(number): vault for number, vault in enumerate(vaults, start=1)}
    return numbered.get(answer) or typed_path(answer)


def decided(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Ask which projects to set up, and return the candidates with the answers as their outcomes."""
    ready = [candidate for candidate in candidates if candidate.report]
    if not ready:
        return list(candidates)
    say()
    what = ready[0].target.project if len(ready) == 1 else f"these {len(ready)} projects"
    while (answer := prompts.choose(f"Set up {what}?", "yes", "no", "diff", "choose")) == "diff":
        for candidate in ready:
            show_result(candidate)
    if answer == "choose":
        paragraph("With mirror, notes are copied and never changed. With ignore, it is not offered again.", "dim")
        return [_chosen(candidate) if candidate.report else candidate for candidate in candidates]
    if answer == "yes":
        return [candidate._replace(outcome="accepted") if candidate.report else candidate for candidate in candidates]
    return list(candidates)


def _chosen(candidate: Candidate) -> Candidate:
    while (answer := prompts.choose(f"{candidate.target.project}?", "yes", "no", "mirror", "ignore", "diff")) == "diff":
        show_result(candidate)
    outcome = {"no": "new", "ignore": "declined"}.get(answer, "accepted")
    return candidate._replace(outcome=outcome, mirror=candidate.mirror or answer == "mirror")


def _rows(candidate: Candidate) -> Iterator[tuple[str, *tuple[Part, ...]]]:
    report = candidate.report
    for root in candidate.found.roots:
        yield "Project", short(root)
    yield "Memory", short(candidate.target.memory)
    if not report:
        yield "Problem", (candidate.error, "red")
    elif report.deferred:
        yield "Waiting", (report.deferred, "yellow")
    elif report.before:
        yield "Health", f"{count(report.before.notes, 'note')}. ", _health(report.before, candidate.found.kind)
        yield "Preview", _preview(report)
        if report.notices:
            yield "Notices", f"{len(report.notices)}, shown with the sync"


def _health(extent: Extent, kind: str) -> Part:
    index, content = extent.index, extent.content
    if content:
        size = f"MEMORY.md ({content.characters:,} of {content.budget:,} characters)"
        return (f"{size} loads whole.", "green") if content.loads else (f"{size} is cut off.", "red")
    if not index or kind not in CLAUDE_KINDS:  # Other agents have other limits.
        return ""
    size = f"The index ({count(index.lines, 'line')}, {index.units:,} characters)"
    if not index.loads:
        return f"{size} is cut off: the agent never sees its end.", "red"
    return (
        (f"{size} loads whole.", "green") if index.under(budget.CROWDED) else (f"{size} is near its limit.", "yellow")
    )


def _preview(report: Report) -> str:
    assert report.before and report.after
    before, after = report.before.index, report.after.index
    archived = sum(entry.kind in summary.ARCHIVED for entry in report.entries)
    parts = [f"Changes {count(len(report.changed), 'note')}" if report.changed else "Changes no note"]
    if archived:
        parts.append(f"archives {count(archived, 'passage')}")
    if report.proposals:
        parts.append(f"proposes {count(len(report.proposals), 'change')} for review")
    if before and after and after.loads and not before.loads:
        return f"{', '.join(parts)}. The index then loads whole, in {after.lines} lines."
    return f"{', '.join(parts)}."
