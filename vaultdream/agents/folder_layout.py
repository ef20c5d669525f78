"""Find out which agent's layout a folder on disk has."""

from pathlib import Path
from typing import NamedTuple

from vaultdream.notes.layouts.layout import Layout
from vaultdream.notes.layouts.registry import LAYOUTS

START = 25_000  # Characters.


def of(root: Path) -> Layout:
    return next(layout for layout in LAYOUTS if layout.recognises(_Folder(root)))


def usual_places() -> list[Path]:
    """Return the folders at the places where the layouts' agents keep their memory."""
    return [folder for layout in LAYOUTS for place in layout.places for folder in sorted(Path.home().glob(place))]


class _Folder(NamedTuple):
    root: Path

    @property
    def parts(self) -> tuple[str, ...]:
        return self.root.parts

    def names(self, inner: str = "") -> set[str]:
        try:
            return {path.name for path in (self.root / inner).iterdir()}
        except OSError:
            return set()

    def start_of(self, name: str) -> str:
        try:
            with (self.root / name).open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(START)
        except OSError:
            return ""
