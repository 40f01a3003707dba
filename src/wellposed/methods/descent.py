"""Descent methods, whose steps depend on the data (section 5.3 of the paper)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Host
from .base import Inner, Recurrence, Scale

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
