"""The paper's definitions and bounds, corrected where the printed ones are false.

Everything is in the caller's units: A is the operator that `solve` is given, or its singular
values, and `noise` is the standard deviation of one observation. The paper's 1/n then cancels,
and its sigma^2 / n reads noise^2. A bound whose hypotheses fail raises a ValueError.

Example:
    Find the best number of steps for a known truth, and check a bound at every step.

    >>> model = wp.problems.diagonal(p=1, mu=0.5)
    >>> path = wp.theory.exact_path(model.A, k=[1, 10, 100, 1000, 10000])
    >>> risk = wp.theory.exact_risk(path, model.truth, model.noise)
    >>> int(path.steps[risk.total.argmin()])
    100
    >>> bool(np.all(risk.total <= wp.theory.source_bound(path, 0.5, model.noise).total))
    True
"""

from .bounds import decay_bound, source_bound, time_bound
from .conditions import Conditions, filter_conditions
from .exact import ExactPath, Risk, exact_path, exact_risk
from .oracle import lepski_bound, penalty_bound
from .projection import projection_bound, projection_gap
from .rates import estimate_decay, optimal_steps, optimal_time, rate
from .source import source_norm, source_truth
from .tails import lepski_remainder, penalty_remainder, tail_bound

__all__ = [
    "Conditions",
    "ExactPath",
    "Risk",
    "decay_bound",
    "estimate_decay",
    "exact_path",
    "exact_risk",
    "filter_conditions",
    "lepski_bound",
    "lepski_remainder",
    "optimal_steps",
    "optimal_time",
    "penalty_bound",
    "penalty_remainder",
    "projection_bound",
    "projection_gap",
    "rate",
    "source_bound",
    "source_norm",
    "source_truth",
    "tail_bound",
    "time_bound",
]
