"""Operators built from other operators."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import checks
from ..arrays import Array, conj, dtype_of, flat, like, namespace, to_host
from .base import Diagonalised, Operator


class Product(Operator):
    """`left` applied after `right`."""

    def __init__(self, left: Operator, right: Operator) -> None:
        self.left, self.right = left, right
        self.domain, self.codomain = right.domain, left.codomain
        self.dtype = np.result_type(left.dtype, right.dtype)
        self.dense = left.dense and right.dense

    def forward(self, x: Array) -> Array:
        return self.left.forward(self.right.forward(x))

    def adjoint(self, y: Array) -> Array:
        return self.right.adjoint(self.left.adjoint(y))


class Diagonal(Operator):
    """Multiplication of each entry by its own factor."""

    dense = True

    def __init__(self, factors: Any) -> None:
        self.factors = factors = to_host(checks.finite(factors, "factors"))
        self.domain = self.codomain = tuple(factors.shape)
        self.dtype = np.dtype("complex64" if dtype_of(factors).kind == "c" else "float32")

    def forward(self, x: Array) -> Array:
        return x * like(self.factors, x)

    def adjoint(self, y: Array) -> Array:
        return y * conj(like(self.factors, y))

    def diagonalise(self, beside: Array) -> Diagonalised:
        xp = namespace(beside)
        return Diagonalised(
            like(self.factors.ravel(), beside), flat, lambda c: xp.reshape(c, (-1, *self.domain))
        )
