"""Read a memory folder. A note that cannot be read safely is skipped, and never taken for a deleted one."""

import os
import re
import stat
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from pathlib import Path

from vaultdream.agents import folder_layout
from vaultdream.errors import Unreadable, VaultdreamError, cannot_be_read
from vaultdream.markdown import encoding, links
from vaultdream.model import File, Form, Lines, Revision
from vaultdream.notes import conflict_copies, file_names
from vaultdream.notes.layouts.layout import Layout
from vaultdream.notes.layouts.registry import PLAIN
from vaultdream.notes.record import Record
from vaultdream.storage import disk, listing

MAX_BYTES = 2_000_000
MAX_LINE = 100_000
MAX_NESTING = 30
MAX_NOTES = 50_000
TICK = 50  # Notes between two reports of progress.

SAVING = 0.1  # Seconds for which an editor may leave a name empty while it saves.
FRESH = 5.0  # A file that was emptied less than this long ago may be half written.
HALF_WRITTEN = "it has only just become empty, and may be half written. The next sync will look again"
EARLIEST, LATEST = 86_400, 32_503_680_000  # Every system can turn the times from 1970 to 3000 into days.
DREAM_LOCK, DREAM_SECONDS = ".consolidate-lock", 3600
MAY_BE_DEEP = re.compile(rb"\n[ \t>*+\d.)-]{%d}" % MAX_NESTING)
NESTING = re.compile(r"(?:[ \t]*+(?:>|[-*+](?= )|\d{1,9}[.)](?= )))*+")


@dataclass
class Folder:
    root: Path
    files: dict[str, File] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    ignored: dict[str, str] = field(default_factory=dict)  # Files that are no notes of this folder, and why.
    refused: dict[str, str] = field(default_factory=dict)  # What the system would not let us read, and why.
    sizes: dict[str, int] = field(default_factory=dict)
    mtimes: dict[str, int] = field(default_factory=dict)
    layout: Layout = PLAIN
    locked: int = 0  # Notes that a sync would prune, if their permissions let it.
    shared: set[str] = field(default_factory=set)  # Notes that a link leads to, or that belong to another vault.

    _writable: dict[str, bool] = field(default_factory=dict)

    def is_writable(self, inside: str) -> bool:
        if inside not in self._writable:
            self._writable[inside] = os.access(self.root / inside, os.W_OK)
        return self._writable[inside]

    def data(self, path: str) -> bytes | None:
        """The very bytes that were read."""
        file = self.files.get(path)
        return encoding.encode(file.lines, file.form) if file else None


def read(root: Path, zone: tzinfo | None, record: Record, exclude: Path, tick: Callable[[], None]) -> Folder:
    """`exclude` is vaultdream's folder in the vault, which may lie inside or behind a link."""
    if (outer := folder_layout.of(root.parent)).notes_folder == f"{root.name}/":
        raise VaultdreamError(
            f"{root} holds only the notes of its {outer.title} workspace. Nothing was changed. "
            f"Give the workspace itself as --memory: {root.parent}"
        )
    known = {path: revision.lines for path, revision in record.present.items() if revision.lines}
    folder = Folder(root, layout=record.layout or folder_layout.of(root))
    paths = _paths(folder, exclude, known)
    if any(path not in paths for path in known):
        time.sleep(SAVING)
        paths = _paths(folder, exclude, known)
    for number, path in enumerate(paths):
        if not number % TICK:
            tick()
        if original := file_names.stands_in_for(path):
            folder.skipped[original] = "it is a cloud placeholder. Download it"
        elif not file_names.is_plain_text(path):
            folder.ignored[path.encode(errors="backslashreplace").decode()] = "its name is not plain text. Rename it"
        elif conflict_copies.is_certain(path):
            _leave_copy(folder, record, path, "it is a sync-conflict copy. Merge it into its note and delete it")
        else:
            try:
                _read_note(folder, path, zone, known.get(path))
            except Unreadable as error:
                folder.skipped[path] = str(error)
            except OSError as error:
                is_note = path in known or not isinstance(error, FileNotFoundError)
                (folder.skipped if is_note else folder.ignored)[path] = cannot_be_read(error)
                if error.errno not in listing.ABSENT:
                    folder.refused[path] = cannot_be_read(error)
    _skip_hidden_notes(folder, known)
    for path in known:
        if path not in paths and path not in folder.skipped and (cause := _why_out_of_reach(root, path)):
            folder.skipped[path] = cause
    _skip_likely_copies(folder, record)
    folder.skipped = {path: why for path, why in folder.skipped.items() if path not in folder.files}
    return folder


