"""Read the chains of the other machines, as far as they have arrived whole."""

from vaultdream.cycle.session import Session
from vaultdream.errors import Deferred, VaultdreamError
from vaultdream.model import Cycle
from vaultdream.planner.machines import news
from vaultdream.planner.machines.versions import Chains
from vaultdream.vault.page import Page
from vaultdream.vault.record import reader


def read(session: Session) -> Chains:
    """Return the finished cycles of each other machine. Raise `Deferred` if any that they build on is not here."""
    others = {chain: _finished(session, pages) for chain, pages in session.vault.other_chains.items()}
    if session.replay.faults:
        raise Deferred("This machine's own record is not whole. Run `vaultdream verify --repair`.")
    if not news.is_complete({**others, session.vault.chain: session.record.cycles}):
        raise Deferred("Some cycles of another machine have not arrived in the vault yet.")
    return others


def seals(others: Chains) -> set[tuple[str, str]]:
    """Return the id and the seal of each entry as another machine wrote it, with its own day and links."""
    return {(entry.id, entry.seal) for cycles in others.values() for cycle in cycles for entry in cycle.entries}


def _finished(session: Session, pages: list[Page]) -> list[Cycle]:
    try:
        replay = reader.read({session.vault.shown(page.path): page for page in pages})
    except VaultdreamError as error:  # A page that has arrived in part can look like one of another format.
        raise Deferred(str(error)) from error
    if replay.faults:
        raise Deferred(
            f"The record of another machine has not arrived whole ({replay.faults[0].path}: {replay.faults[0].text}). "
            "If that lasts, run `vaultdream verify --repair` there."
        )
    for at, cycle in enumerate(replay.cycles):
        if not cycle.finished and not _was_given_up(cycle, replay.cycles[at + 1 :], pages):
            return replay.cycles[:at]
    return replay.cycles


def _was_given_up(cycle: Cycle, later: list[Cycle], pages: list[Page]) -> bool:
    """Whether a cycle will never get its end mark, since the next one follows it on the same page."""
    return bool(later) and any(
        {cycle.id, later[0].id} <= {block.cycle for block in reader.blocks_on(page)} for page in pages
    )
