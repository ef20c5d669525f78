"""Say where forgotten words still stand. Only text that is safe to remove is ever named for removal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set

from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError
from vaultdream.model import Lines, Notice
from vaultdream.text.wordings import Wording
from vaultdream.text.words import plain, words
from vaultdream.vault import written_once_pages
from vaultdream.vault.page import Page

KIND = "not-forgotten"


class Leftovers:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._erased: set[str] = set()
        self._reflected: set[str] = set()
        self._lines: set[str] = set()

    def expect(self, lines: Iterable[str], reflections: Iterable[str]) -> None:
        """Before anything is erased. The log and the record cannot be mended by hand, so they have to be in reach."""
        vault = self._project.vault
        self._reflected = _phrases(reflections)
        self._lines = set(lines)
        self._erased = _phrases(self._lines) | self._reflected
        for page in written_once_pages.pages(vault):
            if not page.own and _first_line(page.lines, self._erased):
                raise VaultdreamError(
                    f"{vault.shown(page.path)} has that text, and is outside {vault.shown(vault.folder)}, where alone "
                    "vaultdream writes. Nothing was changed. Move the page back, and run the command again."
                )

    def notices(self) -> Iterator[Notice]:
        yield from self._in_sources()
        yield from self._in_other_words()
        vault = self._project.vault
        fixed = set(written_once_pages.pages(vault))
        for page in (*vault.pages.values(), *vault.strays, *vault.copies):
            if advice := self._advice(page, is_fixed=page in fixed):
                yield Notice(KIND, vault.shown(page.path), advice)

    def _in_sources(self) -> Iterator[Notice]:
        """A reflection may repeat a live rule or an entry word for word. Those were not asked to go."""
        record = self._project.record
        for path, note in record.present.items() if self._reflected else ():
            if line := _first_line(note.lines or (), self._reflected):
                yield Notice(KIND, path, f"says the same at line {line}. It is live memory, so it stays")
        for entry in record.entries.values() if self._reflected else ():
            if any(_first_line(passage.lines, self._reflected) for passage in entry.passages):
                yield Notice(KIND, entry.id, f"says the same, and stays. `vaultdream forget {entry.id}` erases it")

    def _in_other_words(self) -> Iterator[Notice]:
        """Name the entries and past texts that have a line much like an erased one. It may be about something else."""
        record, wording = self._project.record, Wording(self._lines)
        told = {notice.path for notice in self._in_sources()}
        accounted_for = {line for note in record.present.values() for line in note.lines or ()}
        for entry in record.entries.values():
            lines = {line for passage in entry.passages for line in passage.lines}
            if entry.id not in told and any(map(wording.is_repeated_by, lines - accounted_for)):
                yield Notice(KIND, entry.id, f"says much the same, and stays. `vaultdream forget {entry.id}` erases it")
            accounted_for |= lines
        past: dict[str, set[str]] = defaultdict(set)
        for _, revision, _ in record.revisions():
            past[revision.note].update(revision.lines or ())
        for note, lines in past.items():
            if any(map(wording.is_repeated_by, lines - accounted_for)):
                advice = (
                    "once said much the same, and the Changes pages keep that. `vaultdream forget NOTE` erases its past"
                )
                yield Notice(KIND, record.notes[note].path, advice)

    def _advice(self, page: Page, is_fixed: bool) -> str:
        is_ignored = page in self._project.vault.copies
        ours: Set[int] = set() if is_ignored else written_once_pages.our_lines(page) if is_fixed else _generated(page)
        if line := _first_line(tuple("" if at in ours else each for at, each in enumerate(page.lines)), self._erased):
            return f"still has some of that text at line {line}, where vaultdream does not write. Remove it by hand"
        is_stale = not is_fixed and (page.edited or not page.own)
        if is_stale and (line := _first_line(page.lines, self._erased)):
            return (
                f"is no longer updated, and still has some of that text at line {line}. "
                "Save what you typed there and delete the page, which the next sync writes anew"
            )
        return ""


def _generated(page: Page) -> set[int]:
    lines = set(page.generated)
    return {at for at, line in enumerate(page.lines) if line in lines}


def _phrases(lines: Iterable[str]) -> set[str]:
    return {f" {' '.join(found)} " for line in set(lines) if len(found := words(plain(line))) > 3}


def _first_line(lines: Lines, phrases: Set[str]) -> int | None:
    """Counted from 1. A phrase may be wrapped over several lines."""
    text = " " + "".join(f"{word} " for word in words(plain(" ".join(lines).replace("\\", ""))))
    found = [at for phrase in phrases if (at := text.find(phrase)) >= 0]
    if not found:
        return None
    before = text.count(" ", 0, min(found))
    for number, line in enumerate(lines, start=1):
        before -= len(words(plain(line.replace("\\", ""))))
        if before < 0:
            return number
    return len(lines)
