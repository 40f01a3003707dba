"""`wellposed solve`."""

from pathlib import Path
from typing import Annotated

import typer

from wellposed.cli.options import Method, Noise, Output, Stop, keywords


def solve(
    matrix: Annotated[Path, typer.Argument(metavar="MATRIX", help="A, dense or sparse.")],
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="y: one data set, or a column each.")
    ],
    output: Output,
    method: Method = None,
    stop: Stop = None,
    noise: Noise = None,
) -> None:
    """Recover x from y = A x + noise, given A and y.

    Example: wellposed solve A.mtx y.txt -o x.txt
    """
    import wellposed as wp
    from wellposed import files

    A, y = files.read(matrix, sparse=True), files.read(data)
    # x is not in y's units, so integer data never make the answer an integer.
    files.check_target(output, (matrix, data), float)
    fit = wp.solve(A, y, **keywords(stop, method=method, noise=noise))
    typer.echo(fit)
    typer.echo(files.write(output, fit.x, float))
