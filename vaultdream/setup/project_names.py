"""Give a project a new name, in the vault, in memory, in the settings and in the state.

The record's blocks are not rewritten, so every id and every cycle stays valid. Each step can be repeated, and no cycle
runs on the project between the first and the last.
"""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultdream import settings
from vaultdream.cycle import command, readiness, recovery, transaction
from vaultdream.cycle.project import Project
from vaultdream.cycle.session import KEEP_PAGES, Session
from vaultdream.errors import Unreadable, VaultdreamError, disk_errors
from vaultdream.language.words import count, nfc
from vaultdream.markdown import frontmatter, links
from vaultdream.model import Change, Event, Lines, Plan, Progress, silent
from vaultdream.planner import undo
from vaultdream.planner.plan import Situation
from vaultdream.storage import disk, renames, settings_file, swap
from vaultdream.storage.renames import Rename
from vaultdream.storage.search_index import SearchIndex
from vaultdream.storage.state import State, Target
from vaultdream.storage.swap import Swap
from vaultdream.vault.folder import require_vault
from vaultdream.vault.page import TEXT_END, TEXT_START, Page
from vaultdream.vault.record import blocks

PROJECT_PROPERTY = re.compile(r"""["']?vd_project["']?:""")


class Renamed(NamedTuple):
    pages: int
    linking: tuple[Path, ...]  # The user's own pages that link to an old name. vaultdream does not write to them.


@disk_errors()
def rename(state: State, project: str, name: str, dry_run: bool = False, progress: Progress = silent) -> Renamed:
    project, name, known = nfc(project), nfc(name), state.projects()
    planned = next((found for found in renames.load(state) if (found.old.project, found.name) == (project, name)), None)
    if not planned or (planned.is_done and (project in known or name not in known)):
        if project not in known:
            raise VaultdreamError(f"No project is called {project}. `vaultdream status` lists them.")
        planned = _begin(Project(known[project], progress), name, dry_run)
    if not dry_run:
        _finish(state, planned, progress)
    return Renamed(len(planned.pages), tuple(_users_pages(planned)))


def _begin(project: Project, name: str, dry_run: bool) -> Rename:
    with Session.reading(project) if dry_run else Session.locked(project) as session:
        readiness.require_ready(session)
        readiness.require_history(session)
        planned = _plan(session, name)
        if not dry_run:
            recovery.finish_interrupted_cycle(session)
            if not session.record.first_name:
                transaction.apply(session, Plan(events=(Event("renamed", project.name),)), "repair")
            planned = _plan(session, name)
            renames.save(project.state, planned)
    return planned


def _plan(session: Session, name: str) -> Rename:
    readiness.require_unreserved(name)
    vault, state, old = session.vault, session.project.state, session.project.target
    if vault.is_shared:
        raise VaultdreamError(
            f"{old.project} is shared with other machines, which would go on writing under the old name. "
            "Nothing was changed. A shared project keeps its name."
        )
    if outside := next((page for page in vault.pages.values() if not page.own), None):
        raise VaultdreamError(
            f"{outside.path} lies outside {vault.folder}, where vaultdream does not write. Nothing was changed. "
            "Move it back first."
        )
    pages = {
        stem.lower(): _with_name(stem, old.project, name)
        for stem in (nfc(path.stem) for path in _pages_in(vault.folder))
        if f"({old.project})" in stem
    }
    planned = Rename(old, name, vault.folder, pages)
    only_case_differs = name != old.project and name.casefold() == old.project.casefold()
    taken = {other.casefold() for other in (*state.projects(), *(path.name for path in vault.folder.parent.iterdir()))}
    with Session.reading(Project(planned.new._replace(memory=old.vault))) as namesake:  # This checks the name, too.
        is_taken = namesake.record.cycles or (name.casefold() in taken and not only_case_differs)
    if is_taken or (not only_case_differs and {page.lower() for page in pages.values()} & vault.names.taken):
        raise VaultdreamError(
            f"A project or a page is called {name} already. Nothing was changed. Choose another name."
        )
    if name in settings.tables(session.project.config):
        raise VaultdreamError(
            f"{session.project.config / settings.FILE} has [projects.{name}] already. Nothing was changed. "
            "Remove that table, or choose another name."
        )
    return planned


def _finish(state: State, planned: Rename, progress: Progress) -> None:
    if not planned.is_done:
        require_vault(planned.old.vault)
        with state.lock(lambda: progress("Waiting for another vaultdream")):
            progress("Renaming pages")
            _rename_pages(state, planned)
            _rename_state(state, planned.old, planned.new)
            renames.save(state, planned._replace(is_done=True))
    project = Project(state.projects()[planned.name], progress)
    command.run(project, "repair", lambda session, situation: _plan_relinking(situation, planned.pages))


