"""Help that fits the terminal. Click's own is never narrower than 50 columns, and cuts examples at a hyphen."""

import shutil
import textwrap
from collections.abc import Iterable

import click

NARROW = 60
WIDEST = 100


class Formatter(click.HelpFormatter):
    def write_text(self, text: str) -> None:
        if not text.startswith("Example: "):
            super().write_text(text)
            return
        indent = " " * self.current_indent
        lines = textwrap.wrap(text, self.width - len(indent) - 2, subsequent_indent="  ", break_on_hyphens=False)
        self.write(" \\\n".join(indent + line for line in lines) + "\n")

    def write_dl(self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = 2) -> None:
        rows = list(rows)
        if self.width >= NARROW or all(len(term) < 10 for term, _ in rows):
            super().write_dl(rows, col_max, col_spacing)
            return
        for term, meaning in rows:
            self.write_text(term)
            with self.indentation(), self.indentation():
                self.write_text(meaning)


class Context(click.Context):
    def make_formatter(self) -> click.HelpFormatter:
        return Formatter(width=min(shutil.get_terminal_size().columns, WIDEST) - 1)


def fitted(command: click.Command) -> click.Command:
    command.context_class = Context
    for each in command.commands.values() if isinstance(command, click.Group) else ():
        fitted(each)
    return command
