"""Print what a cycle did, or would do."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from vaultdream.cli import hints, summary, terminal
from vaultdream.cli.terminal import Part, row, say
from vaultdream.language.words import count
from vaultdream.model import Change
from vaultdream.notes import budget
from vaultdream.notes.budget import Size

if TYPE_CHECKING:
    from vaultdream.cycle.report import Report


def present(report: "Report", as_json: bool, what: str = "") -> None:
    """Print a cycle's report. A command other than `sync` says in `what` what it did."""
    if as_json:
        from vaultdream.cli.output import cycles

        terminal.print_json(cycles.Report.of(report))
    elif report.deferred:
        say((f"{report.project}: ", "bold"), f"not now. {report.deferred} Nothing was changed; sync again afterwards.")
    elif nothing := [notice for notice in report.notices if notice.kind == "nothing"]:
        say((f"{report.project}: ", "bold"), f"{nothing[0].text}.")
    else:
        if report.dry_run:
            _preview(report.changes)
        summarise(report, what)
    if not as_json:
        terminal.warn((notice for notice in report.notices if notice.kind != "nothing"), report.project)


def summarise(report: "Report", what: str = "") -> None:
    assert report.before and report.after
    before, after = report.before, report.after
    if not (report.cycle or report.changes or (report.dry_run and report.seen)):
        say(
            (f"{report.project}: ", "bold"),
            "nothing to do. ",
            *(_loads(after.index) if after.index else [f"Memory has {count(after.notes, 'note')}."]),
        )
        _to_review(report)
        return
    state = (
        "dry run, nothing was written"
        if report.dry_run
        else what or ("synced" if report.changed else "copied to the vault; memory was not changed")
    )
    say((f"{report.project}: ", "bold"), state)
    size = _size(after.bytes) if before.bytes == after.bytes else f"{_size(before.bytes)} → {_size(after.bytes)}"
    row(
        "Memory",
        f"{size} in {count(after.notes, 'note')}"
        + (f", {len(report.changed)} {'to change' if report.dry_run else 'changed'}" if report.changed else ""),
    )
    if after.index:
        was = before.index if before.index != after.index else None
        old_lines, old_units = (f"{was.lines} → ", f"{was.units:,} → ") if was else ("", "")
        numbers = f"{old_lines}{count(after.index.lines, 'line')}, {old_units}{after.index.units:,} characters. "
        row(
            "Index",
            numbers,
            *_loads(after.index, "It"),
            " It was cut off before." if was and not was.loads and after.index.loads else "",
        )
    if content := after.content:
        fits = ("It loads whole.", "green") if content.loads else ("It does not load whole.", "red")
        row("MEMORY.md", f"{content.characters:,} of {content.budget:,} characters. ", fits)
    if not what and (answers := summary.answers(report)):
        row("Decided", answers)
    if merged := {change.path for change in report.changes if change.rule == "merge" and change.path}:
        row("Merged", f"{count(len(merged), 'note')} from other machines")
    for label, text in summary.rows(report):
        row(label, text)
    _to_review(report)
    if report.overview and not report.dry_run:
        row("Read", str(report.overview))
    has_own_edits = any(change.edits for change in report.changes)
    if report.cycle and report.changed and not what and (has_own_edits or not merged):
        how = hints.naming(report.project, "`vaultdream diff` shows it, and `vaultdream undo` takes it back")
        row("Cycle", f"{report.cycle}: {how}")


def _preview(changes: Sequence[Change]) -> None:
    """Print the changes of a dry run by folder, and then a tally that shows what could be pinned."""
    folders: dict[str, list[Change]] = {}
    for change in sorted(changes, key=lambda change: change.path.rpartition("/")[::2]):
        folders.setdefault(change.path.rpartition("/")[0], []).append(change)
    for folder, inside in folders.items():
        if folder:
            say((f"{folder}/\n", "bold underline"))
        for change in inside:
            show_change(change, change.rule)
            say()
    if not (any(folders) and any(change.edits for change in changes)):
        return
    for folder, inside in folders.items():
        notes = count(len({change.path for change in inside}), "note")
        say(
            f"{f'{folder}/' if folder else 'Outside subfolders'}: {count(len(inside), 'change')} in {notes}",
            (f'. To leave them be, set pinned = ["{folder}"]' if folder else "", "dim"),
        )


def show_change(change: Change, label: str) -> None:
    say((f"{label}: ", "bold magenta"), (change.title, "bold"), f" ({change.path}) — {change.reason}")
    terminal.show_edits(change.edits)


def _to_review(report: "Report") -> None:
    if report.proposals:
        how = hints.naming(report.project, "`vaultdream review`, or tick them on the Review page")
        saved = sum(
            len("".join(edit.old)) - len("".join(edit.lines))
            for change in report.proposals.values()
            for edit in change.edits
        )
        gain = f", which would free {_size(saved)}" if saved >= 1000 else ""
        row("Review", f"{count(len(report.proposals), 'proposal')}{gain}: {how}")


def _loads(size: Size, subject: str = "The index") -> list[Part]:
    if not size.loads:
        return [(f"{subject} does not load whole.", "red")]
    return (
        [(f"{subject} loads whole.", "green")]
        if size.under(budget.CROWDED)
        else [(f"{subject} loads whole, but is near its limit.", "yellow")]
    )


def _size(size: int) -> str:
    return f"{size} bytes" if size < 1000 else f"{size / 1000:,.1f} kB"
