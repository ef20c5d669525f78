"""The `promote` command."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from vaultdream.cli import hints, reports, terminal
from vaultdream.cli.options import on_project
from vaultdream.cli.terminal import say
from vaultdream.language.words import shorten

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project
    from vaultdream.cycle.promotion import Explanation
    from vaultdream.passes.promote.candidates import Candidate

STYLES = {"promote": "bold green", "propose": "bold yellow", "hold": "bold"}
HELD = 10  # How many held candidates are listed unasked.


@click.command(epilog="Example: vaultdream promote job queue --project assistant")
@click.argument("words", nargs=-1)
@click.option("--apply", is_flag=True, help="Promote now what passes every gate. Every sync does that too.")
@on_project
def promote(project: "Project", words: tuple[str, ...], apply: bool, as_json: bool) -> None:
    """Explain what rises from daily notes into memory, gate by gate.

    WORDS picks candidates by their text, a note or an entry, and shows all their gates. Only --apply writes.
    """
    from vaultdream.cycle import promotion

    if apply and words:
        raise click.UsageError("--apply promotes all that passes, so it takes no WORDS.")
    found = promotion.explain(project, " ".join(words))
    due = any(candidate.verdict == "promote" for candidate in found.candidates)
    report = promotion.apply(project) if apply and due else None
    if as_json:
        from vaultdream.cli.output import cycles
        from vaultdream.cli.output import promotion as output

        candidates = [output.Candidate.of(candidate) for candidate in found.candidates]
        applied = cycles.Report.of(report) if report else None
        terminal.print_json(output.Promotion(project=project.name, candidates=candidates, applied=applied))
    elif report:
        reports.present(report, as_json=False)
    else:
        _present(project.name, found, " ".join(words))


def _present(name: str, found: "Explanation", query: str) -> None:
    verdicts: Counter[str] = Counter(candidate.verdict for candidate in found.candidates)
    if query and not found.candidates:
        say((f"{name}: ", "bold"), f'no candidate matches "{query}".')
        return
    tally = [f"{verdicts['promote'] or 'nothing'} to promote"]
    tally += [
        f"{verdicts[verdict]} {what}"
        for verdict, what in (("propose", "to review"), ("hold", "held"))
        if verdicts[verdict]
    ]
    say((f"{name}: ", "bold"), ", ".join(tally), ".")
    shown = found.candidates[: verdicts["promote"] + verdicts["propose"] + HELD]
    for candidate in shown:
        _show(candidate, in_full=bool(query) or candidate.verdict != "hold")
    advice = (
        (len(shown) < len(found.candidates), f"{len(found.candidates) - len(shown)} more are held; --json lists them."),
        (found.has_daily_notes and not found.candidates, "No passage of the daily notes has come up more than once."),
        (verdicts["hold"] and not query, "`vaultdream promote WORDS` shows every gate of a passage."),
        (verdicts["promote"], "Nothing was written. The next sync promotes, or `vaultdream promote --apply`."),
        (verdicts["propose"], "`vaultdream review` decides the proposals."),
        (
            not found.has_daily_notes and not found.candidates,
            "This folder has no daily notes, and no archived entry keeps being looked up.",
        ),
    )
    if told := [hints.naming(name, text) for applies, text in advice if applies]:
        say()
        for text in told:
            say(text, hang=0)


def _show(candidate: "Candidate", in_full: bool) -> None:
    say()
    verdict = "return" if (candidate.kind, candidate.verdict) == ("return", "promote") else candidate.verdict
    _labelled(f"{verdict:8}", shorten(candidate.text, 500 if in_full else 160), STYLES[candidate.verdict])
    for gate in candidate.gates if in_full else candidate.failed[:1]:
        mark, style = ("pass", "green") if gate.passed else ("FAIL", "red") if gate.firm else ("ask", "yellow")
        _labelled(f"  {mark:6}{gate.name:9}", gate.detail, style)
    if in_full:
        parts = ", ".join(f"{name} {value:.2f}" for name, value in candidate.parts.items())
        places = [f"{source.note}:{source.line}" if source.line else source.entry for source in candidate.sources]
        _labelled(f"{'':8}{'parts':9}", parts, "dim")
        earlier = f" and {len(places) - 5} earlier" if len(places) > 5 else ""
        _labelled(f"{'':8}{'from':9}", ", ".join(places[-5:]) + earlier, "dim")


def _labelled(label: str, text: str, style: str) -> None:
    terminal.table([[[(label, style)], [text]]])
