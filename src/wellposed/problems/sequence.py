"""The paper's model, in its singular basis."""

import math

import numpy as np

from ..backend import checks
from ..operators import Diagonal
from ..theory import source_truth
from .example import Example, noise_at


def diagonal(
    n: int = 64,
    *,
    unknowns: int | None = None,
    level: float | None = None,
    seed: int = 0,
    p: float = 1.0,
    mu: float = 0.5,
    rho: float = 1.0,
    sigma: float = 0.01,
) -> Example:
    """y_j = j^(-p) x_j + sigma / sqrt(n) e_j: n observations, projected on singular vectors.

    A is a `Diagonal` operator, so a million unknowns need no matrix.

    Args:
        n: The number of observations behind the coefficients y_j.
        unknowns: How many coefficients are kept: the paper's d_m, and the size of A. Default n.
        level: If given, it sets the noise in place of sigma, as in the other problems.
        seed: For the noise. The truth is the same for every seed.
        p: The decay of the singular values.
        mu: The truth is (A*A)^mu w, and no smoother: see `theory.source_truth`.
        rho: The norm of w.
        sigma: The standard deviation of one of the n observations.

    Returns:
        An `Example`, whose `grid` and `points` are the ranks j.

    Example:
        >>> model = wp.problems.diagonal(10**6, unknowns=4, p=2, sigma=1)
        >>> model.A.factors.round(3), model.noise
        (array([1.   , 0.25 , 0.111, 0.062]), 0.001)
    """
    root = math.sqrt(checks.whole(n, "n"))
    rank = np.arange(1.0, (n if unknowns is None else checks.whole(unknowns, "unknowns")) + 1)
    values = rank ** -checks.positive(p, "p")
    truth = source_truth(values, mu, rho)
    clean = values * truth
    noise = checks.positive(sigma, "sigma") / root if level is None else noise_at(level, clean)
    return Example(Diagonal(values), truth, rank, rank, clean, noise, seed)
