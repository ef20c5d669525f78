"""Start a part of vaultdream in a process that outlives its caller, and writes to the background's log."""

import os
import subprocess
import sys
from pathlib import Path

from vaultdream.storage.background import Background

FOLDERS = ("VAULTDREAM_HOME", "CLAUDE_CONFIG_DIR")
WINDOWS_APART = 0x08000200  # CREATE_NO_WINDOW and CREATE_NEW_PROCESS_GROUP


def detach(files: Background, module: str, *arguments: str, output: int | None = None) -> "subprocess.Popen[bytes]":
    """Run a module in a process group of its own, so that neither Ctrl-C nor the agent's end cuts it short."""
    folders = {name: str(Path(os.environ[name]).expanduser().absolute()) for name in FOLDERS if os.environ.get(name)}
    with files.open_log() as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output or log,
            stderr=log,
            cwd=files.folder,  # The agent's own may be a worktree that is about to go.
            env=os.environ | folders,
            start_new_session=True,
            creationflags=WINDOWS_APART if sys.platform == "win32" else 0,
        )


def start_worker(files: Background, *arguments: str, output: int | None = None) -> "subprocess.Popen[bytes]":
    """Start the short-lived process in which the cycles of the hooks and the watcher run."""
    return detach(files, "vaultdream.background.worker", *arguments, output=output)
