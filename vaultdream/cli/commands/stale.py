"""The `stale` command, which lists what memory says that may no longer be true."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import click

from vaultdream import settings
from vaultdream.agents import folder
from vaultdream.agents.repository import git_folder, inquiry, location
from vaultdream.cli import terminal
from vaultdream.cli.options import fitting, meant, naming_a_project
from vaultdream.cli.terminal import say
from vaultdream.errors import GitFailed, VaultdreamError
from vaultdream.language.words import count
from vaultdream.model import Notice
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.passes.stale import findings
from vaultdream.passes.stale.facts import Finding, RepositoryFacts
from vaultdream.storage import repository_check
from vaultdream.storage.state import State


class Subject(NamedTuple):
    """The memory folder to check. It needs neither a project's name nor a vault."""

    project: str
    vault: Path | None
    memory: Path


@click.command(epilog="Example: vaultdream stale")
@click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The code's git repository, if it is not found by itself.",
)
@naming_a_project
def stale(vault: Path | None, memory: Path | None, project: str | None, repo: Path | None, as_json: bool) -> None:
    """List what memory says that git shows is no longer true.

    It needs no earlier sync, and changes nothing in memory, the vault or the repository. --memory is enough by itself.
    """
    subject = _subject(vault, memory, project)
    with terminal.Progress() as progress:
        progress("Reading notes")
        notes, skipped = _read(subject)
        notices = [Notice("skipped", path, f"was not checked: {why}") for path, why in skipped.items()]
        repository = repo.resolve() if repo else _repository(subject.memory)
        facts = RepositoryFacts()
        if repository:
            progress("Reading git")
            try:
                names = findings.names_in(notes)
                facts = inquiry.facts(repository, names, settings.now().tzinfo, settings.state_folder())
            except GitFailed as error:
                if repo:
                    raise VaultdreamError(f"{repo}: {error}. Nothing was changed. Check --repo.") from error
                notices.append(Notice("git", str(repository), f"{error}, so memory was only checked against itself"))
                repository = None
        else:
            text = "No repository was found, so memory was only checked against itself. Name one with --repo DIR"
            notices.append(Notice("no-repository", "", text))
        found = findings.find(notes, facts, frozenset(skipped))
    if as_json:
        from vaultdream.cli.output import base
        from vaultdream.cli.output import stale as output

        listed = [output.Finding(**finding._asdict()) for finding in found]
        terminal.print_json(output.Stale(repository=repository, findings=listed, notices=base.Notice.list_of(notices)))
    else:
        _show(found, len(notes), repository)
        terminal.warn(notices)


def _subject(vault: Path | None, memory: Path | None, project: str | None) -> Subject:
    if not memory:
        return Subject(*meant(fitting(project, vault, memory, needs_memory=True), {}, only_reads=True))
    memory = memory.expanduser().resolve()
    known = State(settings.state_folder()).fitting(project, vault, memory)
    return Subject(*known[0]._replace(memory=memory)) if known else Subject(project or "", vault, memory)


def _repository(memory: Path) -> Path | None:
    """Return the repository that a sync has remembered for this memory, or else search for it."""
    state = State(settings.state_folder())
    remembered = (repository_check.load(state.of(target)).repository for target in state.fitting(None, None, memory))
    still_there = (folder for folder in remembered if folder and git_folder.top_of(folder))
    return next(still_there, None) or location.repository_of(memory)


def _read(subject: Subject) -> tuple[dict[str, Note], dict[str, str]]:
    """Return the notes, and the reason for each one that could not be read."""
    if not subject.memory.is_dir():
        raise VaultdreamError(f"{subject.memory} is no folder. Give the agent's memory folder as --memory DIR.")
    own = settings.load(settings.config_folder(), subject.project)
    pages = (subject.vault or subject.memory).resolve() / own.folder
    read = folder.read(subject.memory, settings.now().tzinfo, Record(), pages, lambda: None)
    return {path: Note(file, own) for path, file in read.files.items()}, read.skipped


def _show(found: list[Finding], notes: int, repository: Path | None) -> None:
    for note, in_note in groupby(found, key=lambda finding: finding.note):
        say((note, "bold"))
        for finding in in_note:
            place = f"  line {finding.line:<4} {finding.kind:<13} "
            rest = finding.evidence.removeprefix(f"{finding.subject} ")
            say(
                (place, "dim"),
                (finding.subject, "yellow"),
                ": " if rest == finding.evidence else " ",
                f"{rest}.",
                hang=4,
            )
    against = f", checked against {repository}" if repository else ""
    say(f"{count(len(found), 'finding') if found else 'Nothing stale'} in {count(notes, 'note')}{against}.")
