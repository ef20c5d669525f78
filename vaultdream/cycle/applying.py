"""Carry out a plan: archive, then prune, then publish. Stopped at any point, it is finished by the next command."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from vaultdream import reverse
from vaultdream.cycle import evidence, publishing
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError, disk_errors
from vaultdream.model import Cycle, CycleKind, Entry, File, Lines, Notice, Plan
from vaultdream.record import Record
from vaultdream.storage import caches, model_edits
from vaultdream.storage.journal import Journal
from vaultdream.storage.search_index import SearchIndex
from vaultdream.storage.swap import Keeper, Swap
from vaultdream.text import forms, memo
from vaultdream.text.words import count, digest
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import Page
from vaultdream.vault.pages import changes, log
from vaultdream.vault.pages.changes import Piece
from vaultdream.vault.record import blocks, erasure, writer

ATTEMPTS = 3
GAINING, LOSING, THE_INDEX, DELETED = range(4)  # The order in which notes are written.


@contextmanager
def turn(project: Project) -> Iterator[None]:
    """Wait for this machine's other cycles, and leave no late write behind."""
    with disk_errors(), project.state.lock(lambda: project.progress("Waiting for another vaultdream")):
        project.state.projects()  # Refuses the state of a newer version.
        project.templates.check()
        project.load()
        keepers = [project.notes_keeper] if project.memory.is_dir() else []
        project.owed = frozenset(path for keeper in keepers for path in keeper.settle_patiently())
        if project.pages_keeper.settle():
            project.pages_keeper.settle_patiently()
            project.load()
        yield
        project.notices += [*_missing_entries(project), *unrecorded_entries(project)]
        for keeper in (*keepers, project.pages_keeper):
            for path in keeper.settle_patiently():
                project.notices.append(
                    Notice(
                        "busy",
                        path.name,
                        "is being written all the time. "
                        "What it gained meanwhile is safe, and the next sync will merge it",
                    )
                )


def _missing_entries(project: Project) -> Iterator[Notice]:
    """They are not put back unasked: the user may have deleted the page to be rid of its text."""
    record, by_page = project.record, dict[str, list[str]]()
    for entry in sorted(record.entries.keys() - project.vault.entries.keys()):
        if record.state(entry) != "forgotten" and entry not in record.lost:
            by_page.setdefault(project.vault.names.entry(record.entries[entry]), []).append(entry)
    for page, ids in sorted(by_page.items()):
        what = f"the entry {ids[0]}" if len(ids) == 1 else f"{count(len(ids), 'entry', 'entries')}"
        erase = f"`vaultdream forget {ids[0]}` erases it" if len(ids) == 1 else "`vaultdream forget ID` erases one"
        listed = f" ({', '.join(ids[:3])}{', …' * (len(ids) > 3)})" * (len(ids) > 1)
        yield Notice(
            "missing-entry",
            f"{page}.md",
            f"has lost {what}{listed}, whose text the record still has. "
            f"`vaultdream verify --repair` puts it back, and {erase} for good",
        )


def unrecorded(project: Project) -> list[str]:
    """The entries that a log page shows and whose text the record lacks."""
    record = project.record
    return [
        entry_id
        for entry_id, ((page, at), *_) in project.vault.entries.items()
        if (entry_id not in record.entries or not has_text(record.entries[entry_id]))
        and entry_id not in record.lost
        and not log.is_gap(page.lines, at)
    ]


def unrecorded_entries(project: Project) -> Iterator[Notice]:
    if found := unrecorded(project):
        what = count(len(found), "entry", "entries")
        text = f"has lost {what} that the log still shows. Search and restore need `vaultdream verify --repair` first"
        yield Notice("record", "Changes", text)


def has_text(entry: Entry) -> bool:
    """An entry points at a revision for its text, and that may have been on a page that is lost."""
    return all(passage.lines for passage in entry.passages)


@contextmanager
def looking(project: Project) -> Iterator[None]:
    """For commands that only read. They write nothing, not even a lock."""
    with disk_errors():
        project.load()
        yield


