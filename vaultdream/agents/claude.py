"""Where Claude Code keeps its files."""

import os
import re
from pathlib import Path

SLUG_LENGTH = 200


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute()


def slug(path: str) -> str:
    """The name of a project's folder. It is lossy, so a path is never worked out from it."""
    data = path.encode("utf-16-le", "surrogatepass")
    units = memoryview(data).cast("H")
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= SLUG_LENGTH:
        return name
    # JavaScript's usual string hash, in base 36.
    number = sum(unit * pow(31, power, 2**32) for power, unit in enumerate(reversed(units))) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number or not digits:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:SLUG_LENGTH]}-{digits}"
