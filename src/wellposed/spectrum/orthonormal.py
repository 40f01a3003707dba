"""Orthonormal rows for the span of a few long ones."""

import math
from contextlib import suppress

import numpy as np

from ..backend import Array, Host, epsilon, is_foreign, namespace, threads


def _by_cholesky(rows: Host, before: Host | None, passes: int) -> tuple[Host, Host] | None:
    """Far quicker than reflections, but only for rows that are far from dependent."""
    lengths, sizes = np.vecdot(rows, rows).real ** 0.5, 1.0
    least = 1e-6 * (lengths.max() if passes == 1 else lengths)
    for _ in range(passes):
        if before is not None:
            rows = rows - (rows @ before.conj().T) @ before
        L = np.linalg.cholesky(rows @ rows.conj().T)
        sizes = sizes * L.diagonal().real
        if not (sizes > least).all():
            return None
        rows = np.linalg.inv(L) @ rows
    return rows, np.asarray(sizes)


def orthonormal(rows: Array, before: Array | None, passes: int) -> tuple[Array, Array]:
    """Rows for what each adds to those above it and to `before`, and the size of what each adds.

    One pass may leave them only roughly orthonormal, but not where the sizes fall a millionfold.
    """
    if not is_foreign(rows) and epsilon(rows) < 1e-10:
        with suppress(np.linalg.LinAlgError):
            if found := _by_cholesky(rows, before, passes):
                return found
    xp, count = namespace(rows), rows.shape[0]
    rows = rows if before is None else xp.concat([before, rows])
    with threads.for_lapack(math.prod(rows.shape)):
        left, triangle = xp.linalg.qr(rows.T)
    return left.T[-count:, :], xp.abs(xp.linalg.diagonal(triangle)[-count:])
