"""Bring what the code's repository shows into a sync. Git is asked here, so that the plan stays pure.

The freshness check uses this module, so what only a full sync needs is imported where it is used.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from vaultdream.agents.repository import git_folder
from vaultdream.cycle.project import Project
from vaultdream.errors import GitFailed
from vaultdream.model import Notice
from vaultdream.storage import repository_check
from vaultdream.storage.repository_check import RepositoryCheck

if TYPE_CHECKING:
    from vaultdream.planner.plan import Situation


def has_moved_on(project: Project) -> bool:
    """Tell whether the repository has changed since a sync last asked it. Git is not run for this."""
    last = repository_check.load(project.state_folder)
    return last.repository is not None and git_folder.stamp(last.repository) != last.stamp


def ask(project: Project, situation: "Situation", dry_run: bool) -> tuple[RepositoryCheck, list[Notice]]:
    """Ask git about the names in the notes. A failure costs only the findings, and is told only the first time."""
    last = repository_check.load(project.state_folder)
    repository, searched = _repository(project, last)
    if not repository:
        return RepositoryCheck(searched=searched), []
    from vaultdream.agents.repository import inquiry
    from vaultdream.passes.stale import findings

    check = RepositoryCheck(repository, searched, git_folder.stamp(repository))
    project.progress("Reading git")
    try:
        names = findings.names_in(situation.notes())
        facts = inquiry.facts(repository, names, project.now.tzinfo, project.state.folder, may_write=not dry_run)
    except GitFailed as error:
        notice = Notice("git", str(repository), f"was not compared with memory, because {error}")
        return check._replace(has_failed=True), [] if last.has_failed else [notice]
    return check._replace(departures=facts.departures), []


def remember(project: Project, check: RepositoryCheck) -> None:
    """Keep the answers for the pages and for `dream`. The last sync's report may not hold for them, so it goes."""
    if check != repository_check.load(project.state_folder):
        project.cache.remove("report")
        repository_check.save(project.state_folder, check)


def _repository(project: Project, last: RepositoryCheck) -> tuple[Path | None, str]:
    """Return the repository and the day of the search. One that was not found is looked for again the next day."""
    from vaultdream.agents.repository import location

    today = str(project.now.date())
    is_settled = bool(git_folder.top_of(last.repository)) if last.repository else last.searched == today
    return (last.repository, last.searched) if is_settled else (location.repository_of(project.memory), today)
