"""Run a program with no shell. A time-out or Ctrl-C ends it and its children, and nothing else."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultdream.markdown import encoding
from vaultdream.reflect.runners.messages import Failed, too_slow


class Finished(NamedTuple):
    code: int
    out: str
    error: str


def run(command: Sequence[str], stdin: str, seconds: float, folder: Path, environment: Mapping[str, str]) -> Finished:
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            # If the program is an agent with our hooks, they must not start another run.
            env={**environment, "VAULTDREAM_CHILD": "1"},
            start_new_session=True,
        )
    except OSError as error:
        raise Failed(f"{command[0]} cannot be started: {error.strerror}. Nothing was sent.") from None
    with process:
        try:
            out, said = process.communicate(stdin.encode(errors="replace"), timeout=seconds)
        except subprocess.TimeoutExpired:
            raise too_slow(command[0], seconds) from None
        finally:
            if process.returncode is None:  # Not waited for yet, so the id is still its own.
                _end(process.pid)
    return Finished(process.returncode, encoding.as_text(out), encoding.as_text(said))


def _end(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
