"""The paper's projection of the data on a subspace (section 2.2).

Example:
    >>> basis = wp.Basis("cosine", dimension=wp.bases.paper_dimension(1000, p=1))
    >>> basis.matrix(1000).shape
    (1000, 10)
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from ..backend import Array, Host, Shape, checks, namespace, to_host
from ..backend.batches import flat, squared_norms
from ..operators import Operator, as_operator

_ENTRIES = 2**27
_LARGEST = 1024


def _polynomials(u: Host, dimension: int) -> Host:
    return np.polynomial.chebyshev.chebvander(2 * u - 1, dimension - 1)


def _cosines(u: Host, dimension: int) -> Host:
    return np.polynomial.chebyshev.chebvander(np.cos(np.pi * u), dimension - 1)


def _splines(u: Host, dimension: int, degree: int = 3) -> Any:
    degree = min(degree, dimension - 1)
    knots = np.pad(np.linspace(0, 1, dimension - degree + 1), degree, "edge")
    return scipy.interpolate.BSpline.design_matrix(u, knots, degree)


FAMILIES: dict[str, Callable[[Host, int], Any]] = {
    "cosine": _cosines,
    "polynomial": _polynomials,
    "bspline": _splines,
    "histogram": lambda u, dimension: _splines(u, dimension, 0),
}
"""Each gives the first functions of its family at points in (0, 1), as columns."""


def paper_dimension(n: int, p: float, mu: float | None = None) -> int:
    """The dimension that keeps the optimal rate: (4.1), or Remark 5.2 where `mu` is known.

    It is n^(1 / (4 mu p + 2p + 1)), rounded up, with mu = 0 where it is not known.

    Args:
        n: The number of observations.
        p: The decay of the singular values, j^-p.
        mu: The truth's smoothness: truth = (A*A)^mu w.

    Returns:
        How many basis functions to project the data on, at most `n`.

    Example:
        >>> wp.bases.paper_dimension(10**6, p=1)
        100
        >>> wp.bases.paper_dimension(10**6, p=1, mu=0.5)
        16
    """
    p, smoothness = checks.positive(p, "p"), 0 if mu is None else checks.positive(mu, "mu")
    return min(n, math.ceil(n ** (1 / (4 * smoothness * p + 2 * p + 1)) - 1e-9))


class Projector(Operator):
    """The data's coordinates in an orthonormal basis of the span of `columns`.

    The columns, dense or sparse, need be neither orthogonal nor independent.
    """

    dense = True

    def __init__(self, columns: Any, shape: Shape) -> None:
        gram, sparse = columns.conj().T @ columns, hasattr(columns, "tocsr")
        gram = gram.toarray() if sparse else gram
        size = np.sqrt(np.diag(gram).real)
        size[size == 0] = 1
        lam, W = np.linalg.eigh(gram / size / size[:, None])
        if lam[-1] <= 0:
            raise ValueError("basis is zero at every observation.")
        if sparse or lam[0] > 1e-6 * lam[-1]:
            kept = lam > 1e-10 * lam[-1]
            mixing = W[:, kept] / np.sqrt(lam[kept]) / size[:, None]
        else:  # The Gram matrix has lost too many digits.
            U, s, _ = np.linalg.svd(columns / size, full_matrices=False)
            columns = U[:, s > 1e-13 * s[0]]
            mixing = np.eye(columns.shape[1])
        self._columns, self._mixing = as_operator(columns), as_operator(mixing)
        self.domain, self.codomain = shape, (mixing.shape[1],)

    def forward(self, x: Array) -> Array:
        return self._mixing.adjoint(self._columns.adjoint(flat(x)))

    def adjoint(self, y: Array) -> Array:
        whole = self._columns.forward(self._mixing.forward(y))
        return namespace(y).reshape(whole, (-1, *self.domain))


@dataclass(frozen=True, eq=False)
class Basis:
    """A named family of functions, on which the data are projected before the solve.

    Args:
        family: "cosine", "polynomial", "bspline" (cubic, even knots) or "histogram".
        points: Where each observation was made, in any order. By default, evenly spaced.
        dimension: How many functions. Without it or `p`, the data choose.
        p: The decay of the singular values, j^-p, from which (4.1) gives the dimension.
        mu: The truth's smoothness, which with `p` gives the smaller dimension of Remark 5.2.

    Example:
        Reduce 2,000 observations to 20 coefficients, and solve from those.

        >>> example = wp.problems.gravity(2000, unknowns=50)
        >>> basis = wp.Basis("bspline", example.points, dimension=20)
        >>> fit = wp.solve(example.A, example.y, basis=basis)
        >>> fit.dimension, bool(example.error(fit.x) < 0.2)
        (20, True)
    """

    family: str
    points: Any = None
    dimension: int | None = None
    p: float | None = None
    mu: float | None = None

    def __post_init__(self) -> None:
        checks.named(self.family, FAMILIES, "basis family")
        if self.points is not None:
            object.__setattr__(self, "points", checks.real_vector(self.points, "points"))
        if self.dimension is not None:
            checks.whole(self.dimension, "dimension")
        if (self.p is not None and self.dimension) or (self.p is None and self.mu is not None):
            raise ValueError("Give a basis either its dimension, or p, or p and mu.")

    def stated_dimension(self, n: int) -> int | None:
        """The dimension for `n` observations, unless the data are to choose it."""
        if self.dimension is not None and self.dimension > n:
            raise ValueError(f"The basis has dimension {self.dimension}, for {n} observations.")
        return self.dimension if self.p is None else paper_dimension(n, self.p, self.mu)

    def columns(self, n: int) -> Any:
        """The family's functions at the points, not yet orthonormal."""
        t = np.arange(n, dtype=float) if self.points is None else self.points
        if len(t) != n:
            raise ValueError(f"The basis has {len(t)} points, but there are {n} observations.")
        if (dimension := self.stated_dimension(n)) is None:
            raise ValueError("This basis has no dimension yet. Give it dimension= or p=.")
        # Even points fall in the middles of n equal cells.
        u = ((t - t.min()) / (np.ptp(t) or 1) * (n - 1) + 0.5) / n
        return FAMILIES[self.family](u, dimension)

    def matrix(self, n: int | None = None) -> Host:
        """The basis functions at the points, orthonormal in the empirical norm.

        The basis must have been given its `dimension` or `p`.

        Args:
            n: The number of evenly spaced observations. A basis with `points` ignores it.

        Returns:
            Phi, with a row for each observation and a column for each independent function, such
            that Phi' Phi / n is the identity.

        Example:
            >>> Phi = wp.Basis("cosine", dimension=4).matrix(50)
            >>> Phi.shape, np.allclose(Phi.T @ Phi / 50, np.eye(4))
            ((50, 4), True)
        """
        n = checks.whole(n if self.points is None else len(self.points), "n")
        projector = Projector(self.columns(n), (n,))
        return np.asarray(math.sqrt(n) * projector.adjoint(np.eye(projector.shape[0])).T)

    def sized(self, dimension: int) -> Basis:
        """The same family with this dimension."""
        return replace(self, dimension=dimension)


