"""Explain promotion, or carry it out and nothing else."""

from functools import partial
from typing import NamedTuple

from vaultdream.cycle import applying, sync
from vaultdream.cycle.project import Project
from vaultdream.cycle.report import Report
from vaultdream.model import Options
from vaultdream.passes import promote
from vaultdream.passes.promote.candidates import Candidate, Source
from vaultdream.text.words import words
from vaultdream.vault.pages import review

ORDER = ("promote", "propose", "hold")


class Explanation(NamedTuple):
    is_workspace: bool
    candidates: list[Candidate]


def explain(project: Project, query: str = "") -> Explanation:
    """Nothing is written, not even a lock. What has all words of the query, or else all that came up twice."""
    with applying.looking(project):
        project.require_memory()
        project.require_owner()
        project.require_calm()
        situation, ticked = project.read(), review.verdicts(review.page(project.vault))
        memory = situation._replace(
            settings=project.settings._replace(prune=sync.may_prune(project)),
            verdicts=situation.verdicts._replace(accepted=ticked.accepted, rejected=ticked.rejected),
        ).memory()
    asked = partial(_is_asked, query)
    found = [each for each in promote.judged(memory, asked) if not query or asked(each.text, each.sources, each.times)]
    return Explanation(memory.is_workspace, sorted(found, key=lambda each: ORDER.index(each.verdict)))


def apply(project: Project) -> Report:
    return sync.sync(project, Options(("rescue", "promote")))


def _is_asked(query: str, text: str, sources: tuple[Source, ...], times: int) -> bool:
    if not query:
        return times > 1
    names = (name for each in sources for name in (each.entry, each.note))
    known = f" {' '.join(words(' '.join((text, *names))))}"
    return all(f" {' '.join(words(part))}" in known for part in query.split())