def commit(project: Project, plan: Plan, kind: CycleKind, always: bool = False) -> Cycle | None:
    """Returns the cycle as it went, or None if there was nothing to record."""
    if not (always or plan.seen or plan.files or plan.entries or plan.events or plan.reflections):
        return None
    new = tuple(entry for entry in plan.entries if entry.id not in project.record.entries)
    cycle = _next_cycle(project, plan, kind, new)
    project.progress("Archiving")
    linker = Linker(Record((*project.record.cycles, cycle)), project.vault.names)
    rendered = {entry.id: log.render(entry, linker, project.templates) for entry in plan.entries}
    cycle = cycle._replace(
        entries=tuple(entry._replace(seal=log.seal(rendered[entry.id], len(rendered[entry.id]) - 1)) for entry in new),
    )
    pieces = _begin(project, cycle, linker)
    archive(project, plan.entries, rendered)
    _finish(project, cycle, pieces, _prune(project, plan.files, stop_early=kind == "sync"))
    return project.record.cycles[-1]


def add_to_record(project: Project, plan: Plan) -> None:
    """A repair's cycle. Its entries are on their log pages already, and it changes no note."""
    cycle = _next_cycle(project, plan, "repair", plan.entries)
    linker = Linker(Record((*project.record.cycles, cycle)), project.vault.names)
    _finish(project, cycle, _begin(project, cycle, linker), set())


def _next_cycle(project: Project, plan: Plan, kind: CycleKind, entries: tuple[Entry, ...]) -> Cycle:
    record = project.record
    number = max((cycle.number for cycle in record.cycles), default=0) + 1
    cycle_id = "c" + digest(
        project.name,
        project.owner,
        str(number),
        project.now.isoformat(),
        *(cycle.id for cycle in record.cycles[-1:]),
        *(memo.key_of(revision.path, revision.lines or ()) for revision in plan.seen),
        length=7,
    )
    # Neither a reflection nor a repair looks at what has become of memory, so a checkout is left for a sync to see.
    git = record.cycles[-1] if kind in ("reflect", "repair") and record.cycles else project.git
    return Cycle(
        cycle_id,
        number,
        kind,
        project.now,
        project.owner,
        plan.seen,
        plan.changed,
        plan.summaries,
        entries,
        plan.events,
        git.head,
        git.branch,
        reflections=plan.reflections,
    )


def _begin(project: Project, cycle: Cycle, linker: Linker) -> list[Piece]:
    """Write all of a cycle but its end mark, to the journal and then to the record."""
    pieces = changes.section(cycle, writer.write(cycle, project.replay), linker, project.templates)
    project.journal.add(project.now.date(), cycle.number, cycle.id, (piece.data for piece in pieces))
    _append_to_record(project, cycle, pieces)
    return pieces


def mend_record(project: Project) -> int:
    """Put back what the journal has and the vault's record lacks. Returns the number of cycles."""
    have, known = project.replay.have, {cycle.id for cycle in project.record.cycles if cycle.finished}
    is_faulty = bool(project.replay.faults)
    pieces: list[Piece] = []
    mended = 0
    for cycle in project.journal.files():
        if cycle in known and not is_faulty:
            continue
        lines = tuple(project.journal.read(cycle).split("\n"))
        found = list(blocks.find(lines))
        lacking = [block for block in found if block.intact and block[:3] not in have]
        if lacking:
            told = (
                lines[: found[0].span.start - 2]
                if len(lacking) == len(found)
                else (f"Put back from the journal: part of cycle {cycle}.",)
            )
            pieces += map(Piece.of, (told, *(block.callout() for block in lacking)))
            mended += 1
    if pieces:
        add_pieces(project, pieces)
    return mended


def add_pieces(project: Project, pieces: list[Piece]) -> None:
    _write(project, lambda: changes.additions(project.vault, project.now.date(), pieces))


def require_folder(project: Project) -> None:
    """Only first use and a repair make the project's folder in the vault."""
    if (
        not project.record.cycles
        and not project.vault.folder.exists()
        and any(was_finished(project, cycle) for cycle in project.journal.files())
    ):
        raise VaultdreamError(
            f"{project.vault.folder} is missing, though it has been synced before. Nothing was changed. "
            "`vaultdream verify --repair` rebuilds it from the journal, and `vaultdream sync --adopt` starts anew."
        )


