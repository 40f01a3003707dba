"""What projecting the data costs in bias (sections 2.2 and 4 of the paper)."""

from typing import Any

import numpy as np

from ..backend import Host, checks
from ..methods import Method
from .bounds import source_bound
from .conditions import require
from .exact import exact_path
from .singular import dense


def projection_gap(A: Any, basis: Any) -> float:
    """The norm gamma = ||(I - P) A||, which stands where the paper has ||I - P||.

    Args:
        A: As `solve` takes it, or one row of singular values, which stands for a diagonal matrix.
        basis: What to project the data on: an n x d matrix, or a `Basis` with `dimension` or `p`.

    Returns:
        The largest singular value of the part of A that the projection P drops.

    Example:
        Keeping the first two observations drops the third singular value.

        >>> round(wp.theory.projection_gap([1.0, 0.5, 0.1], basis=np.eye(3)[:, :2]), 6)
        0.1
    """
    return float(np.linalg.norm(dense(A) - dense(A, basis), 2))


def projection_bound(
    A: Any,
    basis: Any,
    mu: float,
    rho: float = 1.0,
    k: Any = None,
    method: str | Method = "landweber",
) -> float | Host:
    """A bound on the squared bias, for a truth (A*A)^mu w with ||w|| <= rho and mu <= 1.

    Without `k` it bounds the squared norm of what the projection hides: rho^2 gamma^(4 mu).
    With `k` it bounds ||truth - E x_k||^2 at each step: rho^2 (omega + gamma^(2 mu))^2.

    Args:
        A: As `solve` takes it, or one row of singular values, which stands for a diagonal matrix.
        basis: What to project the data on: an n x d matrix, or a `Basis` with `dimension` or `p`.
        mu: The truth's smoothness, at most 1.
        rho: The bound on ||w||.
        k: One number of steps, or several that increase.
        method: As `exact_path` takes it, with a shrinking filter. It is used only with `k`.

    Returns:
        One number without `k`, and otherwise an array with a bound for each step.

    Example:
        Here gamma is 0.1. As k grows, only the bias of the projection is left.

        >>> A, basis = [1.0, 0.5, 0.1], np.eye(3)[:, :2]
        >>> round(wp.theory.projection_bound(A, basis, mu=0.5), 6)
        0.01
        >>> wp.theory.projection_bound(A, basis, mu=0.5, k=[1, 1000])
        array([0.36, 0.01])
    """
    if checks.positive(mu, "mu") > 1:
        raise ValueError(f"The projection's bound needs mu <= 1, not {mu}.")
    hidden = float(checks.positive(rho, "rho") * projection_gap(A, basis) ** (2 * mu))
    if k is None:
        return hidden**2
    path = exact_path(A, k, method, basis)
    require(path, "shrinking")
    return np.asarray((np.sqrt(source_bound(path, mu, 0, rho).squared_bias) + hidden) ** 2)
