"""Who owns a project's record: this machine and this memory folder."""

import ctypes
import platform
import sys
from contextlib import suppress
from pathlib import Path

from vaultdream.language.words import digest


def owner(memory: Path) -> str:
    return "m" + digest(machine(), str(memory.resolve()))


def machine() -> str:
    """An id that outlives vaultdream's own state. The host name is the last resort: it can change with the network."""
    with suppress(OSError, AttributeError):
        if sys.platform == "win32":
            import winreg

            with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, r"SOFTWARE\Microsoft\Cryptography") as key:
                return str(winreg.QueryValueEx(key, "MachineGuid")[0])
        elif sys.platform == "darwin":
            found, wait = ctypes.create_string_buffer(16), (ctypes.c_long * 2)(5, 0)
            if ctypes.CDLL(None).gethostuuid(found, wait) == 0:
                return found.raw.hex()
        elif text := Path("/etc/machine-id").read_text().strip():
            return text
    return platform.node()
