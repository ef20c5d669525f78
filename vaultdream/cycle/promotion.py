"""Explain promotion, or carry it out and nothing else."""

from functools import partial
from typing import NamedTuple

from vaultdream.cycle import readiness, sync, sync_plan
from vaultdream.cycle.project import Project
from vaultdream.cycle.report import Report
from vaultdream.cycle.session import Session
from vaultdream.language.words import words
from vaultdream.passes import promote
from vaultdream.passes.promote.candidates import Candidate, Source
from vaultdream.planner.options import Options
from vaultdream.vault.pages import review

ORDER = ("promote", "propose", "hold")


class Explanation(NamedTuple):
    has_daily_notes: bool
    candidates: list[Candidate]


def explain(project: Project, query: str = "") -> Explanation:
    """Judge the candidates that have all words of the query, or else all that came up twice. Nothing is written."""
    with Session.reading(project) as session:
        readiness.require_memory(session)
        readiness.require_owner(session)
        readiness.require_calm(session)
        situation, ticked = session.read().situation, review.verdicts(review.page(session.vault))
        memory = situation._replace(
            settings=project.settings._replace(prune=sync_plan.may_prune(session)),
            verdicts=situation.verdicts._replace(accepted=ticked.accepted, rejected=ticked.rejected),
        ).memory()
    asked = partial(_is_asked, query)
    found = [
        candidate
        for candidate in promote.judged(memory, asked)
        if not query or asked(candidate.text, candidate.sources, candidate.times)
    ]
    return Explanation(not memory.layout.has_index, sorted(found, key=lambda candidate: ORDER.index(candidate.verdict)))


def apply(project: Project) -> Report:
    return sync.sync(project, Options(("rescue", "promote")))


def _is_asked(query: str, text: str, sources: tuple[Source, ...], times: int) -> bool:
    if not query:
        return times > 1
    names = (name for source in sources for name in (source.entry, source.note))
    known = f" {' '.join(words(' '.join((text, *names))))}"
    return all(f" {' '.join(words(part))}" in known for part in query.split())
