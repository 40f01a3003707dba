"""What is known of the noise, and the weights that make it white."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from . import checks
from .arrays import Host, Shape, rows, to_host
from .layout import Layout
from .lazy import cached_property
from .operators import Diagonal, Matrix, Operator, Product, Reshape


@dataclass(frozen=True, eq=False)
class Relative:
    """Standard deviations that are known up to one factor, which `fit.noise` then estimates."""

    sd: Any


@dataclass(frozen=True, eq=False)
class Covariance:
    """The noise's covariance matrix, n x n, over one data set in row-major order."""

    matrix: Any


@dataclass(frozen=True, eq=False)
class Poisson:
    """The data are counts, with mean A x + background."""

    background: Any = 0.0


@dataclass(frozen=True)
class Noise:
    """A checked noise model. Arrays are on the host, as (1 or members, ...)."""

    shape: Shape
    reference: Host
    """The standard deviation that a weight of one stands for; one where there are no weights."""
    level: Host | None = None
    """The stated standard deviation of the weighted data."""
    weights: Host | None = None
    """`reference` over each observation's standard deviation, and zero where it is ignored."""
    covariance: Host | None = None
    """Over `reference` squared."""
    background: Host | None = None
    """None unless the data are counts."""
    relative: bool = False
    """Whether levels are reported as multiples of the standard deviations that were given."""

    @classmethod
    def checked(cls, noise: Any, ignored: Host | None, layout: Layout, shape: Shape) -> Noise:
        """Check the option `noise`. `ignored` is true where an observation is left out."""
        plain = cls(shape, np.ones(1), weights=None if ignored is None else 1.0 * ~ignored)
        if noise is None:
            return plain
        if isinstance(noise, str):
            noise = checks.named(noise, {"poisson": Poisson()}, "noise")
        if isinstance(noise, Poisson):
            background = _real(noise.background, "background", ignored, layout, shape)
            if (background < 0).any():
                raise ValueError(
                    f"background has {checks.place(background[0] < 0, 'negative value')}."
                )
            return replace(plain, level=np.ones(1), background=background, relative=True)
        if isinstance(noise, Covariance):
            C, reference = _covariance(noise.matrix, math.prod(shape))
            return replace(plain, reference=reference, level=reference, covariance=C, relative=True)
        if np.isscalar(noise):
            return replace(plain, level=np.array([checks.positive(noise, "noise")]))
        if np.shape(noise) == 2 * (math.prod(shape),) != layout.batch + layout.data:
            raise ValueError(
                "noise is an n x n matrix. If it is a covariance, say Covariance(noise)."
            )
        stated = not isinstance(noise, Relative)
        sd = _real(noise if stated else noise.sd, "noise", ignored, layout, shape)
        if (sd <= 0).any():
            raise ValueError(
                f"noise has {checks.place((sd <= 0).squeeze(), 'value')} that is not above zero. "
                "To leave observations out, use ignore."
            )
        sd = sd if ignored is None else np.where(ignored, np.inf, sd)
        reference = sd.reshape(len(sd), -1).min(axis=1)
        weights = reference.reshape(-1, *[1] * len(shape)) / sd
        if stated and (weights == 1).all():
            return replace(plain, level=reference)
        return cls(shape, reference, reference if stated else None, weights, relative=True)

    @property
    def shared(self) -> bool:
        """Whether one whitening serves every member."""
        return self.weights is None or len(self.weights) == 1

    @property
    def observations(self) -> int:
        """How many observations of the first member count."""
        return math.prod(self.shape) if self.weights is None else int(np.sum(self.weights[0] > 0))

    def members(self, which: slice) -> Noise:
        """Some of the data sets."""
        names = ("reference", "level", "weights", "background")
        own = {name: rows(getattr(self, name), which) for name in names}
        return self if all(own[n] is getattr(self, n) for n in names) else replace(self, **own)

    @cached_property
    def whitener(self) -> Operator | None:
        """The map that makes the first member's noise white; None if it is already."""
        if self.covariance is None:
            return None if self.weights is None else Diagonal(self.weights[0])
        n = len(self.covariance)
        kept = np.arange(n) if self.weights is None else np.flatnonzero(self.weights[0])
        C = self.covariance if len(kept) == n else self.covariance[np.ix_(kept, kept)]
        try:
            L = scipy.linalg.cholesky(C, lower=True, check_finite=False)
        except np.linalg.LinAlgError:
            raise ValueError(
                "The covariance is not positive definite. If it describes only part of the error, "
                "add the rest of each observation's variance to its diagonal."
            ) from None
        W = inverse = scipy.linalg.get_lapack_funcs("trtri", (L,))(L, lower=1, overwrite_c=1)[0]
        if len(kept) < n:
            W = np.zeros_like(self.covariance)
            W[np.ix_(kept, kept)] = inverse
        return Product(Reshape((n,), self.shape), Product(Matrix(W), Reshape(self.shape, (n,))))


def _real(value: Any, name: str, ignored: Host | None, layout: Layout, shape: Shape) -> Host:
    """An array with a real value for each observation that is not ignored."""
    array = to_host(
        checks.numbers(np.ma.filled(value, np.nan) if np.ma.isMA(value) else value, name)
    )
    if array.dtype.kind == "c":
        raise ValueError(f"{name} must be real.")
    array = layout.gather(array.astype(float), layout.data, shape, name)
    if ignored is not None:
        array = np.where(ignored, 1.0, array)
    checks.finite(array[0] if len(array) == 1 else array, name, "Leave those out with ignore.")
    return np.asarray(array)


def _covariance(matrix: Any, n: int) -> tuple[Host, Host]:
    """The matrix at unit scale, and the root of the factor taken out."""
    dense = matrix.toarray() if hasattr(matrix, "tocsr") else matrix
    C = to_host(checks.finite(dense, "The covariance"))
    if C.shape != (n, n):
        raise ValueError(f"The covariance must be {n} x {n}, but its shape is {C.shape}.")
    size = float(np.abs(C).max()) or 1.0
    C = C.astype(np.result_type(C, float)) / size
    if np.abs(C - C.conj().T).max() > 1e-6:
        raise ValueError(
            "The covariance is not symmetric. Is it a Cholesky factor L? Give L @ L.T."
        )
    return C, np.sqrt([size])
