"""Claude Code as the model. It gets the batch and nothing else: no tools, hooks, memory, instructions or files."""

import json
import os
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from vaultdream.model import Settings
from vaultdream.reflect.runners import process
from vaultdream.reflect.runners.messages import (
    NO_QUOTA,
    Failed,
    Reply,
    Request,
    out_of_quota,
    quoted,
    tokens_used,
    unset,
)

FLAGS = (
    *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
    *("--no-session-persistence", "--output-format", "json"),
)
# On Windows npm installs `claude.cmd`, and cmd.exe cuts arguments at a newline and acts on these characters in them.
SYSTEM_PROMPT, SPECIAL_TO_CMD = "system-prompt.txt", re.compile(r"[%!^&|<>()]")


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
        command = [*self._command, "--system-prompt-file", SYSTEM_PROMPT, "--json-schema", _argument(request.schema)]
        with TemporaryDirectory(prefix="vaultdream-", ignore_cleanup_errors=True) as folder:
            Path(folder, SYSTEM_PROMPT).write_bytes(request.system.encode(errors="replace"))
            done = process.run(command, without_mentions(request.message), seconds, Path(folder), environment())
        result = _result(done.out)
        if done.code or not result or result.get("is_error"):
            cause = quoted(str(result.get("result") or result.get("errors") or done.error or done.out))
            raise self._failure(result, cause or f"code {done.code}")
        answer = result.get("structured_output")
        text = str(result.get("result") or "") if answer is None else json.dumps(answer, ensure_ascii=False)
        return Reply(text, tokens_used(result.get("usage")))

    def _failure(self, result: dict[str, Any], cause: str) -> Failed:
        tokens = tokens_used(result.get("usage"))
        # The client waits out a short rate limit by itself, so a 429 that it reports is a lasting one.
        if result.get("api_error_status") in (402, 429) or NO_QUOTA.search(cause):
            return out_of_quota(self.name, cause, tokens)
        if result.get("terminal_reason") == "prompt_too_long":
            advice = "The prompt does not fit the model. Set runner_model to one with a larger context"
        elif result.get("api_error") == "max_output_tokens":
            advice = "The answer was cut off. Set runner_model to a model with room for a longer one"
        else:
            advice = "Check that `claude` is logged in and up to date, and runner_model if you set it"
        return Failed(f"Claude Code failed ({cause}). {advice}.", tokens)


# The client sends along any file that a prompt names as `@path`, even with no tools. Each of these two stops that.
def without_mentions(message: str) -> str:
    return message.replace("@", "\\u0040")


def environment() -> dict[str, str]:
    # With CLAUDECODE, which a hook inherits, the client takes itself for a session inside a session.
    inherited = {name: value for name, value in os.environ.items() if name != "CLAUDECODE"}
    return inherited | {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}


def _argument(value: object) -> str:
    """Return JSON that cmd.exe passes on as it is. Such characters stand only in strings, where they can be escaped."""
    return SPECIAL_TO_CMD.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, separators=(",", ":")))


def _result(out: str) -> dict[str, Any]:
    """With the `verbose` setting, it is the last of a list."""
    try:
        printed = json.loads(out)
    except ValueError:
        return {}
    last = printed[-1] if isinstance(printed, list) and printed else printed
    return last if isinstance(last, dict) else {}
