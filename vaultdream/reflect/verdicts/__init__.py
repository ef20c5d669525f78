"""The model helps to prune. It selects, and never rewrites: all that is kept of an answer is a word under a hash."""

from vaultdream.reflect.task import Task
from vaultdream.reflect.verdicts import pairs, sentences

TASKS: dict[str, Task] = {"sentences": sentences.TASK, "pairs": pairs.TASK}
