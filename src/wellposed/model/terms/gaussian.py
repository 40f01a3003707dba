"""Gaussian noise: white, unequal or correlated, and of a known level or not."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from ...backend import Host, cached_property, checks, to_host
from ...operators import Matrix, Operator, Product, Reshape
from ..layout import Layout
from .base import DataTerm, per_observation

_GIVEN = "given deviations"


@dataclass(frozen=True, eq=False)
class Relative:
    """Standard deviations that are known up to one factor, which `fit.noise` then estimates.

    Args:
        sd: One positive number for each observation, in proportion to its standard deviation.

    Example:
        The noise grows fivefold along the data. Its level at the start, 0.02, is not stated.

        >>> example, growth = wp.problems.gravity(200), np.linspace(1, 5, 200)
        >>> y = example.clean + 0.02 * growth * np.random.default_rng(0).standard_normal(200)
        >>> fit = wp.solve(example.A, y, noise=wp.Relative(growth))
        >>> bool(0.015 < fit.noise < 0.025)
        True
    """

    sd: Any


@dataclass(frozen=True, eq=False)
class Covariance:
    """Gaussian noise with a known covariance. Pass it as `noise`.

    Args:
        matrix: The covariance, n x n, over one data set in row-major order. It must be symmetric
            and positive definite.

    Example:
        Neighbouring errors have a correlation of 0.8.

        >>> example = wp.problems.phillips(100)
        >>> lag = abs(np.arange(100) - np.arange(100)[:, None])
        >>> C = example.noise**2 * 0.8**lag
        >>> y = np.random.default_rng(0).multivariate_normal(example.clean, C, method="cholesky")
        >>> fit = wp.solve(example.A, y, noise=wp.Covariance(C))
        >>> bool(example.error(fit.x) < 0.2)
        True
    """

    matrix: Any


def independent(noise: Any, white: DataTerm, layout: Layout) -> DataTerm:
    """`white`, with the standard deviations in `noise`: one, an array, or `Relative`."""
    shape, stated = white.shape, not isinstance(noise, Relative)
    if np.isscalar(noise):
        return replace(white, level=np.array([checks.positive(noise, "noise")]))
    if np.shape(noise) == 2 * (math.prod(shape),) != layout.batch + layout.data:
        raise ValueError("noise is an n x n matrix. If it is a covariance, say Covariance(noise).")
    sd = per_observation(noise if stated else noise.sd, "noise", white, layout)
    if (sd <= 0).any():
        raise ValueError(
            f"noise has {checks.place((sd <= 0).squeeze(), 'value')} that is not above zero. "
            "To leave observations out, use ignore."
        )
    sd = sd if white.weights is None else np.where(white.weights, sd, np.inf)
    reference = sd.reshape(len(sd), -1).min(axis=1)
    weights = reference.reshape(-1, *[1] * len(shape)) / sd
    if stated and (weights == 1).all():
        return replace(white, level=reference)
    return DataTerm(shape, reference, reference if stated else None, weights, _GIVEN)


@dataclass(frozen=True, kw_only=True)
class Correlated(DataTerm):
    """Gaussian noise with a known covariance."""

    covariance: Host
    """Over `reference` squared."""

    @classmethod
    def checked(cls, noise: Covariance, white: DataTerm, _: Layout) -> Correlated:
        """`white`, with this covariance."""
        dense = noise.matrix.toarray() if hasattr(noise.matrix, "tocsr") else noise.matrix
        C, n = to_host(checks.finite(dense, "The covariance")), math.prod(white.shape)
        if C.shape != (n, n):
            raise ValueError(f"The covariance must be {n} x {n}, but its shape is {C.shape}.")
        size = float(np.abs(C).max()) or 1.0
        C, level = C.astype(np.result_type(C, float)) / size, np.sqrt([size])
        if np.abs(C - C.conj().T).max() > 1e-6:
            raise ValueError(
                "The covariance is not symmetric. Is it a Cholesky factor L? Give L @ L.T."
            )
        return cls(white.shape, level, level, white.weights, _GIVEN, covariance=C)

    @cached_property
    def whitener(self) -> Operator:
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
