"""Report bad input as one line and an exit code."""

from collections.abc import Callable
from enum import IntEnum
from functools import wraps
from typing import Any

import typer

EXPECTED = (ValueError, OSError, MemoryError)
"""What bad input raises. Anything else is a bug, and keeps its traceback."""


class Code(IntEnum):
    """The exit codes. Typer itself gives 2, for a command line that it cannot parse."""

    DONE = 0
    BAD_INPUT = 1
    TOO_LARGE = 3
    SOME_FAILED = 4
    CUT_SHORT = 5


def explained(error: Exception) -> tuple[str, Code]:
    """An error as one line, and its code."""
    line = " ".join(str(error).split())
    if isinstance(error, MemoryError):
        return f"Not enough memory. {line}".strip(), Code.TOO_LARGE
    return line, Code.BAD_INPUT


def one_line_errors(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command so that bad input ends it with one line."""

    @wraps(command)
    def guarded(**arguments: Any) -> None:
        try:
            command(**arguments)
        except EXPECTED as error:
            line, code = explained(error)
            typer.echo(f"Error: {line}", err=True)
            raise typer.Exit(code) from error

    return guarded
