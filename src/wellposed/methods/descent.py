"""Descent methods, whose steps depend on the data (section 5.3 of the paper)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np
import scipy

from ..arrays import Host
from .base import Inner, Recurrence, Scale, inner_product

_SOLVED = 1e-14


def _descend(lam: Host, inner: Inner, *, conjugate: bool) -> Iterator[tuple[Host, Host, Host]]:
    """Exact line searches along gradients, or conjugate ones: Q, the step and the momentum."""
    Q, residual = np.zeros_like(lam), np.ones_like(lam)
    direction, size = residual, inner(residual, residual)
    # So low that even a direction at rounding level has been fitted.
    floor = _SOLVED**4 * size
    while (moving := size > floor).any():
        step = np.divide(size, inner(direction, lam * direction), np.zeros_like(size), where=moving)
        Q, residual = Q + step * direction, residual - step * lam * direction
        previous, size = size, inner(residual, residual)
        momentum = np.divide(size, previous, np.zeros_like(size), where=moving & conjugate)
        direction = residual + momentum * direction
        yield Q, step, momentum


@dataclass(frozen=True)
class CGLS(Recurrence):
    """Conjugate gradients on the normal equations (Hestenes and Stiefel).

    The k-th iterate fits the data best among all that k products with A* can reach. Choose it
    for least squares, or to match a count from another program.
    """

    name: ClassVar[str] = "cgls"
    adaptive: ClassVar[bool] = True
    conjugate: ClassVar[bool] = True

    def degrees(self, k: float) -> tuple[float, float]:
        return min(k, 100), k

    def polynomials(self, lam: Host, scale: Scale, inner: Inner) -> Iterator[Host]:  # noqa: ARG002
        return (Q for Q, _, _ in _descend(lam, inner, conjugate=self.conjugate))

    def nodes(self, lam: Host, k: int, scale: Scale, energy: Host) -> Host:  # noqa: ARG002
        taken = islice(_descend(lam, inner_product(lam, energy), conjugate=self.conjugate), k)
        step, momentum = np.reshape([(s.item(), m.item()) for _, s, m in taken], (-1, 2)).T
        if not len(step):
            return np.empty(0)
        # The nodes are the eigenvalues of Lanczos's matrix, which is diagonal without momentum.
        diagonal = 1 / step + np.append(0, (momentum / step)[:-1])
        return np.asarray(scipy.linalg.eigvalsh_tridiagonal(diagonal, (momentum**0.5 / step)[:-1]))


@dataclass(frozen=True)
class SteepestDescent(CGLS):
    """Landweber with the step that lowers the residual most, found anew each time."""

    name: ClassVar[str] = "steepest-descent"
    conjugate: ClassVar[bool] = False
    per_octave: ClassVar[int] = 4

    def degrees(self, k: float) -> tuple[float, float]:
        return 0, k
