"""The part of `init` that tells of moved projects, asks where they are now, and carries them over."""

from typing import NamedTuple

import click

from vaultdream.cli import prompts, terminal
from vaultdream.cli.prompts import paragraph, short
from vaultdream.cli.terminal import say
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import count
from vaultdream.setup import carry_over
from vaultdream.setup.carry_over import Carried
from vaultdream.setup.moves import REASONS, Move, Place


class Result(NamedTuple):
    move: Move
    outcome: str = "found"  # Or "carried", "declined" or "failed".
    place: Place | None = None
    carried: Carried = Carried()
    error: str = ""


def settle(move: Move, asks: bool, may_write: bool, as_json: bool) -> Result:
    """Carry a project over if the user agrees. Without a question, only a move that is certain is carried out."""
    if not as_json:
        _show(move)
    if asks and move.places:
        if not (place := _chosen(move)):
            return Result(move, "declined")
    elif may_write and move.is_certain:
        place = move.places[0]
    else:
        if not (as_json or move.is_certain):
            terminal.warn([move.notice()])
        return Result(move)
    try:
        with terminal.Progress() as progress:
            result = Result(move, "carried", place, carry_over.carry(move.target, place, progress))
    except VaultdreamError as error:
        result = Result(move, "failed", place, error=str(error))
    if not as_json:
        _show_result(result)
    return result


def _show(move: Move) -> None:
    if move.places:
        say((move.target.project, "bold"), ("  has moved" if move.is_certain else "  may have moved", "dim"))
        terminal.row("From", short(move.gone))
    for number, place in enumerate(move.places, start=1):
        label = "To" if len(move.places) == 1 else f"To {number}"
        terminal.row(label, short(place.path), (f"  {REASONS[place.evidence]}", "dim"))
    if move.places and move.absent_drive:
        terminal.row("Drive", (f"{move.absent_drive} is not mounted", "yellow"))


def _chosen(move: Move) -> Place | None:
    if len(move.places) == 1:
        return move.places[0] if prompts.confirm("Carry its memory and its history over?", move.is_certain) else None
    question = "Carry its memory and its history over to which? Give 0 for none"
    number = click.prompt(question, 0, type=click.IntRange(0, len(move.places)), err=True)
    return move.places[number - 1] if number else None


def _show_result(result: Result) -> None:
    project, carried = result.move.target.project, result.carried
    if result.error:
        say((f"{project}: ", "bold"), (f"not carried over. {result.error}", "red"), error=True)
        return
    assert result.place
    say((f"{project}: ", "bold"), f"goes on in {short(result.place.memory)}, with the same history.")
    if carried.copied:
        paragraph(f"Copied {count(len(carried.copied), 'file')} there.")
    if carried.merged:
        paragraph(f"Both folders had these, which now hold the text of both: {', '.join(carried.merged)}")
    if carried.beside:
        paragraph(f"These could not be merged, and stand beside their namesakes: {', '.join(carried.beside)}")
    say()
