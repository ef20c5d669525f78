"""Draw paragraphs, tables, diffs and the spinner with Rich. Rich gets `Text` objects, and never a string to parse."""

import os
from collections.abc import Sequence
from typing import TextIO

from rich.console import Console
from rich.status import Status
from rich.table import Column, Table
from rich.text import Text

Parts = Sequence[tuple[str, str]]
"""Pieces of text, each with its style."""


def paragraph(stream: TextIO, parts: Parts, hang: int) -> None:
    """Wrap text to the terminal, and indent the lines that wrapping makes by `hang`."""
    console = _console(stream)
    for unwrapped in Text.assemble(*parts).split(allow_blank=True):
        lines = unwrapped.wrap(console, max(console.width - hang, 1))
        console.print(Text("\n" + " " * hang).join(lines), soft_wrap=True)


def table(stream: TextIO, rows: Sequence[Sequence[Parts]]) -> None:
    """Draw a table without borders, whose last column wraps."""
    if rows:
        grid = Table.grid(*(Column(no_wrap=True) for _ in rows[0][:-1]), Column(overflow="fold"))
        for cells in rows:
            grid.add_row(*(Text.assemble(*cell) for cell in cells))
        _console(stream).print(grid)


def line(stream: TextIO, parts: Parts) -> None:
    """Draw one line with no break in it, however long it is."""
    _console(stream).print(Text.assemble(*parts), soft_wrap=True)


def to_string(stream: TextIO, lines: Parts) -> str:
    """Return lines as they would be drawn on the stream, for a pager."""
    console = _console(stream)
    with console.capture() as captured:
        console.print(*(Text(text, style) for text, style in lines), sep="\n", soft_wrap=True)
    return captured.get()


def start_spinner(stream: TextIO, parts: Parts) -> Status:
    spinner = _console(stream).status(Text.assemble(*parts))
    spinner.start()
    return spinner


def _console(stream: TextIO) -> Console:
    # Left to itself, Rich keeps bold and dim under NO_COLOR, and colours a pipe under FORCE_COLOR.
    is_plain = bool(os.environ.get("NO_COLOR"))
    return Console(file=stream, force_terminal=stream.isatty(), color_system=None if is_plain else "auto")
