"""Replace files that someone else may be writing, without losing a write.

No system call replaces a file only if it is unchanged. So the file is exchanged with its replacement, the displaced
file is kept, and it is read again later: whatever turns up in it is merged into the live file.
"""

import json
import os
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from vaultdream.errors import Unreadable
from vaultdream.markdown import diff, encoding
from vaultdream.storage import disk, json_files, stats

MANIFEST, MERGED, HIDDEN = "manifest.json", "settled", ".vaultdream-kept"
KEPT_ENDINGS = (*"0123456789", ".aside")
QUIET = 1.0  # Seconds without a write, after which a file is taken to be whole.
GRACE = 0.1  # Seconds for a writer that opened a file just before the exchange.
PATIENCE = 5.0
BATCH = 500  # Files that are held in memory at once.


class Swap(NamedTuple):
    """One file to write, with the bytes that it has to hold still. None stands for a file that does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None
    mtime_ns: int | None = None


@dataclass
class Kept:
    """A displaced file. What it holds beyond `base` is owed to the live file."""

    name: str
    path: str
    base: str  # Bytes as Latin-1, which JSON can carry.
    staged: str | None


class FileSwapper:
    """Swaps files through a private folder on their file system, and keeps what it displaces for `seconds`.

    It makes the folders that a new file needs, but never `root`. A write fails once that has gone.
    """

    def __init__(self, folder: Path, seconds: float, root: Path | None = None) -> None:
        self.folder, self.seconds, self.root = folder, seconds, root
        self.written: dict[str, int | None] = {}  # The checksum of what each file was given.
        self.in_use: set[Path] = set()  # The files that were left alone because another program had them open.
        self._last_swap = 0.0

    def swap(self, swaps: Iterable[Swap]) -> list[Path]:
        """Write the files, and return those that were left alone: they no longer hold what was read, or are in use."""
        waiting = iter(swaps)
        return [path for batch in iter(lambda: list(islice(waiting, BATCH)), []) for path in self._swap_batch(batch)]

    def _swap_batch(self, swaps: Sequence[Swap]) -> list[Path]:
        batch = self.folder / f"{time.time_ns()}-{os.urandom(4).hex()}"
        disk.make_private_folder(self.folder, self.root)
        if self.folder.name.startswith(".") and not (self.folder / ".gitignore").exists():
            disk.write_private(self.folder / ".gitignore", b"*\n")
        disk.make_private_folder(batch, self.root)
        real = [swap.path if swap.before is None else swap.path.resolve() for swap in swaps]
        staged = [batch / str(at) for at in range(len(swaps))]
        self.in_use.difference_update(swap.path for swap in swaps)
        ready = [at for at, swap in enumerate(swaps) if self._stage(swap, real[at], staged[at])]
        disk.sync_files([staged[at] for at in ready if swaps[at].after is not None])
        self.written |= {str(swap.path): None if swap.after is None else crc32(swap.after) for swap in swaps}
        # Written after the staged files, so that half a staged file is never taken for a displaced one.
        kept = [
            Kept(str(at), str(real[at]), swap.before.decode("latin-1"), _text(swap.after))
            for at in ready
            if (swap := swaps[at]).before is not None
        ]
        if kept:
            _save(batch, kept)
        done = {at for at in ready if self._put_in_place(swaps[at], real[at], staged[at])}
        for folder in filter(Path.is_dir, {batch, *(path.parent for path in real)}):
            disk.sync_folder(folder)
        if kept:
            self._last_swap = time.monotonic()
        else:
            with disk.unless_in_use():
                disk.remove_folder(batch)
        return [swap.path for at, swap in enumerate(swaps) if at not in done]

    def _stage(self, swap: Swap, place: Path, staged: Path) -> bool:
        if swap.before is None:
            disk.make_folder(place.parent, root=self.root)
        elif not place.parent.is_dir():
            return False
        with disk.unless_in_use():
            if swap.after is not None:
                mode = None if swap.before is None else _mode(place)
                disk.stage(staged, swap.after, place.parent, mode, swap.mtime_ns)
            return True
        self.in_use.add(swap.path)
        return False

    def _put_in_place(self, swap: Swap, place: Path, staged: Path) -> bool:
        is_done = None
        with disk.unless_in_use():
            is_done = disk.patiently(lambda: _swap(swap, swap.path if swap.after is None else place, staged))
        if is_done is None:
            self.in_use.add(swap.path)
        return bool(is_done)

    def merge_late_writes(self) -> set[Path]:
        """Merge late writes into the live files, and expire old copies. Return the files that are still owed text."""
        owed: set[Path] = set()
        for batch in sorted(self.folder.glob("[0-9]*")):
            is_old = time.time() - int(batch.name.partition("-")[0]) / 1e9 > self.seconds
            found = stats.of([stats.Watched(str(batch), KEPT_ENDINGS)])
            if not is_old and disk.read(batch / MERGED) == stats.digest(found).encode():
                continue  # No one has written to it since it was last read.
            try:
                kept = _load(batch)
            except FileNotFoundError:
                kept = []  # Cut short before any exchange.
            except (ValueError, KeyError, TypeError):
                continue  # Damaged, but it may hold someone's text.
            bases = [file.base for file in kept]
            open_debts = {Path(file.path) for file in kept if not self._merge_from(batch, file)}
            owed |= open_debts
            if not open_debts and (not kept or is_old):
                with disk.unless_in_use():
                    self._discard(batch)
            elif bases != [file.base for file in kept]:
                _save(batch, kept)
            elif not open_debts and stats.timestamps_are_reliable(found):
                disk.write_cache(batch / MERGED, stats.digest(found).encode())
        return owed

    def await_late_writes(self) -> set[Path]:
        """Merge late writes, and wait some seconds for writers that are still busy. Return the files still owed."""
        time.sleep(max(0.0, self._last_swap + GRACE - time.monotonic()))
        deadline = time.monotonic() + PATIENCE
        while (owed := self.merge_late_writes()) and time.monotonic() < deadline:
            time.sleep(QUIET / 4)
        return owed

    def purge(self) -> None:
        """Delete all displaced files, unless one of them still has text that is owed."""
        if not self.await_late_writes():
            for batch in self.folder.glob("[0-9]*"):
                self._discard(batch)

    def _discard(self, batch: Path) -> None:
        (batch / MANIFEST).unlink(missing_ok=True)
        disk.remove_folder(batch)

    def _merge_from(self, batch: Path, kept: Kept) -> bool:
        """Merge what one displaced file has gained, and return whether nothing is owed any more.

        A stale writer may undo a merge, so only a read of a quiet file closes a debt.
        """
        path, staged, aside = Path(kept.path), batch / kept.name, batch / f"{kept.name}.aside"
        source = aside if aside.exists() else staged
        if source is aside and staged.exists():
            # The path stood empty: put the new text there, or owe all of the old to whoever has taken it.
            if (
                _text(disk.read(path)) != kept.staged
                and staged.stat().st_nlink == 1
                and (
                    path.exists() or not path.parent.is_dir() or not disk.patiently(lambda: disk.publish(staged, path))
                )
            ):
                kept.base = ""
                return self._repay(kept, source, then_remove=staged)
            staged.unlink(missing_ok=True)
        return self._repay(kept, source)

    def _repay(self, kept: Kept, source: Path, then_remove: Path | None = None) -> bool:
        path, displaced = Path(kept.path), disk.read(source)
        if displaced is None or _text(displaced) in (kept.base, kept.staged):
            return True
        if not _is_quiet(source):
            return False
        live = disk.read(path)
        merged = _merged(kept.base.encode("latin-1"), displaced, live)
        if merged != live:
            self.swap([Swap(path, live, merged)])
        elif _is_quiet(path):
            with disk.unless_in_use():
                if then_remove:
                    then_remove.unlink()
                kept.base = displaced.decode("latin-1")
                return True
        return False


def swapper_for(folder: Path, state: Path, seconds: float, root: Path) -> FileSwapper:
    """Return a swapper that keeps files in `state` if they can be moved there, and else hidden in `folder`."""
    here, there = _nearest(folder), _nearest(state)
    same_volume = here.stat().st_dev == there.stat().st_dev and _mount(here) == _mount(there)
    return FileSwapper(state if same_volume else folder / HIDDEN, seconds, root)


def _swap(swap: Swap, path: Path, staged: Path) -> bool | None:
    """Make one attempt. If it fails, the old text is at its path again. None means that no other may follow."""
    if swap.before is None:
        return disk.publish(staged, path)
    if disk.read(path) != swap.before:  # This makes a race rare. The rest makes it harmless.
        return False
    aside = staged.with_suffix(".aside")
    try:
        if swap.after is None:
            path.rename(staged)
            return True
        if disk.exchange(staged, path):
            return True
        path.rename(aside)
    except FileNotFoundError:
        return False
    try:
        return disk.publish(staged, path)
    except OSError:
        if _put_back(aside, path, swap.before):
            raise
        return None


def _put_back(aside: Path, path: Path, data: bytes) -> bool:
    """Move a displaced file back if its name is free. If it is in use by now, write a copy and return False."""
    with disk.unless_in_use():
        disk.publish(aside, path)
        return True
    with suppress(FileExistsError):
        disk.write_new(path, data, _mode(aside), aside.stat().st_mtime_ns)
    return False


def _merged(base: bytes, displaced: bytes, live: bytes | None) -> bytes | None:
    """Merge a late write into the live bytes. An empty file was caught half written, and deletes nothing."""
    if live is None or not displaced.strip():
        return displaced if live is None and displaced.strip() else live
    with suppress(Unreadable, UnicodeEncodeError):
        lines, form = encoding.decode(live)
        merged = diff.merge(encoding.decode(base)[0], encoding.decode(displaced)[0], lines, once=True)
        return encoding.encode(merged, form)
    base_lines, other, own = (tuple(data.decode("latin-1").split("\n")) for data in (base, displaced, live))
    return "\n".join(diff.merge(base_lines, other, own, once=True)).encode("latin-1")


def _save(batch: Path, kept: list[Kept]) -> None:
    listed = [{"name": file.name, "path": file.path, "base": file.base, "staged": file.staged} for file in kept]
    json_files.save(batch / MANIFEST, {"kept": listed})


def _load(batch: Path) -> list[Kept]:
    listed = json.loads((batch / MANIFEST).read_bytes())["kept"]
    return [Kept(name=file["name"], path=file["path"], base=file["base"], staged=file["staged"]) for file in listed]


def _text(data: bytes | None) -> str | None:
    return None if data is None else data.decode("latin-1")


def _mode(path: Path) -> int | None:
    """Return a file's permissions, which an exchange does not carry over."""
    try:
        return stat.S_IMODE(path.stat().st_mode)
    except OSError:
        return None


def _is_quiet(path: Path) -> bool:
    try:
        return abs(time.time() - path.stat().st_mtime) >= QUIET
    except FileNotFoundError:
        return True


def _nearest(path: Path) -> Path:
    return next(place for place in (path, *path.parents) if place.exists()).resolve()


def _mount(path: Path) -> str:
    """Return a path's mount point. No file can be moved across a bind mount, though the device is the same."""
    return max((point for point in _mount_points() if path.is_relative_to(point)), key=len, default="")


def _mount_points() -> Iterator[str]:
    with suppress(OSError):
        for line in Path("/proc/self/mounts").read_text(errors="replace").splitlines():
            yield line.split()[1].replace("\\040", " ")
