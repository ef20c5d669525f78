"""Claude Code as the model. It gets the batch and nothing else: no tools, hooks, memory, instructions or files."""

import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from vaultdream.model import Settings
from vaultdream.reflect.runners import process
from vaultdream.reflect.runners.asking import Failed, Reply, Request, quoted, unset

FLAGS = (
    *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
    *("--no-session-persistence", "--output-format", "json"),
)
INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Claude:
    def __init__(self, settings: Settings) -> None:
        # A service has a short PATH, which lacks the folder that the installer uses.
        program = shutil.which("claude") or shutil.which("claude", path=Path.home() / ".local" / "bin")
        if not program:
            raise unset("runner", "`claude` is not on the PATH. Install Claude Code, or choose another runner")
        self.name, self._command = "Claude Code", [program, *FLAGS]
        if model := settings.runner_model:
            self.name += f" ({model})"
            self._command.append(f"--model={model}")

    def ask(self, request: Request, seconds: float) -> Reply:
        command = [*self._command, "--system-prompt", request.system, "--json-schema", json.dumps(request.schema)]
        with TemporaryDirectory(prefix="vaultdream-", ignore_cleanup_errors=True) as empty:
            done = process.run(command, without_mentions(request.message), seconds, Path(empty), environment())
        result = _result(done.out)
        if done.code or not result or result.get("is_error"):
            cause = quoted(str(result.get("result") or result.get("errors") or done.error or done.out))
            raise Failed(
                f"Claude Code failed ({cause or f'code {done.code}'}). "
                "Check that `claude` is logged in and up to date, and runner_model if you set it."
            )
        answer, usage = result.get("structured_output"), result.get("usage")
        return Reply(
            str(result.get("result") or "") if answer is None else json.dumps(answer, ensure_ascii=False),
            (sum(usage.get(key) or 0 for key in INPUT), usage.get("output_tokens") or 0) if usage else None,
        )


# The client sends along any file that a prompt names as `@path`, even with no tools. Each of these two stops that.
def without_mentions(message: str) -> str:
    return message.replace("@", "\\u0040")


def environment() -> dict[str, str]:
    # With CLAUDECODE, which a hook inherits, the client takes itself for a session inside a session.
    inherited = {name: value for name, value in os.environ.items() if name != "CLAUDECODE"}
    return inherited | {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}


def _result(out: str) -> dict[str, Any]:
    """With the `verbose` setting, it is the last of a list."""
    try:
        printed = json.loads(out)
    except ValueError:
        return {}
    last = printed[-1] if isinstance(printed, list) and printed else printed
    return last if isinstance(last, dict) else {}
