"""The `demo` command."""

from pathlib import Path

import click

from vaultdream.cli import reports, terminal
from vaultdream.cli.options import json_option
from vaultdream.cli.terminal import say, verbatim
from vaultdream.language import shell

SHOWN = "cron.md"


@click.command(epilog="Example: vaultdream demo")
@click.argument("folder", required=False, type=click.Path(path_type=Path))
@json_option
def demo(folder: Path | None, as_json: bool) -> None:
    """Try it on a copy of a sample project.

    The copy goes in FOLDER, by default ./vaultdream-demo. Nothing outside it is read or written.
    """
    from vaultdream.cycle import demo as sample
    from vaultdream.cycle.sync import sync
    from vaultdream.planner.options import Options

    with terminal.Progress() as progress:
        project = sample.prepare(folder, progress)
        note = project.memory / SHOWN
        before = note.read_text(encoding="utf-8")
        report = sync(project, Options())
    if as_json:
        from vaultdream.cli.output.cycles import Demo

        terminal.print_json(Demo.of(report, vault=project.target.vault, memory=project.memory))
        return
    for title, text, style in (("before", before, "red"), ("after", note.read_text(encoding="utf-8"), "green")):
        say((f"{SHOWN}, {title}", "bold"))
        for line in text.rpartition("---\n")[2].strip().split("\n"):
            verbatim(("  │ ", style), line)
        say()
    for proposal in report.proposals.values():
        if proposal.rule == "stale":
            say((f"{proposal.path}, checked against git", "bold"))
            say(f"  {proposal.reason}. The correction waits for your review.\n", hang=2)
    reports.present(report, as_json=False)
    say(
        "\nOpen this folder in Obsidian (Open folder as vault), and start at ",
        (f"Overview ({project.name})", "bold"),
        ":",
    )
    verbatim((f"  {project.target.vault}", "bold"))
    say("To run other commands on the copy:")
    verbatim("  ", shell.with_variable("VAULTDREAM_HOME", str(project.state.folder), "vaultdream diff"))
