"""Make the standard streams behave alike on every system."""

import errno
import io
import sys
from typing import Any, TextIO


class Pipe(io.FileIO):
    """A pipe or a file. Windows reports a write to a closed pipe as an invalid argument, and Click knows only EPIPE."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, "the reader has closed the pipe") from error
            raise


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
