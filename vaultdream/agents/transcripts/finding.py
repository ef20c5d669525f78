"""Which transcripts belong to a memory folder. This only lists files, so it is quick enough for every hook."""

from pathlib import Path


def sessions(memory: Path) -> list[Path]:
    """One file for each session that works with this memory folder."""
    return sorted(memory.parent.glob("*.jsonl")) if memory.name == "memory" else []
