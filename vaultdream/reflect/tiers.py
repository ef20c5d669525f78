"""Reflections: tier 2 from entries, and tier 3 from tier 2."""

from vaultdream.reflect.task import Task

TASKS: dict[str, Task] = {}
