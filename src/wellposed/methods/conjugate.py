"""Conjugate gradients, whose steps depend on the data (section 5.3 of the paper)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np
import scipy

from ..backend import Host
from .base import SOLVED, Inner, Recurrence, Units, inner_product


def _descend(lam: Host, inner: Inner) -> Iterator[tuple[Host, Host, Host]]:
    """Exact line searches along conjugate gradients: Q, the step and the momentum."""
    Q, residual = np.zeros_like(lam), np.ones_like(lam)
    direction, size = residual, inner(residual, residual)
    floor = SOLVED * size
    while (moving := size > floor).any():
        step = np.divide(size, inner(direction, lam * direction), np.zeros_like(size), where=moving)
        Q, residual = Q + step * direction, residual - step * lam * direction
        previous, size = size, inner(residual, residual)
        momentum = np.divide(size, previous, np.zeros_like(size), where=moving)
        direction = residual + momentum * direction
        yield Q, step, momentum


@dataclass(frozen=True)
class CGLS(Recurrence):
    """Conjugate gradients on the normal equations (Hestenes and Stiefel).

    The k-th iterate fits the data best among all that k products with A* can reach. Choose it
    for least squares, or to match a count from another program.

    Example:
        Two steps solve a least-squares problem with two unknowns.

        >>> A, y = [[1, 0], [1, 1], [1, 2]], [1, 3, 5]
        >>> wp.solve(A, y, method=wp.CGLS(), stop=2).x
        array([1., 2.])
    """

    name: ClassVar[str] = "cgls"
    adaptive: ClassVar[bool] = True

    def degrees(self, k: float) -> tuple[float, float]:
        return min(k, 100), k

    def polynomials(self, lam: Host, scale: Units, inner: Inner) -> Iterator[Host]:  # noqa: ARG002
        return (Q for Q, _, _ in _descend(lam, inner))

    def nodes(self, lam: Host, k: int, scale: Units, energy: Host) -> Host:  # noqa: ARG002
        taken = islice(_descend(lam, inner_product(lam, energy)), k)
        step, momentum = np.reshape([(s.item(), m.item()) for _, s, m in taken], (-1, 2)).T
        if not len(step):
            return np.empty(0)
        # The nodes are the eigenvalues of Lanczos's matrix.
        diagonal = 1 / step + np.append(0, (momentum / step)[:-1])
        return np.asarray(scipy.linalg.eigvalsh_tridiagonal(diagonal, (momentum**0.5 / step)[:-1]))
