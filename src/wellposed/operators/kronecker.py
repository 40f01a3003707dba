"""Operators that act on each axis separately."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..backend import Array, Host, like, namespace, to_host
from ..backend.batches import flat
from .base import Diagonalised, Operator
from .matrix import Matrix


def _along_axes(products: Sequence[Callable[[Array], Array]], x: Array) -> Array:
    """Apply one product to each of a batch's axes after the first."""
    xp = namespace(x)
    for product in reversed(products):
        result = product(xp.reshape(x, (-1, x.shape[-1])))
        x = xp.moveaxis(xp.reshape(result, (*x.shape[:-1], -1)), -1, 1)
    return x


class Kronecker(Operator):
    """The Kronecker product of dense matrices, which is never formed.

    `Kronecker(A, B) @ X` is `A @ X @ B.T`. Its SVD comes from those of the factors.

    Args:
        *factors: One matrix for each axis of the unknowns, in order.

    Example:
        >>> rng = np.random.default_rng(0)
        >>> A, B, X = rng.random((5, 2)), rng.random((4, 3)), rng.random((2, 3))
        >>> np.allclose(wp.operators.Kronecker(A, B) @ X, A @ X @ B.T)
        True
    """

    def __init__(self, *factors: Any) -> None:
        if not factors:
            raise ValueError("Kronecker needs a matrix for each axis, but was given none.")
        self.factors = [f if isinstance(f, Matrix) else Matrix(f, "A factor") for f in factors]
        self.codomain, self.domain = zip(*(f.shape for f in self.factors), strict=True)
        self.dtype = np.result_type(*(f.dtype for f in self.factors))

    def forward(self, x: Array) -> Array:
        return _along_axes([f.forward for f in self.factors], x)

    def adjoint(self, y: Array) -> Array:
        return _along_axes([f.adjoint for f in self.factors], y)

    @functools.cached_property
    def _svd(self) -> tuple[Kronecker, Host, Kronecker]:
        hosts = (to_host(f.entries).astype(np.result_type(f.dtype, float)) for f in self.factors)
        U, s, Vt = zip(*(np.linalg.svd(A, full_matrices=False) for A in hosts), strict=True)
        return Kronecker(*U), functools.reduce(np.kron, s), Kronecker(*Vt)

    def diagonalise(self, beside: Array) -> Diagonalised:
        xp, (U, s, Vt) = namespace(beside), self._svd
        return Diagonalised(
            like(s, beside),
            lambda y: flat(U.adjoint(y)),
            lambda c: Vt.adjoint(xp.reshape(c, (-1, *Vt.codomain))),
        )
