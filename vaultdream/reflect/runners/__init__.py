"""The ways to reach the user's own model. Nothing is sent unless the settings name one."""

from collections.abc import Callable

from vaultdream.errors import VaultdreamError
from vaultdream.model import Settings
from vaultdream.reflect.runners.claude import Claude
from vaultdream.reflect.runners.command import Command
from vaultdream.reflect.runners.messages import Runner
from vaultdream.reflect.runners.openai import OpenAI
from vaultdream.settings import FILE, config_folder

RUNNERS: dict[str, Callable[[Settings], Runner]] = {"claude": Claude, "openai": OpenAI, "command": Command}


def chosen(settings: Settings) -> Runner:
    if not settings.runner:
        raise VaultdreamError(
            f"No model is set up, so nothing was sent. Add one of these to {config_folder() / FILE}:\n"
            '  runner = "claude"    for Claude Code\n'
            '  runner = "openai"    with runner_url and runner_model, for Ollama, llama.cpp and the like\n'
            '  runner = "command"   with runner_command, for any program\n'
            "Or let any agent answer: `vaultdream reflect checkout`, then `vaultdream reflect commit`."
        )
    return RUNNERS[settings.runner](settings)
