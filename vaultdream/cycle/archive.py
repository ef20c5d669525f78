"""Add entries to the log and cycles to the record, and read them back before anything relies on them."""

from collections.abc import Callable, Iterable, Mapping

from vaultdream.cycle.session import Session
from vaultdream.errors import Deferred, VaultdreamError
from vaultdream.model import Cycle, Entry, Lines
from vaultdream.notes.record import Record
from vaultdream.vault.linker import Linker
from vaultdream.vault.page import Page
from vaultdream.vault.pages import changes, log
from vaultdream.vault.pages.changes import Piece

ATTEMPTS = 3


def add_entries(session: Session, entries: Iterable[Entry], rendered: Mapping[str, Lines]) -> None:
    """Add the entries that the log lacks, and read them back."""
    missing = [entry for entry in entries if entry.id not in session.vault.entries]
    if missing:
        write_insistently(session, lambda: log.additions(session.vault, missing, rendered))
    for entry in missing:
        lines = rendered[entry.id]
        if not any(
            log.seal(page.lines, at) == log.seal(lines, len(lines) - 1)
            for page, at in session.vault.entries.get(entry.id, ())
        ):
            raise VaultdreamError(
                f"{session.vault.folder / 'Log'}: the entry {entry.id} could not be read back, so memory was not "
                "pruned. Check the disk, and sync again."
            )


def rendered_anew(session: Session, entries: Iterable[Entry]) -> dict[str, Lines]:
    """Render entries from the record's exact text, as they would have been written in their own cycle."""
    waiting, rendered = {entry.id: entry for entry in entries}, {}
    for at, cycle in enumerate(session.record.cycles):
        if due := [waiting[entry.id] for entry in cycle.entries if entry.id in waiting]:
            linker = Linker(Record(session.record.cycles[: at + 1]), session.vault.names)
            for entry in due:
                state, since = session.record.states.get(entry.id, ("", cycle))
                rendered[entry.id] = (
                    log.gap(entry.id, since.time.date())
                    if state == "forgotten"
                    else log.render(entry, linker, session.templates)
                )
    return rendered


def add_pieces(session: Session, pieces: list[Piece]) -> None:
    """Add pieces of any cycles to the record, as a repair does."""
    write_insistently(session, lambda: changes.additions(session.vault, session.now.date(), pieces))


def add_to_cycle(session: Session, cycle: Cycle, pieces: list[Piece]) -> None:
    """Add those pieces of a cycle that the record lacks, and read them back."""

    def lacking() -> list[Piece]:
        return [piece for piece in pieces if session.replay.have.isdisjoint(piece.blocks)]

    write_insistently(session, lambda: changes.additions(session.vault, session.now.date(), lacking()))
    if not all(session.replay.have.issuperset(piece.blocks) for piece in pieces):
        raise VaultdreamError(
            f"{session.vault.folder / 'Changes'}: cycle {cycle.id} could not be read back. Nothing is lost. "
            "Check the disk, and sync again."
        )


def write_insistently(session: Session, pages: Callable[[], Iterable[tuple[Page, Lines]]]) -> None:
    """Write pages that have to be written, working them out again if the user typed in one meanwhile."""
    for _ in range(ATTEMPTS):
        if not (missed := session.write_pages(pages())):
            return
        session.reload()
    if missed[0] in session.page_swapper.in_use:
        raise Deferred(f"{missed[0]} is open in another program.")
    raise VaultdreamError(
        f"{missed[0]} keeps changing, or is in the way. Nothing is lost. Close or move it, and sync again."
    )
