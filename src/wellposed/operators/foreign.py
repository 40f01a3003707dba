"""Operators from other libraries: anything with `shape`, `matvec` and `rmatvec`."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..backend import Array, Shape, cast, checks, dtype_of, epsilon, is_complex, namespace, to_host
from ..backend.batches import flat, magnitudes, signs
from .base import Operator


class Foreign(Operator):
    """A SciPy or PyLops operator. Its functions see only fresh, flat vectors.

    Args:
        wrapped: Anything with `shape`, `matvec` and `rmatvec`. If it has PyLops's `dims` and
            `dimsd`, those are the shapes of the unknowns and of the data.

    Example:
        >>> from scipy.sparse.linalg import LinearOperator
        >>> mirror = LinearOperator((3, 3), matvec=np.flip, rmatvec=np.flip, dtype=float)
        >>> wp.operators.Foreign(mirror) @ [1.0, 2.0, 3.0]
        array([3., 2., 1.])
    """

    def __init__(self, wrapped: Any) -> None:
        self.wrapped = wrapped
        rows, columns = map(int, wrapped.shape)
        self.domain = tuple(map(int, getattr(wrapped, "dims", (columns,))))
        self.codomain = tuple(map(int, getattr(wrapped, "dimsd", (rows,))))
        self.dtype = dtype_of(np.empty(0, getattr(wrapped, "dtype", None) or "float32"))

    def forward(self, x: Array) -> Array:
        return self._map(self.wrapped.matvec, x, self.codomain)

    def adjoint(self, y: Array) -> Array:
        try:
            return self._map(self.wrapped.rmatvec, y, self.domain)
        except NotImplementedError:
            raise ValueError("The operator has no adjoint. Give it an rmatvec.") from None

    def _map(self, product: Callable[[Array], Array], batch: Array, shape: Shape) -> Array:
        xp, dtype, rows = namespace(batch), dtype_of(batch), flat(batch)

        def one(vector: Array) -> Array:
            image = product(xp.asarray(vector, copy=True))
            if is_complex(image) and dtype.kind != "c":
                raise ValueError("The operator returns complex values: give it a complex dtype.")
            if math.prod(image.shape) != math.prod(shape):
                raise ValueError(
                    f"The operator returned {math.prod(image.shape)} values, where its shape "
                    f"{self.shape} promises {math.prod(shape)}."
                )
            # A copy, since some operators return the same buffer every time.
            return xp.reshape(xp.asarray(cast(image, dtype, batch), copy=True), shape)

        def split(vector: Array) -> Array:
            return one(xp.real(vector)) + 1j * one(xp.imag(vector))

        apply = split if dtype.kind == "c" and self.dtype.kind != "c" else one
        return xp.stack([apply(rows[i, :]) for i in range(rows.shape[0])])


def adjoint_factor(operator: Operator, beside: Array) -> float | None:
    """The constant by which the adjoint is too large, if it is plainly off by one."""
    ratios = []
    for seed in (1, 2):
        x = 0.5 + signs((1, *operator.domain), beside, seed)
        y = operator.forward(x)
        unit = float(magnitudes(y)[0])
        y, back = to_host(y / unit), to_host(operator.adjoint(y / unit) / unit)
        ratios.append(np.vdot(back, to_host(x)).real / (np.vdot(y, y).real or np.inf))
    factor = float(np.mean(ratios))
    return factor if abs(factor - 1) > 0.02 and np.ptp(ratios) < 0.02 * abs(factor) else None


def check_adjoint(operator: Operator, beside: Array) -> None:
    """Refuse an operator unless <A x, y> = <x, A* y> on a seeded pair, to within rounding.

    Args:
        operator: The `Operator` to test. Pass anything else through `as_operator` first.
        beside: Any array like the data. The test runs in its type, library and device.

    Returns:
        None, if the operator passes.

    Raises:
        ValueError: The adjoint is wrong.

    Example:
        >>> from scipy.sparse.linalg import LinearOperator
        >>> wp.operators.check_adjoint(wp.operators.Diagonal([1.0, 2.0]), np.zeros(1))
        >>> wrong = LinearOperator((5, 5), matvec=np.cumsum, rmatvec=np.cumsum, dtype=float)
        >>> wp.operators.check_adjoint(wp.operators.as_operator(wrong), np.zeros(1))
        Traceback (most recent call last):
        ValueError: The operator's adjoint is wrong: ...
    """
    rng, dtype = np.random.default_rng(0), dtype_of(beside)

    def draw(shape: Shape) -> Array:
        real, imaginary = rng.standard_normal((2, 1, *shape))
        return real + 1j * imaginary if dtype.kind == "c" else real

    def image(product: Callable[[Array], Array], v: Array) -> Array:
        result = product(cast(v, dtype, beside))
        checks.finite(result[0, ...], "The operator's result", "Check its definition.")
        return to_host(result).astype(v.dtype)

    x, y = draw(operator.domain), draw(operator.codomain)
    Ax = image(operator.forward, x)
    unit = magnitudes(Ax)[0]
    Ax = Ax / unit
    # With A x mixed into y, an adjoint that is only off by a factor cannot hide in a small product.
    y = y / np.linalg.norm(y) + Ax / max(np.linalg.norm(Ax), 1)
    Aty = image(operator.adjoint, y) / unit
    left, right = np.vdot(y, Ax), np.vdot(Aty, x)
    size = np.linalg.norm(Ax) + np.linalg.norm(Aty)
    single = epsilon(beside) > 1e-10 or np.finfo(operator.dtype).bits == 32
    if not abs(left - right) <= (1e-3 if single else 1e-5) * size:
        if factor := adjoint_factor(operator, beside):
            raise ValueError(
                f"The operator's adjoint is wrong: rmatvec returns {factor:.6g} times the "
                "conjugate transpose of matvec. Divide its result by that."
            )
        raise ValueError(
            f"The operator's adjoint is wrong: <A x, y> and <x, A* y> differ by "
            f"{abs(left - right) / size:.2g} of their size. rmatvec must apply the conjugate "
            "transpose of matvec. If they differ on purpose, pass check_adjoint=False."
        )