def would_read(root: Path, inner: Path) -> bool:
    """Whether the notes in the folder `inner` would be taken for those of the memory folder `root`."""
    if not inner.is_relative_to(root):
        return False
    parts = inner.relative_to(root).parts
    is_users_own = bool(parts) and folder_layout.of(root).notes_folder not in ("", f"{parts[0]}/")
    return not is_users_own and not any(map(file_names.is_hidden, parts))


def day_of(timestamp: float, zone: tzinfo | None) -> date:
    """A wrong clock or a damaged disk can leave any number as the time of a file or a commit."""
    return datetime.fromtimestamp(min(max(timestamp, EARLIEST), LATEST), zone).date()


def dreamer(root: Path) -> int | None:
    """The process id of the agent's own clean-up, while it runs. Its lock file stays behind, and is never touched."""
    lock = root / DREAM_LOCK
    try:
        pid = int(lock.read_text().split()[0])
        return pid if pid > 0 and time.time() - lock.stat().st_mtime < DREAM_SECONDS and _is_alive(pid) else None
    except (OSError, ValueError, IndexError, OverflowError):
        return None


def _is_alive(pid: int) -> bool:
    if sys.platform != "win32":  # There, any signal would end the process, so a recent lock has to do.
        with suppress(PermissionError):
            os.kill(pid, 0)
    return True


def _paths(folder: Folder, exclude: Path, known: Collection[str]) -> dict[str, None]:
    root, paths = folder.root, set[str]()
    for path in _walk(folder, listing.real(exclude)):
        paths.add(path)
        if len(paths) > MAX_NOTES:
            raise VaultdreamError(
                f"{root} has more than {MAX_NOTES:,} notes, the limit. Nothing was changed. "
                "Check that it is the memory folder."
            )
    # A note that the vault has already is still followed.
    paths.update(path for path in known if not folder.layout.is_memory(path) and (root / path).exists())
    return dict.fromkeys(sorted(paths))


def _walk(folder: Folder, exclude: Path) -> Iterator[str]:
    """Yields the paths of notes and placeholders, and then enters the shared ones in `folder`."""
    root, found, shared = folder.root, list[str](), set[str]()

    def relative(entry: listing.Entry) -> str:
        return entry.path.removeprefix(str(root)).lstrip(os.sep).replace(os.sep, "/")

    def enters(inner: listing.Entry) -> bool:
        is_users_own = not folder.layout.is_memory(f"{relative(inner)}/")
        return not is_users_own and not listing.real(inner).is_relative_to(exclude)

    def note_failure(inner: str, error: OSError) -> None:
        if error.errno not in listing.ABSENT:
            path = f"{Path(inner).relative_to(root).as_posix()}/"
            folder.refused[path] = folder.ignored[path] = cannot_be_read(error)

    for entry, is_folder in listing.below(str(root), enters, note_failure):
        path, target = relative(entry), listing.real(entry) if entry.is_symlink() else None
        if target or (is_folder and os.path.isdir(f"{entry.path}/.obsidian")):  # noqa: PTH112 (it never raises)
            shared.add(f"{path}/")
        if target and target.is_relative_to(root):
            shared.add(f"{target.relative_to(root).as_posix()}/")
        note = file_names.stands_in_for(path) or (path if file_names.is_note(entry.name) else "")
        is_our_page = target and target.is_relative_to(exclude)
        if note and not is_folder and not is_our_page and folder.layout.is_memory(note):
            found.append(path)
            yield path
    places = tuple(shared)
    folder.shared = {path for path in found if f"{path}/".startswith(places)}


def _skip_hidden_notes(folder: Folder, known: Collection[str]) -> None:
    """A folder that cannot be listed may hold any note in it that the record has, or that another note links to."""
    for shut in (path for path in folder.refused if path.endswith("/")):
        linked = (
            links.local_path(link, file.path) or ""
            for file in folder.files.values()
            for link in links.find("\n".join(file.lines))
        )
        hidden = (path for path in (*known, *linked) if path.startswith(shut))
        folder.skipped |= dict.fromkeys(hidden, f"its folder {shut} cannot be read")


