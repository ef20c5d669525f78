"""Every layout, listed once. The first that recognises a folder is used, so the plain one comes last."""

from vaultdream.notes.layouts import claude, openclaw
from vaultdream.notes.layouts.layout import Layout

LAYOUTS: tuple[Layout, ...] = (
    openclaw.LAYOUT,
    claude.LAYOUT,
)
PLAIN = claude.LAYOUT


def stored_as(key: str) -> Layout | None:
    """Return the layout that the record names."""
    return next((layout for layout in LAYOUTS if layout.key == key), None)
