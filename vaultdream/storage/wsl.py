"""Windows as Linux sees it under WSL: its folders, and its drives."""

import os
import subprocess
from pathlib import Path

from vaultdream.storage import disk, listing

MOUNTS = "/proc/self/mounts"
DRIVE_TYPES = ("9p", "drvfs", "virtiofs")
SECONDS = 20


def app_data() -> Path | None:
    """Return the Windows user's folder of settings, or None outside WSL."""
    shell = linux_path(r"C:\Windows\System32\cmd.exe") if os.environ.get("WSL_DISTRO_NAME") else None
    if not shell:
        return None
    # Without /u the answer comes in the console's code page, which lacks most letters of the world.
    line = _output(str(shell), "/d", "/u", "/c", "set", "APPDATA").decode("utf-16-le", "replace").partition("\r")[0]
    return linux_path(line.removeprefix("APPDATA=")) if line.startswith("APPDATA=") else None


def linux_path(windows_path: str) -> Path | None:
    """Return None for a path that Linux cannot reach, such as one on a drive that is not mounted."""
    path = os.fsdecode(_output("wslpath", "-u", windows_path)).rstrip("\n")
    return Path(path) if path else None


def is_on_windows_drive(folder: Path) -> bool:
    """Whether the host keeps the folder. Linux then hears nothing of what the host's programs change in it."""
    try:
        rows = [os.fsdecode(line).split(" ") for line in disk.contents(MOUNTS).splitlines()]
    except OSError:
        return False
    types = {Path(point.replace("\\040", " ")): kind for _, point, kind, *_ in rows}
    real = listing.real(folder)
    return next((types[place] for place in (real, *real.parents) if place in types), "") in DRIVE_TYPES


def _output(*command: str) -> bytes:
    try:
        return subprocess.check_output(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=SECONDS)
    except (OSError, ValueError, subprocess.SubprocessError):
        return b""
