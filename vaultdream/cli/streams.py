"""Make the standard streams behave alike on every system."""

import errno
import io
import sys
from typing import Any, TextIO


class Pipe(io.FileIO):
    """A pipe or a file. Windows reports a write to a closed pipe as an invalid argument, and Click knows only EPIPE."""

    is_broken = False

    def write(self, data: Any) -> int:
        if self.is_broken:  # Python flushes once more as it exits, and would report the error again.
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):
                raise
            self.is_broken = True
            raise BrokenPipeError(errno.EPIPE, "the reader has closed the pipe") from error


def prepare() -> None:
    """Write UTF-8 with LF to all but a terminal, and let no character stop the output."""
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)


def _prepared(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if stream.isatty():
        stream.reconfigure(errors="backslashreplace")
        return stream
    buffer = io.BufferedWriter(Pipe(stream.fileno(), "w", closefd=False))
    is_prompt = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(buffer, "utf-8", "backslashreplace", newline="\n", line_buffering=is_prompt)
