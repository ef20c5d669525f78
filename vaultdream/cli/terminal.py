"""Results go to stdout; progress and warnings go to stderr. Text from notes is never read as markup."""

import json
import os
import re
import sys
import time
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

import click

from vaultdream.model import Edit, Notice

if TYPE_CHECKING:
    from rich.console import Console
    from rich.status import Status

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
SLOW = 2.0  # Seconds after which a run with no terminal starts to say what it is doing.
FEW = 3
EFFECTS = ("bold", "dim", "underline", "italic")

Part = str | tuple[str, str]


def say(*parts: Part, error: bool = False) -> None:
    """One line, from plain parts and (text, style) pairs."""
    Progress.stop()
    stream = sys.stderr if error else sys.stdout
    coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    styled = [(part, "") if isinstance(part, str) else part for part in parts]
    texts = ((CONTROL.sub("\ufffd", text.rstrip("\r")), style) for text, style in styled)
    click.echo("".join(_styled(text, style) if coloured and style else text for text, style in texts), err=error)


def _styled(text: str, style: str) -> str:
    """From words such as "bold yellow". Rich would take longer to import than most commands take to run."""
    return click.style(text, **dict((word, True) if word in EFFECTS else ("fg", word) for word in style.split()))  # type: ignore[arg-type]


def print_json(value: Any) -> None:
    Progress.stop()
    print(json.dumps(value, indent=2, default=str))


def print_text(text: str) -> None:
    """Exactly as it is, unless a terminal would act on it."""
    Progress.stop()
    sys.stdout.write(CONTROL.sub("\ufffd", text.replace("\r", "")) if sys.stdout.isatty() else text)


def warn(notices: Iterable[Notice]) -> None:
    """A few of each kind, except where each one matters."""
    by_kind: dict[str, list[Notice]] = {}
    for notice in notices:
        by_kind.setdefault(notice.kind, []).append(notice)
    for kind, same in by_kind.items():
        shown = (
            same[:FEW]
            if kind in ("missing-target", "secret", "changed-meanwhile", "undated") and len(same) > FEW + 1
            else same
        )
        for notice in shown:
            say(("! ", "yellow"), (notice.path, "bold"), f"{': ' if notice.path else ''}{notice.text}.", error=True)
        if len(shown) < len(same):
            say((f"  and {len(same) - len(shown)} more like that; --json lists them all.", "dim"), error=True)


def show_edits(edits: Iterable[Edit]) -> None:
    path = None
    for edit in edits:
        if edit.path != path:
            say((f"--- {edit.path}{' (deleted)' * edit.delete}", "bold"))
            path = edit.path
        say((f"@@ line {edit.start + 1} @@", "cyan"))
        for sign, lines, style in (("-", edit.old, "red"), ("+", edit.lines, "green")):
            if lines:
                say(("\n".join(sign + line.rstrip("\r") for line in lines), style))


class Progress:
    """A spinner on a terminal. Elsewhere a line for each stage, once the run has proved long."""

    _spinner: ClassVar["Status | None"] = None

    def __init__(self) -> None:
        self._started, self._doing = time.monotonic(), ""

    def __call__(self, doing: str) -> None:
        if doing == self._doing:
            return
        self._doing = doing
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
