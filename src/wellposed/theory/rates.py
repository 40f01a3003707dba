"""The decay of a spectrum, and the step and rate that follow from it (Remark 5.2)."""

import math
from typing import Any

import numpy as np

from ..backend import Host, checks
from .exact import ExactPath
from .singular import singular_system


def checked_decay(p: float) -> float:
    """The exponent p, which the paper needs above 1/2."""
    if checks.positive(p, "p") <= 0.5:
        raise ValueError(f"p must be above 1/2, not {p}.")
    return float(p)


def decay_scale(eigenvalues: Host, p: float) -> float:
    """The least b with lambda_j <= b j^(-2p)."""
    return float(np.max(eigenvalues * np.arange(1, len(eigenvalues) + 1) ** (2 * checked_decay(p))))


def bias_constant(mu: float) -> float:
    """The squared bias is at most this times rho^2 t^(-2 mu)."""
    return float((checks.positive(mu, "mu") / math.e) ** (2 * mu))


def variance_constant(p: float, scale: float) -> float:
    """T_k is at most this times t^(1 + 1/2p), if lambda_j <= scale * j^(-2p)."""
    return float(2 * checked_decay(p) / (2 * p - 1) * checks.positive(scale, "scale") ** (0.5 / p))


def rate(p: float, mu: float) -> float:
    """The slope of log risk against log n at the optimal step: -4 mu p / (4 mu p + 2p + 1).

    Args:
        p: The decay of the singular values, j^-p. It must be above 1/2.
        mu: The truth's smoothness: truth = (A*A)^mu w.

    Returns:
        The slope, between -1 and 0. The risk falls as the number of observations to this power.

    Example:
        >>> wp.theory.rate(p=1, mu=0.5)
        -0.4
    """
    smooth = 4 * checks.positive(mu, "mu") * checked_decay(p)
    return -smooth / (smooth + 2 * p + 1)


def optimal_time(p: float, mu: float, noise: float, rho: float = 1.0, scale: float = 1.0) -> float:
    """The time t = Q_k(0) that minimises Corollary 5.1's bound, if lambda_j <= scale * j^(-2p).

    Args:
        p: The decay of the singular values, j^-p. It must be above 1/2.
        mu: The truth's smoothness: truth = (A*A)^mu w.
        noise: The standard deviation of one observation.
        rho: The bound on ||w||.
        scale: The factor in that bound on the eigenvalues lambda_j of A*A.

    Returns:
        The time t. For Landweber, k = t / step.

    Example:
        Here t grows as noise^(-4/5), so 32 times less noise calls for 16 times the steps.

        >>> quiet, loud = (wp.theory.optimal_time(1, 0.5, noise) for noise in (0.001, 0.032))
        >>> round(quiet / loud)
        16
    """
    a1 = checks.positive(rho, "rho") ** 2 * bias_constant(mu)
    a2, beta = checks.positive(noise, "noise") ** 2 * variance_constant(p, scale), 1 + 0.5 / p
    return float((2 * mu * a1 / (beta * a2)) ** (1 / (2 * mu + beta)))


def optimal_steps(path: ExactPath, p: float, mu: float, noise: float, rho: float = 1.0) -> int:
    """The step of the path whose time is nearest, in ratio, to `optimal_time`.

    Args:
        path: From `exact_path`, over the steps to choose from.
        p: The decay of the singular values, j^-p. It must be above 1/2.
        mu: The truth's smoothness: truth = (A*A)^mu w.
        noise: The standard deviation of one observation.
        rho: The bound on ||w||.

    Returns:
        One of `path.steps`.

    Example:
        Its risk is near the least, although it was chosen without the truth.

        >>> model = wp.problems.diagonal(p=1, mu=0.5)
        >>> path = wp.theory.exact_path(model.A, k=2 ** np.arange(16))
        >>> k = wp.theory.optimal_steps(path, p=1, mu=0.5, noise=model.noise)
        >>> risk = wp.theory.exact_risk(path, model.truth, model.noise).total
        >>> bool(risk[path.steps == k].item() < 2 * risk.min())
        True
    """
    if not (path.time > 0).all():
        raise ValueError("This filter has no time Q_k(0). Minimise source_bound instead.")
    best = optimal_time(p, mu, noise, rho, decay_scale(path.eigenvalues, p))
    return int(path.steps[np.abs(np.log(path.time / best)).argmin()])


def estimate_decay(A: Any) -> float:
    """The p for which the singular values of A fall as j^(-p).

    It is the slope of a line in log-log axes, from a sixteenth to a quarter of the way along the
    non-zero values: the first are not yet asymptotic, and discretisation bends the last. Values
    that fall exponentially have no p, and give a large one that depends on their number.

    Args:
        A: As `solve` takes it, or one row of singular values, which stands for a diagonal matrix.

    Returns:
        The estimate of p.

    Example:
        Integrating twice has p = 2.

        >>> round(wp.theory.estimate_decay(wp.problems.deriv2(100).A), 1)
        2.0
    """
    values = singular_system(A).values
    if len(values) < 3:
        raise ValueError(f"A has {len(values)} non-zero singular values, and a slope needs 3.")
    rank = np.arange(max(1, len(values) // 16), max(3, len(values) // 4) + 1)
    return -float(np.polyfit(np.log(rank), np.log(values[rank - 1]), 1)[0])
