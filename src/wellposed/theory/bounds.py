"""Bounds on the risk at a fixed step, for every truth that meets a source condition."""

import math

import numpy as np

from ..backend import checks
from .conditions import ROUNDING, require
from .exact import ExactPath, Risk, noise_variance
from .rates import bias_constant, decay_scale, variance_constant
from .source import Smoothness, source_function


def source_bound(path: ExactPath, smoothness: Smoothness, noise: float, rho: float = 1.0) -> Risk:
    """Theorem 3.4: rho^2 omega^2 + noise^2 T_k, where omega = max eta(lambda) |1 - lambda Q_k|.

    It holds for every fixed filter, and some truth attains it. With a basis, the source
    condition must refer to the projected operator; otherwise see `projection_bound`.

    Args:
        path: From `exact_path`.
        smoothness: The source condition, truth = eta(A*A) w: the exponent mu of
            eta(lambda) = lambda^mu, or any function eta of the eigenvalues of A*A.
        noise: The standard deviation of one observation.
        rho: The bound on ||w||.

    Returns:
        A `Risk` that bounds the squared bias and the variance at each step.

    Example:
        >>> model = wp.problems.diagonal(p=1, mu=0.5)
        >>> path = wp.theory.exact_path(model.A, k=[1, 10, 100, 1000])
        >>> risk = wp.theory.exact_risk(path, model.truth, model.noise)
        >>> bound = wp.theory.source_bound(path, smoothness=0.5, noise=model.noise)
        >>> bool(np.all(risk.total <= bound.total))
        True
    """
    omega = (source_function(smoothness, path.eigenvalues) * path.remaining).max(axis=1)
    return Risk((checks.positive(rho, "rho") * omega) ** 2, noise_variance(noise) * path.variance)


def time_bound(path: ExactPath, smoothness: Smoothness, noise: float, rho: float = 1.0) -> Risk:
    """Theorem 3.4 with the omega of Theorem 3.5, which needs only the time t = Q_k(0).

    For a power, omega = (mu / (e t))^mu; for a function, max eta(lambda) exp(-t lambda).
    The filter must be admissible.

    Args:
        path: From `exact_path`.
        smoothness: The source condition, truth = eta(A*A) w: the exponent mu of
            eta(lambda) = lambda^mu, or any function eta of the eigenvalues of A*A.
        noise: The standard deviation of one observation.
        rho: The bound on ||w||.

    Returns:
        A `Risk` that bounds the squared bias and the variance at each step.

    Example:
        For mu = 1/2, the bound on the squared bias falls as 1 / t.

        >>> path = wp.theory.exact_path([1.0, 0.1, 0.01], k=[1, 10, 100])
        >>> bound = wp.theory.time_bound(path, smoothness=0.5, noise=0.01)
        >>> np.allclose(bound.squared_bias, 1 / (2 * np.e * path.time))
        True
    """
    require(path, "admissible")
    if callable(smoothness):
        lam = path.eigenvalues
        omega = (source_function(smoothness, lam) * np.exp(-np.outer(path.time, lam))).max(axis=1)
    else:
        omega = math.sqrt(bias_constant(smoothness)) * path.time**-smoothness
    return Risk((checks.positive(rho, "rho") * omega) ** 2, noise_variance(noise) * path.variance)


def decay_bound(
    path: ExactPath, p: float, smoothness: Smoothness, noise: float, rho: float = 1.0
) -> Risk:
    """Corollaries 5.1 and 5.4: `time_bound`, with T_k <= 2p / (2p - 1) b^(1/2p) t^(1 + 1/2p).

    b is the least number with lambda_j <= b j^(-2p). Where that is an equality for every j,
    T_k <= 4p / (4p^2 - 1) b^(1/2p) t^(1 + 1/2p) + t too, and the smaller bound is taken.

    Args:
        path: From `exact_path`. Its filter must be admissible.
        p: The decay of the singular values, j^-p. It must be above 1/2.
        smoothness: The source condition, truth = eta(A*A) w: the exponent mu of
            eta(lambda) = lambda^mu, or any function eta of the eigenvalues of A*A.
        noise: The standard deviation of one observation.
        rho: The bound on ||w||.

    Returns:
        A `Risk` that bounds the squared bias and the variance at each step.

    Example:
        >>> model = wp.problems.diagonal(p=1, mu=0.5)
        >>> path = wp.theory.exact_path(model.A, k=[1, 10, 100, 1000])
        >>> risk = wp.theory.exact_risk(path, model.truth, model.noise)
        >>> bound = wp.theory.decay_bound(path, p=1, smoothness=0.5, noise=model.noise)
        >>> bool(np.all(risk.total <= bound.total))
        True
    """
    lam, t = path.eigenvalues, path.time
    squared_bias, scale = time_bound(path, smoothness, noise, rho).squared_bias, decay_scale(lam, p)
    trace = variance_constant(p, scale) * t ** (1 + 0.5 / p)
    if np.allclose(lam, scale * np.arange(1.0, len(lam) + 1) ** (-2 * p), rtol=ROUNDING, atol=0):
        trace = np.minimum(trace, trace * 2 / (2 * p + 1) + t)
    return Risk(squared_bias, noise_variance(noise) * trace)