def as_basis(basis: Any, shape: Shape) -> Any:
    """The `Basis` or the matrix that a caller names or gives."""
    n = math.prod(shape)
    if isinstance(basis, str | Basis):
        if len(shape) > 1:
            raise ValueError(f"A named basis needs one row of data, not {shape}. Give a matrix.")
        return Basis(basis) if isinstance(basis, str) else basis
    matrix = to_host(checks.finite(basis.toarray() if hasattr(basis, "tocsr") else basis, "basis"))
    if matrix.ndim != 2 or len(matrix) != n:
        raise ValueError(f"basis must be {n} x d, a row for each observation, not {matrix.shape}.")
    return matrix / (np.abs(matrix).max(axis=0) + np.finfo(float).tiny)


def ample_dimension(project: Callable[[int], Projector], y: Array, n: float) -> int:
    """Twice the dimension at which cross-validation finds nothing but noise left in `y`."""
    largest = int(max(1, min(n / 2, _LARGEST, _ENTRIES / y.shape[1])))
    best, score, dimension = 1, math.inf, 2
    while dimension < 4 * max(best, 8) and dimension < largest:
        dimension = min(2 * dimension, largest)
        P = project(dimension)
        residual = squared_norms(y - P.adjoint(P.forward(y)))[0]
        # Counting each dimension twice keeps chance fits of the noise from leading it on.
        if (trial := residual / max(n - 2 * P.shape[0], 1) ** 2) < score * (1 - 1e-9):
            best, score = dimension, trial
    return min(2 * best, max(largest, min(int(n), 4)))
