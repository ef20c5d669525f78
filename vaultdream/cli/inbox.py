"""Ask about proposals one by one, best first, over all projects."""

import shutil
import sys
from collections.abc import Mapping
from typing import NamedTuple

import click

from vaultdream.cli import terminal
from vaultdream.cli.terminal import say
from vaultdream.language.words import count
from vaultdream.model import Change, Verdicts
from vaultdream.passes import registry

# `a` and `r` are the first letters of "accept" and "reject".
ACCEPT, REJECT, WHOLE_NOTE, SKIP, QUIT = ("y", "a"), ("n", "r"), "w", "s", "q"
SPARE_LINES = 8  # A proposal's title and the question take this many lines of the terminal.


class Proposal(NamedTuple):
    project: str
    id: str
    change: Change


def ask(waiting: Mapping[str, Mapping[str, Change]]) -> dict[str, Verdicts]:
    """Ask about every proposal, and return the answers by project. Once input ends, the rest are only listed."""
    for project, changes in waiting.items():
        say(
            (f"{project}: ", "bold"),
            f"{count(len(changes), 'proposal')} to decide." if changes else "nothing waits for review.",
        )
    every = [Proposal(project, *pair) for project, changes in waiting.items() for pair in changes.items()]
    every.sort(key=lambda proposal: proposal.change.doubt)
    answers: dict[tuple[str, str], str] = {}
    is_answered = True
    for number, proposal in enumerate(every, start=1):
        if proposal[:2] in answers:
            continue
        _show(proposal, f"{number} of {len(every)}", may_page=is_answered)
        others = [other for other in every[number:] if _same_note(proposal, other) and other[:2] not in answers]
        answer = _answer(proposal, len(others)) if is_answered else None
        is_answered = answer is not None
        if answer == QUIT:
            break
        for decided in (proposal, *others) if answer == WHOLE_NOTE else (proposal,):
            answers[decided[:2]] = ACCEPT[0] if answer == WHOLE_NOTE else answer or SKIP

    def given(project: str, keys: tuple[str, ...]) -> frozenset[str]:
        return frozenset(place[1] for place, answer in answers.items() if place[0] == project and answer in keys)

    return {project: Verdicts(given(project, ACCEPT), given(project, REJECT)) for project in waiting}


def _same_note(one: Proposal, other: Proposal) -> bool:
    return (one.project, one.change.path) == (other.project, other.change.path)


def _show(proposal: Proposal, place: str, may_page: bool) -> None:
    change = proposal.change
    say((f"\n{place}, {proposal.project}, {proposal.id}", "dim"))
    height = sum(len(edit.old) + len(edit.lines) + 1 for edit in change.edits)
    is_too_long = height > shutil.get_terminal_size().lines - SPARE_LINES
    is_paged = may_page and is_too_long and sys.stdout.isatty() and sys.stdin.isatty()
    if is_paged:
        terminal.page_edits(f"{registry.action_of(change)}: {change.title}", change.edits)
    say(
        (f"{registry.action_of(change)}: ", "bold magenta"),
        (change.title, "bold"),
        f" ({change.path}) — {change.reason.removeprefix(f'{change.title}; ')}",
    )
    if not is_paged:
        terminal.show_edits(change.edits)


def _answer(proposal: Proposal, more_in_note: int) -> str | None:
    """Ask about one proposal, and return the key that was typed, or None if the input has ended."""
    whole = f" [w]hole note ({more_in_note + 1} in {proposal.change.path})," if more_in_note else ""
    choices = click.Choice([*ACCEPT, *REJECT, WHOLE_NOTE, SKIP, QUIT], case_sensitive=False)
    try:
        answer: str = click.prompt(
            f"Make this change? [y]es, [n]o for good,{whole} [s]kip or [q]uit",
            SKIP,
            type=choices,
            show_choices=False,
            err=True,
        )
    except click.Abort as stop:
        if isinstance(stop.__context__, KeyboardInterrupt):
            raise
        say(error=True)  # No Enter has ended the question's line.
        return None
    return answer
