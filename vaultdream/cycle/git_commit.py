"""Commit the notes of a cycle to the git repository that the memory folder is in."""

from vaultdream.cycle.session import Session
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import count
from vaultdream.model import Cycle, Notice
from vaultdream.planner.options import Options

MOST_LISTED = 50  # Changes in a commit's message.


def commit_if_wanted(session: Session, cycle: Cycle | None, options: Options) -> list[Notice]:
    """Commit if the options or the settings ask for it. Private notes are not in the record, and are left out."""
    is_wanted = session.settings.commit if options.commit is None else options.commit
    if not cycle or not is_wanted or session.git_failure:
        return []
    if not session.repository:
        return [Notice("git", session.memory.name, "is not in a git repository, so nothing was committed")]
    before = session.record.before(cycle._replace(number=cycle.number - 1))
    revisions = [revision for revision in (*cycle.seen, *cycle.changed) if not revision.private]
    paths = {version.path for revision in revisions for version in (revision, before.get(revision.note, revision))}
    try:
        session.repository.commit(sorted(paths), _message(cycle))
    except VaultdreamError as error:
        return [Notice("git", session.memory.name, f"was synced but not committed. {error}")]
    return []


def _message(cycle: Cycle) -> str:
    changes = cycle.summaries
    subject = f"Consolidate memory: {count(len(changes), 'change')}" if cycle.changed else "Record the agent's memory"
    lines = [f"- {change.path}: {change.title} ({change.reason})" for change in changes[:MOST_LISTED]]
    if len(changes) > MOST_LISTED:
        lines.append(f"- and {len(changes) - MOST_LISTED} more")
    return "\n\n".join(filter(None, (subject, "\n".join(lines), f"vaultdream cycle {cycle.id}")))
