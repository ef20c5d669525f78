"""Spell a command for the user to copy: for PowerShell on Windows, and elsewhere for a POSIX shell."""

import re
import shlex
import sys
from collections.abc import Iterable

IS_POWERSHELL = sys.platform == "win32"
# PowerShell would take a bare word such as 1e3 for a number.
BARE = re.compile(r"-[\w-]*|[A-Za-z_./\\][\w./\\:-]*", re.ASCII)
QUOTES = re.compile("['‘’‚‛]")  # PowerShell takes each of these for a single quote.


def quote(word: str) -> str:
    if not IS_POWERSHELL:
        return shlex.quote(word)
    return word if BARE.fullmatch(word) else _literal(word)


def join(words: Iterable[str]) -> str:
    line = " ".join(map(quote, words))
    return f"& {line}" if IS_POWERSHELL and line.startswith("'") else line


def with_variable(name: str, value: str, command: str) -> str:
    """Return a line that sets a variable for one command, and for none after it."""
    if IS_POWERSHELL:
        return f"$old = $env:{name}; $env:{name} = {_literal(value)}; {command}; $env:{name} = $old"
    return f"{name}={shlex.quote(value)} {command}"


def _literal(text: str) -> str:
    return "'" + QUOTES.sub(r"\g<0>\g<0>", text) + "'"
