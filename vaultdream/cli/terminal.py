"""What commands print. Results go to stdout, and progress and warnings go to stderr.

A pipe gets plain, whole lines. A terminal gets them drawn by Rich, which is imported only then, because importing it
takes about as long as a quick command does. Text is passed in parts, with their styles beside them, so nothing that a
user wrote is ever read as markup.
"""

import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TextIO

import click

from vaultdream.cli import hints
from vaultdream.model import Edit, Notice

if TYPE_CHECKING:
    from rich.status import Status

    from vaultdream.cli.output.base import Output

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
SLOW = 2.0  # After this many seconds, a run with no terminal starts to say what it is doing.
FEW = 3
REPETITIVE_KINDS = ("missing-target", "missing-entry", "secret", "changed-meanwhile", "undated")

Part = str | tuple[str, str]
"""Plain text, or text with a Rich style such as "bold red"."""


def say(*parts: Part, error: bool = False, hang: int = 2) -> None:
    """Print a paragraph. In a terminal it is wrapped, and its further lines are indented by `hang`."""
    if _is_drawn(stream := _stream(error)):
        from vaultdream.cli import rich_text

        rich_text.paragraph(stream, _safe(parts), hang)
    else:
        _print_plain(parts, error)


def table(rows: Iterable[Sequence[Sequence[Part]]]) -> None:
    """Print rows of cells. In a terminal the last cell of each row wraps within its column."""
    if _is_drawn(stream := _stream(error=False)):
        from vaultdream.cli import rich_text

        rich_text.table(stream, [[_safe(cell) for cell in cells] for cells in rows])
    else:
        for cells in rows:
            _print_plain([part for cell in cells for part in cell], error=False)


def row(label: str, *parts: Part, width: int = 9) -> None:
    """Print one row of a report. Rows whose labels have the same `width` line up."""
    table([[[(f"  {label:{width}} ", "dim")], parts]])


def verbatim(*parts: Part, error: bool = False) -> None:
    """Print a line that a break would spoil, such as a link, a command to copy or a line of a diff."""
    if _is_drawn(stream := _stream(error)):
        from vaultdream.cli import rich_text

        rich_text.line(stream, _safe(parts))
    else:
        _print_plain(parts, error)


def print_json(value: "Output | Mapping[str, Any]", indent: int | None = 2) -> None:
    """Print one of the models in `cli.output`, or a document whose format is another program's."""
    document = value if isinstance(value, Mapping) else value.to_dict()
    print(json.dumps(document, indent=indent, default=str), file=_stream(error=False))


def print_text(text: str) -> None:
    """Print text exactly as it is, except that a terminal gets no control characters to act on."""
    stream = _stream(error=False)
    stream.write(CONTROL.sub("\ufffd", text.replace("\r", "")) if stream.isatty() else text)


def warn(notices: Iterable[Notice], project: str = "") -> None:
    """Print notices by kind. Of a kind that comes in great numbers, only the first few are shown."""
    by_kind: dict[str, list[Notice]] = {}
    for notice in notices:
        by_kind.setdefault(notice.kind, []).append(notice)
    for kind, same in by_kind.items():
        shown = same[:FEW] if kind in REPETITIVE_KINDS and len(same) > FEW + 1 else same
        for notice in shown:
            text = f"{': ' if notice.path else ''}{hints.naming(project, notice.text)}."
            say(("! ", "yellow"), (notice.path, "bold"), text, error=True)
        if len(shown) < len(same):
            say((f"  and {len(same) - len(shown)} more like that; --json lists them all.", "dim"), error=True)


def show_edits(edits: Iterable[Edit]) -> None:
    for line in _diff(edits):
        verbatim(line)


def page_edits(title: str, edits: Iterable[Edit]) -> None:
    """Show a long diff in the user's pager."""
    from vaultdream.cli import rich_text

    click.echo_via_pager(rich_text.to_string(_stream(error=False), _safe([(title, "bold"), *_diff(edits)])))


def _diff(edits: Iterable[Edit]) -> Iterator[tuple[str, str]]:
    """Yield each line of the edits' diff with its style."""
    path = None
    for edit in edits:
        if edit.path != path:
            yield f"--- {edit.path} (deleted)" if edit.delete else f"--- {edit.path}", "bold"
            path = edit.path
        yield f"@@ line {edit.start + 1} @@", "cyan"
        added = (edit.under, *edit.lines) if edit.under else edit.lines
        yield from ((f"-{line}", "red") for line in edit.old)
        yield from ((f"+{line}", "green") for line in added)


def _stream(error: bool) -> TextIO:
    """Return the stream to print to, with the spinner out of the way."""
    Progress.stop()
    return sys.stderr if error else sys.stdout


def _is_drawn(stream: TextIO) -> bool:
    """Tell whether Rich draws this stream. Setting COLUMNS asks for wrapped lines in a pipe too."""
    return stream.isatty() or bool(os.environ.get("COLUMNS"))


def _safe(parts: Iterable[Part]) -> list[tuple[str, str]]:
    """Return each part's text and style, with a mark in place of any character that a terminal would act on."""
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return [(CONTROL.sub("\ufffd", text.rstrip("\r")), style) for text, style in pairs]


def _print_plain(parts: Iterable[Part], error: bool) -> None:
    click.echo("".join(text for text, _ in _safe(parts)), err=error)


class Progress:
    """Shows the stages of a run: as a spinner in a terminal, and elsewhere as lines once the run has proved long."""

    _spinner: ClassVar["Status | None"] = None

    def __init__(self) -> None:
        self._started, self._stage = time.monotonic(), ""

    def __call__(self, stage: str) -> None:
        if stage == self._stage:
            return
        self._stage = stage
        if sys.stderr.isatty():
            from vaultdream.cli import rich_text

            Progress._spinner = rich_text.start_spinner(_stream(error=True), _safe([f"{stage}…"]))
        elif time.monotonic() - self._started > SLOW:
            _print_plain([f"{stage}…"], error=True)

    @classmethod
    def stop(cls) -> None:
        if cls._spinner:
            cls._spinner.stop()
            cls._spinner = None

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
