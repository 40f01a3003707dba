"""`wellposed solve`."""

from typing import Annotated

import numpy as np
import scipy
from typer import Argument, Option

from wellposed.cli.job import Job
from wellposed.cli.sources import Sources
from wellposed.tasks.solve import TASK


def solve(
    matrix: Annotated[str, Argument(metavar="MATRIX", help="A, dense or sparse.")],
    data: Annotated[Sources, Argument(metavar="DATA", help="y: one data set, or a column each.")],
    intercept: Annotated[
        bool, Option("--intercept", help="Put a column of ones before the matrix.")
    ] = False,
) -> Job:
    """Recover x from y = A x + noise, given A and y.

    Example: wellposed solve A.mtx y.txt -o x.txt
    """
    A, y = data.load("matrix", matrix, sparse=True), data.load("data")
    A = A[:, None] if A.ndim == 1 else A
    if intercept:
        stack = scipy.sparse.hstack if scipy.sparse.issparse(A) else np.hstack
        A = stack([np.ones((A.shape[0], 1)), A])
    columns = y.ndim == 2 and len(y) == A.shape[0]
    unknowns = A.shape[-1] * y.size / max(A.shape[0], 1)
    return Job(TASK, (A, y), {"batch_axis": 1 if columns else None}, y, unknowns)
