"""Make this machine a further writer of a project that the vault has."""

from vaultdream.cycle import command, publisher, readiness, recovery, report, transaction
from vaultdream.cycle.machines import chains, intake
from vaultdream.cycle.project import Project
from vaultdream.cycle.report import Report
from vaultdream.cycle.session import Session
from vaultdream.errors import Deferred, VaultdreamError
from vaultdream.model import Plan
from vaultdream.storage import chain_name, disk

NOTHING_TO_JOIN = "This memory folder writes to the project already"


def preview(project: Project) -> Report:
    """Report what joining would do to the memory folder. Nothing is written."""
    with Session.reading(project) as session:
        if _is_a_writer(session):
            return _nothing(session)
        try:
            _open_own_chain(session)
        except Deferred as reason:
            return Report(project.name, dry_run=True, deferred=str(reason))
        return intake.preview(session, session.read(may_be_empty=True))[0]._replace(dry_run=True)


def join(project: Project) -> Report:
    """Start this machine's chain, fill its memory from the vault, and merge what it has already."""
    with Session.locked(project) as session:
        if _is_a_writer(session):
            return _nothing(session)
        try:
            _open_own_chain(session)
        except Deferred as reason:
            return Report(project.name, deferred=str(reason))
        disk.make_folder(project.memory)
        if chain_name.load(project.state_folder) != session.owner:
            session.journal.set_aside(session.now.date())  # Its cycles are of a chain that is no longer this one's.
            chain_name.save(project.state_folder, session.owner)
        notices = recovery.finish_interrupted_cycle(session)
        merges = intake.take_in(session)
        reading = session.read(may_be_empty=True)
        cycle, _ = transaction.apply(session, Plan(), "merge", always=not session.record.cycles)
        notices += publisher.publish(session)
    return intake.told_with(merges, report.of(session, reading, Plan(), cycle, notices))


def _is_a_writer(session: Session) -> bool:
    cycles = session.record.cycles
    return bool(cycles) and cycles[-1].owner == session.owner and cycles[0].finished


def _nothing(session: Session) -> Report:
    return report.of(session, session.read(may_be_empty=True), command.nothing(NOTHING_TO_JOIN), None, ())


def _open_own_chain(session: Session) -> None:
    """Turn the session to this machine's chain, or raise for whatever keeps it from joining."""
    if session.vault.chain not in ("", session.owner):
        raise VaultdreamError(
            f"This machine has joined {session.name} with another memory folder. Nothing was changed. "
            "If the folder has moved, run `vaultdream sync --adopt`."
        )
    session.open_chain(session.owner)
    if not session.vault.other_chains:
        raise VaultdreamError(
            f"{session.project.target.vault} has no record of a project called {session.name}. Nothing was changed. "
            "Check --project, or wait until the vault has arrived from the other machine."
        )
    readiness.require_owner(session)
    readiness.require_writable(session)
    if session.memory.exists() or session.memory.is_relative_to(session.vault.home):
        readiness.require_memory(session)
    readiness.require_calm(session)
    if not any(chains.read(session).values()):
        raise Deferred("No cycle of another machine has arrived whole yet.")