def _rename_pages(state: State, planned: Rename) -> None:
    folder = planned.folder
    if not folder.is_dir() or folder.name not in os.listdir(folder.parent):  # noqa: PTH208
        return  # An earlier run got this far.
    swapper = swap.swapper_for(folder, state.of(planned.old) / "kept-pages", KEEP_PAGES, folder)
    swapper.await_late_writes()
    pages = (Page.holding(path, path.read_bytes()) for path in _pages_in(folder))
    missed = swapper.swap(
        Swap(page.path, page.data, page.encode(lines))
        for page in pages
        if (lines := _renamed_lines(page, planned)) != page.lines
    )
    if busy := [*missed, *swapper.await_late_writes()]:
        raise VaultdreamError(f"{busy[0]} is being edited. {planned.unfinished}")
    swapper.purge()
    for path in _pages_in(folder):
        if title := planned.pages.get(nfc(path.stem).lower()):
            _move(path, path.with_stem(title))
    if nfc(folder.name) == planned.old.project:
        _move(folder, folder.with_name(planned.name))


def _rename_state(state: State, old: Target, new: Target) -> None:
    if state.of(old).is_dir() and old.project in state.projects():
        SearchIndex(state.of(old)).remove()
        if state.of(new).exists() and not state.of(new).samefile(state.of(old)):
            # A project of that name was removed long ago, or a sync was refused while the rename was cut short.
            if (state.of(new) / "journal").exists() and not (state.of(old) / "journal").exists():
                disk.remove_folder(state.of(old))
            else:
                _move(state.of(new), state.of(new).with_name(f"{state.of(new).name}.{os.urandom(4).hex()}"))
        if state.of(old).is_dir():
            _move(state.of(old), state.of(new))
    settings_file.rename_table(settings.config_folder(), old.project, new.project)
    state.rename(old.project, new)


def _move(path: Path, new: Path) -> None:
    if os.path.lexists(new) and not new.samefile(path):
        raise VaultdreamError(f"{new} is in the way. Nothing is lost. Move it elsewhere, and run the command again.")
    disk.move_aside(path, new)
    disk.sync_folder(new.parent)


def _renamed_lines(page: Page, planned: Rename) -> Lines:
    """The record's blocks and the text of a note on its topic page are sealed exactly, so they stay as they are."""
    sealed = {at for block in blocks.find(page.lines) for at in block.span}
    marks = [at for at, line in enumerate(page.lines) if line.strip() in (TEXT_START, TEXT_END)]
    sealed.update(range(marks[0], marks[-1]) if marks else ())
    lines = _relinked(page.lines, planned.pages, sealed)
    if page.card.project != planned.old.project:
        return lines
    span, named = frontmatter.find(lines), f"vd_project: {json.dumps(planned.name, ensure_ascii=False)}"
    return tuple(named if at in span and PROJECT_PROPERTY.match(line) else line for at, line in enumerate(lines))


def _plan_relinking(situation: Situation, pages: Mapping[str, str]) -> Plan:
    """Point the links in memory to the pages' new names. The notes of a mirrored project are never changed."""
    work = undo.begin(situation)
    for path, note in work.start.notes.items():
        lines = _relinked(note.shown, pages, note.hidden)
        if lines != note.shown and situation.settings.prune and not (note.private or note.file.read_only):
            work.write(work.start.tracker.revision(note), lines)
            changed = sum(new != old for new, old in zip(lines, note.shown, strict=True))
            work.found.append(Change("stories", path, count(changed, "line"), "the project has a new name"))
    return undo.finish(work)


def _relinked(lines: Lines, pages: Mapping[str, str], but: Collection[int] = ()) -> Lines:
    result = list(lines)
    for at, line in enumerate(lines):
        for link in reversed(list(links.find(line))) if at not in but else ():
            if link.wiki and (title := pages.get(nfc(link.target).rpartition("/")[2].removesuffix(".md").lower())):
                result[at] = result[at][: link.start] + result[at][link.start :].replace(link.target, title, 1)
    return tuple(result)


def _users_pages(planned: Rename) -> Iterator[Path]:
    ours = (planned.folder, planned.folder.with_name(planned.name))
    for path in _pages_in(planned.old.vault):
        if not any(map(path.is_relative_to, (*ours, planned.old.memory))):
            with suppress(OSError, Unreadable):
                page = Page.holding(path, path.read_bytes())
                if not page.id and _relinked(page.lines, planned.pages) != page.lines:
                    yield path


def _pages_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*.md") if path.is_file())
    return sorted(path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))


def _with_name(title: str, old: str, new: str) -> str:
    before, _, after = title.rpartition(f"({old})")
    return f"{before}({new}){after}"
