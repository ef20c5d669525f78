"""Run a cycle for one change that the user asked for, such as an undo. It is recorded like a sync."""

from collections.abc import Callable, Iterable

from vaultdream.cycle import publisher, readiness, recovery, report, transaction
from vaultdream.cycle.project import Project
from vaultdream.cycle.report import Report
from vaultdream.cycle.session import Session
from vaultdream.model import CycleKind, Notice, Plan
from vaultdream.planner.plan import Situation


def run(
    project: Project,
    kind: CycleKind,
    make_plan: Callable[[Session, Situation], Plan],
    afterwards: Callable[[Session], Iterable[Notice]] = lambda session: (),
) -> Report:
    """Apply the plan that `make_plan` gives. `afterwards` looks at the result while the lock is still held."""
    with Session.locked(project) as session:
        readiness.require_memory(session)
        readiness.require_writable(session)
        readiness.require_owner(session)
        readiness.require_calm(session)
        notices = recovery.finish_interrupted_cycle(session)
        readiness.require_history(session)
        reading = session.read(through_links=True)
        plan = make_plan(session, reading.situation)
        cycle, unfinished = transaction.apply(session, plan, kind, reading.folder)
        if kind == "forget":
            session.reload()
        notices += [*reading.notices, *unfinished, *publisher.publish(session), *afterwards(session)]
    return report.of(session, reading, plan, cycle, notices)


def nothing(why: str) -> Plan:
    """Return a plan that changes nothing, and tells the user why."""
    return Plan(notices=(Notice("nothing", "", why),))
