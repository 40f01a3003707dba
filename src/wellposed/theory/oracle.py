"""The two oracle inequalities that hold, where the paper's Theorem 4.1 does not.

Both need Gaussian noise of known level, and a rule whose candidates are the path's steps.
"""

from typing import Any

import numpy as np

from ..rules import Lepski, Penalty
from .conditions import require
from .exact import ExactPath, exact_risk
from .tails import lepski_remainder, penalty_remainder


def penalty_bound(path: ExactPath, rule: Penalty, truth: Any, noise: float) -> float:
    """2 min_k [risk_k + pen(k)] + C1 / n, which bounds a weak loss of the paper's rule (4.2).

    The loss is E||R A (x_m - x)||^2, with R and x at the chosen step. It ignores the directions
    that the filter has not reached, so this is no bound on the error itself.

    Args:
        path: From `exact_path`. Its filter must be shrinking.
        rule: A `Penalty` whose candidates are the path's steps.
        truth: The true answer, in the shape that A takes.
        noise: The known standard deviation of one observation. The noise must be Gaussian.

    Returns:
        The bound on the weak loss.

    Example:
        >>> model = wp.problems.diagonal(p=1, mu=0.5)
        >>> path = wp.theory.exact_path(model.A, k=[1, 10, 100, 1000])
        >>> rule = wp.Penalty(candidates=path.steps)
        >>> fit = wp.solve(model.A, model.draws(50), stop=rule, noise=model.noise)
        >>> reached = path.factors[np.searchsorted(path.steps, fit.iterations)]
        >>> loss = ((reached * (fit.x - model.truth)) ** 2).sum(axis=1).mean()
        >>> bool(loss <= wp.theory.penalty_bound(path, rule, model.truth, model.noise))
        True
    """
    if type(rule) is not Penalty:
        raise ValueError(f"rule must be a Penalty object, not {rule!r:.60}.")
    require(path, "shrinking")
    remainder, risk = penalty_remainder(path, rule, noise), exact_risk(path, truth, noise)
    penalty = noise**2 * rule.penalty(path.variance, path.peak_variance)
    return float(2 * np.min(risk.total + penalty) + remainder)


def lepski_bound(path: ExactPath, rule: Lepski, truth: Any, noise: float) -> float:
    """Bound the mean squared error E||x_m - x||^2 at the step that `Lepski` chooses.

    The bound is min_k [6 bias_k^2 + 2 noise^2 T_k + 4 pen(k)] + 4 Z, with Z from
    `lepski_remainder`. x_m is the part of the truth that the operator sees.

    Args:
        path: From `exact_path`. Its filter must be shrinking and increasing.
        rule: A `Lepski` whose candidates are the path's steps.
        truth: The true answer, in the shape that A takes.
        noise: The known standard deviation of one observation. The noise must be Gaussian.

    Returns:
        The bound on the mean squared error.

    Example:
        >>> model = wp.problems.diagonal(p=1, mu=0.5)
        >>> path = wp.theory.exact_path(model.A, k=[1, 10, 100, 1000])
        >>> rule = wp.Lepski(candidates=path.steps)
        >>> fit = wp.solve(model.A, model.draws(50), stop=rule, noise=model.noise)
        >>> error = ((fit.x - model.truth) ** 2).sum(axis=1).mean()
        >>> bool(error <= wp.theory.lepski_bound(path, rule, model.truth, model.noise))
        True
    """
    if not isinstance(rule, Lepski):
        raise ValueError(f"rule must be a Lepski object, not {rule!r:.60}.")
    require(path, "shrinking", "increasing")
    remainder, risk = lepski_remainder(path, rule, noise), exact_risk(path, truth, noise)
    penalty = noise**2 * rule.penalty(path.variance, path.peak_variance)
    return float(np.min(6 * risk.squared_bias + 2 * risk.variance + 4 * penalty) + 4 * remainder)
