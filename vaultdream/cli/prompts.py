"""Questions and paragraphs, for the commands that set things up."""

import sys
from pathlib import Path

import click

from vaultdream.cli import terminal
from vaultdream.cli.terminal import say

yes_option = click.option("--yes", "-y", is_flag=True, help="Go ahead without questions.")


def has_terminal() -> bool:
    return sys.stdin.isatty()


def confirm(question: str, default: bool) -> bool:
    terminal.Progress.stop()
    return click.confirm(question, default, err=True)


def choose(question: str, *answers: str) -> str:
    """Ask until one of the answers is typed, whole or as its first letter. The first answer is the default."""
    terminal.Progress.stop()
    by_start = {spelling: answer for answer in answers for spelling in (answer[0], answer)}
    shown = f"{question} {', '.join(f'[{answer[0]}]{answer[1:]}' for answer in answers)}"
    while (given := click.prompt(shown, answers[0][0], err=True).strip().lower()) not in by_start:
        pass
    return by_start[given]


def paragraph(text: str, style: str = "", error: bool = False) -> None:
    say((text, style), error=error, hang=0)


def short(path: Path) -> str:
    """Write a path with `~` for the home folder."""
    return str("~" / path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else str(path)
