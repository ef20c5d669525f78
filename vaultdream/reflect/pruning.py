"""The model helps to prune. It selects, and never rewrites."""

from vaultdream.reflect.task import Task

TASKS: dict[str, Task] = {}
