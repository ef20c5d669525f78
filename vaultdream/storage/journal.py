"""A second copy of each recent cycle's section of the record, for when the vault loses or garbles one."""

import os
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from pathlib import Path

from vaultdream.storage import disk


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, day: date, number: int, cycle: str, pieces: Iterable[bytes]) -> None:
        parts = ((b"\n" if at else b"") + piece.strip(b"\n") + b"\n" for at, piece in enumerate(pieces))
        disk.write_private(self.folder / f"{day}_{number:06}_{cycle}.md", parts)

    def files(self) -> dict[str, str]:
        """Return the names of the journal's files by cycle id, oldest first."""
        names = sorted(os.listdir(self.folder)) if self.folder.is_dir() else []  # noqa: PTH208
        return {name[:-3].rpartition("_")[2]: name for name in names if name.endswith(".md") and name.count("_") == 2}

    def read(self, cycle: str) -> str:
        return (self.folder / self.files()[cycle]).read_text(encoding="utf-8", errors="replace")

    def rewrite(self, change: Callable[[str], str]) -> None:
        for staged in self.folder.glob("*.new"):
            staged.unlink()
        for path in (self.folder / name for name in self.files().values()):
            text = path.read_text(encoding="utf-8", errors="replace")
            if (new := change(text)) != text:
                disk.write_private(path, new.encode())

    def expire(self, today: date, days: int) -> None:
        oldest = str(today - timedelta(days=days))
        for name in self.files().values():
            if name < oldest:
                (self.folder / name).unlink()

    def set_aside(self, today: date) -> None:
        """Keep the copies, but stop expecting their cycles in the vault."""
        names = (self.folder.with_name(f"journal-until-{today}-{number}") for number in range(1, 1000))
        disk.move_aside(self.folder, next(name for name in names if not name.exists()))
