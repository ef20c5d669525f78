"""Results go to stdout; progress and warnings go to stderr. Text from notes is never read as markup."""

import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

import click

from vaultdream.cli import hints, wrapping
from vaultdream.model import Edit, Notice

if TYPE_CHECKING:
    from rich.console import Console
    from rich.status import Status

    from vaultdream.cli.output.base import Output

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
SLOW = 2.0  # Seconds after which a run with no terminal starts to say what it is doing.
FEW = 3
MANY = ("missing-target", "missing-entry", "secret", "changed-meanwhile", "undated")
EFFECTS = ("bold", "dim", "underline", "italic")

Part = str | tuple[str, str]


def say(*parts: Part, error: bool = False, hang: int = 2) -> None:
    """Prose, from plain parts and (text, style) pairs. It is wrapped to the terminal, and goes on at `hang`."""
    styled = _pairs(parts)
    width = wrapping.columns(sys.stderr if error else sys.stdout)
    verbatim(*wrapping.wrapped(styled, width, hang) if width else styled, error=error)


def row(label: str, *parts: Part, width: int = 9) -> None:
    say((f"  {label:{width}} ", "dim"), *parts, hang=width + 3)


def verbatim(*parts: Part, error: bool = False) -> None:
    """A line of a diff, or a command to copy, which a break would change."""
    Progress.stop()
    stream = sys.stderr if error else sys.stdout
    coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    texts = ((CONTROL.sub("\ufffd", text.rstrip("\r")), style) for text, style in _pairs(parts))
    click.echo("".join(_styled(text, style) if coloured and style else text for text, style in texts), err=error)


def _pairs(parts: Iterable[Part]) -> list[wrapping.Styled]:
    return [(part, "") if isinstance(part, str) else part for part in parts]


def _styled(text: str, style: str) -> str:
    """From words such as "bold yellow". Rich would take longer to import than most commands take to run."""
    return click.style(text, **dict((word, True) if word in EFFECTS else ("fg", word) for word in style.split()))  # type: ignore[arg-type]


def print_json(value: "Output | Mapping[str, Any]", indent: int | None = 2) -> None:
    """Print one of the models in `cli.output`, or a document whose format is another program's."""
    Progress.stop()
    print(json.dumps(value if isinstance(value, Mapping) else value.to_dict(), indent=indent, default=str))


def print_text(text: str) -> None:
    """Exactly as it is, unless a terminal would act on it."""
    Progress.stop()
    sys.stdout.write(CONTROL.sub("\ufffd", text.replace("\r", "")) if sys.stdout.isatty() else text)


def warn(notices: Iterable[Notice], project: str = "") -> None:
    """A few of each kind, except where each one matters."""
    by_kind: dict[str, list[Notice]] = {}
    for notice in notices:
        by_kind.setdefault(notice.kind, []).append(notice)
    for kind, same in by_kind.items():
        shown = same[:FEW] if kind in MANY and len(same) > FEW + 1 else same
        for notice in shown:
            text = f"{': ' if notice.path else ''}{hints.naming(project, notice.text)}."
            say(("! ", "yellow"), (notice.path, "bold"), text, error=True)
        if len(shown) < len(same):
            say((f"  and {len(same) - len(shown)} more like that; --json lists them all.", "dim"), error=True)


def show_edits(edits: Iterable[Edit]) -> None:
    for part in _diff(edits):
        verbatim(part)


def page_edits(title: str, edits: Iterable[Edit]) -> None:
    """Show a long diff in the user's pager."""
    Progress.stop()
    parts = [(title, "bold"), *_diff(edits)]
    click.echo_via_pager("\n".join(_styled(CONTROL.sub("\ufffd", text), style) for text, style in parts))


def _diff(edits: Iterable[Edit]) -> Iterator[tuple[str, str]]:
    """Each line of a diff with its style."""
    path = None
    for edit in edits:
        if edit.path != path:
            yield f"--- {edit.path} (deleted)" if edit.delete else f"--- {edit.path}", "bold"
            path = edit.path
        yield f"@@ line {edit.start + 1} @@", "cyan"
        yield from ((f"-{line}".rstrip("\r"), "red") for line in edit.old)
        yield from ((f"+{line}".rstrip("\r"), "green") for line in (*filter(None, [edit.under]), *edit.lines))


class Progress:
    """A spinner on a terminal. Elsewhere a line for each stage, once the run has proved long."""

    _spinner: ClassVar["Status | None"] = None

    def __init__(self) -> None:
        self._started, self._doing = time.monotonic(), ""
        self._has_archived = False

    def __call__(self, doing: str) -> None:
        if doing == self._doing:
            return
        self._doing = doing
        self._has_archived |= doing == "Archiving"
        if doing == "Publishing pages" and not self._has_archived:
            return  # With no cycle, the pages are only checked.
        if sys.stderr.isatty():
            Progress._spinner = Progress._spinner or _console(sys.stderr).status("")
            Progress._spinner.update(f"{doing}…")
            Progress._spinner.start()
        elif time.monotonic() - self._started > SLOW:
            print(f"{doing}…", file=sys.stderr)

    @classmethod
    def stop(cls) -> None:
        if cls._spinner:
            cls._spinner.stop()
            cls._spinner = None

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


@cache
def _console(stream: Any) -> "Console":
    from rich.console import Console

    return Console(file=stream, highlight=False)
