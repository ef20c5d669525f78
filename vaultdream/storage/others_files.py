"""Change a file of another program, such as the agent's settings, and keep a backup."""

import stat
from datetime import datetime
from itertools import count
from pathlib import Path

from vaultdream.storage import disk

BACKUP = ".before-vaultdream-"


def back_up(path: Path, data: bytes, now: datetime) -> Path:
    """Keep a copy beside a file, private since it may hold keys. The same bytes are not kept twice."""
    for earlier in sorted(path.parent.iterdir()):
        if earlier.name.startswith(path.name + BACKUP) and disk.read(earlier) == data:
            return earlier
    names = (path.with_name(f"{path.name}{BACKUP}{now:%Y%m%d}-{number}") for number in count(1))
    backup = next(name for name in names if not name.exists())
    disk.write_new(backup, data, 0o600)
    return backup


def replace(path: Path, before: bytes | None, after: bytes | None) -> bool:
    """Replace a file if it still holds `before`, and return whether it did.

    None stands for no file. A link stays a link, and permissions stay.
    """
    real = path.resolve()
    if after is None:
        if is_unchanged := disk.read(real) == before:
            path.unlink(missing_ok=True)
        return is_unchanged
    disk.make_folder(real.parent)
    staged = real.with_name(f".{real.name}.vaultdream-new")
    staged.unlink(missing_ok=True)
    try:
        disk.write_new(staged, after, stat.S_IMODE(real.stat().st_mode) if real.exists() else 0o600)
        if before is None:
            return disk.patiently(lambda: disk.publish(staged, real))
        if disk.read(real) != before:
            return False
        disk.patiently(lambda: staged.replace(real))
        disk.sync_folder(real.parent)
        return True
    finally:
        staged.unlink(missing_ok=True)
