"""Read a memory folder. A note that cannot be read safely is skipped, and never taken for a deleted one."""

import os
import re
import stat
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path
from zlib import crc32

from vaultdream.agents.openclaw import is_workspace
from vaultdream.errors import Unreadable, VaultdreamError
from vaultdream.model import File, Form, Lines
from vaultdream.storage import disk
from vaultdream.storage.stats import Sightings
from vaultdream.text import file_names, forms, memo, openclaw

MAX_BYTES = 2_000_000
MAX_LINE = 100_000
MAX_NESTING = 30
MAX_NOTES = 50_000
TICK = 50  # Notes between two reports of progress.

SAVING = 0.1  # Seconds for which an editor may leave a name empty while it saves.
FRESH = 5.0  # A file that was emptied less than this long ago may be half written.
HALF_WRITTEN = "it has only just become empty, and may be half written. The next sync will look again"
DREAM_LOCK, DREAM_SECONDS = ".consolidate-lock", 3600
MAY_BE_DEEP = re.compile(rb"\n[ \t>*+\d.)-]{%d}" % MAX_NESTING)
NESTING = re.compile(r"(?:[ \t]*+(?:>|[-*+](?= )|\d{1,9}[.)](?= )))*+")


@dataclass
class Folder:
    root: Path
    files: dict[str, File] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    ignored: dict[str, str] = field(default_factory=dict)  # Files that are no notes of this folder, and why.
    sizes: dict[str, int] = field(default_factory=dict)
    mtimes: dict[str, int] = field(default_factory=dict)
    is_workspace: bool = False  # OpenClaw's.
    locked: int = 0  # Notes that a sync would prune, if their permissions let it.

    _writable: dict[str, bool] = field(default_factory=dict)

    def is_writable(self, inside: str) -> bool:
        if inside not in self._writable:
            self._writable[inside] = os.access(self.root / inside, os.W_OK)
        return self._writable[inside]

    def data(self, path: str) -> bytes | None:
        """The very bytes that were read."""
        file = self.files.get(path)
        return forms.encode(file.lines, file.form) if file else None


def read(
    root: Path,
    zone: tzinfo | None,
    known: Mapping[str, Lines],
    exclude: Path,
    tick: Callable[[], None],
    was_workspace: bool,
    sightings: Sightings,
) -> Folder:
    """`known` are the notes that had text at the last cycle, with that text."""
    if root.name == "memory" and is_workspace(root.parent):
        raise VaultdreamError(
            f"{root} holds the daily notes of an OpenClaw workspace. Nothing was changed. "
            f"Give the workspace itself as --memory: {root.parent}"
        )
    folder = Folder(root, is_workspace=was_workspace or is_workspace(root))
    paths = _paths(folder, exclude, known)
    if any(path not in paths for path in known):
        time.sleep(SAVING)
        paths = _paths(folder, exclude, known)
    for number, path in enumerate(paths):
        if not number % TICK:
            tick()
        if original := file_names.stands_in_for(path):
            folder.skipped[original] = "it is a cloud placeholder. Download it"
        elif file_names.is_conflict_copy(path) or not path.isprintable():
            cause = (
                "it is a sync-conflict copy. Merge it into its note and delete it"
                if path.isprintable()
                else "its name is not plain text. Rename it"
            )
            folder.ignored[path.encode(errors="backslashreplace").decode()] = cause
        else:
            try:
                _read_note(folder, path, zone, known.get(path), sightings)
            except Unreadable as error:
                folder.skipped[path] = str(error)
            except OSError as error:
                is_note = path in known or not isinstance(error, FileNotFoundError)
                (folder.skipped if is_note else folder.ignored)[path] = (
                    f"it cannot be read ({error.strerror}). Check the file and its permissions"
                )
    for path in known:
        if (
            path not in paths
            and (root / path).parent.is_dir()
            and not os.access((root / path).parent, os.R_OK | os.X_OK)
        ):
            folder.skipped[path] = "its folder cannot be read. Check the permissions"
    folder.skipped = {path: why for path, why in folder.skipped.items() if path not in folder.files}
    return folder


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
    root = folder.root
    paths: dict[str, None] = {}
    for path in _in_workspace(root, exclude, known) if folder.is_workspace else _walk(str(root), "", str(exclude)):
        paths[path] = None
        if len(paths) > MAX_NOTES:
            raise VaultdreamError(
                f"{root} has more than {MAX_NOTES:,} notes, the limit. Nothing was changed. "
                "Check that it is the memory folder."
            )
    return dict.fromkeys(sorted(paths))


def _in_workspace(root: Path, exclude: Path, known: Collection[str]) -> Iterator[str]:
    """The user's own folders are not even listed. A note that the vault has already is still followed."""
    found = [each.name for each in root.iterdir() if not each.is_dir()]
    found += _walk(str(root / openclaw.NOTES), openclaw.NOTES, str(exclude))
    yield from (path for path in found if openclaw.is_memory(file_names.stands_in_for(path) or path))
    yield from (path for path in known if not openclaw.is_memory(path) and (root / path).exists())


def _walk(folder: str, prefix: str, exclude: str) -> Iterator[str]:
    try:
        found = list(os.scandir(folder))
    except OSError:
        if not prefix:
            raise
        return
    for each in found:
        if each.is_dir(follow_symlinks=False):
            if not file_names.is_hidden(each.name) and each.path != exclude:
                yield from _walk(each.path, f"{prefix}{each.name}/", exclude)
        elif file_names.stands_in_for(each.name) or file_names.is_note(each.name):
            yield prefix + each.name


def _read_note(folder: Folder, path: str, zone: tzinfo | None, last: Lines | None, sightings: Sightings) -> None:
    file = f"{folder.root}/{path}"
    info = os.stat(file)  # noqa: PTH116
    if not stat.S_ISREG(info.st_mode):
        raise Unreadable("it is not a regular file")
    if info.st_size > MAX_BYTES:
        raise Unreadable(f"it is larger than {MAX_BYTES // 1_000_000} MB, the limit. Split it")
    name = str(crc32(path.encode()))  # A file's name can be a secret.
    seen = sightings.of(name, info)
    if last and seen and seen[0] == memo.key_of(path, last):
        lines, form = last, seen[1]
    else:
        lines, form = _text(file, last)
        sightings.add(name, info, (memo.key_of(path, lines), form))
    read_only = not info.st_mode & stat.S_IWUSR or not folder.is_writable(path.rpartition("/")[0])
    # OpenClaw refers to daily notes by line number.
    fixed = folder.is_workspace and bool(openclaw.day_of(path) or not openclaw.is_memory(path))
    folder.locked += read_only and not fixed
    folder.files[path] = File(
        path, lines, form, datetime.fromtimestamp(max(info.st_mtime, 86_400), zone).date(), read_only or fixed
    )
    folder.sizes[path], folder.mtimes[path] = info.st_size, info.st_mtime_ns


def _text(file: str, last: Lines | None) -> tuple[Lines, Form]:
    data = disk.contents(file)
    if last and not data.strip() and abs(time.time() - Path(file).stat().st_mtime) < FRESH:
        raise Unreadable(HALF_WRITTEN)
    lines, form = forms.decode(data)
    lines = last if last and last == lines else lines  # One copy in memory, and quick to compare.
    is_plain = form.encoding == "utf-8" and not form.bom and form.newline != "\r"
    if not is_plain or len(data) > MAX_LINE or b"<<<<<<< " in data or MAY_BE_DEEP.search(b"\n" + data):
        _check_limits(lines)
    if not is_plain and forms.encode(lines, form) != data:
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
