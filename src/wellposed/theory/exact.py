"""A filter on a spectrum, and its exact bias and variance (section 3 of the paper)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..backend import Host, checks
from ..methods import SIRT, Cimmino, Filter, Linear, Method, as_method
from .singular import SingularSystem, singular_system


class Risk(NamedTuple):
    """The two parts of the mean squared error at each step, or bounds on them.

    Attributes:
        squared_bias: The squared error of the iterate from data without noise.
        variance: What the noise adds to that, on average. `total` is the sum of the two.

    Example:
        More steps trade bias for variance.

        >>> model = wp.problems.diagonal(p=1, mu=0.5)
        >>> path = wp.theory.exact_path(model.A, k=[1, 10, 100, 1000])
        >>> risk = wp.theory.exact_risk(path, model.truth, model.noise)
        >>> bool(np.all(np.diff(risk.squared_bias) < 0)), bool(np.all(np.diff(risk.variance) > 0))
        (True, True)
    """

    squared_bias: Host
    variance: Host

    @property
    def total(self) -> Host:
        """Their sum."""
        return np.asarray(self.squared_bias + self.variance)


@dataclass(frozen=True, eq=False, repr=False)
class ExactPath:
    """All that a method's iterates owe to the operator alone. Arrays run over `steps` first.

    `exact_path` makes one. `eigenvalues`, `factors`, `remaining`, `variance` and `peak_variance`
    are computed from these attributes, and each has its own entry below.

    Attributes:
        system: The operator's non-zero singular values, and their directions.
        steps: The numbers of steps k, increasing.
        Q: Q_k at each eigenvalue.
        time: t = Q_k(0): the sum of the steps, for an iteration.

    Example:
        >>> path = wp.theory.exact_path([1.0, 0.5], k=[1, 2, 4], method=wp.Landweber(step=0.5))
        >>> path.eigenvalues, path.time, path.Q.shape
        (array([1.  , 0.25]), array([0.5, 1. , 2. ]), (3, 2))
    """

    system: SingularSystem
    steps: Host
    Q: Host
    time: Host

    @cached_property
    def eigenvalues(self) -> Host:
        """The non-zero eigenvalues of A*A, decreasing."""
        return self.system.values**2

    @cached_property
    def factors(self) -> Host:
        """The share of each direction that the iterate has recovered: g = lambda Q_k(lambda)."""
        return np.asarray(self.eigenvalues * self.Q)

    @cached_property
    def remaining(self) -> Host:
        """|1 - g|, and zero where that is only rounding, which would swamp a tiny bias."""
        left = np.abs(1 - self.factors)
        return np.where(left > 4 * np.finfo(float).eps, left, 0.0)

    @cached_property
    def variance(self) -> Host:
        """T_k = trace(R_k* R_k): the iterate's total variance under unit noise."""
        return np.asarray(np.vecdot(self.factors, self.Q))

    @cached_property
    def peak_variance(self) -> Host:
        """S_k = ||R_k||^2: its variance in the worst direction."""
        return np.asarray((self.factors * self.Q).max(axis=1))


def exact_path(A: Any, k: Any, method: str | Method = "landweber", basis: Any = None) -> ExactPath:
    """A method's filter on the spectrum of A, for the other functions of this package.

    Args:
        A: As `solve` takes it, or one row of singular values, which stands for a diagonal matrix.
        k: One number of steps, or several that increase.
        method: Any whose filter does not depend on the data.
        basis: As `solve` takes it. The path is then that of the projected operator A_m.

    Returns:
        An `ExactPath`.

    Example:
        The share of each direction that Landweber has recovered after 10 and 1,000 steps.

        >>> wp.theory.exact_path([1.0, 0.1, 0.01], k=[10, 1000]).factors.round(2)
        array([[1.  , 0.05, 0.  ],
               [1.  , 0.99, 0.05]])
    """
    chosen, steps = as_method(method), checks.real_vector(k, "k")
    if not isinstance(chosen, Linear) or chosen.adaptive:
        raise ValueError(
            f"The filter of {chosen.name} depends on the data, so no formula for the risk holds. "
            "Choose a method such as landweber or nu, or simulate."
        )
    if isinstance(chosen, (SIRT, Cimmino)):
        raise ValueError(
            f"{chosen.name} is a filter of the scaled operator, not of A. "
            "Scale A yourself, and choose landweber."
        )
    if steps[0] < 1 or (steps % 1).any() or (np.diff(steps) <= 0).any():
        raise ValueError("k must be whole numbers of steps that increase, from 1 up.")
    if steps[-1] > chosen.length:
        raise ValueError(f"k={steps[-1]:.0f}, but the method has only {chosen.length} steps.")
    system = singular_system(A, basis)
    # A caller's own formula need not be defined at zero.
    origin = 1e-13 * system.values[-1] ** 2 if isinstance(chosen, Filter) else 0.0
    Q = chosen.filter(np.append(system.values**2, origin), steps)
    return ExactPath(system, steps, Q[:, :-1], Q[:, -1])


def noise_variance(noise: float) -> float:
    """The paper's sigma^2 / n, from the standard deviation of one observation."""
    return 0.0 if np.isscalar(noise) and noise == 0 else checks.positive(noise, "noise") ** 2


def exact_risk(path: ExactPath, truth: Any, noise: float) -> Risk:
    """E||x_k - x_m||^2, where x_m is the part of the truth that the operator sees.

    It is exact for any uncorrelated noise of standard deviation `noise`. For a run with a start,
    pass the truth less the start.

    Args:
        path: From `exact_path`.
        truth: The true answer, in the shape that A takes.
        noise: The standard deviation of one observation.

    Returns:
        The `Risk` at each of the path's steps.

    Example:
        It agrees with a simulation.

        >>> model = wp.problems.diagonal()
        >>> path = wp.theory.exact_path(model.A, k=500)
        >>> risk = wp.theory.exact_risk(path, model.truth, model.noise)
        >>> errors = wp.solve(model.A, model.draws(200), stop=500).x - model.truth
        >>> np.allclose((errors**2).sum(axis=1).mean(), risk.total, rtol=0.1)
        True
    """
    energy = np.abs(path.system.coefficients(truth)) ** 2
    return Risk(path.remaining**2 @ energy, noise_variance(noise) * path.variance)
