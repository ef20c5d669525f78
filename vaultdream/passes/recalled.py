"""A story that the agent still looks up stays."""

from vaultdream.passes.memory import Memory
from vaultdream.text.note import Note


def stays(memory: Memory, note: Note, start: int, end: int) -> bool:
    return False
