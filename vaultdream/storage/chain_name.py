"""Which chain of a shared project this machine writes. With this, a memory folder that has moved keeps its chain."""

from pathlib import Path

from vaultdream.storage import disk

FILE = "chain"


def load(state_folder: Path) -> str:
    """Return the chain's name, which is empty on a machine that has not joined the project."""
    return (disk.read(state_folder / FILE) or b"").decode(errors="replace").strip()


def save(state_folder: Path, chain: str) -> None:
    disk.write_private(state_folder / FILE, chain.encode())