def recover(project: Project) -> None:
    """Finish the last cycle if it was cut short. Everything that this takes is in the record."""
    require_folder(project)
    project.require_owner()
    if (mended := mend_record(project)) and not project.replay.pending:
        project.notices.append(
            Notice(
                "mended", "Changes", f"had lost all or part of {count(mended, 'cycle')}, now put back from the journal"
            )
        )
    if cycle := project.replay.pending:
        wanted = [
            project.record.entries[event.id]
            for event in cycle.events
            if event.kind == "pruned" and event.id in project.record.entries
        ]
        entries = list({entry.id: entry for entry in (*cycle.entries, *wanted) if has_text(entry)}.values())
        archive(project, entries, rendered_anew(project, entries))
        memory = project.read(may_be_empty=cycle.kind != "sync").memory()
        files, left = reverse.remainder(memory, project.record, cycle)
        # If a note that was to take in text has changed instead, no other may give that text up.
        # Nor may any if damage to the record has left an entry with no text to archive.
        is_held = cycle.kind == "sync" and (left or not all(map(has_text, (*cycle.entries, *wanted))))
        left |= set(files) if is_held else _prune(project, files, stop_early=cycle.kind == "sync")
        journalled = project.journal.read(cycle.id) if cycle.id in project.journal.files() else ""
        _finish(project, cycle, [Piece.of(tuple(journalled.split("\n")))] if journalled else [], left)
        project.notices.append(
            Notice("resumed", "Changes", f"cycle {cycle.id} had been cut short, and is finished now")
        )
    project.notices += [
        fault._replace(text=f"{fault.text}. Run `vaultdream verify --repair`") for fault in project.replay.faults[:1]
    ]


def archive(project: Project, entries: Iterable[Entry], rendered: Mapping[str, Lines]) -> None:
    """Add the entries that the log lacks, and read them back."""
    missing = [entry for entry in entries if entry.id not in project.vault.entries]
    if missing:
        _write(project, lambda: log.additions(project.vault, missing, rendered))
    for entry in missing:
        lines = rendered[entry.id]
        if not any(
            log.seal(page.lines, at) == log.seal(lines, len(lines) - 1)
            for page, at in project.vault.entries.get(entry.id, ())
        ):
            raise VaultdreamError(
                f"{project.vault.folder / 'Log'}: the entry {entry.id} could not be read back, so memory was not "
                "pruned. Check the disk, and sync again."
            )


def rendered_anew(project: Project, entries: Iterable[Entry]) -> dict[str, Lines]:
    """Entries from the record's exact text, as they would have been written in their own cycle."""
    waiting, rendered = {entry.id: entry for entry in entries}, {}
    for at, cycle in enumerate(project.record.cycles):
        if due := [waiting[entry.id] for entry in cycle.entries if entry.id in waiting]:
            linker = Linker(Record(project.record.cycles[: at + 1]), project.vault.names)
            for entry in due:
                state, since = project.record.states.get(entry.id, ("", cycle))
                rendered[entry.id] = (
                    log.gap(entry.id, since.time.date())
                    if state == "forgotten"
                    else log.render(entry, linker, project.templates)
                )
    return rendered


def _prune(project: Project, files: Mapping[str, File | None], stop_early: bool) -> set[str]:
    """Notes that gain text go first, then those that lose it, the index, and deletions. Returns what was left."""
    if not files:
        return set()
    project.require_vault_in_place()
    project.progress("Pruning memory")
    folder = project.folder
    stages: list[list[Swap]] = [[], [], [], []]
    for path, file in sorted(files.items()):
        stages[_stage(path, folder.files.get(path), file)].append(
            Swap(
                project.memory / path,
                folder.data(path),
                forms.encode(file.lines, file.form) if file else None,
                _mtime(project, path, file),
            )
        )
    left: set[str] = set()
    blocked = False
    for number, swaps in enumerate(stages):
        missed = (
            [swap.path for swap in swaps]
            if stop_early and (blocked or (number == DELETED and left))
            else project.notes_keeper.swap(swaps)
        )
        left |= {path.relative_to(project.memory).as_posix() for path in missed}
        blocked = blocked or (number == GAINING and bool(missed))
    return left


def _stage(path: str, old: File | None, new: File | None) -> int:
    if not new:
        return DELETED
    if path.lower() == "memory.md":
        return THE_INDEX
    if old and {line.strip() for line in old.lines} >= {line.strip() for line in new.lines if "[[" not in line}:
        return LOSING
    return GAINING


def _mtime(project: Project, path: str, file: File | None) -> int | None:
    """The agent judges a note's age by its mtime, so pruning must not make old facts look fresh."""
    if path in project.folder.mtimes or not file or file.mtime >= project.now.date():
        return project.folder.mtimes.get(path)
    return int(project.now.replace(file.mtime.year, file.mtime.month, file.mtime.day, 12).timestamp()) * 10**9


