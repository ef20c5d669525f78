"""Any program as the model: a checkout on its stdin, the answer on its stdout."""

import json
import os
import shutil
from os.path import expanduser

from vaultdream.model import Settings
from vaultdream.reflect.runners import process
from vaultdream.reflect.runners.messages import Failed, Reply, Request, quoted, tokens_used, unset
from vaultdream.settings import config_folder


class Command:
    def __init__(self, settings: Settings) -> None:
        if not settings.runner_command:
            raise unset("runner_command", 'it must name a program, as in ["llm", "-m", "my-model"]')
        self.name = settings.runner_command[0]
        # The settings' folder, so that a relative path means the same in the background as in a terminal.
        self._folder = config_folder()
        program, *self._arguments = map(expanduser, settings.runner_command)
        found = shutil.which(program) if not any(slash in program for slash in "/\\") else None
        self._program = found or str(self._folder / program)
        if not shutil.which(self._program):
            raise unset("runner_command", f'"{self.name}" is no program. Each argument is an item of its own')

    def ask(self, request: Request, seconds: float) -> Reply:
        given = request.batch | ({"refused": request.refused} if request.refused else {})
        stdin = json.dumps(given, ensure_ascii=False) + "\n"
        done = process.run([self._program, *self._arguments], stdin, seconds, self._folder, os.environ)
        if done.code:
            last_words = quoted("\n".join((done.error or done.out).strip().split("\n")[-3:])) or "no message"
            raise Failed(f"{self.name} ended with code {done.code} ({last_words}). Check runner_command.")
        return _reply(done.out)


def _reply(printed: str) -> Reply:
    """A program can report its tokens in a `usage` key, which is no part of the answer."""
    try:
        answer = json.loads(printed)
    except (ValueError, RecursionError):
        return Reply(printed)
    if not isinstance(answer, dict) or "usage" not in answer:
        return Reply(printed)
    tokens = tokens_used(answer.pop("usage"))
    return Reply(json.dumps(answer, ensure_ascii=False), tokens)
