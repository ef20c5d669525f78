"""Bring text back into memory: undo a cycle, restore an entry, a note or everything, or rebuild a lost folder."""

from vaultdream.cycle import command, publisher, readiness, recovery, report, transaction
from vaultdream.cycle.lookup import ENTRY, find_cycle, find_entry, find_note
from vaultdream.cycle.project import Project
from vaultdream.cycle.report import Report
from vaultdream.cycle.session import Session
from vaultdream.errors import VaultdreamError
from vaultdream.model import Plan
from vaultdream.planner import restore as restore_plans
from vaultdream.planner import undo as undo_plans
from vaultdream.planner.plan import Situation
from vaultdream.storage import disk, settings_file


def undo(project: Project, name: str | None) -> Report:
    """Take back the cycle with that name, or else the last one that changed memory."""

    def make_plan(session: Session, situation: Situation) -> Plan:
        record = session.record
        standing = [
            cycle
            for cycle in record.cycles
            if cycle.changed and cycle.kind in ("sync", "restore") and cycle.id not in record.undone
        ]
        cycle = find_cycle(record, name) if name else standing[-1] if standing else None
        if cycle and cycle.kind == "forget":
            raise VaultdreamError(f"Cycle {cycle.id} erased text for good, so it cannot be undone.")
        if cycle and cycle.kind == "merge":
            raise VaultdreamError(
                f"Cycle {cycle.id} only carried in what other machines did. Nothing was changed. Undo it on the "
                "machine that did it, or bring text back with `vaultdream restore ID`."
            )
        if not cycle:
            return command.nothing("No cycle has a change left to undo")
        if not cycle.changed:
            return command.nothing(f"Cycle {cycle.id} changed no note")
        if cycle.id in record.undone:
            return command.nothing(f"Cycle {cycle.id} is undone already")
        return undo_plans.undo(situation, cycle)

    return command.run(project, "undo", make_plan)


def restore(project: Project, name: str) -> Report:
    """Put the text of one entry back into memory, or all that was pruned from one note."""

    def make_plan(session: Session, situation: Situation) -> Plan:
        if note := find_note(session.record, name):
            plan = restore_plans.of_note(situation, note)
            return plan if plan.files else command.nothing(f"Nothing that was pruned from {note.path} is missing")
        if not ENTRY.search(name.strip().lower()):
            raise VaultdreamError(
                f"No entry has the id {name}, and no note has that name. Nothing was changed. "
                "An id looks like vd-3fa9c1d2e07b, and `vaultdream search` finds either by its words."
            )
        entry = find_entry(session.record, name)
        if session.record.state(entry.id) == "forgotten":
            raise VaultdreamError(f"The entry {entry.id} was forgotten, so there is nothing to restore.")
        if entry.kind == "signal":
            raise VaultdreamError(
                f"The entry {entry.id} is something that you said, and was never taken from memory. Nothing was "
                "changed. `vaultdream review` offers to remember it, or you can add it on a topic page."
            )
        plan = restore_plans.of_entry(situation, entry)
        return plan if plan.files else command.nothing(f"The text of {entry.id} is in memory already")

    return command.run(project, "restore", make_plan)


def leave(project: Project) -> Report:
    """Put back all that was pruned, take our lines and links out of memory, and turn pruning off for the project."""

    def make_plan(session: Session, situation: Situation) -> Plan:
        plan = restore_plans.of_everything(situation)
        # This comes before the notes are written, so that no sync can ever find them restored and prune again.
        settings_file.change(project.config, project.name, {"prune": False})
        return plan

    return command.run(project, "restore", make_plan)


def rebuild(project: Project) -> Report:
    """Write all notes anew from the vault alone, on any machine, and make this folder the project's owner."""
    with Session.locked(project) as session:
        readiness.require_history(session)
        readiness.require_writable(session)
        disk.make_folder(project.memory)
        readiness.require_memory(session)
        readiness.require_calm(session)
        adopting, pending = session.record.cycles[-1].owner != session.owner, session.replay.pending
        must_resume = not adopting and pending and pending.kind != "sync"
        notices = recovery.finish_interrupted_cycle(session) if must_resume else []
        reading = session.read(may_be_empty=True)
        plan = undo_plans.rebuild(reading.situation)
        cycle, unfinished = transaction.apply(session, plan, "restore", reading.folder, always=adopting)
        notices += [*reading.notices, *unfinished, *publisher.publish(session)]
    return report.of(session, reading, plan, cycle, notices)
