"""The first step of a sync in a shared project: take in what the other machines have recorded."""

from vaultdream.cycle import report, transaction
from vaultdream.cycle.machines import chains, healing
from vaultdream.cycle.report import Report
from vaultdream.cycle.session import Reading, Session
from vaultdream.errors import Deferred
from vaultdream.model import Notice, Plan
from vaultdream.planner.machines import news
from vaultdream.planner.machines.merge import Merge
from vaultdream.planner.machines.versions import Chains
from vaultdream.storage import chain_name


def take_in(session: Session, explicit: bool = True) -> list[Report]:
    """Merge, forget what was forgotten elsewhere, and heal the log. Return a report of each step with news."""
    if not session.vault.is_shared:
        return []
    if chain_name.load(session.state_folder) != session.vault.chain:
        chain_name.save(session.state_folder, session.vault.chain)
    try:
        others = chains.read(session)
    except Deferred as reason:
        return [_waiting(session, reason)]
    reports = [_merge(session, others, session.read(), explicit)]
    if any(not (session.memory / path).exists() for path in reports[0].changed):
        # A renamed note has left its old path, and can now come in at its new one.
        reports.append(_merge(session, others, session.read(may_be_empty=True), explicit))
    if forgets := news.forgets(session.record, others):
        cycle, notices = transaction.apply(session, Plan(events=forgets), "forget")
        session.reload()
        reports.append(Report(session.name, cycle.id if cycle else None, notices=notices))
    healing.heal(session, others)
    return [done for done in reports if done.cycle or done.notices]


def preview(session: Session, reading: Reading) -> list[Report]:
    """Report the merge that `take_in` would begin with."""
    if not session.vault.is_shared:
        return []
    try:
        plan = Merge(reading.situation, session.vault.chain, chains.read(session)).plan(explicit=True)
    except Deferred as reason:
        return [_waiting(session, reason)]
    return [report.of(session, reading, plan, None, ())]


def told_with(merges: list[Report], last: Report) -> Report:
    """Return the report of a command's last step, with all that the merges before it did."""
    if not merges:
        return last
    steps = (*merges, last)
    return last._replace(
        cycle=next((step.cycle for step in reversed(steps) if step.cycle), None),
        before=next((step.before for step in steps if step.before), None),
        seen=max(step.seen for step in steps),
        changed=tuple(sorted({path for step in steps for path in step.changed})),
        changes=tuple(dict.fromkeys(change for step in steps for change in step.changes)),
        pages={entry: page for step in steps for entry, page in step.pages.items()},
        notices=tuple(dict.fromkeys(notice for step in steps for notice in step.notices)),
    )


def _merge(session: Session, others: Chains, reading: Reading, explicit: bool) -> Report:
    plan = Merge(reading.situation, session.vault.chain, others).plan(explicit)
    cycle, unfinished = transaction.apply(session, plan, "merge", reading.folder)
    return report.of(session, reading, plan, cycle, unfinished)


def _waiting(session: Session, reason: Deferred) -> Report:
    text = f"takes in nothing from other machines for now. {str(reason).removesuffix('.')}"
    return Report(session.name, notices=(Notice("other-machine", session.name, text),))