def _finish(project: Project, cycle: Cycle, pieces: list[Piece], left: set[str]) -> None:
    if cycle.kind == "forget":
        _erase(project, cycle)
        pieces = [Piece.of(erasure.erased(piece.lines, *_forgotten(cycle))) for piece in pieces]
    end = Piece.of((*changes.left_alone(left), *writer.end(cycle.id, left).callout()))
    if pieces:
        project.journal.add(cycle.time.date(), cycle.number, cycle.id, (piece.data for piece in (*pieces, end)))
    _append_to_record(project, cycle, [end])
    project.notices += [
        Notice(
            "changed-meanwhile",
            path,
            "was not pruned, because a note changed while the cycle ran. The next sync will do it",
        )
        for path in sorted(left)
    ]


def _forgotten(cycle: Cycle) -> tuple[set[str], set[str]]:
    events = [event for event in cycle.events if event.kind == "forgotten"]
    return {event.id for event in events}, {key for event in events for key in event.lines}


def _erase(project: Project, cycle: Cycle) -> None:
    ids, keys = _forgotten(cycle)
    # Other entries may quote the text, as what replaced their own.
    masked = {entry.id: erasure.masked(entry, keys) for entry in project.record.entries.values() if entry.id not in ids}
    quoting = [entry for entry in masked.values() if entry != project.record.entries[entry.id]]
    old, new = (
        rendered_anew(project, each) for each in ([project.record.entries[entry.id] for entry in quoting], quoting)
    )

    def pages(kind: str) -> list[tuple[Page, Lines]]:
        found = [*project.vault.of_kind(kind), *(page for page in project.vault.copies if page.kind == kind)]
        if kind == "changes":
            return [(page, erasure.erased(page.lines, ids, keys)) for page in found]
        return [(page, log.erased(page.lines, ids, cycle.time.date(), old, new)) for page in found]

    _write(project, lambda: pages("log"))
    lost = [entry for entry in project.record.entries.values() if entry.id in ids]  # Links to them lead to a gap.
    archive(project, lost, {entry.id: log.gap(entry.id, cycle.time.date()) for entry in lost})
    _write(project, lambda: pages("changes"))
    cycles = {each.id for each in project.record.cycles}
    # A vault that has been moved has a state folder from each place.
    for folder in project.state.folders_of(project.name):
        journal = Journal(folder / "journal")
        if not cycles.isdisjoint(journal.files()):
            journal.rewrite(lambda text: "\n".join(erasure.erased(tuple(text.split("\n")), ids, keys)))
            for kept in ("kept-notes", "kept-pages") if folder != project.state_folder else ():
                Keeper(folder / kept, 0).purge()
        SearchIndex(folder).remove()
        caches.remove(folder)
        model_edits.drop_edits(folder)
    evidence.erase(project)
    for path in project.vault.set_aside():
        text = "is a damaged page that a repair kept, and may still have that text. Delete it"
        project.notices.append(Notice("not-forgotten", project.vault.shown(path), text))
    publishing.publish(project, proposals={})
    project.notes_keeper.purge()
    project.pages_keeper.purge()


def _append_to_record(project: Project, cycle: Cycle, pieces: list[Piece]) -> None:
    def lacking() -> list[Piece]:
        return [piece for piece in pieces if project.replay.have.isdisjoint(piece.blocks)]

    _write(project, lambda: changes.additions(project.vault, project.now.date(), lacking()))
    if not all(project.replay.have.issuperset(piece.blocks) for piece in pieces):
        raise VaultdreamError(
            f"{project.vault.folder / 'Changes'}: cycle {cycle.id} could not be read back. Nothing is lost. "
            "Check the disk, and sync again."
        )


def _write(project: Project, pages: Callable[[], Iterable[tuple[Page, Lines]]]) -> None:
    """Write pages that have to be written, working them out again if the user typed in one meanwhile."""
    for _ in range(ATTEMPTS):
        if not (missed := project.write_pages(pages())):
            return
        project.load()
    raise VaultdreamError(
        f"{missed[0]} keeps changing, or is in the way. Nothing is lost. Close or move it, and sync again."
    )


def was_finished(project: Project, cycle: str) -> bool:
    return any(block.kind == "end" for block in blocks.find(tuple(project.journal.read(cycle).split("\n"))))
