"""Start the worker: the short-lived process in which the hooks' and the watcher's cycles run."""

import subprocess

from vaultdream.storage.background import Background
from vaultdream.storage.detaching import detach


def start_worker(files: Background, *arguments: str, output: int | None = None) -> "subprocess.Popen[bytes]":
    return detach(files, "vaultdream.background.worker", *arguments, output=output)
