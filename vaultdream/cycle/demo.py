"""Sync a copy of the sample, with settings and state of its own."""

from datetime import datetime
from pathlib import Path

from vaultdream import settings
from vaultdream.assets import bundled
from vaultdream.cycle.project import Project
from vaultdream.errors import VaultdreamError, disk_errors
from vaultdream.model import Progress
from vaultdream.storage import disk
from vaultdream.storage.state import Target

PROJECT = "shop"
# The sample's story ends the day before, and its dates only make sense from here.
NOW = datetime.fromisoformat("2026-06-25T09:00:00")
WRITTEN = datetime.fromisoformat("2026-06-24T18:00:00")
# The local models lie outside the demo's folder, and the demo gives the same result with or without them.
SETTINGS = b"semantic = false\n"


def prepare(folder: Path | None, progress: Progress) -> Project:
    names = (Path("vaultdream-demo" if number == 1 else f"vaultdream-demo-{number}") for number in range(1, 1000))
    root = (folder or next(name for name in names if not name.exists())).absolute()
    sample = bundled("sample_vault")
    with disk_errors():
        if root.exists() and (not root.is_dir() or any(root.iterdir())):
            raise VaultdreamError(f"{root} is not an empty folder. Nothing was changed. Name a new one.")
        for source in sorted(path for path in sample.rglob("*") if path.is_file()):
            copy = root / source.relative_to(sample)
            disk.make_folder(copy.parent)
            disk.write_new(copy, source.read_bytes(), mtime_ns=int(WRITTEN.timestamp()) * 10**9)
        disk.write_private(root / "state" / settings.FILE, SETTINGS)
    return Project(
        Target(PROJECT, root / "vault", root / "memory"), progress, home=root / "state", now=NOW.astimezone()
    )