def _why_out_of_reach(root: Path, path: str) -> str:
    """Why a note that was not listed may still exist. It is empty if the note is really gone."""
    for above in reversed(Path(path).parents[:-1]):
        inner = root / above
        if inner.is_symlink() and not inner.exists():
            return f"the link {above.as_posix()} leads nowhere. Mount its folder, or delete the link"
    return ""


def _skip_likely_copies(folder: Folder, record: Record) -> None:
    """A copy is compared with its original's earlier texts too, so that it stays one once that is pruned or retired."""
    retired = {revision.path for cycle in record.cycles for revision in cycle.changed if revision.lines is None}
    suspects = [
        (path, original)
        for path in folder.files
        for original in conflict_copies.possible_originals(path)
        if original in folder.files or original in folder.skipped or original in retired
    ]
    if not suspects:
        return
    versions: dict[str, list[Lines]] = {original: [] for _, original in suspects}
    texts: list[File | Revision] = [*folder.files.values(), *(revision for _, revision, _ in record.revisions())]
    for text in texts:
        if text.lines and text.path in versions:
            versions[text.path].append(text.lines)
    for path, original in suspects:
        if path in folder.files and conflict_copies.resembles(folder.files[path].lines, versions[original]):
            del folder.files[path], folder.sizes[path], folder.mtimes[path]
            cause = (
                f"it looks like a sync-conflict copy of {original}. "
                "Merge it into that note and delete it, or rename it if it is a note of its own"
            )
            _leave_copy(folder, record, path, cause)


def _leave_copy(folder: Folder, record: Record, path: str, cause: str) -> None:
    """A copy is no note, so the index gets no pointer to it. One that the vault has must not seem deleted, though."""
    (folder.skipped if path in record.present else folder.ignored)[path] = cause


def _read_note(folder: Folder, path: str, zone: tzinfo | None, last: Lines | None) -> None:
    file = f"{folder.root}/{path}"
    info = os.stat(file)  # noqa: PTH116
    if not stat.S_ISREG(info.st_mode):
        raise Unreadable("it is not a regular file")
    if info.st_size > MAX_BYTES:
        raise Unreadable(f"it is larger than {MAX_BYTES // 1_000_000} MB, the limit. Split it")
    lines, form = _text(file, last)
    read_only = not info.st_mode & stat.S_IWUSR or not folder.is_writable(path.rpartition("/")[0])
    fixed = not folder.layout.may_be_edited(path, lines)
    if read_only and not fixed:
        folder.locked += 1
    folder.files[path] = File(path, lines, form, day_of(info.st_mtime, zone), read_only or fixed)
    folder.sizes[path], folder.mtimes[path] = info.st_size, info.st_mtime_ns


def _text(file: str, last: Lines | None) -> tuple[Lines, Form]:
    data = disk.contents(file)
    if last and not data.strip() and abs(time.time() - Path(file).stat().st_mtime) < FRESH:
        raise Unreadable(HALF_WRITTEN)
    lines, form = encoding.decode(data)
    lines = last if last and last == lines else lines  # One copy in memory, and quick to compare.
    is_plain = form.encoding == "utf-8" and not form.bom and form.newline != "\r"
    if not is_plain or len(data) > MAX_LINE or b"<<<<<<< " in data or MAY_BE_DEEP.search(b"\n" + data):
        _check_limits(lines)
    if not is_plain and encoding.encode(lines, form) != data:
        raise Unreadable(f"it could not be written back as the same {form.encoding} bytes. Save it as UTF-8")
    return lines, form


def _check_limits(lines: Lines) -> None:
    conflict = 0
    for number, line in enumerate(lines, start=1):
        if len(line) > MAX_LINE:
            raise Unreadable(f"line {number} is longer than {MAX_LINE:,} characters, the limit. Break it up")
        marks = NESTING.match(line)
        lead = marks[0].expandtabs(4) if marks and len(line) > MAX_NESTING else ""
        if (
            lead.count(">") + len(lead.replace(">", "")) // 2 > 2 * MAX_NESTING
            or len(lead.replace(">", " > ").split()) > MAX_NESTING
        ):
            raise Unreadable(f"line {number} is nested more than {MAX_NESTING} deep, the limit. Flatten it")
        if not conflict and line.startswith("<<<<<<< "):
            conflict = number
        if (
            conflict
            and line.startswith(">>>>>>> ")
            and sum(each.lstrip().startswith("```") for each in lines[:conflict]) % 2 == 0
        ):
            raise Unreadable(f"it has a merge conflict from line {conflict}. Resolve it")
