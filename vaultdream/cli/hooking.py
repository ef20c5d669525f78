"""`hook`, which the agent runs. It never fails a session, and prints nothing into it."""

import os
import sys
from contextlib import suppress

import click


@click.command(
    hidden=True,
    context_settings={"ignore_unknown_options": True, "allow_extra_args": True},
    epilog="""Example: echo '{"hook_event_name": "Stop"}' | vaultdream hook""",
)
def hook() -> None:
    """Take a Claude Code hook event on stdin, and sync in the background."""
    if "VAULTDREAM_CHILD" in os.environ:  # The session is one that vaultdream itself started.
        return
    with suppress(Exception):
        from vaultdream.background.hook import fire

        fire(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
