"""Checkout and commit. Whoever answers a batch, an agent or a runner, goes through these two."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NamedTuple

from vaultdream.cycle import publisher, readiness, recovery
from vaultdream.cycle.project import Project
from vaultdream.cycle.session import Session
from vaultdream.errors import VaultdreamError, disk_errors
from vaultdream.ids import BATCH
from vaultdream.reflect import summaries, verdicts
from vaultdream.reflect.edits import Editing
from vaultdream.reflect.task import Item, Kept, Task
from vaultdream.storage.leases import Lease, Leases

LEASE = timedelta(minutes=15)
TASKS: dict[str, Task] = summaries.TASKS | verdicts.TASKS | {"edit": Editing()}
REFLECTING, PRUNING, EDITING = tuple(summaries.TASKS), tuple(verdicts.TASKS), ("edit",)


class Batch(NamedTuple):
    lease: Lease
    items: list[Item]

    @property
    def contract(self) -> dict[str, Any]:
        return TASKS[self.lease.task].contract


def to_json(batch: Batch | None) -> dict[str, Any]:
    """All that a model is shown."""
    return {
        "batch_id": batch and batch.lease.batch,
        "expires_at": batch and batch.lease.expires.isoformat(),
        "contract": batch and batch.contract,
        "items": [{"date": item.date, "text": item.text} for item in batch.items] if batch else [],
    }


def waiting(session: Session, task: str, by_name: bool = False) -> Iterator[list[Item]]:
    """The batches that checkouts would give, in order.

    A task that is asked for `by_name` does not wait until it has enough items.
    """
    leases = Leases(session.state_folder).all().values()
    held = {
        key
        for each in leases
        if each.task == task and each.ids is None and each.expires > session.now
        for key in each.keys
    }
    return TASKS[task].waiting(session, held, by_name)


def tasks_named(tier: int | None, prune: bool, edit: bool) -> Sequence[str]:
    """What a checkout's options ask for."""
    if edit:
        return EDITING
    if prune:
        return PRUNING
    return [f"tier{tier}"] if tier else REFLECTING


def checkout(project: Project, tasks: Sequence[str] = REFLECTING) -> Batch | None:
    """The oldest items that no other batch holds, of the first task that is due. One task alone always is."""
    with _turn(project) as (session, leases):
        if tuple(tasks) != EDITING:  # A model may edit before the first sync, so that no rule gets there first.
            readiness.require_history(session)
        leases.expire(project.now)
        for task in tasks:
            if items := next(waiting(session, task, by_name=len(tasks) == 1), None):
                lease = Lease(
                    BATCH.from_hex(secrets.token_hex(6)), task, [item.key for item in items], project.now + LEASE
                )
                leases.save(lease)
                return Batch(lease, items)
    return None


def commit(project: Project, batch: str, answer: Any) -> Kept:
    """A refused answer leaves the lease as it is. A repeated commit gives the same ids, and writes nothing."""
    with _turn(project) as (session, leases):
        lease = leases.all().get(batch)
        if lease and lease.ids is not None:
            return Kept(lease.ids)
        # The record knows of a commit whose lease is lost, or that was killed before it could mark it.
        if recorded := [each.id for each in session.record.reflections.values() if each.batch == batch]:
            if lease:
                publisher.publish(session)
                leases.save(lease._replace(ids=recorded))
            return Kept(recorded)
        if not lease or lease.task not in TASKS:
            readiness.require_history(session)
            raise VaultdreamError(f"{project.name} has no batch {batch}. `vaultdream reflect checkout` gives one.")
        if lease.expires <= project.now:
            raise VaultdreamError(
                f"The lease on batch {batch} ran out at {lease.expires:%Y-%m-%d %H:%M}, and its items are free again. "
                "Nothing was changed. Check out a new batch."
            )
        kept = TASKS[lease.task].keep(session, batch, lease.keys, answer)
        leases.save(lease._replace(ids=kept.ids))
        return kept


def release(project: Project, batch: Batch) -> None:
    """Free the items of a batch that will not be answered. One that has been committed stays so."""
    with disk_errors(), project.state.lock(lambda: None):
        leases = Leases(project.state_folder)
        if lease := leases.all().get(batch.lease.batch):
            leases.save(lease._replace(expires=min(lease.expires, project.now)))


@contextmanager
def _turn(project: Project) -> Iterator[tuple[Session, Leases]]:
    """Under the lock of all cycles, with the record whole. The memory folder is not needed."""
    with Session.locked(project) as session:
        readiness.require_owner(session)
        readiness.require_whole_vault(session)
        recovery.finish_interrupted_cycle(session)
        yield session, Leases(project.state_folder)
