"""Operators built from other operators."""

from typing import Any

import numpy as np
import scipy

from ..backend import Array, Shape, checks, conj, dtype_of, is_foreign, like, namespace, to_host
from ..backend.batches import flat
from .base import Diagonalised, Finish, Operator, unchanged


class Product(Operator):
    """`left` applied after `right`.

    Args:
        left: The `Operator` that is applied second. Its domain must be the codomain of `right`.
        right: The `Operator` that is applied first.

    Example:
        >>> total, gains = wp.operators.Matrix([[1.0, 1.0]]), wp.operators.Diagonal([1.0, 10.0])
        >>> wp.operators.Product(total, gains) @ [2.0, 3.0]
        array([32.])
    """

    def __init__(self, left: Operator, right: Operator) -> None:
        self.left, self.right = left, right
        self.domain, self.codomain = right.domain, left.codomain
        self.dtype = np.result_type(left.dtype, right.dtype)
        self.dense = left.dense and right.dense
        if isinstance(left, Diagonal) and right.gram:
            self.gram = self._weighted_gram

    def _weighted_gram(self, y: Array, finish: Finish) -> Array:
        assert self.right.gram is not None
        return finish(self.left.forward(self.right.gram(self.left.adjoint(y), unchanged)), ...)

    def leading_direction(self, beside: Array) -> Array:
        return self.right.leading_direction(beside)

    def forward(self, x: Array) -> Array:
        return self.left.forward(self.right.forward(x))

    def adjoint(self, y: Array) -> Array:
        return self.right.adjoint(self.left.adjoint(y))


class Diagonal(Operator):
    """Multiplication of each entry by its own factor.

    Args:
        factors: Real or complex. Their shape is that of the unknowns and of the data.

    Example:
        >>> wp.operators.Diagonal([1.0, 0.5, 0.25]) @ [8.0, 8.0, 8.0]
        array([8., 4., 2.])
    """

    dense = True

    def __init__(self, factors: Any) -> None:
        self.factors = factors = to_host(checks.finite(factors, "factors"))
        self.domain = self.codomain = tuple(factors.shape)
        self.dtype = np.dtype("complex64" if dtype_of(factors).kind == "c" else "float32")
        self._copies: dict[tuple[np.dtype[Any], bool], Array] = {}

    def _beside(self, x: Array) -> Array:
        key = dtype_of(x), is_foreign(x)
        if key not in self._copies:
            self._copies[key] = like(self.factors, x)
        return self._copies[key]

    def forward(self, x: Array) -> Array:
        return x * self._beside(x)

    def adjoint(self, y: Array) -> Array:
        return y * conj(self._beside(y))

    def diagonalise(self, beside: Array) -> Diagonalised:
        xp = namespace(beside)
        return Diagonalised(
            like(self.factors.ravel(), beside), flat, lambda c: xp.reshape(c, (-1, *self.domain))
        )

    def times(self, columns: Any) -> Any:
        return scipy.sparse.diags_array(self.factors.ravel()) @ columns


class Reshape(Operator):
    """The same numbers in another shape.

    Args:
        domain: The shape that it takes.
        codomain: The shape that it gives, with as many entries, in row-major order.

    Example:
        Let a matrix act on a picture.

        >>> flatten = wp.operators.Reshape((2, 2), (4,))
        >>> A = wp.operators.Product(wp.operators.Matrix([[1.0, 0.0, 0.0, 1.0]]), flatten)
        >>> A @ [[1.0, 2.0], [3.0, 4.0]]
        array([5.])
    """

    dense = True

    def __init__(self, domain: Shape, codomain: Shape) -> None:
        self.domain, self.codomain = domain, codomain

    def forward(self, x: Array) -> Array:
        return namespace(x).reshape(x, (-1, *self.codomain), copy=True)

    def adjoint(self, y: Array) -> Array:
        return namespace(y).reshape(y, (-1, *self.domain), copy=True)


class IdentityLess(Operator):
    """The identity minus `part`."""

    def __init__(self, part: Operator) -> None:
        self.part, self.dtype, self.dense = part, part.dtype, part.dense
        self.domain = self.codomain = part.domain

    def forward(self, x: Array) -> Array:
        return x - self.part.forward(x)

    def adjoint(self, y: Array) -> Array:
        return y - self.part.adjoint(y)
