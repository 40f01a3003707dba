"""Source conditions (2.3): truth = eta(A*A) w, with ||w|| <= rho."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ..backend import Host, checks
from .singular import singular_system

Smoothness: TypeAlias = float | Callable[[Host], Host]
"""The exponent mu of eta(lambda) = lambda^mu, or any function eta of the eigenvalues of A*A."""


def source_function(smoothness: Smoothness, eigenvalues: Host) -> Host:
    """The values of eta."""
    if not callable(smoothness):
        return np.asarray(eigenvalues ** checks.positive(smoothness, "mu"))
    eta = checks.real_vector(smoothness(eigenvalues), "The source function")
    if eta.shape != eigenvalues.shape or (eta < 0).any():
        raise ValueError("The source function must give one value, not negative, per eigenvalue.")
    return eta


def source_truth(A: Any, smoothness: Smoothness, rho: float = 1.0, seed: int = 0) -> Host:
    """A truth eta(A*A) w with ||w|| = rho, and no smoother than that.

    The coefficients of w have random signs and fall as j^(-1/2), so that every octave of
    directions holds the same energy. The bias then falls at the rate of its bound at every
    scale, and the norm that a larger mu needs grows as a power of the dimension.

    Args:
        A: As `solve` takes it, or one row of singular values, which stands for a diagonal matrix.
        smoothness: The source condition, truth = eta(A*A) w: the exponent mu of
            eta(lambda) = lambda^mu, or any function eta of the eigenvalues of A*A.
        rho: The norm of w.
        seed: For the signs.

    Returns:
        The truth, in the shape that A takes.

    Example:
        >>> A = wp.problems.deriv2(50).A
        >>> truth = wp.theory.source_truth(A, smoothness=0.5, rho=3)
        >>> truth.shape, round(wp.theory.source_norm(A, truth, smoothness=0.5), 6)
        ((50,), 3.0)
    """
    system = singular_system(A)
    rank = np.arange(1, len(system.values) + 1)
    w = np.random.default_rng(checks.whole(seed, "seed", 0)).choice([-1, 1], len(rank)) / rank**0.5
    w *= checks.positive(rho, "rho") / np.linalg.norm(w)
    return system.combination(source_function(smoothness, system.values**2) * w)


def source_norm(A: Any, truth: Any, smoothness: Smoothness, basis: Any = None) -> float:
    """The least rho for the part of the truth that A sees; with a basis, that A_m sees.

    Args:
        A: As `solve` takes it, or one row of singular values, which stands for a diagonal matrix.
        truth: The true answer, in the shape that A takes.
        smoothness: The source condition, truth = eta(A*A) w: the exponent mu of
            eta(lambda) = lambda^mu, or any function eta of the eigenvalues of A*A.
        basis: As `solve` takes it. A is then replaced by the projected operator A_m.

    Returns:
        The norm of w, which the bounds take as `rho`.

    Example:
        With mu = 1/2, w is the truth over the singular values: here (3, 4).

        >>> wp.theory.source_norm([1.0, 0.5], truth=[3.0, 2.0], smoothness=0.5)
        5.0
    """
    system = singular_system(A, basis)
    size, eta = np.abs(system.coefficients(truth)), source_function(smoothness, system.values**2)
    with np.errstate(divide="ignore", over="ignore"):
        return float(np.linalg.norm(size[size > 0] / eta[size > 0]))
