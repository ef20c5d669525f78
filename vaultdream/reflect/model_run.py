"""`reflect`: check out, ask the model, commit. No lock is held while it works, and no lease afterwards."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

from vaultdream.cycle import queries
from vaultdream.cycle.project import Project
from vaultdream.cycle.session import Session
from vaultdream.errors import VaultdreamError
from vaultdream.model import Progress, silent
from vaultdream.reflect import batches, runners
from vaultdream.reflect.batches import Batch
from vaultdream.reflect.runners import messages
from vaultdream.reflect.runners.messages import Failed, Request
from vaultdream.reflect.task import Item, Refused
from vaultdream.storage.state import Target

TRIES = 3
MOST_REFUSED = 2  # Batches of one task in a row, after which the model is taken to be no good at it.
SECONDS = batches.LEASE.total_seconds() - 60  # For all tries at one batch. The rest of its lease is for the commit.


class Limits(NamedTuple):
    batches: int | None = None
    tokens: int | None = None

    def passed_by(self, batches: int, tokens: int) -> str:
        """The option that forbids this much, if any."""
        if self.batches is not None and batches > self.batches:
            return "batches"
        return "max-tokens" if self.tokens is not None and tokens > self.tokens else ""


class Waiting(NamedTuple):
    task: str
    items: list[Item]
    tokens: int  # About how many it takes to send.


@dataclass
class Answered:
    batch: str
    task: str
    items: int
    tries: int = 0
    ids: list[str] | None = None  # None unless it was committed.
    refused: str = ""  # Why the last answer was.
    tokens_in: int = 0
    tokens_out: int = 0
    estimated: bool = False
    dropped: list[str] = field(default_factory=list)  # Why each edit that failed its check was left out.

    def spend(self, tokens_in: int, tokens_out: int) -> None:
        self.tokens_in += tokens_in
        self.tokens_out += tokens_out


@dataclass
class Report:
    runner: str
    batches: list[Answered] = field(default_factory=list)
    limit: str = ""  # The one that ended the run.
    error: str = ""

    @property
    def tokens(self) -> int:
        return sum(each.tokens_in + each.tokens_out for each in self.batches)

    @property
    def estimated(self) -> bool:
        return any(each.estimated for each in self.batches)

    @property
    def given_up(self) -> list[Answered]:
        return [each for each in self.batches if each.ids is None and each.refused]


def tasks_for(tier: int | None = None, prune: bool | None = None) -> list[str]:
    """All by default, and otherwise what is named. Pruning comes first, since it is what the agent feels."""
    if tier:
        return [*(batches.PRUNING if prune else ()), f"tier{tier}"]
    if prune is None:
        return [*batches.PRUNING, *batches.REFLECTING]
    return list(batches.PRUNING if prune else batches.REFLECTING)


def waiting(project: Project, tasks: Sequence[str]) -> list[Waiting]:
    """What a run would send. It leases nothing."""
    session = _loaded(project) if tuple(tasks) == batches.EDITING else queries.opened(project)
    return [
        Waiting(task, items, _tokens(task, items))
        for task in tasks
        for items in batches.waiting(session, task, by_name=len(tasks) == 1)
    ]


def run(target: Target, tasks: Sequence[str], limits: Limits, progress: Progress = silent) -> Report:
    return _Run(target, limits, progress).through(tasks)


class _Run:
    def __init__(self, target: Target, limits: Limits, progress: Progress) -> None:
        self.target, self.limits, self.progress = target, limits, progress
        self.settings = self._project().settings
        self.runner = runners.chosen(self.settings)
        self.report = Report(self.runner.name)

    def through(self, tasks: Sequence[str]) -> Report:
        # A batch that is given up stays leased to the end, so that the next checkout gets past it.
        with ExitStack() as self.at_the_end:
            for task in tasks:
                try:
                    self._task(task, by_name=len(tasks) == 1)
                except VaultdreamError as error:
                    self.report.error = self.report.error or str(error)
                    if isinstance(error, Failed):
                        break
        if self.report.error and not self.report.batches:
            raise VaultdreamError(self.report.error)
        return self.report

    def _task(self, task: str, by_name: bool) -> None:
        asked: set[str] = set()
        refused = 0
        while not self.report.limit and refused < MOST_REFUSED and (by_name or self._has_enough(task)):
            batch = batches.checkout(self._project(), [task])
            if not batch:
                return
            done = Answered(batch.lease.batch, task, len(batch.items))
            self.at_the_end.callback(self._release, batch, done)
            if asked.issuperset(batch.lease.keys):
                return  # Whatever brought them back would do so for ever.
            asked.update(batch.lease.keys)
            self._answer(batch, done)
            refused = refused + 1 if done.ids is None else 0

    def _has_enough(self, task: str) -> bool:
        """A checkout of one task does not ask this."""
        return task not in batches.REFLECTING or any(batches.waiting(queries.opened(self._project()), task))

    def _answer(self, batch: Batch, done: Answered) -> None:
        request, number = Request(batches.to_json(batch)), len(self.report.batches) + 1
        deadline = time.monotonic() + SECONDS
        while done.tries < TRIES and done.ids is None and (left := deadline - time.monotonic()) > 0:
            self.report.limit = self.limits.passed_by(number, self.report.tokens + request.tokens)
            if self.report.limit:
                return
            if not done.tries:
                self.report.batches.append(done)
            done.tries += 1
            self.progress(
                f"Asking {self.runner.name}: batch {number}" + (f", try {done.tries}" if done.tries > 1 else "")
            )
            try:
                reply = self.runner.ask(request, min(self.settings.runner_seconds or left, left))
            except Failed as failure:
                done.spend(*failure.tokens or (0, 0))
                raise
            done.spend(*reply.tokens or (request.tokens, messages.estimate(reply.text)))
            done.estimated |= not reply.tokens
            try:
                kept = batches.commit(self._project(), done.batch, messages.answer_in(reply.text))
                done.ids, done.dropped, done.refused = kept.ids, kept.dropped or [], ""
            except Refused as error:
                done.refused = str(error)
                request = request.again(reply.text, done.refused)
                if not batches.TASKS[done.task].is_current(_loaded(self._project()), batch.lease.keys):
                    return

    def _release(self, batch: Batch, done: Answered) -> None:
        if done.ids is None:
            batches.release(self._project(), batch)

    def _project(self) -> Project:
        """A new one each time, since a project keeps the time at which it was opened."""
        return Project(self.target, self.progress)


def _loaded(project: Project) -> Session:
    """Open a project that need not have been synced yet."""
    with Session.reading(project) as session:
        return session


def _tokens(task: str, items: Sequence[Item]) -> int:
    shown = [{"date": item.date, "text": item.text} for item in items]
    return Request({"contract": batches.TASKS[task].contract, "items": shown}).tokens
