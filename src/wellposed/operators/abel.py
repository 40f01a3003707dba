"""Projection of an object that is symmetric about an axis."""

import functools
from numbers import Real
from typing import Any

import numpy as np

from ..backend import Array, Host, Shape, checks, like, namespace
from ..backend.batches import flat
from .base import Diagonalised, Operator


def _radii(columns: int, center: float) -> tuple[Host, Host]:
    """Every distance of a column from the axis, and how much of a pixel's width each stands for."""
    reach = max(center, columns - 1 - center)
    signed = np.arange(-columns, 2 * columns) - center
    radii, counts = np.unique(abs(signed[abs(signed) <= reach + 1e-9]), return_counts=True)
    return radii, counts / 2


def _ramps(x: Host, top: Host) -> Host:
    """The projection at x of the cone max(top - r, 0)."""
    chord = np.sqrt(np.maximum(np.maximum(top, 0) ** 2 - x**2, 0))
    return np.asarray(top * chord - x**2 * np.arcsinh(chord / np.where(x > 0, x, 1)))


@functools.lru_cache(2)
def _projection(columns: int, center: float, *, weighted: bool) -> tuple[Host, Host]:
    """The matrix and the unknowns' scale. Each is a tent two pixels wide, folded at the axis."""
    radii, shares = _radii(columns, center)
    x, place = np.unique(abs(np.arange(columns) - center), return_inverse=True)
    x = x[:, None]
    # Neighbouring tents share their cones, and mirrored columns their values.
    tops, which = np.unique(radii + np.array([[1], [0], [-1]]), return_inverse=True)
    cones = _ramps(x, tops)
    tents = cones[:, which[0]] - 2 * cones[:, which[1]] + cones[:, which[2]]
    tents[:, :2] += _ramps(x, 1 - radii[:2])
    entries = (np.maximum(tents, 0) * shares)[place]
    scale = np.sqrt(entries.sum(axis=0)) if weighted else np.ones(len(radii))
    return entries / scale, scale


@functools.lru_cache(2)
def _factors(columns: int, center: float, *, weighted: bool) -> tuple[Host, Host, Host]:
    """U, s and V. The Gram matrix gives them in a third of an SVD's time, and closely enough."""
    A, _ = _projection(columns, center, weighted=weighted)
    values, V = np.linalg.eigh(A.T @ A)
    kept = values > 1e-10 * values[-1]
    s = np.sqrt(values[kept])
    return A @ V[:, kept] / s, s, V[:, kept]


class Abel(Operator):
    """The Abel transform, 2 * integral of f(r) r / sqrt(r^2 - x^2) over r > |x|, along each row.

    The unknowns are f at `radii`: each distance of a column from the axis, once. So nothing is
    resampled, and both sides of the axis bear on one answer. Column j lies at `radii[index[j]]`.

    Args:
        shape: The data's shape: (columns,) or (rows, columns).
        center: The axis as a column index, which may be fractional.
        spacing: The distance between columns.
        weighted: True takes f times `scale` as the unknown, so that each radius counts by the
            area of its ring. Without that, an early iterate is near zero on the axis.

    Example:
        The density exp(-r^2) has the projection sqrt(pi) exp(-x^2).

        >>> A = wp.operators.Abel((81,), center=40, spacing=0.1)
        >>> x = np.linspace(-4, 4, 81)
        >>> np.allclose(A @ np.exp(-(A.radii**2)), np.sqrt(np.pi) * np.exp(-(x**2)), atol=0.01)
        True
    """

    def __init__(
        self, shape: Shape, center: float, spacing: float = 1.0, *, weighted: bool = False
    ) -> None:
        columns = checks.whole(shape[-1], "The number of columns", least=2)
        if not isinstance(center, Real) or not -0.5 <= float(center) <= columns - 0.5:
            raise ValueError(
                f"center must be a column index from -0.5 to {columns - 0.5}, not {center!r:.60}."
            )
        # On a binary grid, distances that should be equal are.
        self.center: float = round(float(center) * 2**20) / 2**20
        self._spacing: float = checks.positive(spacing, "spacing")
        self._weighted: bool = weighted
        radii, _ = _radii(columns, self.center)
        self.radii: Host = radii * self._spacing
        self.index: Host = np.searchsorted(radii, abs(np.arange(columns) - self.center))
        self.codomain, self.domain = tuple(shape), (*shape[:-1], len(radii))
        self.dense = len(shape) == 1

    def _cached(self, part: Any) -> Any:
        return part(self.codomain[-1], self.center, weighted=self._weighted)

    @property
    def scale(self) -> Host:
        """The unknowns over f."""
        return np.asarray(self._cached(_projection)[1])

    def unweighted(self) -> tuple[Operator, Host] | None:
        plain = Abel(self.codomain, self.center, self._spacing)
        return (plain, np.broadcast_to(self.scale, self.domain)) if self._weighted else None

    def magnitude(self, beside: Array) -> float:  # noqa: ARG002
        return float(self._spacing * self.codomain[-1] ** (0.5 if self._weighted else 1))

    def forward(self, x: Array) -> Array:
        return x @ like(self._cached(_projection)[0], x).T * self._spacing

    def adjoint(self, y: Array) -> Array:
        return y @ like(self._cached(_projection)[0], y) * self._spacing

    def diagonalise(self, beside: Array) -> Diagonalised | None:
        if self.dense:
            return None
        xp, rows = namespace(beside), self.codomain[:-1]
        U, s, V = (like(part, beside) for part in self._cached(_factors))
        return Diagonalised(
            s * self._spacing,
            lambda y: flat(y @ U),
            lambda c: xp.reshape(c, (-1, *rows, s.shape[0])) @ V.T,
        )
