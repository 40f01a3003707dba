"""Report bad input as one line and an exit code."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import typer


def one_line_errors(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command so that bad input ends it with code 1. A bug keeps its traceback."""

    @wraps(command)
    def guarded(**arguments: Any) -> None:
        try:
            command(**arguments)
        except (ValueError, MemoryError) as error:
            typer.echo(f"Error: {' '.join(str(error).split()) or 'out of memory'}", err=True)
            raise typer.Exit(1) from error

    return guarded
