"""What a hook does inside the agent's session: leave a request, and see that a worker will find it.

A worker looks for requests again after it lets go of its lock. So a hook that finds the lock held can leave, and its
request is still served, however many hooks fire meanwhile.
"""

import json
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress

from vaultdream import settings
from vaultdream.storage.background import Background
from vaultdream.storage.lock import is_held

CAPTURE, DUE = "capture", "due-"  # The second is followed by the id of the session that asks.
BETWEEN_TASKS = ("SessionStart", "SessionEnd")


def run(arguments: Iterable[str]) -> None:
    """Handle the event on standard input. Nothing that goes wrong here may reach the agent's session.

    An argument such as `VAULTDREAM_HOME=path` sets that variable, for a hook that no shell starts.
    """
    variables = (argument.partition("=") for argument in arguments)
    os.environ.update({name: value for name, _, value in variables if name in settings.FOLDER_VARIABLES})
    if "VAULTDREAM_CHILD" not in os.environ:  # It marks a session that vaultdream itself started.
        with suppress(Exception):
            fire(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())


def fire(event: bytes) -> None:
    state = settings.state_folder()
    if not (state / "projects.json").exists():
        return
    files = Background(state)
    files.ask(request(event))
    if not is_held(files.worker):
        from vaultdream.storage.processes import start_worker  # It is slow to import, and seldom needed.

        start_worker(files)


def request(event: bytes) -> str:
    """Return the request that an event makes. One that is unknown or unreadable only asks for a capture."""
    try:
        fields = json.loads(event)
        # A session also starts anew after a compaction, in the middle of the agent's work.
        if fields["hook_event_name"] in BETWEEN_TASKS and fields.get("source") != "compact":
            return DUE + re.sub(r"[^A-Za-z0-9_-]", "", str(fields.get("session_id", "")))[:64]
    except (ValueError, KeyError, TypeError):
        pass
    return CAPTURE
